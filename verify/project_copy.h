// Copies a project as it was before anyone built it.
#ifndef HW_VERIFY_PROJECT_COPY_H
#define HW_VERIFY_PROJECT_COPY_H

#include "base/errors.h"

// Leaves out version control, objects, GPU programs and CMake's build folders. `project` is
// canonical, and only read.
bool hw_copy_project(const char *project, const char *copy, GError **error);

// Whether a file is an object, an archive or a program in which one of `words` stands. They end
// with NULL.
bool hw_is_binary_with(const char *path, const char *const *words);

#endif
