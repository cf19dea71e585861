// Build products, kept under the digest of all that went into them. Entries appear whole or not
// at all, so any number of processes may share the folder.
#ifndef HW_BASE_CACHE_H
#define HW_BASE_CACHE_H

#include "base/cache_space.h"
#include "base/scratch.h"
#include "base/texts.h"

// A key is built up as text, and digested when it is used.
void hw_key_add(GString *key, const char *text);
void hw_key_add_all(GString *key, const GPtrArray *texts);
// Adds a file's contents; those of a missing file count as special contents.
void hw_key_add_file(GString *key, const char *path);
char *hw_key_digest(const GString *key);

// The path of the entry for `key`, which may not exist yet. It stays while this process runs.
char *hw_cache_entry(const GString *key, const char *suffix);

// Returns the path of the entry, after having `make` write it to `scratch` if it is missing.
typedef bool hw_maker(const char *scratch, const void *data, GError **error);
char *hw_cache_make(const GString *key, const char *suffix, hw_maker *make, const void *data,
                    GError **error);

// The same for a folder, which `make` fills. Of several processes, the first to finish wins.
char *hw_cache_make_folder(const GString *key, const char *suffix, hw_maker *make, const void *data,
                           GError **error);

// A new empty file or folder in the cache, or NULL.
char *hw_cache_scratch_file(GError **error);
char *hw_cache_scratch_folder(GError **error);

// Makes one of those an entry.
bool hw_cache_commit(const char *scratch, const char *entry, GError **error);

// Takes the lock at `path`, which lasts until the descriptor is closed. Returns -1 if another
// process has it, or with `error` set.
int hw_cache_try_lock(const char *path, GError **error);

// Gives an entry new contents, if the cache can be written.
void hw_cache_replace(const char *entry, const void *contents, size_t size);

// An entry with these contents.
char *hw_cache_store(const void *contents, size_t size, const char *suffix, GError **error);

#endif
