#include "hipify/core/callees.h"

#include "hipify/core/declarations.h"

enum { DEEPEST = 4 };

static bool is_called(hw_unit *unit, const hw_token *token, int depth);

static bool may_be_programs(const hw_token *use) {
    return (hw_qualifier(use) && !hw_is(hw_qualifier(use), "std")) || hw_is_member_access(use) ||
           hw_is_declaration(use) ||
           (hw_is_word(use - 1) && !hw_is_one_of(use - 1, "return else do"));
}

static bool is_parameter_called(hw_unit *unit, const hw_function *macro, int position, int depth) {
    bool found = false;
    HW_EACH_IN (t, macro->body) {
        if (t->kind != HW_IDENTIFIER || hw_parameter_at(unit, macro, t) != position)
            continue;
        if (may_be_programs(t))
            return false;
        found = found || is_called(unit, t, depth + 1);
    }
    return found;
}

static bool is_called(hw_unit *unit, const hw_token *token, int depth) {
    const hw_token *close = hw_template_close(token + 1), *open = hw_parent(token);
    if (hw_is((close ? close : token) + 1, "("))
        return true;
    if (depth == DEEPEST || hw_is_exhausted(unit))
        return false;
    if (hw_is(token - 2, "define") && token[1].kind == HW_END)
        HW_EACH (hw_token *, use, hw_uses_of(unit, token - 1))
            if (*use != token - 1 && !hw_is_member_access(*use) && is_called(unit, *use, depth + 1))
                return true;
    hw_range given[HW_MAX_ARGUMENTS];
    int count = open && hw_is(open, "(") ? hw_split_arguments(open, given, true) : 0;
    for (int i = 0; i < count; i++)
        if (given[i].first == token && given[i].last == token)
            HW_EACH (hw_function, macro, hw_definitions_of(unit, open - 1))
                if (macro->is_macro && is_parameter_called(unit, macro, i, depth))
                    return true;
    return false;
}

bool hw_is_called(hw_unit *unit, const hw_token *name) {
    return is_called(unit, name, 0);
}
