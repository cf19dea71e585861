// A member or an element can get its value from no enumerator: it starts as zero, or is filled as
// bytes. It then holds CUDA's number, which the port converts where an enumerator is wanted.
#include "hipify/enumerators/kinds.h"

bool hw_has_distinct_numbers(const char *enumeration) {
    return (g_str_has_prefix(enumeration, "hipblas") ||
            g_str_has_prefix(enumeration, "hipsolver")) &&
           !g_str_has_prefix(enumeration, "hipblasLt") &&
           !g_str_equal(enumeration, "hipblasMath_t") && !hw_is_status(enumeration);
}

bool hw_is_stored_type(const hw_token *type) {
    if (hw_is(type - 2, "static_cast"))
        return false;
    return hw_is_one_of(type + 1, "> >> *") || (hw_is(type - 1, "<") && hw_is(type + 1, ",")) ||
           hw_is(type + 2, "[") || (hw_is_in_class(type) && !hw_is(type + 2, "("));
}

// CUDA's own functions take an address to read or write the enumerator.
static bool is_filled_as_bytes(hw_numbering *c, const hw_token *declared) {
    HW_EACH (hw_token *, use, hw_uses_of(c->unit, declared)) {
        const hw_token *open = hw_parent(*use);
        bool is_cast = hw_is(*use - 2, ")") && hw_is(*use - 3, "*");
        if (hw_is(*use - 1, "&") && *use != declared &&
            (is_cast || (open && hw_is(open, "(") && !open[-1].name)) &&
            hw_typed_declaration(c, *use) == declared)
            return true;
    }
    return false;
}

// Of an expression that is known to have the enumeration's type.
static bool may_hold_number(hw_numbering *c, hw_range e, bool is_stored) {
    HW_EACH_IN (t, e) {
        const hw_token *declared = hw_is(t + 1, "(") ? NULL : hw_typed_declaration(c, t);
        if (!declared || !hw_declared_kind(c, declared, 0).enumeration ||
            (hw_is(declared + 1, "=") && hw_is_declared_with(declared, "const constexpr") &&
             hw_row_of(declared + 2)->kind == HW_CONSTANT))
            continue;
        if (hw_is_in_class(declared) || hw_is(t + 1, "[") || hw_is_char(declared - 1, "*&>") ||
            (is_stored && (hw_is(declared - 1, "auto") || hw_is(declared + 1, ":"))) ||
            is_filled_as_bytes(c, declared))
            return true;
    }
    return false;
}

static bool is_value(hw_range e) {
    if (!e.first || e.last < e.first || !(hw_is_word(e.first) || hw_is_char(e.first, "*(")) ||
        hw_is_char(e.first - 1, "&|^") || (hw_is(e.first - 1, "}") && !hw_is_word(e.first)))
        return false;
    for (const hw_token *t = e.first; t <= e.last; t = hw_next(t)) {
        if (hw_template_close(t) && hw_template_close(t) < e.last)
            t = hw_template_close(t);
        else if ((hw_is_word(t) && t < e.last && hw_is_word(t + 1)) ||
                 hw_is_one_of(t, "... __VA_ARGS__ = # ## throw < > >> <= >="))
            return false;
    }
    return hw_holds(hw_function_at(e.first).body, e.first) &&
           !(e.last->kind == HW_IDENTIFIER && e.first < e.last && hw_is_declaration(e.last));
}

static void port_operand(hw_numbering *c, hw_range e, const char *enumeration) {
    if (!enumeration || !hw_has_distinct_numbers(enumeration) || !is_value(e))
        return;
    bool is_stored = g_hash_table_contains(c->stored, enumeration);
    hw_kind kind = hw_kind_of(c, e, 0);
    if (kind.enumeration ? !may_hold_number(c, e, is_stored) : kind.is_integer || !is_stored)
        return;
    g_autofree char *head = g_strdup_printf("hw_stored(%s, ", enumeration);
    hw_wrap(c->source, e, head, ")");
    hw_need_support(c->source, e.first, HW_SUPPORT_NUMBERS);
}

static bool has_indirection(hw_range declaration) {
    HW_EACH_IN (t, declaration)
        if (hw_is_one_of(t, "* & && ["))
            return true;
    return false;
}

// Whether a variable, a parameter or a result takes a copy of what follows `before`.
static bool is_copied(hw_numbering *c, const hw_token *before) {
    if (hw_is(before, "=")) {
        const hw_token *declared = hw_typed_declaration(c, before - 1);
        return declared && !hw_is_char(declared - 1, "*&");
    }
    if (hw_is(before, "return")) {
        const hw_token *name = hw_function_at(before).name;
        return name && !has_indirection((hw_range){hw_statement_start(name), name});
    }
    const hw_token *open = hw_is(before, "(") ? before : hw_parent(before);
    const hw_token *callee = open && hw_is(open, "(") ? hw_typed_declaration(c, open - 1) : NULL;
    for (int i = 0; callee && hw_argument_at(open - 1, i).first; i++)
        if (hw_argument_at(open - 1, i).first == before + 1)
            return !has_indirection(hw_argument_at(callee, i));
    return false;
}

static void port_operands_at(hw_numbering *c, const hw_token *t) {
    if (hw_row_of(t)->parameters && hw_is(t + 1, "(")) {
        for (const char *const *p = hw_row_of(t)->parameters; *p; p++)
            port_operand(c, hw_argument_at(t, (int)g_ascii_strtoll(*p, NULL, 10) - 1),
                         strchr(*p, ':') + 1);
    } else if (hw_is_one_of(t, "== !=")) {
        hw_range left = hw_operand_to(t - 1), right = hw_operand_from(t + 1);
        hw_kind first = hw_kind_of(c, left, 0), second = hw_kind_of(c, right, 0);
        if (!second.is_integer || right.first->kind == HW_LITERAL)
            port_operand(c, left, first.enumeration ?: second.enumeration);
        if (!first.is_integer || left.first->kind == HW_LITERAL)
            port_operand(c, right, second.enumeration ?: first.enumeration);
    } else if (hw_is(t, "switch") && t[1].partner && hw_is(hw_next(t + 1) + 1, "case")) {
        port_operand(c, hw_inside(t + 1),
                     hw_kind_of(c, hw_inside(t + 1), 0).enumeration
                         ?: hw_row_of(hw_next(t + 1) + 2)->enumeration);
    } else {
        hw_range value = hw_value_from(t + 1);
        const char *wanted =
            value.first <= value.last ? hw_destination(c, value).enumeration : NULL;
        if (wanted && is_copied(c, t))
            port_operand(c, value, wanted);
    }
}

void hw_port_stored_values(hw_numbering *c) {
    if (!g_hash_table_size(c->stored) && !hw_has_one_of(c->source, "memcpy memmove fread read"))
        return;
    HW_EACH_TOKEN (t, c->source)
        if (!(t->flags & (HW_DEAD | HW_NATIVE)) &&
            (hw_row_of(t)->parameters || hw_is_one_of(t, "== != switch = ( , return")))
            port_operands_at(c, t);
}
