// Applies a patch to a tree of files in memory.
#ifndef HW_PATCHES_APPLY_H
#define HW_PATCHES_APPLY_H

#include "patches/files.h"
#include "patches/merge.h"

typedef enum {
    HW_APPLIED,
    HW_NEEDLESS, // the tree was so already
    HW_SKIPPED,  // the file is no part of this run, or an earlier patch conflicts in it
    HW_RESOLVED, // a conflict that the host has settled
    HW_CONFLICT, // the file stays as it was
} hw_verdict;

// What became of one change. It owns its versions' paths, which are never NULL, and bytes.
struct hw_step {
    const hw_change *change;
    hw_verdict verdict;
    hw_version before, after; // at a conflict, `after` has markers
    void *origin;             // of the file, or NULL
    bool is_followed;         // here upstream was first seen to have renamed the file
    bool is_loose;            // a hunk was placed by only part of its context
    const char *problem;      // of a conflict, as "upstream has deleted the file"
    GArray *clashes;          // of a conflict in lines, the hw_clash in `before`; else NULL
};

// Applies all that it can, and returns an hw_step for each change.
GPtrArray *hw_patch_apply(const hw_patch *patch, hw_files *files);

#endif
