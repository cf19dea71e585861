// A member or an element can get its value from no enumerator: it starts as zero, or is filled as
// bytes. It then holds CUDA's number, which the port converts where it is read.
#include "hipify/enumerators/kinds.h"

bool hw_has_distinct_numbers(const char *enumeration) {
    return (g_str_has_prefix(enumeration, "hipblas") ||
            g_str_has_prefix(enumeration, "hipsolver")) &&
           !g_str_has_prefix(enumeration, "hipblasLt") &&
           !g_str_equal(enumeration, "hipblasMath_t") && !hw_is_status(enumeration);
}

static void wrap(hw_numbering *c, hw_range e, const char *enumeration) {
    g_autofree char *head = g_strdup_printf("hw_stored(%s, ", enumeration);
    hw_insert_before(c->source, e.first, head);
    hw_insert_after(c->source, e.last, ")");
    hw_need_support(c->source, e.first, HW_SUPPORT_NUMBERS);
}

// CUDA's own functions take an address to read or write the enumerator.
static bool is_filled_as_bytes(hw_numbering *c, const hw_token *declared) {
    HW_EACH (hw_token *, use, hw_uses_of(c->unit, declared)) {
        const hw_token *open = hw_parent(*use);
        if (hw_is(*use - 1, "&") && *use != declared &&
            !(open && (open[-1].name || hw_is(open, "["))) &&
            hw_typed_declaration(c, *use) == declared)
            return true;
    }
    return false;
}

static bool may_hold_number(hw_numbering *c, hw_range e) {
    const hw_token *declared = hw_typed_declaration(c, hw_before_subscripts(e.last));
    const hw_token *open = declared ? hw_parent(declared) : NULL;
    if (!declared || hw_is_declared_with(declared, "volatile constexpr") ||
        (hw_is(declared + 1, "=") && hw_is_declared_with(declared, "const") &&
         hw_row_of(declared + 2)->kind == HW_CONSTANT))
        return false;
    if (open && hw_is(open, "{") && hw_brace_kind(open) == HW_CLASS_BRACE)
        return !hw_is(declared + 1, ":");
    return hw_is(e.last, "]") || hw_is(e.first, "*") || hw_is(declared + 1, ":") ||
           is_filled_as_bytes(c, declared);
}

void hw_port_stored_value(hw_numbering *c, hw_range e, const char *enumeration) {
    const hw_token *before = e.first - 1;
    bool is_address = hw_is(before, "&") && !hw_ends_operand(before - 1);
    const hw_token *open = hw_parent(e.first);
    hw_function function = hw_function_at(e.first);
    bool is_captured = open && hw_is(open, "[") && !hw_ends_operand(open - 1);
    if (hw_has_distinct_numbers(enumeration) && !is_captured &&
        !hw_is_one_of(e.last + 1, "= ++ -- += -= |= &= {") &&
        !hw_is_one_of(before, "++ -- . sizeof") &&
        !hw_is_one_of(before - 1, "sizeof decltype typeof __typeof__") &&
        !(open && hw_is(open - 1, "offsetof")) &&
        (!is_address || (!hw_is_in_c(c) && open && open[-1].name)) &&
        hw_holds(function.body, e.first) &&
        !(function.is_macro && hw_parameter_at(c->unit, &function, e.first) >= 0 &&
          e.first == hw_before_subscripts(e.last)) &&
        may_hold_number(c, e))
        wrap(c, e, enumeration);
}

// `e` is wanted as such an enumerator, and may come from a template.
static void port_operand(hw_numbering *c, hw_range e, const char *enumeration) {
    if (!enumeration || !g_hash_table_contains(c->generic, enumeration) || e.last < e.first ||
        !(e.first->kind == HW_IDENTIFIER || hw_is(e.first, "*")))
        return;
    for (const hw_token *t = e.first; t <= e.last; t = hw_next(t))
        if ((hw_is_word(t) && t < e.last && hw_is_word(t + 1)) ||
            hw_is_one_of(t, "... __VA_ARGS__ ="))
            return;
    hw_kind kind = hw_kind_of(c, e, 0);
    if (!kind.enumeration && !kind.is_integer && g_hash_table_add(c->wrapped, (void *)e.first))
        wrap(c, e, enumeration);
}

static void port_operands_at(hw_numbering *c, const hw_token *t) {
    if (hw_row_of(t)->parameters && hw_is(t + 1, "(")) {
        for (const char *const *p = hw_row_of(t)->parameters; *p; p++)
            port_operand(c, hw_argument_at(t, (int)g_ascii_strtoll(*p, NULL, 10) - 1),
                         strchr(*p, ':') + 1);
    } else if (hw_is_one_of(t, "== !=")) {
        hw_range left = hw_operand_to(t - 1), right = hw_operand_from(t + 1);
        port_operand(c, left, hw_kind_of(c, right, 0).enumeration);
        port_operand(c, right, hw_kind_of(c, left, 0).enumeration);
    } else if (hw_is(t, "switch") && t[1].partner && hw_is(hw_next(t + 1) + 1, "case")) {
        port_operand(c, hw_inside(t + 1), hw_row_of(hw_next(t + 1) + 2)->enumeration);
    } else if (hw_is_char(t, "=(,") || hw_is(t, "return")) {
        hw_range value = hw_value_from(t + 1);
        if (value.first <= value.last)
            port_operand(c, value, hw_destination(c, value).enumeration);
    }
}

void hw_port_generic_values(hw_numbering *c) {
    if (g_hash_table_size(c->generic))
        HW_EACH_TOKEN (t, c->source)
            if (!(t->flags & (HW_DEAD | HW_NATIVE)) && t->kind != HW_END && hw_in_body(t))
                port_operands_at(c, t);
}
