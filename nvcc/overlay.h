// A file system in which ports lie over their originals, for a compiler to see.
#ifndef HW_NVCC_OVERLAY_H
#define HW_NVCC_OVERLAY_H

#include "port/inputs.h"

typedef struct {
    char *path;   // as the compiler spells it
    char *stored; // the port, in the cache
} hw_overlaid;

// An empty array that owns its hw_overlaid.
GPtrArray *hw_overlaid_files_new(void);

// Stores the ports of all that `roots` include, and the files that patches have added, and adds
// them to `files`. The roots are paths as the compiler spells them. False with `error` set.
bool hw_store_ports(const hw_inputs *inputs, const GPtrArray *roots, GPtrArray *files,
                    GError **error);

// From each absolute path to its port, which stays that of `files`.
GHashTable *hw_overlay_table(const GPtrArray *files);

// The file for clang's -ivfsoverlay, or NULL with `error` set.
char *hw_store_overlay(const GPtrArray *files, GError **error);

// For any other compiler: fills the new scratch `folder`, adds to `command` a check that the
// overlay is in force, and returns the environment to run that in. NULL with `error` set.
char **hw_preload_overlay(const GPtrArray *files, const char *folder, GPtrArray *command,
                          GError **error);

#endif
