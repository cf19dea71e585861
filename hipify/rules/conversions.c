// Conversions that CUDA's types have and HIP's lack: between dim3 and uint3, and to bfloat16 from
// long long or half, and back to half. hw_converted leaves any other value as it is, so a wrong
// guess does no harm.
#include "hipify/rules/rules.h"

#include "hipify/core/unit.h"
#include "hipify/rules/vectors.h"

#define SIZES "dim3 uint3"
#define HALVES "half __half"
#define BFLOATS "nv_bfloat16 __nv_bfloat16"
#define MAKERS                                                                                     \
    "make_uint3 __float2half __float2half_rn __double2half __float2bfloat16 __float2bfloat16_rn "  \
    "__double2bfloat16"

static bool are_strangers(const hw_token *a, const hw_token *b) {
    return (hw_is(a, "dim3") && hw_is(b, "uint3")) ||
           (hw_is_one_of(a, HALVES) && hw_is_one_of(b, BFLOATS));
}

static const hw_token *type_at(const hw_variables *variables, const hw_token *use) {
    static const hw_token size = {"dim3", .length = sizeof "dim3" - 1};
    static const hw_token half = {"half", .length = sizeof "half" - 1},
                          bfloat = {"nv_bfloat16", .length = sizeof "nv_bfloat16" - 1},
                          index = {"uint3", .length = sizeof "uint3" - 1};
    if (hw_is_one_of(use, MAKERS))
        return hw_is(use, "make_uint3") ? &index
               : strstr(hw_names[use->name].cuda ?: "", "half") ? &half
                                                                : &bfloat;
    if (hw_is(use, "dim3"))
        return &size;
    if (hw_qualifier(use))
        return NULL;
    const hw_token *declared =
        hw_is_member_access(use) ? hw_any_variable(variables, use) : hw_variable_at(variables, use);
    return declared                                ? hw_type_of(variables, declared)
           : hw_is_one_of(use, "blockDim gridDim") ? &size
                                                   : NULL;
}

// The type that the value is cast to, or the variable that gets it; or NULL.
static const hw_token *target_of(hw_range value) {
    const hw_token *before = value.first - 1, *after = value.last + 1;
    if (hw_is(before, ")") && hw_is(before - 2, "("))
        return before - 1;
    if (hw_is(before, "=") && hw_is_char(after, ";,)"))
        return hw_before_subscripts(before - 1);
    if (!hw_is_char(before, "({") || hw_partner(before) != after)
        return NULL;
    if (hw_is(before - 1, ")") && hw_is(before - 3, "("))
        return before - 2;
    return hw_is(before - 1, ">") && hw_is(before - 4, "static_cast") ? before - 2 : before - 1;
}

static void add_declared(hw_variables *variables, const hw_token *type) {
    for (const hw_token *t = type + 1;; t++) {
        while (hw_is_one_of(t, "* & const __restrict__ int unsigned"))
            t++;
        if (t->kind != HW_IDENTIFIER)
            return;
        hw_variables_add(variables, t, type);
        while (t->kind != HW_END && !hw_is_char(t, ",;)}") && !(hw_is(t, "{") && hw_is(t - 1, ")")))
            t = hw_next(t);
        if (!hw_is(t, ",") || !hw_is_char(t + 2, "=[({,;"))
            return;
    }
}

// A cast from one of a template's types to another.
static bool is_generic_cast(GHashTable *parameters, const hw_token *given, const hw_token *target) {
    return g_hash_table_contains(parameters, given) && g_hash_table_contains(parameters, target) &&
           !hw_same(given, target);
}

// The initializer, the assigned value or all that is in parentheses, around a part of it.
static hw_range whole_value(hw_range part) {
    enum { LONGEST = 64 };
    hw_range value = part;
    for (int n = 0;
         n < LONGEST && value.first[-1].kind != HW_END && !hw_is_char(value.first - 1, "=({[,;}");
         n++)
        value.first += MIN(value.first[-1].partner, 0) - 1;
    for (int n = 0;
         n < LONGEST && value.last[1].kind != HW_END && !hw_is_char(value.last + 1, "=)}],;{"); n++)
        value.last = hw_next(value.last + 1) - 1;
    for (const hw_token *t = value.first; t < value.last; t = hw_next(t))
        if (hw_is(t, "<") && hw_template_close(t) > value.last)
            return part;
    return hw_is_char(value.first - 1, "=(") ? value : part;
}

