#include "patches/renames.h"

#include "patches/merge.h"

#include <limits.h>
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
        g_autoptr(GBytes) bytes = hw_file_peek(files, match.file);
        if (match.file->size && hw_has_blob_id(bytes, &change->old_id)) {
            match.score = HW_EQUAL_SCORE;
        } else if (is_namesake && change->hunks->len) {
            g_auto(hw_merged) merged = hw_place_hunks(change->hunks, hw_span_of(bytes));
            match.score = merged.clashes->len || merged.is_loose ? 0 : HW_RENAME_SCORE;
        }
        if (match.score)
            g_array_append_val(matches, match);
    }
    return matches;
}

// The number of parts in which two paths end alike.
static int shared_ending(const char *a, const char *b) {
    g_auto(GStrv) first = g_strsplit(a, "/", 0), second = g_strsplit(b, "/", 0);
    int shared = 0;
    for (guint i = g_strv_length(first), j = g_strv_length(second);
         i && j && g_str_equal(first[i - 1], second[j - 1]); i--, j--)
        shared++;
    return shared;
}

// Whether `path` is the file that the patch knows as `known`: by name or, when a whole folder has
// moved, by a longer ending than the `shared` one that it has with the file being sought.
static bool is_the_same(const hw_files *files, const char *known, const char *path, int shared) {
    return known && (g_str_equal(known, path) ||
                     (!hw_files_find(files, known) && shared_ending(known, path) > shared));
}

// A file that the patch knows by another name is not the one that it seeks.
static bool is_known(const hw_files *files, const hw_patch *patch, const char *path, int shared) {
    for (guint i = 0; i < patch->changes->len; i++)
        if (is_the_same(files, ((hw_change *)patch->changes->pdata[i])->old_path, path, shared))
            return true;
    for (guint i = 0; i < patch->lookalikes->len; i++)
        if (is_the_same(files, patch->lookalikes->pdata[i], path, shared))
            return true;
    return false;
}

// Of equally alike files, the one wins whose path ends most like the old one.
hw_file *hw_find_renamed(const hw_files *files, const hw_patch *patch, const hw_change *change,
                         GBytes *base) {
    g_autoptr(GArray) matches =
        base ? hw_files_like(files, base, HW_RENAME_SCORE) : matches_without_base(files, change);
    hw_file *best = NULL;
    int best_rank = 0;
    for (guint i = 0; i < matches->len; i++) {
        hw_match match = g_array_index(matches, hw_match, i);
        int shared = shared_ending(match.file->path, change->old_path);
        if (!match.file->origin || is_known(files, patch, match.file->path, shared))
            continue;
        int rank = match.score * PATH_MAX + shared;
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
