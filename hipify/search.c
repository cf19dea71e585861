#include "hipify/search.h"

static uint64_t *word_of_bit(struct hw_index *index, uint16_t hash) {
    return &index->present[hash / 64 % G_N_ELEMENTS(index->present)];
}

void hw_index_tokens(hw_source *source) {
    const bool *may_be_name = hw_rough_hashes_of_names();
    hw_token *tokens = source->tokens;
    size_t count = source->tokens_end - tokens;
    struct hw_index *index = source->index = g_malloc0(sizeof *index + count + 1);
    source->named = g_ptr_array_new_null_terminated(16, NULL, true);
    for (size_t i = 0; i < count; i++) {
        hw_token token = tokens[i];
        uint16_t hash = hw_rough_hash(&token);
        index->sketches[i] = hw_sketch(&token);
        *word_of_bit(index, hash) |= UINT64_C(1) << hash % 64;
        if (!((may_be_name[hash] & (token.kind == HW_IDENTIFIER)) | token.name))
            continue;
        if ((tokens[i].name = hw_name_of_token(tokens + i)))
            g_ptr_array_add(source->named, tokens + i);
    }
}

hw_token *hw_start_search(hw_search *search, const hw_source *source, const char *words) {
    size_t count = 0;
    for (const char *p = words, *end; *p; p = end + (*end == ' ')) {
        end = strchrnul(p, ' ');
        hw_token word = {.text = p, .length = end - p};
        uint16_t hash = hw_rough_hash(&word);
        if (word.length > 1 && !(*word_of_bit(source->index, hash) >> hash % 64 & 1))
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
