#include "hipify/core/names.h"

typedef struct {
    hw_token *keys;
    GHashTable *rows;
    bool hashes[UINT16_MAX + 1];
} name_index;

const hw_name *hw_names = hw_stock_names;
static name_index *index_in_use; // NULL for the stock names
static const GArray *added_headers;

static name_index *new_index(const hw_name *names, size_t count) {
    name_index *index = g_new0(name_index, 1);
    hw_token *keys = index->keys = g_new0(hw_token, count);
    index->rows = g_hash_table_new(hw_token_hash, hw_token_equal);
    for (size_t i = 1; i < count; i++) {
        const char *cuda = names[i].cuda;
        keys[i] = (hw_token){.text = cuda, .length = strlen(cuda)};
        g_hash_table_insert(index->rows, &keys[i], GSIZE_TO_POINTER(i));
        index->hashes[hw_rough_hash(&keys[i])] = true;
    }
    return index;
}

static void free_index(name_index *index) {
    g_hash_table_unref(index->rows);
    g_free(index->keys);
    g_free(index);
}

static void *new_stock_index(void *unused G_GNUC_UNUSED) {
    return new_index(hw_stock_names, hw_name_count);
}

void hw_use_tables(const GArray *names, const GArray *headers) {
    g_clear_pointer(&index_in_use, free_index);
    hw_names = names ? (const hw_name *)names->data : hw_stock_names;
    index_in_use = names ? new_index(hw_names, names->len) : NULL;
    added_headers = headers;
}

static const name_index *current_index(void) {
    static GOnce once = G_ONCE_INIT;
    return index_in_use ? index_in_use : g_once(&once, new_stock_index, NULL);
}

const bool *hw_rough_hashes_of_names(void) {
    return current_index()->hashes;
}

static uint16_t look_up(const hw_token *key) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(current_index()->rows, key));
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

const hw_name *hw_name_for(const hw_name *name, int rocm) {
    return name->for_rocm5 && hw_is_rocm5(rocm) ? name->for_rocm5 : name;
}

const hw_header *hw_header_for(const hw_header *header, int rocm) {
    return header->for_rocm5 && hw_is_rocm5(rocm) ? header->for_rocm5 : header;
}

hw_bits hw_support_for(hw_bits support, int rocm) {
    if (!hw_is_rocm5(rocm))
        return support;
    hw_bits included = 0;
    for (size_t i = hw_support_header_count; i-- > 0;) {
        included |= support >> i & 1 ? hw_support_headers[i].needs : 0;
        support |= included >> i & 1 ? hw_support_headers[i].for_rocm5 : 0;
    }
    return support;
}

// Only a map's row can have its * among the first two characters.
static inline const hw_header *first_match(const hw_header *rows, size_t count, const char *cuda,
                                           bool is_stock) {
    for (size_t i = 0; i < count; i++) {
        const char *row = rows[i].cuda;
        if ((row[0] != cuda[0] && (is_stock || row[0] != '*')) || (is_stock && row[1] != cuda[1]))
            continue;
        size_t length = strcspn(row, "*");
        if (strncmp(row, cuda, length) == 0 && (row[length] || !cuda[length]))
            return &rows[i];
    }
    return NULL;
}

const hw_header *hw_stock_header_of(const char *cuda) {
    return first_match(hw_headers, hw_header_count, cuda, true);
}

const hw_header *hw_header_of(const char *cuda) {
    const hw_header *added = added_headers ? first_match((const hw_header *)added_headers->data,
                                                         added_headers->len, cuda, false)
                                           : NULL;
    return added ? added : hw_stock_header_of(cuda);
}

const char *hw_support_name(hw_bits support) {
    size_t first = 0;
    while (!(support >> first & 1))
        first++;
    return hw_support_headers[first].name;
}
