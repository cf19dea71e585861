#include "hipify/rules/initializers.h"

#include "hipify/rules/rules.h"

enum { DEEPEST = 32 };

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

static bool is_declared_as(const hw_token *name, const hw_token *type) {
    const hw_token *declared = name->kind == HW_IDENTIFIER ? hw_nearest_declaration(name) : NULL;
    return declared && hw_same(declared - 1 - hw_is_one_of(declared - 1, "& &&"), type);
}

// Whether the value may be a number. Zero gives the same in both, and fits any type.
static bool may_be_padded(hw_range value, const hw_token *type) {
    while (hw_is(value.first, "(") && value.first + value.first->partner == value.last)
        value = (hw_range){value.first + 1, value.last - 1};
    const hw_token *first = value.first, *last = value.last;
    if (first > last || hw_is_one_of(first, "& [ new this NULL nullptr HW_PADDED") ||
        hw_is_one_of(last, "... }"))
        return false;
    if (is_number(value))
        return g_ascii_isdigit(last->text[*last->text == '.']) &&
               g_ascii_strtod(last->text, NULL) != 0;
    return first < last || !is_declared_as(first, type);
}

#define EACH_VALUE(value, open)                                                                    \
    for (hw_range value = value_at((open) + 1); value.first < hw_partner(open);                    \
         value = value_at(hw_is(value.last + 1, ",") ? value.last + 2 : hw_partner(open)))

static void add_zeros(const vector *v, const hw_token *last, int given) {
    for (; given < v->components; given++)
        hw_insert_after(v->source, last, ", 0");
}

// Has the compiler make the vector. One with a single component needs that too, since its
// constructor is explicit.
static void fill(const vector *v, hw_range values) {
    if (!(v->source->unit_libraries & (HW_LIBRARY_DEVICE | HW_LIBRARY_HALF)))
        return;
    const char *name = hw_names[v->type->name].hip;
    g_autofree char *spelled = hw_spelling(v->type);
    bool is_generic = v->components == HW_ANY_COMPONENTS, has_comma = false;
    for (const hw_token *t = values.first; is_generic && t < values.last;
         t += hw_is(t, "(") ? hw_next(t) - t : 1)
        has_comma |= hw_is(t, ",");
    g_autofree char *call = is_generic
                                ? g_strdup_printf("HW_PADDED(%s, %s", spelled, has_comma ? "(" : "")
                                : g_strdup_printf("hw_filled<%s>(", name ? name : spelled);
    hw_insert_before(v->source, values.first, call);
    hw_insert_after(v->source, values.last, has_comma ? "))" : ")");
    hw_need_support(v->source, values.first, HW_SUPPORT_VECTORS);
}

// A pack of one number would be repeated, before ROCm 7.
static void fill_pack(const vector *v, hw_range pattern) {
    if (!(v->source->unit_libraries & HW_LIBRARY_DEVICE) || pattern.last < pattern.first ||
        hw_is(pattern.first, "HW_PADDED_EACH"))
        return;
    for (const hw_token *t = pattern.first; t <= pattern.last; t++)
        if (hw_is(t, "{"))
            return;
    g_autofree char *call =
        g_strdup_printf("HW_PADDED_EACH(%.*s, ", (int)v->type->length, v->type->text);
    hw_insert_before(v->source, pattern.first, call);
    hw_insert_after(v->source, pattern.last, ")");
    hw_need_support(v->source, pattern.first, HW_SUPPORT_VECTORS);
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
    if (v->components == 1 && given == 1)
        fill(v, (hw_range){open + 4, last});
}

// `{0}` suits any type, but HIP's constructor from one number is explicit.
static void port_generic_zero(const vector *v, const hw_token *open) {
    g_autofree char *type = hw_spelling(v->type);
    if (hw_is(open - 1, "=") && hw_is_declaration(open - 2) &&
        !(open->parent && hw_is(hw_parent(open), "(")))
        hw_edit(v->source, open, hw_end(open - 2), open->text, "");
    else if (hw_is_char(open - 1, "={,(") || hw_is(open - 1, "return"))
        hw_insert_before(v->source, open, type);
}

