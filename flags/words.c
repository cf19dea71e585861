#include "flags/words.h"

#include <stdbool.h>
#include <string.h>

// Returns the end of the word at `at`, or NULL.
static const char *read_word(const char *at, GString *word) {
    char quote = *at == '\'' ? *at++ : '\0';
    for (; *at && (quote || !g_ascii_isspace(*at)); at++) {
        if (*at == quote)
            quote = '\0';
        else if (*at == '"' && !quote)
            quote = '"';
        else if (*at == '\\' && at[1] && quote != '\'' && at[1] != ',')
            g_string_append_c(word, *++at);
        else
            g_string_append_c(word, *at);
    }
    return quote ? NULL : at;
}

GPtrArray *hw_split_words(const char *text) {
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) word = g_string_new(NULL);
    for (const char *at = text; *at;) {
        if (g_ascii_isspace(*at) || (at[0] == '\\' && (at[1] == '\n' || at[1] == '\r'))) {
            at++;
            continue;
        }
        if (!(at = read_word(at, g_string_truncate(word, 0))))
            return NULL;
        g_ptr_array_add(words, g_strdup(word->str));
    }
    return g_steal_pointer(&words);
}

GPtrArray *hw_split_list(const char *text) {
    GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) item = g_string_new(NULL);
    bool is_quoted = false;
    size_t depth = 0;
    for (const char *at = text;; at++) {
        if (!*at || (*at == ',' && !is_quoted && !depth)) {
            if (item->len)
                g_ptr_array_add(items, g_strdup(item->str));
            if (!*at)
                return items;
            g_string_truncate(item, 0);
            continue;
        }
        if (at[0] == '\\' && (at[1] == ',' || at[1] == '"'))
            at++;
        else if (*at == '"')
            is_quoted = !is_quoted;
        else if (!is_quoted && (*at == '(' || *at == '['))
            depth++;
        else if (!is_quoted && depth && (*at == ')' || *at == ']'))
            depth--;
        g_string_append_c(item, *at);
    }
}
