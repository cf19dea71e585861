// Keeps the cache within $HIPWRIGHT_CACHE_SIZE. The entries that were used longest ago go first,
// and none goes that has been used since the start of a process that is still running.
#ifndef HW_BASE_CACHE_SPACE_H
#define HW_BASE_CACHE_SPACE_H

#include "base/errors.h"

#include <stdint.h>

// Toolkit roots, and the archives that they name, stand in the files of users' builds. They go
// only after HW_LASTING_DAYS without use.
#define HW_TOOLKIT_SUFFIX ".toolkit"
#define HW_ARCHIVE_SUFFIX ".a"
enum { HW_LASTING_DAYS = 90 };

// $HIPWRIGHT_CACHE, or hipwright in the user's cache folder.
const char *hw_cache_folder(void);

// Keeps what is or will be at `entry` until this process ends, and marks it as just used.
void hw_cache_hold(const char *entry);

// Counts an entry that has just been made.
void hw_cache_count(const char *entry);

// For the end of a process: if the cache has grown past its limit, removes entries until a fifth of
// that is free. False, with `error` set, if the limit is no size.
bool hw_cache_trim(GError **error);

typedef struct {
    uint64_t removed, in_use, stuck; // bytes; the last could not be removed
} hw_cache_usage;

// Removes every entry that no running process may need, or with `dry_run` only measures them.
bool hw_cache_empty(bool dry_run, hw_cache_usage *usage, GError **error);

#endif
