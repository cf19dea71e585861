// libclang's tokenizer, for text that is no translation unit. Creating a unit costs as much as
// lexing 100 kB, so one is made of a blank file, and text after text is copied into that file's
// buffer: clang_tokenize lexes afresh whatever it finds there, and the parser sees none of it.
#ifndef HW_HIPIFY_CORE_WINDOW_H
#define HW_HIPIFY_CORE_WINDOW_H

#include <clang-c/Index.h>
#include <stddef.h>

typedef struct hw_window hw_window;

// A window for this thread alone, until it is closed. `*text` is `size` bytes to fill in.
hw_window *hw_window_open(size_t size, char **text);
void hw_window_close(hw_window *window);

typedef struct {
    const CXToken *first, *end;
    unsigned origin;
} hw_raw_tokens;

// The tokens and comments that start in these bytes of the text, and perhaps one more. They last
// until the next call.
hw_raw_tokens hw_window_lex(hw_window *window, size_t from, size_t size);

// Asking libclang for each token's extent would double the cost of lexing.
static inline CXTokenKind hw_raw_kind(const CXToken *token) {
    return token->int_data[0];
}

static inline unsigned hw_raw_offset(const CXToken *token, unsigned origin) {
    return token->int_data[1] - origin;
}

static inline unsigned hw_raw_length(const CXToken *token) {
    return token->int_data[2];
}

#endif
