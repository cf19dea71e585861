// Turns text into tokens with libclang, many files at a time.
#ifndef HW_HIPIFY_LEXER_H
#define HW_HIPIFY_LEXER_H

#include "hipify/source.h"

// Creating a translation unit costs as much as lexing 100 kB, so files are lexed in batches of
// about this many bytes.
enum { HW_BATCH_SIZE = 2 << 20 };

// Calls done(source, tokens) for each source of the batch that can be read as C++, with its tokens
// in order and without comments. Only those with a line splice have their names. The array is reused after the call. Other sources get a finding.
void hw_lex_batch(GPtrArray *batch, void (*done)(hw_source *source, const GArray *tokens));

// Which libclang is in use. The caller frees the text.
char *hw_lexer_version(void);

#endif
