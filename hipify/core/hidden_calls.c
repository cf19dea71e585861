#include "hipify/core/hidden_calls.h"

#include "hipify/core/declarations.h"

enum { LONGEST_WAY = 4, FEW_OVERLOADS = 4 };

// A function on its way through the variables that hold it, or its object.
typedef struct {
    hw_unit *unit;
    hw_function function;
    const hw_token *sign; // of an operator: the token after the keyword
    GHashTable *holders;
    const hw_token *type; // the operator's class
} flow;

static bool is_applied(const flow *f, const hw_token *use) {
    const hw_token *after = hw_after_subscripts(use);
    if (!f->sign || hw_is(f->sign, "("))
        return hw_arguments_of(use) && hw_is(hw_arguments_of(use), "(");
    if (hw_is(f->sign, "["))
        return after > use + 1;
    if (hw_is_word(f->sign))
        return !hw_is_one_of(after, ". -> (") && !hw_is(use - 1, "&");
    const hw_token *first = use;
    while (hw_is_member_access(first) && hw_is_word(first - 2))
        first -= 2;
    return hw_same(after, f->sign) || (hw_same(first - 1, f->sign) && !hw_is_one_of(after, ". ->"));
}

static void add_call(const flow *f, const hw_token *call) {
    if (!f->unit->hidden)
        f->unit->hidden = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    GArray *targets = g_hash_table_lookup(f->unit->hidden, call);
    if (!targets)
        g_hash_table_insert(f->unit->hidden, (void *)call,
                            targets = g_array_new(false, false, sizeof(hw_function)));
    HW_EACH (hw_function, target, targets)
        if (target->body.first == f->function.body.first)
            return;
    g_array_append_val(targets, f->function);
}

static void follow_value(const flow *f, const hw_token *value, int depth);

static void follow_use(const flow *f, const hw_token *use, int depth) {
    if (is_applied(f, use) && hw_function_at(use).body.first &&
        (hw_is(use + 1, ")") && hw_is(use + 2, "(") ? hw_is_char(use - 3, ";{})(=,!")
                                                    : !hw_is_declaration(use)))
        add_call(f, use);
    else if (!f->sign || !hw_is_one_of(hw_after_subscripts(use), ". ->"))
        follow_value(f, use, depth);
}

// `declared` is NULL for a member, or another name that has no one declaration.
static void follow_holder(const flow *f, const hw_token *name, const hw_token *declared,
                          int depth) {
    if (depth > LONGEST_WAY || hw_is_exhausted(f->unit) ||
        !g_hash_table_add(f->holders, (void *)(declared ?: name)))
        return;
    bool is_local =
        declared && declared->parent && (hw_is(hw_parent(declared), "(") || hw_in_body(declared));
    const hw_token *end = is_local ? hw_function_at(declared).body.last : NULL;
    if (is_local && !end) {
        const hw_token *t = declared;
        while (t->parent && hw_is(hw_parent(t), "("))
            t = hw_parent(t);
        end = hw_end_of_owner(t);
    }
    if (end)
        HW_EACH_USE_IN (use, f->unit, name, ((hw_range){declared + 1, end}))
            follow_use(f, use, depth);
    else
        HW_EACH (hw_token *, use, hw_uses_of(f->unit, name))
            if (*use != declared)
                follow_use(f, *use, depth);
}

// The name in `T name`, `T &name` or `void (*name)(int)`.
static const hw_token *name_in(hw_range declarator) {
    const hw_token *name = NULL;
    for (const hw_token *t = declarator.first; t <= declarator.last && !hw_is(t, "=");
         t = hw_next(t)) {
        if (hw_is(t, "(") && hw_is(t + 1, "*"))
            return t + 2 + hw_is(t + 2, "const");
        name = t->kind == HW_IDENTIFIER ? t : name;
    }
    return name;
}

// Whether the type of a variable is neither a number nor some other class.
static bool can_hold(const flow *f, const hw_token *name) {
    const hw_token *type = name - 1;
    while (hw_is_one_of(type, "* & && const volatile"))
        type--;
    if (!f->sign || hw_is(type, "auto"))
        return !hw_is_one_of(type, "int bool float double");
    if (hw_is_one_of(type, "> >>") && hw_template_open(type))
        type = hw_template_open(type) - 1;
    if (type->kind != HW_IDENTIFIER || hw_same(type, f->type))
        return type->kind == HW_IDENTIFIER;
    const hw_token *declared = hw_declaration_of(f->unit, type);
    return !declared || !hw_is_one_of(declared - 1, "struct class");
}

