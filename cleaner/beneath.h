// File operations confined to one folder. Paths are relative to the descriptor `root`, and no
// symbolic link in them is ever followed.
#ifndef HW_CLEANER_BENEATH_H
#define HW_CLEANER_BENEATH_H

#include "base/errors.h"
#include "base/hash.h"
#include "base/paths.h"
#include "cleaner/access.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

typedef enum {
    HW_ABSENT,
    HW_FILE,
    HW_LINK,
    HW_FOLDER,
    HW_OBSTACLE, // a device or pipe, or a link or file where a parent folder should be
} hw_file_kind;

typedef struct {
    hw_file_kind kind;
    const char *bytes; // a file's contents, or a link's target followed by a NUL
    size_t size;
    mode_t mode;      // of a file; the umask applies unless `is_precious`
    bool is_precious; // holds the only copy of something: reaches the disk before it is renamed
    // Of the file, in a tree that is changed in place; else NULL. With one, a file keeps the access
    // control list of the one that it replaces, and new folders belong to the owners of their
    // parents.
    const hw_owner *owner;
} hw_content;

typedef struct {
    hw_file_kind kind;
    hw_hash hash;
    mode_t mode;
    hw_owner owner;
} hw_state;

// Whether `path` names something strictly inside a folder: relative, with no empty, . or .. part.
bool hw_is_beneath(const char *path);

bool hw_inspect(int root, const char *path, hw_state *state, GError **error);
GBytes *hw_read_beneath(int root, const char *path, GError **error);

// Creates missing parents, writes beside the destination and renames. On failure what was at
// `path` is still whole. Those who could not read the old file cannot read the new one.
bool hw_write_beneath(int root, const char *path, const hw_content *content, GError **error);

// A path whose folder is looked up once, for inspecting it and then writing it.
typedef struct {
    int root;
    const char *path;
    int folder;      // -1 until it has been opened
    mode_t withheld; // by what was there when it was inspected
} hw_spot;

static inline hw_spot hw_spot_of(int root, const char *path) {
    return (hw_spot){root, path, -1, 0};
}

void hw_spot_clear(hw_spot *spot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_spot, hw_spot_clear)

bool hw_spot_inspect(hw_spot *spot, hw_state *state, GError **error);
bool hw_spot_write(hw_spot *spot, const hw_content *content, GError **error);

// Like hw_write_beneath, for an ordinary file that is these GBytes, one after the other.
bool hw_write_pieces_beneath(int root, const char *path, const GPtrArray *pieces, mode_t mode,
                             GError **error);

// Removes what a killed hw_write_beneath may have left.
void hw_remove_temporary(int root, const char *path);

// Removes a file, a link or an empty folder, then the parents that this leaves empty. A folder
// with something in it stays, and that is no error.
bool hw_remove_beneath(int root, const char *path, GError **error);

#endif
