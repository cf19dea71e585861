// Fuzzes the reader of maps, and checks a custom map's substitution against a plain search.
#include "hipify/core/substitution.h"

#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_rows(const GArray *rows, const char *forbidden) {
    for (guint i = 0; i < rows->len; i++) {
        const hw_map_row *row = &g_array_index(rows, hw_map_row, i);
        g_assert(*row->from && (row->to || (row->note && *row->note)));
        g_assert(!i || !hw_is_pattern(row) || hw_is_pattern(row - 1));
        g_assert(hw_map_row_covers(row, row->from));
        g_autofree char *result = hw_map_row_apply(row, row->from);
        g_assert(g_strcmp0(result, row->to) == 0 && !(result && strpbrk(result, forbidden)));
    }
}

static GString *substitute_slowly(const GArray *rows, const char *text, size_t size) {
    GString *out = g_string_new(NULL);
    for (const char *p = text; p < text + size;) {
        const hw_map_row *best = NULL;
        for (guint i = 0; i < rows->len; i++) {
            const hw_map_row *row = &g_array_index(rows, hw_map_row, i);
            if (strncmp(p, row->from, strlen(row->from)) == 0 &&
                (!best || strlen(row->from) >= strlen(best->from)))
                best = row;
        }
        g_string_append_len(out, best ? best->to : p, best ? -1 : 1);
        p += best ? strlen(best->from) : 1;
    }
    return out;
}

// The map's own text has all its keys, so it serves as the source.
static void check_substitution(const GArray *rows, const char *data, size_t size) {
    g_autoptr(GString) text = g_string_new_len(data, (gssize)size);
    g_autoptr(hw_substitution) substitution = hw_substitution_new(rows);
    g_autoptr(GString) found = hw_substitute(substitution, text->str, size, SIZE_MAX);
    g_autoptr(GString) expected = substitute_slowly(rows, text->str, size);
    g_assert(g_string_equal(found ? found : text, expected));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *problem = NULL;
    g_autoptr(hw_map) map = hw_map_parse((const char *)data, size, &problem);
    g_assert(!map != !problem);
    if (map) {
        check_rows(map->names, "\r\n");
        check_rows(map->headers, "\r\n<>\"");
        check_substitution(map->texts, (const char *)data, size);
    }
    return 0;
}
