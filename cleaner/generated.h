// Answers whether hipwright generated a file, from the manifests in the folders above it.
#ifndef HW_CLEANER_GENERATED_H
#define HW_CLEANER_GENERATED_H

#include "cleaner/manifest.h"

// A cache of manifests. Free it with g_hash_table_unref.
typedef GHashTable hw_generated;

hw_generated *hw_generated_new(void);

// The entry for the canonical `path`, or NULL. `*folder` is set to the output folder that lists
// it; both belong to the cache. `error` is set the first time that a manifest cannot be read.
const hw_entry *hw_generated_find(hw_generated *cache, const char *path, const char **folder,
                                  GError **error);

// Whether the folder has a manifest, or the journal of a first run that was cut short.
bool hw_is_output_folder(const char *folder);

#endif