// Converts `value`, which has the type of `name` or may have it. False if nothing was needed.
static bool convert(hw_source *source, const hw_variables *variables, GHashTable *parameters,
                    const hw_token *name, hw_range value, bool is_sure) {
    const hw_token *target = target_of(value);
    bool is_variable = target && hw_has_variable(variables, target);
    const hw_token *wanted = is_variable ? type_at(variables, target) : target;
    // In `dim3 size(index)` the name is not declared yet.
    if (is_variable && !hw_is(value.first - 1, "=")) {
        wanted = target = hw_type_of(variables, target);
        is_variable = false;
    }
    const hw_token *given = wanted ? type_at(variables, name) : NULL;
    if (is_sure && given && hw_is(given, "long") && hw_is_one_of(wanted, BFLOATS)) {
        hw_wrap(source, value, "hw_for_bfloat16(", ")");
        hw_need_support(source, name, HW_SUPPORT_BFLOAT16);
        return true;
    }
    if (!given || !(are_strangers(given, wanted) || are_strangers(wanted, given) ||
                    (is_sure && is_generic_cast(parameters, given, target))))
        return false;
    const char *hip = hw_names[target->name].hip;
    const hw_token *start = is_variable ? hw_start_of_access(target) ?: target : target;
    g_autofree char *spelled = g_strndup(start->text, hw_end(target) - start->text);
    if (strchr(spelled, '\n'))
        return false;
    g_autofree char *call = is_variable ? g_strdup_printf("hw_converted<decltype(%s)>(", spelled)
                                        : g_strdup_printf("hw_converted<%s>(", hip ? hip : spelled);
    hw_insert_before(source, value.first, call);
    hw_insert_after(source, value.last, ")");
    hw_need_support(source, name, HW_SUPPORT_VECTORS);
    return true;
}

// Returns the end of what was converted, or the name.
static const hw_token *port_value(hw_source *source, const hw_variables *variables,
                                  GHashTable *parameters, const hw_token *name) {
    const hw_token *first = hw_start_of_access(name), *after = hw_after_subscripts(name);
    if (!first || name->flags & HW_NATIVE)
        return name;
    hw_range value = {first - (hw_is(first - 1, "*") && hw_is_char(first - 2, "=({")),
                      hw_is(after, "(") && after->partner ? hw_partner(after) : after - 1};
    if (hw_is_one_of(value.last + 1, ". -> (") ||
        convert(source, variables, parameters, name, value, true))
        return name;
    hw_range whole = whole_value(value);
    return (whole.first != value.first || whole.last != value.last) &&
                   convert(source, variables, parameters, name, whole, false)
               ? whole.last
               : name;
}

// The last word of the type that a variable, a member or a function's result is declared with.
static const hw_token *declared_type(hw_unit *unit, const hw_token *name) {
    const hw_token *declared = hw_declaration_of(unit, name),
                   *type = declared ? declared - 1 : NULL;
    while (type && hw_is_one_of(type, "* & const volatile __restrict__ __restrict"))
        type--;
    return type && hw_is(type, ",") ? hw_statement_start(type) : type;
}

// Whether a value may be a half or a bfloat16: its type is none of the plain ones.
static bool may_be_narrow(hw_unit *unit, hw_range value, int depth) {
    value = hw_without_parentheses(value);
    if (depth > 4 || value.last < value.first)
        return false;
    for (const hw_token *t = value.first + 1; t < value.last; t = hw_next(t))
        if (hw_is_char(t, "+-*/"))
            return may_be_narrow(unit, (hw_range){value.first, t - 1}, depth + 1) &&
                   may_be_narrow(unit, (hw_range){t + 1, value.last}, depth + 1);
    const hw_token *name = value.last;
    while (name->partner < 0 && hw_partner(name) > value.first)
        name = hw_partner(name) - 1;
    if (hw_is_one_of(name, HALVES " " BFLOATS))
        return true;
    if (name->name && !(name->flags & HW_OWN))
        return hw_names[name->name].library & (HW_LIBRARY_HALF | HW_LIBRARY_BF16);
    if (hw_is_member_access(name) && hw_is_char(name, "xy"))
        return may_be_narrow(unit, (hw_range){value.first, name - 2}, depth + 1);
    const hw_token *type = declared_type(unit, name);
    if (type && hw_is(type, "auto"))
        return may_be_narrow(unit, hw_expression_at(hw_declaration_of(unit, name) + 2), depth + 1);
    if (!type || type->kind != HW_IDENTIFIER)
        return false;
    const hw_token *aliased = type->name ? NULL : declared_type(unit, type);
    if (aliased && hw_is(aliased, "using"))
        return may_be_narrow(unit, hw_expression_at(aliased + 3), depth + 1);
    if (type->name || aliased)
        return may_be_narrow(unit, (hw_range){type, type}, depth + 1);
    return !hw_is_vector_itself(type) && !hw_is_one_of(type, HW_NUMBER_TYPES);
}

