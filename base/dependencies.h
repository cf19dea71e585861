// The files that a compiler has read.
#ifndef HW_BASE_DEPENDENCIES_H
#define HW_BASE_DEPENDENCIES_H

#include "base/texts.h"

// Has clang write a rule for make to `path`, with or without the system's headers.
void hw_add_dependency_flags(GPtrArray *command, const char *path, bool with_system);

// The files in a rule for make, "target: a b\ c", or NULL.
GPtrArray *hw_read_dependencies(const char *path);

#endif
