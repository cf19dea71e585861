// What nvcc's options mean to clang, when it compiles HIP.
#ifndef HW_FLAGS_FOR_CLANG_H
#define HW_FLAGS_FOR_CLANG_H

#include "flags/arguments.h"

// nvcc keeps the host compiler's flags from device code. Whether this one would do harm there.
bool hw_is_host_only(const char *flag);

// Whether a value of -std is too old for hipCUB and rocThrust.
bool hw_is_before_cxx17(const char *standard);

// Adds the flags for a file with device code.
void hw_add_device_flags(GPtrArray *flags, const hw_nvcc_plan *plan);

#endif
