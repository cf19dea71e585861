// Scripts that stand in front of a build's C and C++ compilers, and call hw_as_host_compiler.
#ifndef HW_NVCC_HOST_COMPILERS_H
#define HW_NVCC_HOST_COMPILERS_H

#include <glib.h>
#include <stdbool.h>

// Makes a script in the cache for each compiler that `*environment` leads to, and has it lead to
// those. Like `root`'s nvcc, they go on working outside that environment. False with `error` set.
bool hw_wrap_host_compilers(char ***environment, const char *root, GError **error);

// From now on the compilers that this process starts are the real ones.
void hw_unwrap_host_compilers(void);

#endif
