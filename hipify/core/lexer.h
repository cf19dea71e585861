// Turns text into tokens with libclang.
#ifndef HW_HIPIFY_CORE_LEXER_H
#define HW_HIPIFY_CORE_LEXER_H

#include "hipify/core/source.h"

// Gets a source's tokens (hw_token) in order, without comments, for the time of the call. Only
// those with a line splice have their names. A source that cannot be read as C++ has a finding, and
// NULL.
typedef void hw_lexed(hw_source *source, const GArray *tokens, void *context);

// Calls `use` for each source in turn. A call has a fixed cost, which is small beside that of
// HW_BATCH_SIZE bytes.
void hw_lex_each(const GPtrArray *sources, hw_lexed *use, void *context);
enum { HW_BATCH_SIZE = 1 << 20 };

// Which libclang is in use. The caller frees the text.
char *hw_lexer_version(void);

#endif
