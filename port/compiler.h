// Runs ROCm's compiler.
#ifndef HW_PORT_COMPILER_H
#define HW_PORT_COMPILER_H

#include "port/inputs.h"

// Compiles each CUDA unit's port in `folder` to an object, and reports those that fail.
void hw_compile_ports(hw_inputs *inputs, const char *folder);

#endif
