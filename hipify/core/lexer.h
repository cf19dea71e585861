// Turns text into tokens with libclang.
#ifndef HW_HIPIFY_CORE_LEXER_H
#define HW_HIPIFY_CORE_LEXER_H

#include "hipify/core/source.h"

// The source's tokens (hw_token) in order, without comments. Only those with a line splice have
// their names. A source that cannot be read as C++ gets a finding, and the result is NULL.
GArray *hw_lex(hw_source *source);

// Which libclang is in use. The caller frees the text.
char *hw_lexer_version(void);

#endif
