// What the code around a value makes of it.
#include "hipify/enumerators/kinds.h"

static hw_kind parameter_type(hw_numbering *c, const hw_token *open, const hw_token *argument) {
    if (hw_is_one_of(open - 1, "printf fprintf sprintf snprintf to_string"))
        return (hw_kind){NULL, true};
    if (hw_is_member_access(open - 1) && hw_is_one_of(open - 1, "push_back emplace_back") &&
        hw_typed_declaration(c, open - 3))
        return hw_declared_kind(c, hw_typed_declaration(c, open - 3), 0);
    if (hw_is(open - 1, ">") && hw_is(open - 3, "<") && hw_is_one_of(open - 4, "min max clamp"))
        return hw_named_kind(c, open - 2, 0);
    hw_range given[HW_MAX_ARGUMENTS], taken[HW_MAX_ARGUMENTS];
    const hw_token *function = hw_typed_declaration(c, open - 1);
    if (function && function == open - 1)
        return hw_is_in_c(c) ? (hw_kind){0} : hw_declared_kind(c, function, 0);
    if (!function || !hw_is(function + 1, "("))
        return (hw_kind){0};
    int count =
        MIN(hw_split_arguments(open, given, false), hw_split_arguments(function + 1, taken, false));
    for (int i = 0; i < count; i++)
        if (given[i].first == argument)
            for (const hw_token *t = taken[i].first; t <= taken[i].last; t++)
                if (!hw_is_one_of(t, HW_QUALIFIERS)) {
                    hw_kind found = hw_named_kind(c, t, 0);
                    // Another overload may take the enumeration itself.
                    found.is_integer &=
                        hw_is_in_c(c) || !g_hash_table_contains(c->takers, function);
                    return found;
                }
    return (hw_kind){0};
}

static hw_kind result_type(hw_numbering *c, const hw_token *keyword) {
    const hw_token *body = hw_function_body(keyword);
    for (const hw_token *open = hw_parent(keyword); open && open != body; open = hw_parent(open))
        for (const hw_token *t = hw_statement_start(open); t < open; t = hw_next(t))
            if (hw_is(t, "["))
                return (hw_kind){0};
    for (const hw_token *t = body ? hw_statement_start(body) : NULL; t < body; t = hw_next(t))
        if (hw_is(t + 1, "(") && t->kind == HW_IDENTIFIER && !g_str_has_prefix(t->text, "__"))
            return hw_declared_kind(c, hw_start_of_postfix(t), 0);
    return (hw_kind){0};
}

// Of what `last` ends: the left side of an assignment, or a declarator.
static hw_kind target_type(hw_numbering *c, const hw_token *last) {
    const hw_token *declared = hw_typed_declaration(c, hw_before_subscripts(last));
    return declared ? hw_declared_kind(c, declared, 0) : (hw_kind){0};
}

// Of the parameter of the program's template, if `e` is one of its arguments.
static hw_kind template_parameter_type(hw_numbering *c, hw_range e) {
    const hw_token *less = e.first - 1;
    int position = 0;
    for (; less->kind != HW_END && less->partner <= 0 && !hw_is_char(less, "<;{}"); less--) {
        position += hw_is(less, ",");
        less = hw_is(less, ">") ? hw_template_open(less) ?: less : less + less->partner;
    }
    if (!hw_is(less, "<") || hw_template_close(less) <= e.last)
        return (hw_kind){0};
    HW_EACH (hw_token *, use, hw_uses_of(c->unit, less - 1)) {
        const hw_token *t = hw_statement_start(*use),
                       *close = hw_is(t, "template") ? hw_template_close(t + 1) : NULL;
        if (!close || close > *use || !hw_is_char(*use + 1, "({:;"))
            continue;
        for (t += 2; t < close && position; t = hw_next(t))
            position -= hw_is(t, ",");
        return hw_named_kind(c, t + hw_is(t, "const"), 0);
    }
    return (hw_kind){0};
}

