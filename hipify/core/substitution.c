#include "hipify/core/substitution.h"

#include <string.h>

typedef struct key {
    const char *from, *to;
    size_t length;
    const struct key *shorter; // the longest key that this one starts with, or its equal
} key;

struct hw_substitution {
    GArray *keys; // sorted
    bool starts[256];
};

static int compare_keys(const void *a, const void *b) {
    return strcmp(((const key *)a)->from, ((const key *)b)->from);
}

// Every key that a text starts with is also the start of the last key that sorts before that text.
static const key *longest_start(const key *before, const char *text) {
    size_t shared = 0;
    while (before && shared < before->length && before->from[shared] == text[shared])
        shared++;
    while (before && before->length > shared)
        before = before->shorter;
    return before;
}

hw_substitution *hw_substitution_new(const GArray *rows) {
    hw_substitution *s = g_new0(hw_substitution, 1);
    s->keys = g_array_new(false, false, sizeof(key));
    for (guint i = 0; i < rows->len; i++) {
        const hw_map_row *row = &g_array_index(rows, hw_map_row, i);
        g_array_append_val(s->keys, ((key){row->from, row->to, strlen(row->from), NULL}));
        s->starts[(guchar)row->from[0]] = true;
    }
    g_array_sort(s->keys, compare_keys); // stable
    for (guint i = 1; i < s->keys->len; i++) {
        key *k = &g_array_index(s->keys, key, i);
        k->shorter = longest_start(k - 1, k->from);
    }
    return s;
}

void hw_substitution_free(hw_substitution *substitution) {
    g_array_unref(substitution->keys);
    g_free(substitution);
}

static const key *key_at(const hw_substitution *s, const char *text) {
    guint low = 0, high = s->keys->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        const key *k = &g_array_index(s->keys, key, middle);
        if (strncmp(k->from, text, k->length) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? longest_start(&g_array_index(s->keys, key, low - 1), text) : NULL;
}

GString *hw_substitute(const hw_substitution *substitution, const char *text, size_t size,
                       size_t limit) {
    GString *out = NULL;
    const char *done = text, *end = text + size;
    for (const char *p = text; p < end && (!out || out->len <= limit);) {
        const key *k = substitution->starts[(guchar)*p] ? key_at(substitution, p) : NULL;
        if (!k) {
            p++;
            continue;
        }
        out = out ? out : g_string_sized_new(size);
        g_string_append(g_string_append_len(out, done, p - done), k->to);
        done = p += k->length;
    }
    return out ? g_string_append_len(out, done, end - done) : NULL;
}
