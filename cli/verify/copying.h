// Copies a project as it was before anyone built it.
#ifndef HW_CLI_VERIFY_COPYING_H
#define HW_CLI_VERIFY_COPYING_H

#include <stdbool.h>

// Leaves out version control, objects, GPU programs and CMake's build folders. `project` is
// canonical, and only read. Returns the exit status, after printing what went wrong.
int hw_copy_project(const char *project, const char *copy);

// Whether a file is an object, an archive or a program in which one of `words` stands. They end
// with NULL.
bool hw_is_binary_with(const char *path, const char *const *words);

#endif
