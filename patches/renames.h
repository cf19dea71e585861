// Finds a patched file that upstream has renamed, from contents alone.
#ifndef HW_PATCHES_RENAMES_H
#define HW_PATCHES_RENAMES_H

#include "patches/files.h"

// The file that the change's old path has become, or NULL if none stands out. `base` may be NULL.
hw_file *hw_find_renamed(const hw_files *files, const hw_patch *patch, const hw_change *change,
                         GBytes *base);

// Adds to `paths`, a set, the other files that could one day be mistaken for this one, renamed.
void hw_add_lookalikes(GHashTable *paths, const hw_files *files, hw_version version);

#endif
