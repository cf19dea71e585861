// Tokens. A file's code is one run of tokens, with the directives taken out, and each directive is
// a run of its own. HW_END tokens stand around every run, so that a rule may look up to
// HW_LOOKAROUND tokens either way from any token without a bounds check.
#ifndef HW_HIPIFY_CORE_TOKEN_H
#define HW_HIPIFY_CORE_TOKEN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { HW_LOOKAROUND = 8 };

typedef enum { HW_END, HW_IDENTIFIER, HW_KEYWORD, HW_LITERAL, HW_PUNCTUATION } hw_token_kind;

enum {
    HW_STARTS_LINE = 1 << 0,
    HW_IN_DIRECTIVE = 1 << 1,
    HW_CONDITIONAL = 1 << 2, // inside some #if
    HW_DEAD = 1 << 3,        // in a branch that no build of the port compiles
    HW_NATIVE = 1 << 4,      // in a branch, or a file, that was written for HIP
    HW_NVIDIA = 1 << 5,      // dead because the project has a HIP branch beside it
    HW_OWN = 1 << 6,         // spelled like a CUDA name, but not to be renamed
    HW_DECLARED = 1 << 7,    // a CUDA name where the program declares it, or a macro of its own
};

typedef struct {
    const char *text; // in the file's bytes; line splices inside it are still there
    uint32_t length;
    int32_t partner; // distance to the matching bracket, or 0
    int32_t parent;  // distance to the bracket that is open here, or 0
    uint16_t name;   // index into hw_names, or 0
    uint8_t kind;
    uint8_t flags;
} hw_token;

// The tokens from `first` to `last`, both included. Empty when last < first.
typedef struct {
    const hw_token *first, *last;
} hw_range;

// The rules ask these of every token. Each starts with a single test that nearly always fails,
// which the processor predicts; so in a loop over all tokens they belong before any test of the
// kind.
static inline bool hw_is(const hw_token *token, const char *text) {
    size_t length = strlen(text);
    return !((token->length ^ length) | (uint8_t)(token->text[0] ^ text[0])) &&
           memcmp(token->text, text, length) == 0;
}

// Whether the token is one of the given single characters.
static inline bool hw_is_char(const hw_token *token, const char *characters) {
    bool found = false;
#pragma GCC unroll 8
    for (size_t i = 0; i < strlen(characters); i++)
        found |= characters[i] == token->text[0];
    return found & (token->length == 1);
}

bool hw_search_words(const hw_token *token, const char *words);

// Whether the token is one of `words`, which are separated by single spaces. The compiler reduces a
// literal to the sets of its words' initials and lengths.
static inline __attribute__((always_inline)) bool hw_is_one_of(const hw_token *token,
                                                               const char *words) {
    if (!__builtin_constant_p(strlen(words)))
        return hw_search_words(token, words);
    uint64_t initials = 0, lengths = 0;
    size_t start = 0, size = strlen(words);
#pragma GCC unroll 256
    for (size_t i = 0; i <= size; i++)
        if (i == size || words[i] == ' ') {
            initials |= UINT64_C(1) << ((words[start] + 11 * (i - start)) & 63);
            lengths |= UINT64_C(1) << ((i - start) & 63);
            start = i + 1;
        }
    return initials >> ((token->text[0] + 11 * token->length) & 63) &
               lengths >> (token->length & 63) & 1 &&
           hw_search_words(token, words);
}

static inline bool hw_same(const hw_token *a, const hw_token *b) {
    return !((a->length ^ b->length) | (uint8_t)(a->text[0] ^ b->text[0])) &&
           memcmp(a->text, b->text, a->length) == 0;
}

static inline bool hw_is_word(const hw_token *token) {
    return token->kind == HW_IDENTIFIER || token->kind == HW_KEYWORD;
}

static inline const char *hw_end(const hw_token *token) {
    return token->text + token->length;
}

static inline const hw_token *hw_partner(const hw_token *token) {
    return token->partner ? token + token->partner : NULL;
}

static inline const hw_token *hw_parent(const hw_token *token) {
    return token->parent ? token + token->parent : NULL;
}

bool hw_word_in(const char *word, const char *words);

// The token without line splices. The caller frees it.
char *hw_spelling(const hw_token *token);

// The length of the line splice at `p`, or 0. The text ends in a NUL.
size_t hw_splice_length(const char *p);

// A hash of the token's ends and length, which costs next to nothing.
static inline uint16_t hw_rough_hash(const hw_token *token) {
    const uint8_t *text = (const uint8_t *)token->text;
    uint32_t ends =
        text[0] | text[token->length > 1] << 8 | text[token->length - (token->length > 0)] << 16;
    return (ends + (token->length << 24)) * UINT32_C(2654435761) >> 16;
}

// Hash table functions for keys that are tokens, compared by their text.
unsigned hw_token_hash(const void *token);
int hw_token_equal(const void *a, const void *b);

#endif
