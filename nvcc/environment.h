// The environment in which a build takes a toolkit root for CUDA.
#ifndef HW_NVCC_ENVIRONMENT_H
#define HW_NVCC_ENVIRONMENT_H

#include "hipify/core/source.h"

// A file that changes when all that is compiled would come out otherwise. Objects depend on it.
#define HW_STAMP_VARIABLE "HIPWRIGHT_STAMP"

// This process's environment, in which every usual way to find CUDA leads to `root`, and a real
// nvcc refuses to run. For the emulator, `packages` is the folder that gets what Python installs.
// Free it with g_strfreev. NULL with `error` set.
char **hw_build_environment(const char *root, const char *packages, GError **error);

// What nvcc must be told for these options, each with a space before it. The caller frees it.
char *hw_porting_flags(const hw_options *options);

// Puts `first` at the front of a list of folders. Like g_environ_setenv, it returns the result.
char **hw_environ_prepend(char **environment, const char *name, const char *first);

// Takes the folders that `is_dropped` out of a list of folders.
char **hw_environ_drop(char **environment, const char *name, gboolean (*is_dropped)(const char *));

// Adds to the flags that every call of nvcc gets.
char **hw_environ_add_flags(char **environment, const char *flags);

#endif