// `(unsigned char)value` or `static_cast<short>(value)`. hw_saturated leaves other types alone.
static void saturate_casts(hw_source *source) {
    g_auto(hw_unit) unit = hw_unit_of(source);
    HW_EACH_OF (last, source, "char short int8_t uint8_t int16_t uint16_t") {
        const hw_token *first = last - hw_is_one_of(last - 1, "signed unsigned");
        bool is_named = hw_is(first - 2, "static_cast") && hw_is(last + 2, "(");
        if (last->flags & HW_NATIVE || hw_is(first - 2, "sizeof") ||
            !(is_named || (hw_is(first - 1, "(") && hw_is(last + 1, ")"))))
            continue;
        const hw_token *start = last + 2, *after = hw_next(start);
        while (!is_named && (after->partner > 0 ? !hw_is(after, "{") : hw_is_one_of(after, ". ->")))
            after = after->partner ? hw_next(after) : after + 2;
        hw_range value = hw_without_parentheses((hw_range){start, after - 1});
        if (!(start->kind == HW_IDENTIFIER || hw_is(start, "(")) ||
            hw_is_one_of(after, "++ -- :: <") || hw_is_word(after) ||
            hw_is(value.first, "hw_saturated") || !may_be_narrow(&unit, value, 0))
            continue;
        g_autofree char *call =
            g_strdup_printf("hw_saturated<%.*s%s%.*s>(", first < last ? (int)first->length : 0,
                            first->text, first < last ? " " : "", (int)last->length, last->text);
        hw_wrap(source, value, call, ")");
        hw_need_support(source, start,
                        (source->unit_libraries & HW_LIBRARY_BF16 ? HW_SUPPORT_BFLOAT16 : 0) |
                            HW_SUPPORT_HALF);
    }
}

void hw_port_conversions(hw_source *source) {
    if (!(source->unit_libraries & HW_LIBRARY_DEVICE) || hw_has_suffix(source->name, "c"))
        return;
    bool has_strangers =
        source->unit_libraries & HW_LIBRARY_BF16 || hw_has_one_of(source, "uint3 " BFLOATS);
    if (!has_strangers && !(source->unit_libraries & HW_LIBRARY_HALF))
        return;
    g_autoptr(hw_variables) variables = hw_variables_new();
    HW_EACH_OF (type, source, SIZES " " HALVES " " BFLOATS)
        if (!(type->flags & (HW_NATIVE | HW_OWN)))
            add_declared(variables, type);
    if (source->unit_libraries & HW_LIBRARY_HALF && source->unit_libraries & HW_LIBRARY_NVCC)
        saturate_casts(source);
    if (!has_strangers)
        return;
    HW_EACH_OF (type, source, "long")
        if (hw_is(type - 1, "long") && !(type->flags & HW_NATIVE))
            add_declared(variables, type);
    g_autoptr(GHashTable) parameters = g_hash_table_new(hw_token_hash, hw_token_equal);
    if (source->unit_libraries & HW_LIBRARY_BF16)
        hw_add_template_parameters(source, parameters);
    if (g_hash_table_size(parameters) > 1)
        HW_EACH_TOKEN (type, source)
            if (type->kind == HW_IDENTIFIER && g_hash_table_contains(parameters, type))
                add_declared(variables, type);
    const hw_token *done = NULL;
    HW_EACH_TOKEN (token, source)
        if (token->kind == HW_IDENTIFIER &&
            (!done || token > done || hw_parent(token) != hw_parent(done)) &&
            (hw_has_variable(variables, token) || hw_is_one_of(token, "blockDim gridDim") ||
             (hw_is(token + 1, "(") && hw_is_one_of(token, "dim3 " MAKERS)))) {
            const hw_token *end = port_value(source, variables, parameters, token);
            done = end > token ? end : done;
        }
}