static void follow_argument(const flow *f, const hw_token *open, const hw_token *value, int depth) {
    hw_range given[HW_MAX_ARGUMENTS], taken[HW_MAX_ARGUMENTS];
    int count = hw_split_arguments(open, given, false), position = 0;
    while (position < count && !hw_holds(given[position], value))
        position++;
    const hw_token *callee = open - 1;
    if (hw_is(callee, ">") && hw_is(callee - 1, ">>"))
        while (callee->kind != HW_END && !hw_opens_launch(callee + 1))
            callee--;
    if (hw_is(callee, ">") && hw_template_open(callee))
        callee = hw_template_open(callee) - 1;
    if (g_str_has_prefix(callee->text, "cudaMemcpy") && position == 1)
        follow_holder(f, given[0].last, hw_declaration_of(f->unit, given[0].last), depth);
    HW_EACH (hw_function, each, hw_definitions_of(f->unit, callee)) {
        f->unit->work += each->parameters ? each->parameters->partner : 0;
        const hw_token *name = each->parameters && hw_may_call(f->unit, callee, each) &&
                                       position < hw_split_arguments(each->parameters, taken, false)
                                   ? name_in(taken[position])
                                   : NULL;
        if (name && (each->is_macro || can_hold(f, name)))
            follow_holder(f, name, name, depth);
    }
}

// To the variable that is given it, or the parameter.
static void follow_value(const flow *f, const hw_token *value, int depth) {
    const hw_token *t = value;
    for (; t->kind != HW_END && !hw_is_char(t, "=;}"); t += MIN(t[-1].partner, 0) - 1) {
        if (t < value && hw_is(t, "(") && t->partner > value - t &&
            (t[-1].kind == HW_IDENTIFIER || hw_is(t - 1, ">"))) {
            follow_argument(f, t, value, depth + 1);
            return;
        }
        if (hw_is(t, "{") && t->partner > value - t && hw_brace_kind(t) != HW_INITIALIZER_BRACE)
            return;
    }
    const hw_token *first = hw_is(t, "=") ? hw_statement_start(t) : t;
    if (hw_is_one_of(first, "using template"))
        return;
    for (const hw_token *each = first; each < t; each = hw_next(each))
        first = hw_is(each, ",") ? each + 1 : first;
    const hw_token *name = name_in((hw_range){first, t - 1});
    const hw_token *declared = name ? hw_declaration_of(f->unit, name) : NULL;
    bool is_member = name && hw_is_member_access(name);
    // An object that is assigned to has its type from elsewhere.
    if (name && name->kind == HW_IDENTIFIER &&
        (!f->sign || (declared == name && can_hold(f, name))))
        follow_holder(f, name, is_member ? NULL : declared, depth + 1);
}

// Of the function `name`, and not of a variable that is spelled so.
static bool takes_address(hw_unit *unit, const hw_token *use, const hw_token *name) {
    const hw_token *first = use;
    while (hw_qualifier(first))
        first = hw_qualifier(first);
    if (!hw_is_char(use + 1, ",;)}:") || !hw_is_char(first - 1, "=,({&?:"))
        return false;
    if (first < use || hw_is_in_class(name))
        return first < use && (!hw_is_in_class(name) || hw_is_declared_with(name, "static"));
    const hw_token *declared = hw_declaration_of(unit, use);
    return hw_is(name + 1, "=") ? declared == name
                                : !declared || (hw_is(declared + 1, "(") && !hw_in_body(declared));
}

// The function whose head has the token, if it is being defined.
static hw_function defined_at(const hw_token *token) {
    while (token->kind != HW_END && token->partner >= 0 && !hw_is_char(token, ";{"))
        token = hw_next(token);
    return hw_is(token, "{") && token->partner > 1 ? hw_function_at(token + 1) : (hw_function){0};
}

// The class that an operator is a member of, or else that of its first operand.
static const hw_token *class_of(const hw_token *keyword, const hw_function *function) {
    const hw_token *open = hw_parent(keyword);
    if (hw_qualifier(keyword))
        return hw_qualifier(keyword);
    const hw_token *t = open && hw_is(open, "{") && hw_brace_kind(open) == HW_CLASS_BRACE
                            ? hw_statement_start(open)
                            : function->parameters;
    if (t && hw_is(t, "template") && hw_template_close(t + 1))
        t = hw_template_close(t + 1);
    while (t && t < function->body.first && t->kind != HW_IDENTIFIER)
        t++;
    return t;
}

