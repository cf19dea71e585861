// Runs ROCm's compiler.
#ifndef HW_CLI_COMPILING_H
#define HW_CLI_COMPILING_H

#include "cli/inputs.h"

// Compiles each CUDA unit's port in `folder` to an object, and reports those that fail.
void hw_compile_ports(hw_inputs *inputs, const char *folder);

// Removes a temporary folder of our own, with all that is in it.
void hw_remove_scratch(const char *folder);

#endif
