// The tree of files that patches apply to. It lives in memory, and asks its host for the rest.
#ifndef HW_PATCHES_FILES_H
#define HW_PATCHES_FILES_H

#include "patches/patch.h"

typedef struct {
    char *path;
    unsigned mode;
    void *origin;  // the host's handle, which follows a rename; NULL for a file that a patch added
    size_t size;   // known before the file is loaded
    GBytes *bytes; // NULL until loaded
    bool is_changed; // by a patch
    bool is_stuck;   // a patch conflicts here, so later ones leave it alone
    hw_likeness *likeness;
} hw_file;

typedef struct hw_step hw_step;

// All but `load` may be NULL. Each gets `context` first.
typedef struct {
    void *context;
    GBytes *(*load)(void *context, void *origin);
    // The text whose blob id starts with `id`, or NULL.
    GBytes *(*base)(void *context, const char *id);
    // Whether a path that the tree lacks was merely left out of this run.
    bool (*is_left_out)(void *context, const char *path);
    // May settle a conflict: returns true, with the file's contents or NULL for none in `*result`.
    bool (*resolve)(void *context, const hw_step *step, GBytes **result);
} hw_host;

typedef struct {
    hw_host host;
    GTree *by_path;       // → hw_file
    GHashTable *followed; // a path in the patches → the one that upstream has renamed it to
    GHashTable *lost;     // paths that are absent because of a conflict
} hw_files;

hw_files *hw_files_new(hw_host host);
void hw_files_free(hw_files *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_files, hw_files_free)

// Replaces any file at that path.
hw_file *hw_files_add(hw_files *files, const char *path, unsigned mode, size_t size, void *origin);
hw_file *hw_files_find(const hw_files *files, const char *path);

// The files in order of path. They stay the tree's.
GPtrArray *hw_files_list(const hw_files *files);

// The contents, which stay the file's.
GBytes *hw_file_bytes(const hw_files *files, hw_file *file);
// A reference to them, for a file that is only compared and is not to stay in memory.
GBytes *hw_file_peek(const hw_files *files, const hw_file *file);
// Takes a reference of its own.
void hw_file_set_bytes(hw_file *file, GBytes *bytes);

// Whether a file stands where `path` needs a folder, or a folder stands at `path`.
bool hw_files_obstruct(const hw_files *files, const char *path);

// How alike two files must be for one to count as the other, renamed. It is Git's default.
enum { HW_RENAME_SCORE = 50, HW_EQUAL_SCORE = 101 };

typedef struct {
    hw_file *file;
    int score; // from 0 to 100, or HW_EQUAL_SCORE for equal bytes
} hw_match;

// The hw_match of each file that is at least `least` alike to `text`, in order of path.
GArray *hw_files_like(const hw_files *files, GBytes *text, int least);

#endif
