// Runs ROCm's compiler.
#ifndef HW_CLI_COMPILING_H
#define HW_CLI_COMPILING_H

#include "cli/inputs.h"

// Compiles each CUDA unit's port in `folder` to an object, and reports those that fail.
void hw_compile_ports(hw_inputs *inputs, const char *folder);

#endif
