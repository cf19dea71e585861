// CUresult and cudaError_t are one type in HIP. Where a function is overloaded on both, the
// driver's overload gets another name, and its arguments get a type that leads there.
#include "hipify/core/unit.h"
#include "hipify/rules/rules.h"

enum { DEEPEST = 4 };

// The function whose first parameter has this type, or NULL.
static const hw_token *function_taking(const hw_token *type) {
    const hw_token *open = hw_parent(type);
    bool is_first = open && hw_is(open, "(") && (type == open + 1 || hw_is(open + 1, "const"));
    return is_first && open[-1].kind == HW_IDENTIFIER && hw_declares_global_function(open - 1)
               ? open - 1
               : NULL;
}

// The names of the file's overloads for CUresult.
static GPtrArray *find_overloads(const hw_source *source) {
    GPtrArray *found = g_ptr_array_new();
    g_autoptr(GHashTable) taken = g_hash_table_new(hw_token_hash, hw_token_equal);
    if (!hw_has_one_of(source, "CUresult") || hw_has_suffix(source->name, "c"))
        return found;
    HW_EACH_OF (type, source, "cudaError_t cudaError")
        if (function_taking(type))
            g_hash_table_add(taken, (void *)function_taking(type));
    HW_EACH_OF (type, source, "CUresult")
        if (function_taking(type) && g_hash_table_contains(taken, function_taking(type)))
            g_ptr_array_add(found, (void *)function_taking(type));
    return found;
}

void hw_note_status_overloads(hw_source *source) {
    g_autoptr(GPtrArray) found = find_overloads(source);
    source->libraries |= found->len ? HW_LIBRARY_STATUS_OVERLOADS : 0;
}

// The ; or } that ends a function's declaration, or NULL.
static const hw_token *end_of(const hw_token *function) {
    const hw_token *end = function;
    while (end->kind != HW_END && !hw_is_char(end, ";{"))
        end = hw_next(end);
    return end->kind == HW_END ? NULL : end + end->partner;
}

// `first` has each name's first prototype, or else its definition.
static void port_overloads(hw_source *source, GHashTable *first) {
    g_autoptr(GPtrArray) found = find_overloads(source);
    for (guint i = 0; i < found->len; i++) {
        const hw_token *function = found->pdata[i];
        g_autofree char *after =
            g_strdup_printf(" HW_DRIVER_OVERLOAD(%.*s)", (int)function->length, function->text);
        hw_insert_before(source, function, "hw_driver_");
        if (end_of(function) && g_hash_table_lookup(first, function) == function)
            hw_insert_after(source, end_of(function), after);
        hw_need_support(source, function, HW_SUPPORT_STATUSES);
    }
}

// The position of the function's parameter that is `e`, if its type is the argument's; or -1.
static int generic_parameter(hw_unit *unit, const hw_function *function, hw_range e) {
    e = hw_without_parentheses(e);
    const hw_token *declared = e.first == e.last ? hw_declaration_of(unit, e.first) : NULL;
    if (declared && hw_is(declared - 1, "auto") && hw_is(declared + 1, "=") && declared < e.first)
        return generic_parameter(unit, function, hw_expression_at(declared + 2));
    const hw_token *head = function->name ? hw_statement_start(function->name) : NULL;
    bool is_generic =
        function->is_macro || (declared && head && hw_is(head, "template") &&
                               !hw_is_declared_with(declared, "CUresult cudaError_t"));
    return is_generic && e.first == e.last ? hw_parameter_at(unit, function, e.first) : -1;
}

// Whether the type of a call's argument chooses between the overloads.
static bool chooses(hw_unit *unit, GHashTable *overloads, const hw_token *callee, int position,
                    int depth) {
    if (g_hash_table_contains(overloads, callee) || depth == DEEPEST)
        return depth < DEEPEST && !position;
    HW_EACH (hw_function, each, hw_definitions_of(unit, callee)) {
        if (!each->is_macro && !hw_is(hw_statement_start(each->name), "template"))
            continue;
        HW_EACH_IN (t, each->body)
            for (int i = 0; t->kind == HW_IDENTIFIER && hw_is(t + 1, "(") && !t->name &&
                            hw_argument_at(t, i).first && !hw_is_exhausted(unit);
                 i++)
                if (generic_parameter(unit, each, hw_argument_at(t, i)) == position &&
                    chooses(unit, overloads, t, i, depth + 1))
                    return true;
    }
    return false;
}

typedef enum { UNSEEN, OF_DRIVER, OF_OTHER } origin;

static origin origin_of(hw_unit *unit, hw_range e, int depth);

static origin origin_of_name(hw_unit *unit, const hw_token *name, int depth) {
    const hw_name *row = &hw_names[name->flags & HW_OWN ? 0 : name->name];
    if (row->cuda || name->kind != HW_IDENTIFIER)
        return row->library & HW_LIBRARY_DRIVER ? OF_DRIVER : OF_OTHER;
    HW_EACH (hw_function, macro, hw_definitions_of(unit, name))
        if (macro->is_macro)
            return origin_of(unit, macro->body, depth + 1);
    const hw_token *declared = hw_declaration_of(unit, name);
    HW_EACH (hw_token *, use, hw_uses_of(unit, name))
        if (!declared && hw_is(*use - 1, "*") && hw_is(*use - 2, "(") && hw_is(*use + 2, "("))
            return origin_of(unit, (hw_range){*use - 3, *use - 3}, depth + 1);
    if (!declared)
        return UNSEEN;
    if (hw_is_declared_with(declared, "CUresult"))
        return OF_DRIVER;
    const hw_token *type = declared - 1;
    while (hw_is_one_of(type, "* & const ("))
        type--;
    if (hw_is(type, ","))
        type = hw_statement_start(type) + hw_is(hw_statement_start(type), "const");
    if (hw_is_one_of(type, "auto using"))
        return origin_of(unit, hw_expression_at(declared + 2), depth + 1);
    return hw_is_one_of(type, "struct class enum typename")
               ? OF_OTHER
               : origin_of(unit, (hw_range){type, type}, depth + 1);
}

