// What becomes of one of nvcc's options in a build file, where its value may hold variables.
#ifndef HW_BUILDFILES_OPTIONS_H
#define HW_BUILDFILES_OPTIONS_H

#include "buildfiles/file.h"
#include "flags/arguments.h"

// Whether the word is an option that may have to change. `is_nvccs` says that nvcc is known to get
// it; elsewhere only those count that no other program has. `next` is the word after it, or NULL.
bool hw_is_option_to_port(const char *word, const char *next, bool is_nvccs,
                          hw_nvcc_option *option);

// The flags that take the place of the option at `from` and of its value. NULL if it stays: hipcc
// reads it alike, or it cannot be ported and has been reported.
GPtrArray *hw_port_option(hw_build_file *file, const char *from, const char *word,
                          const hw_nvcc_option *option, const char *value);

#endif
