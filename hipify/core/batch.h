// libclang's tokenizer, for texts that are no translation units. Making a unit costs as much as
// lexing 300 kB, so many texts share one, inside a raw string that its parser passes over:
// clang_tokenize lexes afresh from wherever it is told to start.
#ifndef HW_HIPIFY_CORE_BATCH_H
#define HW_HIPIFY_CORE_BATCH_H

#include <clang-c/Index.h>
#include <glib.h>

// For one thread at a time.
typedef struct hw_batch hw_batch;

// Room for about `size` bytes.
hw_batch *hw_batch_new(size_t size);
void hw_batch_free(hw_batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_batch, hw_batch_free)

// The batch's text, to append to until the first call of hw_batch_lex. Offsets are into this.
GString *hw_batch_text(hw_batch *batch);

typedef struct {
    CXTranslationUnit unit;
    CXToken *tokens;
    unsigned count;
} hw_raw_tokens;

// The tokens and comments that start in these bytes, and perhaps one more. They last until the next
// call.
hw_raw_tokens hw_batch_lex(hw_batch *batch, size_t from, size_t size);

// The offsets at which a token starts and ends. The second costs five times as much.
size_t hw_raw_start(const hw_raw_tokens *raw, unsigned index);
size_t hw_raw_end(const hw_raw_tokens *raw, unsigned index);

#endif
