#include "hipify/core/token.h"

#include <glib.h>
#include <xxhash.h>

bool hw_search_words(const hw_token *token, const char *words) {
    char first = token->length ? token->text[0] : '\0';
    for (const char *p = words; first && (p = strchr(p, first)); p++)
        if ((p == words || p[-1] == ' ') && strcspn(p, " ") == token->length &&
            memcmp(p, token->text, token->length) == 0)
            return true;
    return false;
}

bool hw_word_in(const char *word, const char *words) {
    return hw_search_words(&(hw_token){.text = word, .length = strlen(word)}, words);
}

size_t hw_splice_length(const char *p) {
    if (*p != '\\')
        return 0;
    size_t length = 1 + strspn(p + 1, " \t");
    if (p[length] == '\r')
        return length + (p[length + 1] == '\n' ? 2 : 1);
    return p[length] == '\n' ? length + 1 : 0;
}

char *hw_spelling(const hw_token *token) {
    GString *spelling = g_string_sized_new(token->length);
    for (const char *p = token->text; p < hw_end(token);) {
        size_t splice = hw_splice_length(p);
        if (splice)
            p += splice;
        else
            g_string_append_c(spelling, *p++);
    }
    return g_string_free(spelling, false);
}

unsigned hw_token_hash(const void *token) {
    const hw_token *t = token;
    return (unsigned)XXH3_64bits(t->text, t->length);
}

int hw_token_equal(const void *a, const void *b) {
    return hw_same(a, b);
}
