// Reads the shape of C++ from tokens alone, so that it works in every #if branch and macro body
// and with no header at hand. Each function looks a bounded distance.
#ifndef HW_HIPIFY_CORE_SYNTAX_H
#define HW_HIPIFY_CORE_SYNTAX_H

#include "hipify/core/search.h"

enum { HW_MAX_ARGUMENTS = 40 };

// The next token at the same level: after the partner of an opening bracket, else the following.
static inline const hw_token *hw_next(const hw_token *token) {
    return token + MAX(token->partner, 0) + 1;
}

// The token after `name[i][j]`, or after the name if it has no subscript.
static inline const hw_token *hw_after_subscripts(const hw_token *name) {
    const hw_token *t = name + 1;
    while (hw_is(t, "[") && t->partner)
        t = hw_next(t);
    return t;
}

// The name in `name[i]`, which ends at `last`.
static inline const hw_token *hw_before_subscripts(const hw_token *last) {
    while (hw_is(last, "]") && last->partner)
        last = hw_partner(last) - 1;
    return last;
}

// The > or >> that closes the template arguments opened by `less`, or NULL if it is no such <.
const hw_token *hw_template_close(const hw_token *less);
// The < that `greater`, a > or >>, closes, or NULL.
const hw_token *hw_template_open(const hw_token *greater);

// Splits what stands between `open` and its partner at the commas, and returns the number of
// parts; -1 if the bracket is not closed or holds more than HW_MAX_ARGUMENTS. The preprocessor
// does not know templates, so `of_macro` splits inside them too.
int hw_split_arguments(const hw_token *open, hw_range *arguments, bool of_macro);

// Whether the brace follows a member or a base before the body of a constructor.
bool hw_initializes_member(const hw_token *open);

// The first token of the statement or declaration that holds `token`, within its bracket.
const hw_token *hw_statement_start(const hw_token *token);

typedef enum {
    HW_NAMESPACE_BRACE, // also extern "C"
    HW_CLASS_BRACE,
    HW_ENUM_BRACE,
    HW_BODY_BRACE, // of a function, or a block in one
    HW_INITIALIZER_BRACE,
} hw_brace;

hw_brace hw_brace_kind(const hw_token *open);

// Whether the token stands directly in a class.
static inline bool hw_is_in_class(const hw_token *token) {
    const hw_token *open = hw_parent(token);
    return open && hw_is(open, "{") && hw_brace_kind(open) == HW_CLASS_BRACE;
}

// Whether the token is in a function's body.
bool hw_in_body(const hw_token *token);

// The opening brace of the outermost function around the token, or NULL.
const hw_token *hw_function_body(const hw_token *token);

// Where that function runs, as its head says.
typedef enum { HW_HOST_ONLY, HW_HOST_AND_DEVICE, HW_DEVICE_ONLY, HW_KERNEL } hw_space;
hw_space hw_function_space(const hw_token *token);

// The first directive that follows a token of code, or the end of the directives.
const hw_directive *hw_directive_after(const hw_source *source, const hw_token *token);

// Whether each #if between two tokens of code ends there, and each #else and #endif starts there.
bool hw_has_whole_chains(const hw_source *source, const hw_token *after, const hw_token *before);

// Whether a directive stands between the bracket and its partner.
bool hw_has_directive_inside(const hw_source *source, const hw_token *open);

// Whether the token is the first two chevrons of a launch.
static inline bool hw_opens_launch(const hw_token *token) {
    return hw_is(token, "<<") && hw_is(token + 1, "<") && !hw_is(token - 1, "operator");
}

// Whether the token follows `.` or `->`.
bool hw_is_member_access(const hw_token *token);

// The first token of the postfix expression that ends in `member`, or NULL.
const hw_token *hw_start_of_access(const hw_token *member);

// The name before the `::` that precedes the token, or NULL if there is none.
const hw_token *hw_qualifier(const hw_token *token);

// The parameter list of a #define, or NULL if the macro has none.
const hw_token *hw_macro_parameters(const hw_directive *define);
// The first token of a macro's body.
const hw_token *hw_macro_body(const hw_directive *define);

#endif
