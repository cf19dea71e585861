// Build products, kept under the digest of all that went into them. Entries appear whole or not
// at all, so any number of processes may share the folder.
#ifndef HW_EMULATOR_CACHE_H
#define HW_EMULATOR_CACHE_H

#include "emulator/emulator.h"
#include "emulator/texts.h"

// A key is built up as text, and digested when it is used.
void hw_key_add(GString *key, const char *text);
void hw_key_add_all(GString *key, const GPtrArray *texts);
// Adds a file's contents; those of a missing file count as special contents.
void hw_key_add_file(GString *key, const char *path);
char *hw_key_digest(const GString *key);

// The path of the entry for `key`, which may not exist yet.
char *hw_cache_entry(const GString *key, const char *suffix);

// Returns the path of the entry, after having `make` write it to `scratch` if it is missing.
typedef bool hw_maker(const char *scratch, const void *data, GError **error);
char *hw_cache_make(const GString *key, const char *suffix, hw_maker *make, const void *data,
                    GError **error);

// The same for a folder, which `make` fills. Of several processes, the first to finish wins.
char *hw_cache_make_folder(const GString *key, const char *suffix, hw_maker *make, const void *data,
                           GError **error);

// A new empty folder in the cache, or NULL.
char *hw_cache_scratch_folder(GError **error);

// Removes a temporary folder of our own, with all that is in it.
void hw_remove_scratch(const char *folder);

// An entry with these contents.
char *hw_cache_store(const void *contents, size_t size, const char *suffix, GError **error);

// Runs clang's `command`, which ends with its source file, unless it ran before on the same files.
char *hw_cache_compile(const GPtrArray *command, const char *suffix, GError **error);

// Has clang write a rule for make to `path`, with or without the system's headers.
void hw_add_dependency_flags(GPtrArray *command, const char *path, bool with_system);

// The files in a rule for make, "target: a b\ c", or NULL.
GPtrArray *hw_read_dependencies(const char *path);

#endif
