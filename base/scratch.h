// Writes files that are hipwright's own, in a temporary folder or on their way into the cache.
// Nothing here is for a user's tree: that is written by cleaner/.
#ifndef HW_BASE_SCRATCH_H
#define HW_BASE_SCRATCH_H

#include "base/errors.h"

#include <sys/stat.h>

// A new private folder among the system's temporary files, or NULL.
char *hw_scratch_folder(GError **error);

// Each of these makes the missing folders above `path` too.
bool hw_make_scratch_folder(const char *path, GError **error);
bool hw_write_scratch(const char *path, const char *contents, size_t size, mode_t mode,
                      GError **error);
bool hw_link_scratch(const char *path, const char *target, GError **error);

// Copies the file `from`, which has this status, with its mode and times. The folder must exist.
bool hw_copy_scratch(const char *path, const char *from, const struct stat *status, GError **error);

// Removes a file, or a folder with all that is in it. False if any of that stays.
bool hw_remove_scratch(const char *path);

#endif
