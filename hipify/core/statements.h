// The statements of a function's or a macro's body.
#ifndef HW_HIPIFY_CORE_STATEMENTS_H
#define HW_HIPIFY_CORE_STATEMENTS_H

#include "hipify/core/syntax.h"

#define HW_EACH_IN(token, range)                                                                   \
    for (const hw_token *token = (range).first; token && token <= (range).last; token++)

#define HW_EACH_STATEMENT(each, list)                                                              \
    for (hw_range each = hw_statement_at((list).first); each.first <= (list).last;                 \
         each = hw_statement_at(each.last + 1))

static inline bool hw_holds(hw_range range, const hw_token *token) {
    return range.first && range.first <= token && token <= range.last;
}

// What stands between a bracket and its partner.
static inline hw_range hw_inside(const hw_token *open) {
    return (hw_range){open + 1, open + MAX(open->partner, 1) - 1};
}

static inline hw_range hw_without_parentheses(hw_range e) {
    while (e.first && e.first < e.last && hw_is(e.first, "(") && hw_partner(e.first) == e.last)
        e = hw_inside(e.first);
    return e;
}

// The statement that starts at `first`. It has at least that token. A label is a statement.
hw_range hw_statement_at(const hw_token *first);

// Of an `if`, a `switch`, a loop, or a macro before a block or one of those. A part that the
// statement lacks has no first token.
typedef struct {
    hw_range head;      // inside the parentheses
    hw_range condition; // empty in `for (;;)`
    hw_range body, otherwise;
} hw_parts;

hw_parts hw_parts_of(const hw_token *keyword);

static inline bool hw_is_loop(hw_range statement) {
    return hw_is_one_of(statement.first, "for while do");
}

// Whether the last thing that a statement does is to jump away.
bool hw_ends_in_jump(hw_range statement);

// A statement, and the statements of its block. A branch without braces is a list of one.
typedef struct {
    hw_range statement, list;
} hw_level;

enum { HW_MAX_LEVELS = 48 };

// The statements of `list` that hold `token`, from the outermost in. Returns their number.
int hw_levels_at(hw_range list, const hw_token *token, hw_level *levels);

// The operator that changes the variable, element or member that starts with `name`, or NULL.
const hw_token *hw_change_of(const hw_token *name);

// The expression that starts at `first`, up to a comma, a semicolon or a closing bracket.
hw_range hw_expression_at(const hw_token *first);

// Whether two ranges are spelled alike.
bool hw_are_alike(hw_range a, hw_range b);

// Whether a range has a token that is spelled like `name`.
bool hw_mentions(hw_range range, const hw_token *name);

#endif
