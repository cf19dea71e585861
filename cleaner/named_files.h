// Reads and writes single files that the user has named, and that no manifest lists: maps, patches,
// settings, reports, depfiles, and the ports of the stand-ins for other tools.
#ifndef HW_CLEANER_NAMED_FILES_H
#define HW_CLEANER_NAMED_FILES_H

#include "base/log.h"
#include "cleaner/beneath.h"

#include <jansson.h>

// The contents, followed by a NUL. NULL with `error` set, also for a file of over `limit` bytes.
GBytes *hw_read_named_file(const char *path, size_t limit, GError **error);

// The contents of a JSON file, read with Jansson's `flags`; NULL after a complaint.
json_t *hw_read_json(hw_log *log, const char *path, size_t flags);

// Puts a file at `path` in one step, in the place of whatever is there. Its folder must exist, and
// this process must not have that open as an output. False after a complaint to `log`.
bool hw_replace_file(hw_log *log, const char *path, const hw_content *content);

// The same for what `path` leads to, which keeps its mode and owner; `mode` and `owner` are for a
// new file. A device or a pipe is written to.
bool hw_write_named_file(hw_log *log, const char *path, const char *text, size_t size, mode_t mode,
                         const hw_owner *owner);

// Makes a folder, and those above it, unless it is there. False after a complaint.
bool hw_make_named_folder(hw_log *log, const char *path);

// Removes a folder if it is empty.
bool hw_remove_empty_folder(const char *path);

// Gives a file the time of now, or one long ago. False after a complaint.
bool hw_date_file(hw_log *log, const char *path, bool as_now);

#endif
