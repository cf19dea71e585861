// Pieces of command lines, as they stand in Makefiles and in CMake's arguments.
#ifndef HW_BUILDFILES_COMMANDS_H
#define HW_BUILDFILES_COMMANDS_H

#include "buildfiles/file.h"

// Ports the options from `from` up to `to`. With `is_nvccs`, nvcc is known to get them. Where one
// becomes several, `separator` parts them.
void hw_port_options_in(hw_build_file *file, const char *from, const char *to, bool is_nvccs,
                        const char *separator);

// Replaces the usual folders of CUDA's toolkit by `root`.
void hw_port_toolkit_paths(hw_build_file *file, const char *from, const char *to, const char *root);

#endif
