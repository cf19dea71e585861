// Finds the few tokens that a rule is about without visiting the others. Each token of a file has a
// byte, its sketch, that follows from its spelling, and strcspn runs over those.
#ifndef HW_HIPIFY_CORE_SEARCH_H
#define HW_HIPIFY_CORE_SEARCH_H

#include "hipify/core/source.h"

enum { HW_END_SKETCH = ' ', HW_HASHED = 128, HW_MAX_SOUGHT = 32 };

// A single character is its own sketch, and " is every string's. The rest are hashed.
static inline uint8_t hw_sketch(const hw_token *token) {
    uint8_t first = token->text[0];
    uint8_t is_hashed = -((token->length > 1) & (first != '"'));
    return ((HW_HASHED | hw_rough_hash(token) >> 9) & is_hashed) |
           (MAX(first, HW_END_SKETCH * !first) & ~is_hashed);
}

struct hw_index {
    uint64_t present[64]; // a bit for each token's rough hash, so that most words need no search
    uint8_t sketches[];   // followed by a NUL
};

// Gives the source's tokens their sketches and names, and lists the named ones.
void hw_index_tokens(hw_source *source);

// False if no token of the source is spelled like `word`.
bool hw_may_have(const hw_source *source, const hw_token *word);

typedef struct {
    const hw_source *source;
    hw_token words[HW_MAX_SOUGHT];
    char sketches[HW_MAX_SOUGHT + 1];
} hw_search;

// Returns the first token that is one of `words`, or NULL. The word " stands for any string.
hw_token *hw_start_search(hw_search *search, const hw_source *source, const char *words);
// The next one after `token`.
hw_token *hw_next_match(const hw_search *search, const hw_token *token);

// Loops over those, in the order of HW_EACH_TOKEN.
#define HW_EACH_OF(token, source, words)                                                           \
    for (hw_search token##_search, *token##_once = &token##_search; token##_once;                  \
         token##_once = NULL)                                                                      \
        for (hw_token *token = hw_start_search(&token##_search, source, words); token;             \
             token = hw_next_match(&token##_search, token))

// A rule may have taken a name away since the list was made.
static inline hw_token *hw_next_named(void ***rest) {
    hw_token *token;
    while ((token = *(*rest)++) && !token->name) {
    }
    return token;
}

// The same for the tokens that have a name.
#define HW_EACH_NAMED(token, source)                                                               \
    for (void **token##_rest = (source)->named->pdata; token##_rest; token##_rest = NULL)          \
        for (hw_token * token; (token = hw_next_named(&token##_rest));)

bool hw_has_one_of(const hw_source *source, const char *words);

#endif
