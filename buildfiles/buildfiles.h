// Ports Makefiles, CMake files and the Python that builds PyTorch extensions, for a build with ROCm
// alone. Like the translator, it turns text into text and findings, and touches no file.
#ifndef HW_BUILDFILES_BUILDFILES_H
#define HW_BUILDFILES_BUILDFILES_H

#include "hipify/core/source.h"

typedef struct {
    const char *place;   // the file's path below the top of the output
    bool needs_cxx17;    // some source of the tree uses CUB or Thrust
    GHashTable *renamed; // the end of a source's path → that of its port; NULL if names stay
} hw_build_context;

// Whether a file of this name may be one.
bool hw_is_build_file(const char *path);

// Sets the port, the support and the findings of a source that has not been scanned. A file that
// runs hipwright or is a port already stays as it is.
void hw_port_build_file(hw_source *source, const hw_build_context *context);

// The port of a text, or NULL if it would be the same.
GString *hw_build_file_port(const char *text, size_t size, const hw_build_context *context);

#endif
