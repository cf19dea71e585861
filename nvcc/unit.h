// One source file of a command line, and the compiler that reads it.
#ifndef HW_NVCC_UNIT_H
#define HW_NVCC_UNIT_H

#include "nvcc/driver.h"

typedef struct {
    const hw_driver *driver;
    const char *path;
    hw_language language;
    const char *dialect;   // what -x calls its language
    GPtrArray *port_flags; // what a compiler needs for the port; none if nothing has changed
    bool needs_cxx17;      // as hipCUB and rocThrust do, whatever the build asks for
    GPtrArray *ports;      // hw_overlaid: the files that the compiler reads in place of others
} hw_cc_unit;

typedef enum { HW_HOST_PASS, HW_DEVICE_PASS, HW_BOTH_PASSES } hw_pass;

hw_cc_unit hw_unit_new(const hw_driver *driver, const char *path, hw_language language);
void hw_cc_unit_clear(hw_cc_unit *unit);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_cc_unit, hw_cc_unit_clear)

// An empty array that owns its units.
GArray *hw_units_new(void);

// Adds the flags with which the build's own compiler finds CUDA's and ROCm's headers.
void hw_add_toolkit_headers(GPtrArray *flags, const hw_driver *driver);

// These return the exit status.
int hw_unit_compile(const hw_cc_unit *unit, hw_pass pass, const char *output);

// Appends its code object in the form of hipify/support/code_text.h.
int hw_unit_code_as_text(const hw_cc_unit *unit, GString *text);

// Writes its device code as LLVM's assembly.
int hw_unit_write_ir(const hw_cc_unit *unit, const char *output);

// Runs the driver's host_line on the unit, with `action` for what to make of it.
int hw_unit_run_host_compiler(const hw_cc_unit *unit, const GPtrArray *action, bool is_probe);

// Runs the preprocessor of one pass with `flags`, which end with NULL. A file without device code
// has only the host's.
int hw_unit_preprocess(const hw_cc_unit *unit, hw_pass pass, const char *const *flags,
                       const char *output, bool is_probe);

// Adds to `files` those that either pass reads, by the compiler's names and each once, except for
// hipwright's own.
int hw_unit_dependencies(const hw_cc_unit *unit, bool omits_system, bool is_probe,
                         GPtrArray *files);

#endif
