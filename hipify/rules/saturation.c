// A half or a bfloat16 that is cast to a small integer saturates in CUDA, and wraps in HIP.
#include "hipify/core/unit.h"
#include "hipify/rules/rules.h"
#include "hipify/rules/vectors.h"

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
    if (hw_is_one_of(name, HW_HALVES " " HW_BFLOATS))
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
void hw_saturate_casts(hw_source *source) {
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
        bool has_comma = hw_expression_at(value.first).last < value.last;
        hw_wrap(source, has_comma ? (hw_range){start, after - 1} : value, call, ")");
        hw_need_support(source, start,
                        (source->unit_libraries & HW_LIBRARY_BF16 ? HW_SUPPORT_BFLOAT16 : 0) |
                            HW_SUPPORT_HALF);
    }
}