static bool is_zero(hw_range value) {
    return value.first == value.last && g_ascii_isdigit(*value.first->text) &&
           g_ascii_strtod(value.first->text, NULL) == 0;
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
    // A template may share its name with another's parameter.
    if (v->components == HW_ANY_COMPONENTS && hw_is(v->type + 1, "<"))
        return;
    if (given == 1 && hw_is(last, "...") && v->components == HW_ANY_COMPONENTS) {
        fill_pack(v, (hw_range){open + 1, last - 1});
        return;
    }
    if (given == 1 && v->components == HW_ANY_COMPONENTS && is_zero(value_at(open + 1))) {
        port_generic_zero(v, open);
        return;
    }
    if (!given || given >= MAX(v->components, 2) ||
        (v->components == HW_ANY_COMPONENTS &&
         (given > 1 || !may_be_padded(value_at(open + 1), v->type))))
        return;
    // In the argument of a macro, a comma would start another.
    bool may_be_in_macro = given == 1 && open->parent && hw_is(hw_parent(open), "(") &&
                           !hw_is_char(open - 1, "(,") &&
                           v->source->unit_libraries & HW_LIBRARY_DEVICE;
    if (only_numbers && hw_is_vector_itself(v->type) && v->components > 1 && !may_be_in_macro)
        add_zeros(v, last, given);
    else
        fill(v, (hw_range){open + 1, last});
}

static bool holds_vector(const hw_initializers *context, const hw_token *type, int depth) {
    if (hw_components(context->aliases, type))
        return true;
    const hw_token *open = hw_aggregate_at(context->aggregates, type);
    void *known = NULL;
    if (!open || depth > DEEPEST ||
        g_hash_table_lookup_extended(context->holders, open, NULL, &known))
        return known;
    g_hash_table_insert(context->holders, (void *)open, NULL);
    g_autoptr(GArray) members = hw_members_of(open);
    for (guint i = 0; members && i < members->len && !known; i++) {
        const hw_token *inner = g_array_index(members, hw_member, i).type;
        if (hw_components(context->aliases, inner) != HW_ANY_COMPONENTS &&
            holds_vector(context, inner, depth + 1))
            g_hash_table_insert(context->holders, (void *)open, known = (void *)open);
    }
    return known;
}

bool hw_holds_vector(const hw_initializers *context, const hw_token *type) {
    return holds_vector(context, type, 0);
}

// One pass over the values between a pair of braces, by C++'s rules for braces that are left out.
typedef struct {
    const hw_initializers *context;
    const hw_token *open;
    hw_range value;       // the next one
    const hw_token *last; // the end of the one before
    int depth;
    bool is_trial;   // nothing is edited
    bool has_elided; // some vector's braces are left out
    bool may_elide;  // a trial found that, or had values left over
    bool is_lost;    // a member of unknown type may have taken more values than one
} walk;

static bool has_value(const walk *w) {
    return w->value.first < hw_partner(w->open);
}

static void pass_value(walk *w) {
    w->last = w->value.last;
    w->value = value_at(hw_is(w->last + 1, ",") ? w->last + 2 : hw_partner(w->open));
}

// The type of a variable that holds vectors, or else one that stands right before the name.
static const hw_token *type_of_variable(const walk *w, const hw_token *name) {
    const hw_token *declared = hw_variable_at(w->context->variables, name);
    if (declared)
        return hw_type_of(w->context->variables, declared);
    declared = name->kind == HW_IDENTIFIER ? hw_nearest_declaration(name) : NULL;
    return declared ? declared - 1 - hw_is_char(declared - 1, "*&") : NULL;
}

static bool makes_vector(const hw_token *function) {
    size_t prefix = strlen("make_");
    return function->length > prefix && g_str_has_prefix(function->text, "make_") &&
           (function->name ||
            hw_is_vector_itself(&(hw_token){function->text + prefix, function->length - prefix,
                                            .kind = HW_IDENTIFIER}));
}

typedef enum { UNKNOWN, SCALAR, WHOLE } value_kind;

static value_kind kind_of(const walk *w, hw_range value) {
    const hw_token *first = value.first + hw_is_char(value.first, "+-");
    if (is_number(value) || is_scalar_type(first + hw_is(first, "(")) ||
        (hw_is_one_of(value.last - 1, ". ->") && hw_is_char(value.last, "xyzw") &&
         hw_is_word(first) && first + 2 == value.last))
        return SCALAR;
    bool is_alone = first == value.last || hw_next(first + 1) == value.last + 1;
    const hw_token *type = !is_alone                     ? NULL
                           : hw_is_char(first + 1, "({") ? first
                                                         : type_of_variable(w, first);
    if (!type || hw_components(w->context->aliases, type) == HW_ANY_COMPONENTS)
        return UNKNOWN;
    if (hw_holds_vector(w->context, type) || hw_aggregate_at(w->context->aggregates, type) ||
        makes_vector(type))
        return WHOLE;
    return is_scalar_type(type) ? SCALAR : UNKNOWN;
}

