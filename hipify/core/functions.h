// Finds the function, lambda or macro that a token stands in.
#ifndef HW_HIPIFY_CORE_FUNCTIONS_H
#define HW_HIPIFY_CORE_FUNCTIONS_H

#include "hipify/core/statements.h"

enum { HW_LONGEST_HEAD = 64 }; // in tokens

// A function, a lambda or a macro.
typedef struct {
    const hw_token *name;       // NULL for an operator, or a lambda that no variable holds
    const hw_token *parameters; // the opening parenthesis, or NULL
    hw_range body;              // without its braces; no first token if there is no function
    bool is_macro, is_kernel;
    bool is_free, is_method; // neither, where that is not plain or it is a constructor
} hw_function;

// The innermost one whose body has the token.
hw_function hw_function_at(const hw_token *token);

// The function whose body this brace opens, and the macro that is defined under this name.
hw_function hw_function_of(const hw_token *open);
hw_function hw_macro_named(const hw_token *name);

// The bracket of the captures, if the brace opens a lambda.
const hw_token *hw_captures_before(const hw_token *open);

// Whether one of `words` is among the specifiers and the type of a declaration.
bool hw_is_declared_with(const hw_token *declared, const char *words);

#endif
