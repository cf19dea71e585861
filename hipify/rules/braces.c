// In CUDA the braces of a vector may leave components out, name them, or run across an array's
// elements. HIP's vectors have constructors instead, and the one that takes a single value gives it
// to every component.
#include "hipify/rules/rules.h"
#include "hipify/rules/vectors.h"

typedef struct {
    hw_source *source;
    const hw_token *type;
    int components; // or HW_ANY_COMPONENTS
} vector;

static bool is_number(hw_range value) {
    return value.last->kind == HW_LITERAL &&
           (value.first == value.last ||
            (value.first + 1 == value.last && hw_is_char(value.first, "+-")));
}

// The value that starts at `first`, in a list between braces.
static hw_range value_at(const hw_token *first) {
    const hw_token *t = first;
    for (; t->kind != HW_END && !hw_is_char(t, ",}"); t = hw_next(t)) {
        const hw_token *close = hw_template_close(t);
        t = close && (hw_is_char(close + 1, "({") || hw_is(close + 1, "::")) ? close : t;
    }
    return (hw_range){first, t - 1};
}

static bool is_scalar_type(const hw_token *token) {
    return hw_is_one_of(token, "bool char short int long unsigned float double");
}

// One that a reference can be bound to, and that is not plainly of `type` itself.
static bool is_other_variable(const hw_token *name, const hw_token *type) {
    const hw_token *declared = name->kind == HW_IDENTIFIER ? hw_nearest_declaration(name) : NULL;
    if (!declared || hw_is(declared + 1, "(") ||
        (hw_is(declared + 1, ":") && !hw_in_body(declared)))
        return false;
    return !hw_same(declared - 1 - hw_is_one_of(declared - 1, "& &&"), type);
}

// Whether the value may be a number, and can pass through a function unharmed whatever it is. Zero
// gives the same in both, and fits any type. A call may give what cannot be moved, a member may be
// a bit-field, and an unknown name a macro for several values.
static bool may_be_padded(hw_range value, const hw_token *type) {
    while (hw_is(value.first, "(") && value.first + value.first->partner == value.last)
        value = (hw_range){value.first + 1, value.last - 1};
    const hw_token *first = value.first, *last = value.last;
    if (first > last || hw_is_one_of(first, "& [") || hw_is(last, "..."))
        return false;
    if (is_number(value))
        return g_ascii_isdigit(last->text[*last->text == '.']) &&
               g_ascii_strtod(last->text, NULL) != 0;
    if (first == last)
        return is_other_variable(first, type);
    if (hw_is(last, "]") || is_scalar_type(first + hw_is(first, "(")) ||
        (hw_is(first, "static_cast") && is_scalar_type(first + 2)))
        return true;
    for (const hw_token *t = first; t < last; t = hw_next(t))
        if (hw_template_close(t))
            t = hw_template_close(t);
        else if (hw_is_char(t, "+-*/%?|^~") || hw_is_one_of(t, "<< >> sizeof"))
            return true;
    return false;
}

#define EACH_VALUE(value, open)                                                                    \
    for (hw_range value = value_at((open) + 1); value.first < hw_partner(open);                    \
         value = value_at(hw_is(value.last + 1, ",") ? value.last + 2 : hw_partner(open)))

static void add_zeros(const vector *v, const hw_token *last, int given) {
    for (; given < v->components; given++)
        hw_insert_after(v->source, last, ", 0");
}

// `{.x = 1, .z = 3}`; C++ wants the names in order. A value with no name goes to the next one.
static void port_named(const vector *v, const hw_token *open) {
    EACH_VALUE (value, open)
        if (hw_is(value.first, ".") &&
            !(hw_is_char(value.first + 1, "xyzw") && hw_is(value.first + 2, "=")))
            return;
    int given = 0;
    const hw_token *last = open;
    EACH_VALUE (value, open) {
        if (hw_is(value.first, ".")) {
            g_autoptr(GString) zeros = g_string_new(NULL);
            for (; given < 3 && "xyzw"[given] != *value.first[1].text; given++)
                g_string_append(zeros, "0, ");
            hw_edit(v->source, open, value.first->text, value.first[3].text, zeros->str);
        }
        given++;
        last = value.last;
    }
    add_zeros(v, last, given);
}