hw_kind hw_destination(hw_numbering *c, hw_range e) {
    const hw_token *before = e.first - 1, *open = hw_parent(e.first);
    if (hw_is_char(before, "<,") && hw_is_one_of(e.last + 1, ", > >>") &&
        template_parameter_type(c, e).is_integer)
        return (hw_kind){NULL, true};
    if (hw_is(before, "="))
        return target_type(c, before - 1);
    if (hw_is(before, "return"))
        return result_type(c, before);
    if (!open || !hw_is_char(before, "(,{"))
        return (hw_kind){0};
    if (hw_is(open, "(")) {
        hw_kind converted =
            hw_converting_word(open) ? hw_named_kind(c, hw_converting_word(open), 0) : (hw_kind){0};
        return converted.is_integer ? converted : parameter_type(c, open, e.first);
    }
    while (hw_is_char(open - 1, "{,") && open->parent && hw_is(hw_parent(open), "{"))
        open = hw_parent(open);
    return hw_is(open, "{") ? target_type(c, open - 1 - hw_is(open - 1, "=")) : (hw_kind){0};
}

static bool is_grouping(const hw_token *open) {
    return hw_is(open, "(") && open[-1].kind != HW_IDENTIFIER && !hw_is_char(open - 1, "]>") &&
           (!hw_is(open - 1, ")") || hw_cast_word(open - 1)) &&
           (open[-1].kind != HW_KEYWORD || hw_is_one_of(open - 1, "return case"));
}

hw_range hw_surroundings(hw_range e) {
    for (;;) {
        const hw_token *question = NULL;
        if (is_grouping(e.first - 1) && hw_partner(e.first - 1) == e.last + 1) {
            e.first--, e.last++;
            continue;
        }
        if (hw_is(e.first - 1, "?") && hw_is(e.last + 1, ":"))
            question = e.first - 1;
        else if (hw_is(e.first - 1, ":") && hw_is_char(e.last + 1, ";,)]}"))
            question = hw_operand_to(e.first - 2).first - 1;
        if (!question || !hw_is(question, "?"))
            return e;
        const hw_token *t = question;
        while (t->kind != HW_END && !hw_is_char(t, ";,=([{}") && !hw_is(t, "return"))
            t += MIN(t->partner, 0) - 1;
        e = (hw_range){t + 1, hw_value_from(question).last};
    }
}

bool hw_ends_operand(const hw_token *t) {
    return t->kind == HW_IDENTIFIER || t->kind == HW_LITERAL || hw_is(t, "]") ||
           (hw_is(t, ")") && !hw_is(t - 1, "*") && t[-1].kind != HW_KEYWORD);
}

bool hw_is_subscript(hw_range e) {
    return hw_is(e.first - 1, "[") && hw_is(e.last + 1, "]") &&
           (hw_ends_operand(e.first - 2) || hw_is(e.last + 2, "="));
}

bool hw_is_arithmetic(hw_range e) {
    const hw_token *before = e.first - 1, *after = e.last + 1;
    bool is_template = (hw_is(before, "<") && hw_template_close(before)) ||
                       (hw_is(after, ">") && hw_template_open(after));
    if (hw_is(before, "&") && !hw_ends_operand(before - 1))
        return false;
    return hw_is_one_of(before, "+ - * / % & | ^ ! ~ << <= >= += -= |= &=") ||
           hw_is_one_of(after, "+ - * / % & | ^ << <= >=") ||
           (!is_template && (hw_is_char(before, "<>") || hw_is_char(after, "<>"))) ||
           hw_is_subscript(e);
}

static bool is_condition(hw_range e) {
    const hw_token *before = e.first - 1, *after = e.last + 1;
    return hw_is_one_of(before, "&& ||") || hw_is_one_of(after, "&& || ?") ||
           (hw_is(after, ")") && hw_is(before, "(") && hw_is_one_of(before - 1, "if while"));
}

bool hw_becomes_number(hw_numbering *c, hw_range whole) {
    const hw_token *before = whole.first - 1, *open = hw_parent(before);
    if (hw_is(before, "<<") && g_hash_table_contains(c->takers, before))
        return false;
    if (hw_cast_word(before))
        return hw_named_kind(c, before - 1, 0).is_integer;
    if (hw_is(before, "case"))
        return open && hw_is(open - 1, ")") && open[-1].partner &&
               hw_kind_of(c, (hw_range){hw_partner(open - 1), open - 1}, 0).is_integer;
    return hw_is_arithmetic(whole) || is_condition(whole) || hw_destination(c, whole).is_integer;
}