static hw_member element_of(hw_member array) {
    const hw_token *next = hw_next(array.bounds);
    return (hw_member){array.type, NULL, hw_is(next, "[") ? next : NULL};
}

// The number that a constant or a macro of the same file stands for. An array of unknown length
// takes all the values that are left, so that a wrong guess stops the compiler.
static gint64 length_of(const walk *w, const hw_token *bounds) {
    const hw_token *size = bounds->partner == 2 ? bounds + 1 : bounds;
    const hw_token *declared = size->kind == HW_IDENTIFIER ? hw_nearest_declaration(size) : NULL;
    if (declared && hw_is(declared + 1, "=") && hw_is_char(declared + 3, ";,}"))
        size = declared + 2;
    const hw_token *name = size;
    int definitions = 0;
    if (name->kind == HW_IDENTIFIER)
        HW_EACH (hw_directive, directive, w->context->source->directives)
            if (directive->kind == HW_DEFINE && hw_same(directive->hash + 2, name))
                size = ++definitions == 1 && directive->length == 4 ? directive->hash + 3 : name;
    gint64 length = size->kind == HW_LITERAL ? g_ascii_strtoll(size->text, NULL, 0) : 0;
    return length > 0 ? length : G_MAXINT64;
}

static void take(walk *w, hw_member object);

static bool is_named(const walk *w) {
    return hw_is(w->value.first, ".") && hw_is_char(w->value.first + 2, "={");
}

static void take_members(walk *w, const hw_token *open, bool has_braces) {
    g_autoptr(GArray) members = hw_members_of(open);
    for (guint i = 0; members && i < members->len && has_value(w); i++) {
        hw_member member = g_array_index(members, hw_member, i);
        if (is_named(w) && !has_braces)
            return;
        if (is_named(w) && !member.name && hw_is(member.type, "{")) {
            take_members(w, member.type, true);
            continue;
        }
        if (is_named(w) && !(member.name && hw_same(member.name, w->value.first + 1)))
            continue;
        if (is_named(w))
            w->value.first += 2 + hw_is(w->value.first + 2, "=");
        take(w, member);
        if (hw_is_union(open))
            return;
    }
}

// Takes the values for the elements, components or members of `object`.
static void take_parts(walk *w, hw_member object, bool has_braces) {
    int components = hw_components(w->context->aliases, object.type), given = 0;
    if (object.bounds) {
        gint64 length = has_braces && !w->is_trial ? G_MAXINT64 : length_of(w, object.bounds);
        for (const hw_token *before = NULL;
             length-- > 0 && has_value(w) && !is_named(w) && before != w->value.first;) {
            before = w->value.first;
            take(w, element_of(object));
        }
    } else if (components) {
        const hw_token *first = w->value.first;
        for (; given < components && has_value(w) && !is_named(w); given++)
            pass_value(w);
        w->has_elided = true;
        vector v = {w->context->source, object.type, components};
        if (!w->is_trial)
            components > 1 ? add_zeros(&v, w->last, given) : fill(&v, (hw_range){first, w->last});
    } else {
        take_members(w, hw_aggregate_at(w->context->aggregates, object.type), has_braces);
    }
}

// Whether the next value is for a part of `object`, and not for all of it.
static bool is_for_part(const walk *w, hw_member object) {
    const hw_token *first = w->value.first;
    int components = hw_components(w->context->aliases, object.type);
    if (w->depth > DEEPEST || components == HW_ANY_COMPONENTS || hw_is(w->value.last, "..."))
        return false;
    if (object.bounds)
        return !(hw_end(first)[-1] == '"' && !element_of(object).bounds &&
                 !hw_is(object.type, "*"));
    const hw_token *open = components ? NULL : hw_aggregate_at(w->context->aggregates, object.type);
    g_autoptr(GArray) members = open ? hw_members_of(open) : NULL;
    if (!components && !(members && members->len))
        return false;
    // An alias may be no vector in another branch.
    value_kind kind = kind_of(w, w->value);
    if (components && hw_is_conditional_alias(w->context->aliases, object.type) && kind == SCALAR)
        kind = UNKNOWN;
    if (kind == WHOLE && !components) {
        const hw_token *type = hw_is_char(first + 1, "({") ? first : type_of_variable(w, first);
        return hw_aggregate_at(w->context->aggregates, type) != open;
    }
    return kind == SCALAR || (kind == UNKNOWN && w->may_elide);
}