// Anything but a number may be a whole vector, or a macro for several values, and an alias may be
// no vector after all. The compiler knows.
static void port_single(const vector *v, const hw_token *open) {
    int given = 0;
    bool only_numbers = true;
    const hw_token *last = open;
    if (hw_is(open + 1, ".")) {
        if (hw_is_vector_itself(v->type))
            port_named(v, open);
        return;
    }
    EACH_VALUE (value, open) {
        if (hw_is_one_of(value.first, "{ hw_filled"))
            return;
        given++;
        only_numbers &= is_number(value);
        last = value.last;
    }
    if (!given || given >= v->components ||
        (v->components == HW_ANY_COMPONENTS &&
         (given > 1 || !may_be_padded(value_at(open + 1), v->type))))
        return;
    if (only_numbers && hw_is_vector_itself(v->type)) {
        add_zeros(v, last, given);
    } else if (v->source->unit_libraries & HW_LIBRARY_DEVICE) {
        const char *name = hw_names[v->type->name].hip;
        g_autofree char *spelled = hw_spelling(v->type);
        g_autofree char *call =
            g_strdup_printf("hw_%s<%s>(", v->components == HW_ANY_COMPONENTS ? "padded" : "filled",
                            name ? name : spelled);
        hw_insert_after(v->source, open, call);
        hw_insert_after(v->source, last, ")");
        hw_need_support(v->source, open, HW_SUPPORT_VECTORS);
    }
}

// Numbers with no braces of their own fill one element after the other.
static void port_array(const vector *v, const hw_token *open, int dimensions) {
    bool is_flat = false;
    EACH_VALUE (value, open)
        is_flat |= value.first->kind == HW_LITERAL || is_number(value);
    is_flat &= hw_is_vector_itself(v->type);
    int given = 0;
    const hw_token *last = open;
    EACH_VALUE (value, open) {
        if (hw_is(value.first, "{") && value.first->partner && !given) {
            dimensions > 1 ? port_array(v, value.first, dimensions - 1)
                           : port_single(v, value.first);
        } else if (dimensions > 1 && v->components != HW_ANY_COMPONENTS &&
                   hw_is(value.first, "0") && hw_is(value.first + 1, "}") &&
                   value.first == open + 1) {
            hw_replace(v->source, value.first, "");
        } else if (dimensions == 1 && is_flat) {
            if (!given)
                hw_insert_before(v->source, value.first, "{");
            given = (given + 1) % v->components;
            if (!given)
                hw_insert_after(v->source, value.last, "}");
            last = value.last;
        }
    }
    if (given) {
        add_zeros(v, last, given);
        hw_insert_after(v->source, last, "}");
    }
}

// Whether `open` starts a list of values, with no stray bracket, that is the same in every build.
static bool is_braces(const vector *v, const hw_token *open) {
    if (!hw_is(open, "{") || !open->partner)
        return false;
    for (const hw_token *t = open + 1; t < hw_partner(open); t = hw_next(t))
        if (hw_is(t, ";") || (hw_is_char(t, "()[]") && !t->partner))
            return false;
    return !hw_has_directive_inside(v->source, open);
}

static void port_returns(const vector *v, const hw_token *body) {
    for (const hw_token *t = body; t < body + body->partner; t++)
        if (hw_is(t, "]") && hw_is_char(t + 1, "({"))
            return; // a lambda's returns may have another type
        else if (hw_is(t, "return") && is_braces(v, t + 1))
            port_single(v, t + 1);
}

// Goes through `a = {1}, b[2]{...}`, and notes the variables, whose assignments have the type too.
static void port_declarators(const vector *v, hw_variables *variables) {
    const hw_token *t = v->type + 1;
    while (hw_is_one_of(t, "const constexpr"))
        t++;
    for (bool more = true; more; more = hw_is(t, ",") && hw_is_char(t + 2, "=[{,;"), t++) {
        const hw_token *name = hw_is_char(t, "*&") ? t + 1 : t;
        if (name->kind != HW_IDENTIFIER)
            return;
        hw_variables_add(variables, name, v->type);
        int dimensions = 0;
        for (t = name + 1; hw_is(t, "[") && t->partner; t = hw_next(t))
            dimensions++;
        const hw_token *open = hw_is(t, "=") ? t + 1 : t;
        if (hw_is(name - 1, "*"))
            return;
        const hw_token *body = hw_is(t, "(") && t->partner ? hw_next(t) : t;
        while (hw_is_one_of(body, "const noexcept override"))
            body++;
        if (hw_is(t, "(") && hw_is(body, "{")) {
            port_returns(v, body);
            return;
        }
        if (is_braces(v, open))
            dimensions ? port_array(v, open, dimensions) : port_single(v, open);
        while (t->kind != HW_END && !hw_is_char(t, ",;)}") && !(hw_is(t, "{") && hw_is(t - 1, ")")))
            t = hw_next(t);
    }
}

