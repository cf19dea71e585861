// A patch in Git's diff format: bytes in, structure out, and back. Nothing here touches a file.
#ifndef HW_PATCHES_PATCH_H
#define HW_PATCHES_PATCH_H

#include "patches/git.h"

// Git's modes.
enum { HW_PLAIN_MODE = 0100644, HW_PROGRAM_MODE = 0100755, HW_LINK_MODE = 0120000 };

typedef struct {
    size_t line;             // where `before` starts in the old file, from 0
    GString *before, *after; // both with the context
    size_t lead, trail;      // lines of context at the start and at the end
} hw_hunk;

// What a patch does to one file. Its paths are safe: see hw_is_patchable.
typedef struct {
    char *old_path; // NULL if the file is new
    char *new_path; // NULL if it is deleted
    bool is_copy;
    unsigned old_mode, new_mode; // 0 where the patch does not say
    hw_blob_id old_id, new_id;   // perhaps abbreviated; empty where the patch does not say
    GArray *hunks;
    GBytes *binary; // the new contents or, with `is_delta`, Git's delta to them; else NULL
    bool is_delta;
    bool lacks_data; // "Binary files differ"
} hw_change;

typedef struct {
    GString *description;  // all before the first change, less the lookalikes
    GPtrArray *lookalikes; // paths that were there beside the changed files, so are no renames
    GPtrArray *changes;
    GPtrArray *omissions; // lines in which `diff -r` names a difference that it does not give
} hw_patch;

// Reads the output of `git diff`, `git format-patch` or `diff -u`, and takes `strip` parts off each
// path as `patch -p` does. On failure the message starts with a line number and a colon.
hw_patch *hw_patch_parse(hw_span text, unsigned strip, GError **error);
void hw_patch_free(hw_patch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_patch, hw_patch_free)

// Whether a path stays inside its folder, and out of Git's and hipwright's own files.
bool hw_is_patchable(const char *path);

// A file at one moment. With NULL for `bytes` it is absent. A link's bytes are its target.
typedef struct {
    const char *path;
    unsigned mode;
    GBytes *bytes;
} hw_version;

// Whether the version is no link, or one that leads to a place in the folder.
bool hw_stays_inside(hw_version version);

// These append to a patch: first its lookalikes, then its changes. Equal versions add nothing.
void hw_format_lookalike(GString *out, const char *path);
void hw_format_change(GString *out, hw_version before, hw_version after);

#define HW_LOOKALIKE "Lookalike: "

#endif
