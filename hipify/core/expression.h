// Evaluates the condition of an #if when only some macros are known.
#ifndef HW_HIPIFY_CORE_EXPRESSION_H
#define HW_HIPIFY_CORE_EXPRESSION_H

#include "hipify/core/token.h"

typedef struct {
    bool known;
    int64_t number;
} hw_value;

// What a macro stands for. An undefined macro is a known 0, and a defined one never is.
typedef hw_value hw_macro_lookup(const hw_token *macro, const void *context);

// The truth of the #if, #ifdef, #elif or #else whose # is `hash`: 0, 1 or unknown.
hw_value hw_evaluate_condition(const hw_token *hash, hw_macro_lookup *lookup, const void *context);

#endif
