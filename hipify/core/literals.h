// The texts that a run of string literals and macros can have, over all #if branches, all
// definitions of its macros and, inside a macro, all uses of that.
#ifndef HW_HIPIFY_CORE_LITERALS_H
#define HW_HIPIFY_CORE_LITERALS_H

#include "hipify/core/unit.h"

enum { HW_MAX_TEXTS = 64 };

static inline bool hw_is_string(const hw_token *token) {
    return token->kind == HW_LITERAL && hw_end(token)[-1] == '"';
}

// Appends what a string literal stands for.
void hw_append_literal(GString *text, const hw_token *literal);

// Those that can be worked out, each once; a build may make others. NULL if there are too many.
GPtrArray *hw_possible_texts(hw_unit *unit, hw_range range);

#endif
