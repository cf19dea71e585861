// Arithmetic on canonical absolute paths, and folder listings.
#ifndef HW_BASE_PATHS_H
#define HW_BASE_PATHS_H

#include <glib.h>
#include <stdbool.h>

// The rest of `path` below `folder`, "" for the folder itself, or NULL if it lies elsewhere.
const char *hw_path_below(const char *folder, const char *path);

// The deepest folder that holds both.
char *hw_common_folder(const char *a, const char *b);

// The way from `folder` to `path`, with as many ../ as it takes. Both may also be relative to one
// folder, for which "" stands.
char *hw_relative_path(const char *folder, const char *path);

// All of `path` before its last slash: "" for a bare name.
char *hw_folder_of(const char *path);

// For g_ptr_array_sort.
int hw_compare_paths(const void *a, const void *b);

// Whether the folder has something of this name. False if `folder` is NULL.
bool hw_folder_has(const char *folder, const char *name);

// The names in a folder, sorted by their bytes, or NULL with `error` set.
GPtrArray *hw_list_folder(const char *folder, GError **error);

// .git and its like, which are neither sources nor outputs.
bool hw_is_version_control(const char *name);

#endif
