#include "hipify/names.h"

#include <glib.h>

typedef struct {
    hw_token *keys;
    GHashTable *rows;
    bool starts[256][256]; // by a name's first two bytes; spares most identifiers the hashing
} name_index;

static void *build_index(void *unused G_GNUC_UNUSED) {
    name_index *index = g_new0(name_index, 1);
    hw_token *keys = index->keys = g_new0(hw_token, hw_name_count);
    index->rows = g_hash_table_new(hw_token_hash, hw_token_equal);
    for (size_t i = 1; i < hw_name_count; i++) {
        const char *cuda = hw_names[i].cuda;
        keys[i] = (hw_token){.text = cuda, .length = strlen(cuda)};
        g_hash_table_insert(index->rows, &keys[i], GSIZE_TO_POINTER(i));
        index->starts[(guchar)cuda[0]][(guchar)cuda[1]] = true;
    }
    return index;
}

static uint16_t look_up(const hw_token *key) {
    static GOnce once = G_ONCE_INIT;
    const name_index *index = g_once(&once, build_index, NULL);
    if (key->length < 2 || !index->starts[(guchar)key->text[0]][(guchar)key->text[1]])
        return 0;
    return GPOINTER_TO_SIZE(g_hash_table_lookup(index->rows, key));
}

uint16_t hw_name_of(const char *cuda) {
    return look_up(&(hw_token){.text = cuda, .length = strlen(cuda)});
}

uint16_t hw_name_of_token(const hw_token *token) {
    if (!memchr(token->text, '\\', token->length))
        return look_up(token);
    g_autofree char *spelling = hw_spelling(token);
    return hw_name_of(spelling);
}

const hw_header *hw_header_of(const char *cuda) {
    for (size_t i = 0; i < hw_header_count; i++) {
        const char *row = hw_headers[i].cuda;
        if (row[0] != cuda[0])
            continue;
        size_t length = strcspn(row, "*");
        if (strncmp(row, cuda, length) == 0 && (row[length] || !cuda[length]))
            return &hw_headers[i];
    }
    return NULL;
}