static void follow_operator(const flow *f) {
    HW_EACH (hw_token *, use, hw_uses_of(f->unit, f->type)) {
        const hw_token *t = (hw_template_close(*use + 1) ?: *use) + 1;
        while (hw_is_one_of(t, "* & const volatile"))
            t++;
        // A function that gives the object stands for it, unless others have its name.
        if (t->kind == HW_IDENTIFIER && (!hw_is(t + 1, "(") || hw_in_body(t) ||
                                         hw_definitions_of(f->unit, t)->len <= FEW_OVERLOADS))
            follow_holder(f, t, t, 0);
        else if (t->partner > 0 && hw_in_body(t))
            follow_value(f, *use, 0);
    }
}

// A function that takes part in a wait or a lock has one of these. An operator's class may have it.
#define SHARING "volatile atomicCAS atomicExch atomicOr atomicAdd atomic atomic_ref"

// `asm volatile` counts if it has a pointer among its operands.
static bool shares(hw_unit *unit G_GNUC_UNUSED, const hw_token *t,
                   const hw_frame *frame G_GNUC_UNUSED, const void *data G_GNUC_UNUSED) {
    return hw_is_one_of(t, SHARING) &&
           (!hw_is_one_of(t - 1, "asm __asm__") ||
            hw_mentions(hw_inside(t + 1), &(hw_token){.text = "\"l\"", .length = 3}));
}

static bool may_share(hw_unit *unit, const hw_token *keyword, const hw_function *function) {
    hw_range text = hw_is_in_class(keyword) ? hw_inside(hw_parent(keyword))
                                            : (hw_range){keyword, function->body.last};
    HW_EACH_IN (t, text)
        if (shares(unit, t, NULL, NULL))
            return true;
    return false;
}

static void link_function(hw_unit *unit, const hw_token *word, bool is_wanted) {
    g_autoptr(GHashTable) holders = g_hash_table_new(NULL, NULL);
    flow f = {unit, defined_at(word), hw_is(word, "operator") ? word + 1 : NULL, holders, NULL};
    if (!f.function.body.first || f.function.is_macro || f.function.body.first < word)
        return;
    f.type = f.sign ? class_of(word, &f.function) : NULL;
    if (f.type && (is_wanted || may_share(unit, word, &f.function)) &&
        hw_is_device_code(unit, f.function.body.first))
        follow_operator(&f);
    else if (!f.sign && f.function.name &&
             (!f.function.is_method || hw_is_declared_with(f.function.name, "static")))
        HW_EACH (hw_token *, use, hw_uses_of(unit, f.function.name))
            if (takes_address(unit, *use, f.function.name))
                follow_value(&f, *use, 0);
}

// A lambda that is handed to a function, by itself or in a variable.
static void link_lambda(hw_unit *unit, const hw_token *captures) {
    g_autoptr(GHashTable) holders = g_hash_table_new(NULL, NULL);
    flow f = {unit, defined_at(captures), NULL, holders, NULL};
    if (!f.function.body.first || f.function.body.first < captures ||
        !hw_is_device_code(unit, captures))
        return;
    if (!f.function.name)
        follow_value(&f, captures, 0);
    else
        HW_EACH (hw_token *, use, hw_uses_of(unit, f.function.name))
            if (takes_address(unit, *use, f.function.name))
                follow_value(&f, *use, 0);
}

void hw_link_calls_of(hw_unit *unit, const hw_function *function) {
    const hw_token *open = function->body.first - 1, *captures = hw_captures_before(open);
    if (captures)
        link_lambda(unit, captures);
    for (const hw_token *t = hw_statement_start(open); !captures && t < open; t = hw_next(t))
        if (hw_is_one_of(t, "__device__ operator"))
            link_function(unit, t, true);
}

void hw_link_hidden_calls(hw_unit *unit) {
    if (unit->has_all_hidden)
        return;
    unit->has_all_hidden = true;
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len; i++) {
        bool has_sharing = hw_has_one_of(files->pdata[i], SHARING);
        HW_EACH_OF (word, files->pdata[i], has_sharing ? "__device__ operator" : "__device__")
            if (!(word->flags & (HW_DEAD | HW_NVIDIA)) && !hw_is_exhausted(unit))
                link_function(unit, word, false);
        if (has_sharing)
            HW_EACH_OF (captures, files->pdata[i], "[")
                if (hw_is_char(captures - 1, "=(,") && !(captures->flags & (HW_DEAD | HW_NVIDIA)) &&
                    !hw_is_exhausted(unit))
                    link_lambda(unit, captures);
    }
}

bool hw_is_called_unseen(hw_unit *unit, const hw_function *function) {
    if (!function->body.first || function->is_macro || function->is_kernel)
        return false;
    if (function->name && !hw_is(function->name - 1, "operator"))
        HW_EACH (hw_token *, use, hw_uses_of(unit, function->name))
            if (takes_address(unit, *use, function->name))
                return true;
    return !function->name || hw_is(function->name - 1, "operator");
}
