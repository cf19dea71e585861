// A user's map of names, read from JSON: our own format, or hipify_torch's custom map.
// docs/maps.md describes both. Reading one depends on nothing but its text.
#ifndef HW_HIPIFY_CORE_MAP_H
#define HW_HIPIFY_CORE_MAP_H

#include <glib.h>
#include <stdbool.h>

enum {
    HW_MAP_VERSION = 1,
    HW_MAX_MAP_SIZE = 16 << 20,
    HW_MAX_MAP_TEXT = 1024,     // bytes in one key or value
    HW_MAX_MAP_PATTERNS = 1024, // keys that end in *
    HW_MAX_MAP_HEADERS = 4096,
};

typedef struct {
    char *from; // a name or header may end in *
    char *to;   // equal to `from` to keep it; NULL if it has no counterpart
    char *note; // with no counterpart, the reason; with one, a caveat or NULL
} hw_map_row;

typedef struct {
    // hw_map_row. Names and headers are ordered so that of two rows that match, the later counts.
    GArray *names, *headers;
    GArray *texts;      // of a custom map: replaced wherever they stand
    bool is_other_base; // the target is not HIP, so only the maps' own rows apply
} hw_map;

// Returns NULL on any fault, with a message in `*problem` that the caller frees.
hw_map *hw_map_parse(const char *text, size_t size, char **problem);
void hw_map_free(hw_map *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_map, hw_map_free)

static inline bool hw_is_pattern(const hw_map_row *row) {
    return g_str_has_suffix(row->from, "*");
}

// Whether a row of names or headers covers `word`.
bool hw_map_row_covers(const hw_map_row *row, const char *word);
// What it makes of a word that it covers, or NULL for no counterpart. The caller frees it.
char *hw_map_row_apply(const hw_map_row *row, const char *word);

#endif