// False if the type may be an aggregate that is defined out of sight.
static bool takes_one_value(const walk *w, const hw_token *type) {
    for (int steps = 0; steps < DEEPEST && type->kind == HW_IDENTIFIER; steps++) {
        if (hw_is_one_of(type, HW_NUMBER_TYPES) ||
            hw_is_one_of(type, "dim3 half __half nv_bfloat16 __nv_bfloat16") ||
            hw_aggregate_at(w->context->aggregates, type))
            return true;
        const hw_token *declared = type - 1;
        for (int back = 0;
             back < 1000 && declared->kind != HW_END &&
             !(hw_same(declared, type) && (hw_is_one_of(declared - 1, "using enum") ||
                                           hw_is(hw_statement_start(declared), "typedef")));
             back++)
            declared--;
        if (!hw_same(declared, type))
            return false;
        type =
            hw_is(declared - 1, "using") && hw_is(declared + 3, ";") ? declared + 2 : declared - 1;
        if (!hw_is_char(declared + 1, ";={:") || hw_is(type, "using"))
            return false;
    }
    return type->kind == HW_KEYWORD || hw_is_char(type, "*&");
}

static void port_list(const hw_initializers *context, hw_member object, const hw_token *open,
                      int depth);

static void take(walk *w, hw_member object) {
    const hw_token *first = w->value.first;
    bool has_vector = hw_holds_vector(w->context, object.type);
    if (hw_is(first, "{") && first->partner) {
        if (!w->is_trial && has_vector)
            port_list(w->context, object, first, w->depth + 1);
        pass_value(w);
    } else if (is_for_part(w, object)) {
        bool needs_braces = has_vector && w->may_elide && !w->is_trial;
        if (needs_braces)
            hw_insert_before(w->context->source, first, "{");
        w->depth++;
        take_parts(w, object, false);
        w->depth--;
        if (needs_braces)
            hw_insert_after(w->context->source, w->last, "}");
    } else {
        bool is_whole = has_vector || kind_of(w, w->value) == WHOLE;
        pass_value(w);
        w->is_lost |= has_value(w) && !is_whole && !takes_one_value(w, object.type);
    }
}

static void port_list(const hw_initializers *context, hw_member object, const hw_token *open,
                      int depth) {
    int components = hw_components(context->aliases, object.type);
    if (components && !object.bounds) {
        port_single(&(vector){context->source, object.type, components}, open);
        return;
    }
    if (components == HW_ANY_COMPONENTS && open->partner == 2 && is_zero(hw_inside(open)) &&
        !hw_is(object.type + 1, "<")) {
        g_autofree char *start =
            g_strdup_printf("%.*s{", (int)object.type->length, object.type->text);
        hw_wrap(context->source, hw_inside(open), start, "}");
        return;
    }
    walk trial = {context, open, value_at(open + 1), open, depth, .is_trial = true}, w = trial;
    if (depth > DEEPEST || !has_value(&w))
        return;
    // At first a value of unknown type is taken for a whole object.
    take_parts(&trial, object, true);
    w.may_elide = trial.has_elided || has_value(&trial);
    if (w.may_elide) {
        trial = w;
        take_parts(&trial, object, true);
        if (trial.is_lost)
            return;
    }
    w.is_trial = false;
    take_parts(&w, object, true);
}

// Whether `open` starts a list of values, with no stray bracket, that is the same in every build.
static bool is_list(const hw_source *source, const hw_token *open) {
    if (!hw_is(open, "{") || !open->partner)
        return false;
    for (const hw_token *t = open + 1; t < hw_partner(open); t = hw_next(t))
        if (hw_is(t, ";") || (hw_is_char(t, "()[]") && !t->partner))
            return false;
    return !hw_has_directive_inside(source, open);
}

void hw_port_initializer(const hw_initializers *context, hw_member object, const hw_token *open) {
    if (is_list(context->source, open))
        port_list(context, object, open, 0);
}
