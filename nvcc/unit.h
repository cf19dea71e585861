// One source file of a command line, and the compiler that reads it.
#ifndef HW_NVCC_UNIT_H
#define HW_NVCC_UNIT_H

#include "nvcc/driver.h"

typedef struct {
    const hw_driver *driver;
    const char *path;
    hw_language language;
    GPtrArray *port_flags; // make clang read the port under the originals' names; none if unchanged
} hw_cc_unit;

typedef enum { HW_HOST_PASS, HW_DEVICE_PASS, HW_BOTH_PASSES } hw_pass;

// Whether a folder holds CUDA's own headers, for which the toolkit root stands.
bool hw_is_toolkit_folder(const char *folder);

// These return the exit status.
int hw_unit_compile(const hw_cc_unit *unit, hw_pass pass, const char *output);

// Runs the preprocessor of one pass with `flags`, which end with NULL. A file without device code
// has only the host's.
int hw_unit_preprocess(const hw_cc_unit *unit, hw_pass pass, const char *const *flags,
                       const char *output, bool is_probe);

// Adds to `files` those that either pass reads, by the compiler's names and each once, except for
// hipwright's own.
int hw_unit_dependencies(const hw_cc_unit *unit, bool omits_system, bool is_probe,
                         GPtrArray *files);

#endif