// The braces in `name = {...}` or `name[i] = {...}`, or NULL.
static const hw_token *assigned_braces(const hw_token *name) {
    const hw_token *t = name + 1;
    while (hw_is(t, "[") && t->partner)
        t = hw_next(t);
    bool is_statement = hw_is_char(name - 1, ";{})") || hw_is(name - 1, "else") ||
                        (hw_is(name - 1, "*") && hw_is_char(name - 2, ";{})"));
    return is_statement && hw_is(t, "=") && hw_is(t + 1, "{") ? t + 1 : NULL;
}

// The braces of `float2{...}` or `(float2){...}`, or NULL.
static const hw_token *braces_of_temporary(const hw_token *type) {
    bool is_cast = hw_is(type - 1, "(") && hw_is(type + 1, ")") && !hw_is(type - 3, "operator") &&
                   (hw_is_char(type - 2, "=,({?:") || hw_is(type - 2, "return"));
    const hw_token *open = type + 1 + is_cast;
    if (!hw_is(open, "{") || hw_is(type - 1, "->"))
        return NULL;
    hw_brace kind = hw_brace_kind(open);
    return kind == HW_CLASS_BRACE || kind == HW_ENUM_BRACE ? NULL : open;
}

// The braces in a constructor's `: name{...}`, or NULL.
static const hw_token *member_braces(const hw_token *name) {
    const hw_token *t = name;
    for (int steps = 0; hw_is(t - 1, ",") && t[-2].partner < 0 && steps < 64; steps++)
        t = hw_partner(t - 2) - 1;
    return hw_is(name + 1, "{") && hw_is(t - 1, ":") && hw_is_one_of(t - 2, ") noexcept") &&
                   !hw_in_body(name)
               ? name + 1
               : NULL;
}

// A member may be declared after its constructor, so the uses come after all the declarations.
static void port_uses(hw_source *source, GHashTable *aliases, const hw_variables *variables) {
    HW_EACH_TOKEN (token, source) {
        if (token->kind != HW_IDENTIFIER || token->flags & HW_NATIVE ||
            !hw_is_char(token + 1, "=[{"))
            continue;
        const hw_token *member = member_braces(token),
                       *open = member ? member : assigned_braces(token);
        const hw_token *declared = !open    ? NULL
                                   : member ? hw_member_at(variables, token)
                                            : hw_variable_at(variables, token);
        vector v = {source, declared ? hw_type_of(variables, declared) : NULL, 0};
        if (v.type && (v.components = hw_components(aliases, v.type)) && is_braces(&v, open))
            port_single(&v, open);
    }
}

void hw_port_vector_braces(hw_source *source) {
    if (!(source->unit_libraries & ~HW_FACTS) || !(source->unit_libraries & HW_LIBRARY_VECTORS) ||
        hw_has_suffix(source->name, "c"))
        return;
    g_autoptr(GHashTable) aliases = hw_visible_vector_aliases(source);
    hw_add_template_parameters(source, aliases);
    g_autoptr(hw_variables) variables = hw_variables_new();
    bool has_any = false;
    g_autoptr(GPtrArray) types = hw_vector_types(source, aliases);
    for (guint i = 0; i < types->len; i++) {
        const hw_token *token = types->pdata[i];
        vector v = {source, token, hw_components(aliases, token)};
        if (token->flags & HW_NATIVE || hw_qualifier(token) || hw_is_member_access(token) ||
            hw_is_declaration(token))
            continue;
        const hw_token *open = braces_of_temporary(token);
        port_declarators(&v, variables);
        if (open && is_braces(&v, open))
            port_single(&v, open);
        has_any = true;
    }
    if (has_any)
        port_uses(source, aliases, variables);
}
