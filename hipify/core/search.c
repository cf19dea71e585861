#include "hipify/core/search.h"

enum { AT_ONCE = 256 };

static uint64_t *word_of_bit(struct hw_index *index, uint16_t hash) {
    return &index->present[hash / 64 % G_N_ELEMENTS(index->present)];
}

static void name_token(hw_source *source, hw_token *token) {
    if (token->kind == HW_IDENTIFIER && (token->name = hw_name_of_token(token)))
        g_ptr_array_add(source->named, token);
}

// In one loop, each token's loads would wait for the store that the last one's hash addresses.
static void index_some(hw_source *source, size_t first, size_t count) {
    const bool *may_be_name = hw_rough_hashes_of_names();
    struct hw_index *index = source->index;
    hw_token *tokens = source->tokens + first;
    uint16_t hashes[AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        hw_token token = tokens[i];
        hashes[i] = hw_rough_hash(&token);
        index->sketches[first + i] = hw_sketch(&token);
    }
    for (size_t i = 0; i < count; i++) {
        *word_of_bit(index, hashes[i]) |= UINT64_C(1) << hashes[i] % 64;
        if (may_be_name[hashes[i]] | tokens[i].name)
            name_token(source, tokens + i);
    }
}

void hw_index_tokens(hw_source *source) {
    size_t count = source->tokens_end - source->tokens;
    source->index = g_malloc0(sizeof *source->index + count + 1);
    source->named = g_ptr_array_new_null_terminated(16, NULL, true);
    for (size_t first = 0; first < count; first += AT_ONCE)
        index_some(source, first, MIN(count - first, AT_ONCE));
}

bool hw_may_have(const hw_source *source, const hw_token *word) {
    uint16_t hash = hw_rough_hash(word);
    return *word_of_bit(source->index, hash) >> hash % 64 & 1;
}

hw_token *hw_start_search(hw_search *search, const hw_source *source, const char *words) {
    size_t count = 0;
    for (const char *p = words, *end; *p; p = end + (*end == ' ')) {
        end = strchrnul(p, ' ');
        hw_token word = {.text = p, .length = end - p};
        if (word.length > 1 && !hw_may_have(source, &word))
            continue;
        g_assert(count < HW_MAX_SOUGHT);
        search->words[count] = word;
        search->sketches[count++] = (char)hw_sketch(&word);
    }
    search->sketches[count] = '\0';
    search->source = source;
    return count ? hw_next_match(search, source->tokens - 1) : NULL;
}

static bool is_sought(const hw_search *search, const hw_token *token, char sketch) {
    for (const char *p = search->sketches; (p = strchr(p, sketch)); p++)
        if (hw_same(token, &search->words[p - search->sketches]))
            return true;
    return false;
}

hw_token *hw_next_match(const hw_search *search, const hw_token *token) {
    hw_token *tokens = search->source->tokens;
    const char *sketches = (const char *)search->source->index->sketches;
    for (size_t i = token + 1 - tokens; sketches[i += strcspn(sketches + i, search->sketches)]; i++)
        if (!(sketches[i] & HW_HASHED) || is_sought(search, tokens + i, sketches[i]))
            return tokens + i;
    return NULL;
}

bool hw_has_one_of(const hw_source *source, const char *words) {
    hw_search search;
    return hw_start_search(&search, source, words);
}
