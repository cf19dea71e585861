// A folder in the cache that is described first, and written only if no folder has that content.
#ifndef HW_NVCC_LISTING_H
#define HW_NVCC_LISTING_H

#include <glib.h>

// All that the folder holds. Its digest names the folder.
typedef GString hw_folder_plan;

typedef enum { HW_LIST_TEXT = 't', HW_LIST_PROGRAM = 'p', HW_LIST_LINK = 'l' } hw_listed_kind;

// Adds the file `prefix` + `name`. The contents of a link are its target.
void hw_list(hw_folder_plan *files, const char *prefix, const char *name, hw_listed_kind kind,
             const char *contents);

// Appends `export NAME='value'` to a shell script; with NULL the value is empty.
void hw_script_export(GString *script, const char *name, const char *value);

// Returns the folder's path, or NULL with `error` set. It lasts as toolkit roots do.
char *hw_make_listed_folder(const hw_folder_plan *files, GError **error);

#endif
