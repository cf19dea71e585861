// What a compiler's flags and a compilation database have for us: files and include folders.
#ifndef HW_COMPAT_DATABASE_H
#define HW_COMPAT_DATABASE_H

#include "port/request.h"

// Whether an -I or its like stands at `*index`, which is then moved to its last word.
bool hw_take_include_flag(const GPtrArray *words, guint *index, const char **folder);

// Adds the include folders of `folder`/compile_commands.json and of the options files that it
// names, and its files if the request names none. False after a complaint.
bool hw_read_database(hw_request *request, const char *folder, hw_log *log);

#endif