static origin origin_of(hw_unit *unit, hw_range e, int depth) {
    e = hw_without_parentheses(e);
    if (depth > 2 * DEEPEST || !e.first || e.last < e.first)
        return UNSEEN;
    for (const hw_token *t = e.first; t < e.last; t = hw_next(t))
        if (hw_is_char(t, "?="))
            return origin_of(unit, (hw_range){t + 1, e.last}, depth + 1);
        else if (hw_is(t, ":"))
            return origin_of(unit, (hw_range){e.first, t - 1}, depth + 1);
    const hw_token *name = e.last;
    while (name > e.first && name->partner < 0)
        name += name->partner - 1;
    const hw_token *less = hw_is(name, ">") ? hw_template_open(name) : NULL;
    if (hw_is(e.first, "(") && e.first->partner == 2)
        name = e.first + 1;
    else if (less)
        name = hw_is(less - 1, "static_cast") ? name - 1 : less - 1;
    return name->kind == HW_PUNCTUATION ? UNSEEN : origin_of_name(unit, name, depth);
}

static bool is_assigned_by(hw_unit *unit, const hw_token *macro, int position) {
    HW_EACH (hw_function, each, hw_definitions_of(unit, macro))
        HW_EACH_IN (t, each->body)
            if (each->is_macro && t->kind == HW_IDENTIFIER && hw_change_of(t) == t + 1 &&
                hw_parameter_at(unit, each, t) == position)
                return true;
    return false;
}

// Whether a template takes two arguments as one type.
static bool are_of_one_type(hw_unit *unit, const hw_token *callee, int one, int other) {
    HW_EACH (hw_function, each, hw_definitions_of(unit, callee)) {
        hw_range a = hw_argument_at(each->name, one), b = hw_argument_at(each->name, other);
        if (!each->is_macro && a.first && b.first && a.first < a.last && b.first < b.last &&
            hw_are_alike((hw_range){a.first, a.last - 1}, (hw_range){b.first, b.last - 1}))
            return true;
    }
    return false;
}

// Whether anything but the overloads has the type.
static bool may_be_of_driver(hw_unit *unit, GHashTable *overloads) {
    const GPtrArray *files = hw_files_of(unit);
    for (guint i = 0; i < files->len; i++)
        HW_EACH_OF (type, (hw_source *)files->pdata[i], "CUresult")
            if (!(type->flags & HW_DEAD) &&
                !(function_taking(type) && g_hash_table_contains(overloads, function_taking(type))))
                return true;
    return false;
}

static void port_call(hw_unit *unit, const hw_token *callee, GHashTable *overloads) {
    hw_function around = hw_function_at(callee);
    int marked = -1;
    hw_range e;
    for (int i = 0; around.body.first && (e = hw_argument_at(callee, i)).first; i++) {
        bool follows = marked >= 0 && are_of_one_type(unit, callee, marked, i);
        if (e.last < e.first || !(follows || chooses(unit, overloads, callee, i, 0)) ||
            generic_parameter(unit, &around, e) >= 0 || hw_is(e.first, "hw_of_driver"))
            continue;
        origin found = follows ? OF_DRIVER : origin_of(unit, e, 0);
        if (found == OF_DRIVER && g_hash_table_contains(overloads, callee)) {
            hw_insert_before(unit->source, callee, "hw_driver_");
            return;
        }
        if (found == OF_DRIVER && !is_assigned_by(unit, callee, i)) {
            hw_wrap(unit->source, e, "hw_of_driver(", ")");
            hw_need_support(unit->source, callee, HW_SUPPORT_STATUSES);
            marked = i;
        } else if (found == OF_DRIVER || (found == UNSEEN && may_be_of_driver(unit, overloads))) {
            hw_report(unit->source, e.first, HW_ERROR, HW_CALL_FORM,
                      "cast it to its type, or give the folder of its header with -I",
                      "this chooses between overloads for CUresult and cudaError_t, which are one "
                      "type in HIP, and the port cannot tell which it is");
        }
    }
}

void hw_port_status_overloads(hw_source *source) {
    if (!(source->unit_libraries & HW_LIBRARY_STATUS_OVERLOADS))
        return;
    g_auto(hw_unit) unit = hw_unit_of(source);
    g_autoptr(GHashTable) first = g_hash_table_new(hw_token_hash, hw_token_equal);
    const GPtrArray *files = hw_files_of(&unit);
    for (guint i = files->len; i--;) {
        g_autoptr(GPtrArray) found = find_overloads(files->pdata[i]);
        for (guint k = found->len; k--;) {
            const hw_token *name = found->pdata[k], *known = g_hash_table_lookup(first, name);
            if (end_of(name) && (!known || hw_is(end_of(name), ";") || !hw_is(end_of(known), ";")))
                g_hash_table_insert(first, (void *)name, (void *)name);
        }
    }
    port_overloads(source, first);
    if (g_hash_table_size(first) && source->unit_libraries & HW_LIBRARY_DRIVER)
        HW_EACH_TOKEN (t, source)
            if (t->kind == HW_IDENTIFIER && !t->name && hw_is(t + 1, "(") && t[1].partner > 1 &&
                !(t->flags & (HW_DEAD | HW_NATIVE)) && !hw_is(t - 1, "define"))
                port_call(&unit, t, first);
}
