#include "patches/renames.h"

#include "patches/merge.h"

#include <string.h>

// Lower than a rename's, for upstream may yet make the two more alike.
enum { LOOKALIKE_SCORE = 35 };

static const char *last_part(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

// With no base, a file must be the very blob that the patch names, or keep its name and take every
// hunk with all of its context.
static GArray *matches_without_base(const hw_files *files, const hw_change *change) {
    GArray *matches = g_array_new(false, false, sizeof(hw_match));
    g_autoptr(GPtrArray) list = hw_files_list(files);
    for (guint i = 0; i < list->len; i++) {
        hw_match match = {list->pdata[i], 0};
        bool is_namesake = g_str_equal(last_part(match.file->path), last_part(change->old_path));
        if (!match.file->origin || match.file->size > HW_MAX_PATCH_SIZE ||
            (!is_namesake && !*change->old_id.hex))
            continue;
        g_autoptr(GBytes) bytes = match.file->bytes
                                      ? g_bytes_ref(match.file->bytes)
                                      : files->host.load(files->host.context, match.file->origin);
        if (*change->old_id.hex && match.file->size &&
            g_str_has_prefix(hw_blob_id_of(hw_span_of(bytes)).hex, change->old_id.hex)) {
            match.score = 101;
        } else if (is_namesake && change->hunks->len) {
            g_auto(hw_merged) merged = hw_place_hunks(change->hunks, hw_span_of(bytes));
            match.score = merged.clashes->len || merged.is_loose ? 0 : HW_RENAME_SCORE;
        }
        if (match.score)
            g_array_append_val(matches, match);
    }
    return matches;
}

// A file that the patch knows by its own name was there all along.
static bool is_known(const hw_patch *patch, const char *path) {
    for (guint i = 0; i < patch->changes->len; i++)
        if (g_strcmp0(((hw_change *)patch->changes->pdata[i])->old_path, path) == 0)
            return true;
    return g_ptr_array_find_with_equal_func(patch->lookalikes, path, g_str_equal, NULL);
}

// Of equally good files, one that has kept its name wins.
hw_file *hw_find_renamed(const hw_files *files, const hw_patch *patch, const hw_change *change,
                         GBytes *base) {
    g_autoptr(GArray) matches =
        base ? hw_files_like(files, base, HW_RENAME_SCORE) : matches_without_base(files, change);
    hw_file *best = NULL;
    int best_rank = 0;
    for (guint i = 0; i < matches->len; i++) {
        hw_match match = g_array_index(matches, hw_match, i);
        if (!match.file->origin || is_known(patch, match.file->path))
            continue;
        int rank =
            2 * match.score + g_str_equal(last_part(match.file->path), last_part(change->old_path));
        if (rank >= best_rank)
            best = rank > best_rank ? match.file : NULL;
        best_rank = MAX(rank, best_rank);
    }
    return best;
}

void hw_add_lookalikes(GHashTable *paths, const hw_files *files, hw_version version) {
    g_autoptr(GArray) matches = hw_files_like(files, version.bytes, LOOKALIKE_SCORE);
    for (guint i = 0; i < matches->len; i++) {
        const char *path = g_array_index(matches, hw_match, i).file->path;
        if (!g_str_equal(path, version.path))
            g_hash_table_add(paths, g_strdup(path));
    }
}
