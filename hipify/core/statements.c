#include "hipify/core/statements.h"

static const hw_token *head_of(const hw_token *keyword) {
    const hw_token *open = keyword + 1 + hw_is(keyword + 1, "constexpr");
    return hw_is(open, "(") && open->partner > 0 ? open : NULL;
}

static const hw_token *end_of_simple(const hw_token *first) {
    const hw_token *t = first;
    bool is_label = hw_is(first, "case") || hw_is(first + 1, ":");
    while (t->kind != HW_END && t->partner >= 0 && !hw_is(t, ";") && !(is_label && hw_is(t, ":")))
        t = hw_next(t);
    return hw_is_char(t, ";:") ? t : MAX(t - 1, first);
}

// The keyword in `UNROLL for`, `_Pragma("unroll") for` or `REPEAT(i) if`, where `first` is the
// macro.
static const hw_token *after_prefix(const hw_token *first) {
    const hw_token *t = head_of(first) ? hw_next(first + 1) : first + 1;
    return first->kind == HW_IDENTIFIER && hw_is_one_of(t, "for while do if") ? t : NULL;
}

// A macro with arguments may stand for the head of a loop.
static const hw_token *end_of_statement(const hw_token *t, int depth) {
    for (;;) {
        if (t->kind == HW_END || t->partner < 0 || depth > HW_MAX_LEVELS)
            return t;
        if (hw_is(t, "{"))
            return t + t->partner;
        t = after_prefix(t) ?: t;
        if (hw_is(t, "do"))
            return end_of_simple(end_of_statement(t + 1, depth + 1) + 1);
        const hw_token *open = head_of(t);
        bool has_block = open && t->kind == HW_IDENTIFIER && hw_is(hw_next(open), "{");
        if (!open || !(has_block || hw_is_one_of(t, "if for while switch")))
            return end_of_simple(t);
        const hw_token *last = end_of_statement(hw_next(open), depth + 1);
        if (!hw_is(t, "if") || !hw_is(last + 1, "else"))
            return last;
        t = last + 2;
    }
}

hw_range hw_statement_at(const hw_token *first) {
    const hw_token *last = end_of_statement(first, 0);
    while (last > first && last->kind == HW_END)
        last--;
    return (hw_range){first, last};
}

static hw_range middle_of(hw_range head) {
    const hw_token *first = head.first;
    while (first <= head.last && !hw_is(first, ";"))
        first = hw_next(first);
    const hw_token *end = first + 1;
    while (end <= head.last && !hw_is(end, ";"))
        end = hw_next(end);
    return first > head.last ? head : (hw_range){first + 1, end - 1};
}

hw_parts hw_parts_of(const hw_token *keyword) {
    hw_parts parts = {0};
    if (after_prefix(keyword))
        return (hw_parts){.body = hw_statement_at(after_prefix(keyword))};
    bool is_do = hw_is(keyword, "do");
    if (is_do)
        parts.body = hw_statement_at(keyword + 1);
    const hw_token *open = head_of(is_do ? parts.body.last + 1 : keyword);
    if (!open ||
        (!is_do && !hw_is_one_of(keyword, "if for while switch") && !hw_is(hw_next(open), "{")))
        return parts;
    parts.head = hw_inside(open);
    parts.condition = hw_is_one_of(keyword, "for if") ? middle_of(parts.head) : parts.head;
    if (!is_do)
        parts.body = hw_statement_at(hw_next(open));
    if (hw_is(keyword, "if") && hw_is(parts.body.last + 1, "else"))
        parts.otherwise = hw_statement_at(parts.body.last + 2);
    return parts;
}

bool hw_ends_in_jump(hw_range statement) {
    if (!statement.first)
        return false;
    hw_range last = statement;
    if (hw_is(statement.first, "{"))
        HW_EACH_STATEMENT (each, hw_inside(statement.first))
            last = each;
    return hw_is_one_of(last.first, "return break continue goto");
}

int hw_levels_at(hw_range list, const hw_token *token, hw_level *levels) {
    int count = 0;
    while (hw_holds(list, token) && count < HW_MAX_LEVELS) {
        hw_range statement = hw_statement_at(list.first);
        while (statement.last < token)
            statement = hw_statement_at(statement.last + 1);
        levels[count++] = (hw_level){statement, list};
        hw_parts parts = hw_parts_of(statement.first);
        list = hw_is(statement.first, "{")   ? hw_inside(statement.first)
               : hw_holds(parts.body, token) ? parts.body
                                             : parts.otherwise;
    }
    return count;
}

const hw_token *hw_change_of(const hw_token *name) {
    const hw_token *after = name + 1;
    while (hw_is(after, "[") || (hw_is_one_of(after, ". ->") && after[1].kind == HW_IDENTIFIER))
        after = hw_is(after, "[") ? hw_next(after) : after + 2;
    if (hw_is_one_of(after, "= += -= *= /= %= &= |= ^= <<= >>= ++ --"))
        return after;
    return hw_is_one_of(name - 1, "++ --") ? name - 1 : NULL;
}

hw_range hw_expression_at(const hw_token *first) {
    const hw_token *t = first;
    while (t->kind != HW_END && t->partner >= 0 && !hw_is_char(t, ",;")) {
        const hw_token *close = hw_template_close(t);
        t = close && hw_is_one_of(close + 1, "( ::") ? close + 1 : hw_next(t);
    }
    return (hw_range){first, t - 1};
}

bool hw_are_alike(hw_range a, hw_range b) {
    bool alike = a.last - a.first == b.last - b.first;
    for (int i = 0; alike && a.first + i <= a.last; i++)
        alike = hw_same(a.first + i, b.first + i);
    return alike;
}

bool hw_mentions(hw_range range, const hw_token *name) {
    HW_EACH_IN (t, range)
        if (hw_same(t, name))
            return true;
    return false;
}
