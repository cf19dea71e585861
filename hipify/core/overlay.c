#include "hipify/core/overlay.h"

static void append_name(hw_overlay *overlay, hw_name row) {
    g_hash_table_insert(overlay->by_name, (void *)row.cuda, GUINT_TO_POINTER(overlay->names->len));
    g_array_append_val(overlay->names, row);
}

hw_overlay *hw_overlay_new(hw_torch torch) {
    hw_overlay *overlay = g_new(hw_overlay, 1);
    *overlay = (hw_overlay){
        .torch = torch,
        .names = g_array_sized_new(false, false, sizeof(hw_name), hw_name_count),
        .headers = g_array_new(false, false, sizeof(hw_header)),
        .by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .texts = g_array_new(false, false, sizeof(hw_map_row)),
        .maps = g_ptr_array_new_with_free_func((GDestroyNotify)hw_map_free),
        .strings = g_string_chunk_new(4096),
    };
    g_array_append_vals(overlay->names, hw_stock_names, 1);
    for (size_t i = 1; i < hw_name_count; i++)
        append_name(overlay, hw_stock_names[i]);
    for (size_t i = 0; torch && i < hw_torch_name_count; i++)
        append_name(overlay, hw_torch_row(&hw_torch_names[i], torch));
    overlay->first_added = overlay->names->len;
    return overlay;
}

void hw_overlay_free(hw_overlay *overlay) {
    hw_use_tables(NULL, NULL);
    g_array_unref(overlay->names);
    g_array_unref(overlay->headers);
    g_hash_table_unref(overlay->by_name);
    g_array_unref(overlay->texts);
    g_ptr_array_unref(overlay->maps);
    g_string_chunk_free(overlay->strings);
    g_clear_pointer(&overlay->substitution, hw_substitution_free);
    g_free(overlay);
}

static const char *apply(hw_overlay *overlay, const hw_map_row *row, const char *word) {
    g_autofree char *result = hw_map_row_apply(row, word);
    return result ? g_string_chunk_insert_const(overlay->strings, result) : NULL;
}

// What the stock row knew of HIP's name does not hold for another. A guard stays one only while it
// has a counterpart in HIP.
static void override(hw_name *name, const char *to, const char *note, bool is_other_base) {
    bool is_plain = name->kind == HW_GUARD && (!to || is_other_base);
    *name = (hw_name){.cuda = name->cuda,
                      .hip = to,
                      .note = note,
                      .library = name->library,
                      .kind = is_plain ? HW_MACRO : name->kind};
}

// Every toolkit name and header stays as it is, until a row says otherwise.
static void drop_base(hw_overlay *overlay) {
    overlay->is_other_base = true;
    for (guint i = 1; i < hw_name_count; i++) {
        hw_name *name = &g_array_index(overlay->names, hw_name, i);
        const char *space = strchr(name->cuda, ' ');
        override(name, space ? space + 1 : name->cuda, NULL, true);
    }
    for (const hw_header *h = hw_headers; h < hw_headers + hw_header_count; h++)
        g_array_append_val(overlay->headers,
                           ((hw_header){h->cuda, h->cuda, .libraries = h->libraries}));
}

// A type may have a second row, for where it follows `struct` or `enum`.
static void override_tags(hw_overlay *overlay, const char *cuda, const char *to, const char *note) {
    static const char *const keywords[] = {"struct ", "enum "};
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++) {
        g_autofree char *tag = g_strconcat(keywords[i], cuda, NULL);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(overlay->by_name, tag));
        if (number)
            override(&g_array_index(overlay->names, hw_name, number), to, note, false);
    }
}

// PyTorch's rows have a rule of their own, so a map's row goes after one instead of changing it.
static void set_name(hw_overlay *overlay, guint number, const char *cuda, const hw_map_row *row) {
    const char *to = apply(overlay, row, cuda);
    if (g_array_index(overlay->names, hw_name, number).kind == HW_TYPE)
        override_tags(overlay, cuda, to, row->note);
    if (number && (number < hw_name_count || number >= overlay->first_added))
        override(&g_array_index(overlay->names, hw_name, number), to, row->note,
                 overlay->is_other_base);
    else
        append_name(overlay, (hw_name){cuda, to, .note = row->note, .kind = HW_CONSTANT});
}

static bool add_name_pattern(hw_overlay *overlay, const hw_map_row *row) {
    bool matched = false;
    for (guint i = 1, count = overlay->names->len; i < count; i++) {
        const char *cuda = g_array_index(overlay->names, hw_name, i).cuda;
        if (hw_map_row_covers(row, cuda) && !strchr(cuda, ' ') &&
            GPOINTER_TO_UINT(g_hash_table_lookup(overlay->by_name, cuda)) == i) {
            set_name(overlay, i, cuda, row);
            matched = true;
        }
    }
    return matched;
}

// A header goes on declaring its libraries under any name. Rows are gathered last first.
static void add_header(hw_overlay *overlay, GArray *rows, const char *cuda, const hw_map_row *row) {
    const hw_header *stock = hw_stock_header_of(cuda);
    const char *to = apply(overlay, row, cuda);
    g_array_append_val(
        rows, ((hw_header){cuda, to, row->note, .libraries = stock ? stock->libraries : 0}));
}

static void add_headers(hw_overlay *overlay, const GArray *given) {
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(hw_header));
    for (guint i = given->len; i-- > 0;) {
        const hw_map_row *row = &g_array_index(given, hw_map_row, i);
        for (size_t k = 0; hw_is_pattern(row) && k < hw_header_count; k++)
            if (hw_map_row_covers(row, hw_headers[k].cuda))
                add_header(overlay, rows, hw_headers[k].cuda, row);
        add_header(overlay, rows, row->from, row);
    }
    g_array_prepend_vals(overlay->headers, rows->data, rows->len);
}

static char *add_names(hw_overlay *overlay, const GArray *rows) {
    HW_EACH (hw_map_row, row, rows) {
        if (!hw_is_pattern(row))
            set_name(overlay, GPOINTER_TO_UINT(g_hash_table_lookup(overlay->by_name, row->from)),
                     row->from, row);
        else if (!add_name_pattern(overlay, row))
            return g_strdup_printf("names: \"%s\" matches no name that hipwright or an earlier "
                                   "map knows; list new names one by one",
                                   row->from);
        if (overlay->names->len > HW_MAX_NAME_ROWS)
            return g_strdup_printf("the maps add more than %u names",
                                   HW_MAX_NAME_ROWS - overlay->first_added);
    }
    return NULL;
}

bool hw_overlay_add(hw_overlay *overlay, hw_map *map, char **problem) {
    g_ptr_array_add(overlay->maps, map);
    if (map->is_other_base && (overlay->torch || overlay->maps->len > 1)) {
        *problem = g_strdup(overlay->torch ? "\"base\": \"none\" cannot go with --layout torch, "
                                             "which is for ROCm"
                                           : "a map with \"base\": \"none\" must be the first");
        return false;
    }
    if (map->is_other_base)
        drop_base(overlay);
    add_headers(overlay, map->headers);
    g_array_append_vals(overlay->texts, map->texts->data, map->texts->len);
    return !(*problem = add_names(overlay, map->names));
}

void hw_overlay_use(hw_overlay *overlay) {
    if (overlay->texts->len)
        overlay->substitution = hw_substitution_new(overlay->texts);
    hw_use_tables(overlay->names, overlay->headers);
}
