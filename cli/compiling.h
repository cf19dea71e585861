// Runs ROCm's compiler.
#ifndef HW_CLI_COMPILING_H
#define HW_CLI_COMPILING_H

#include "cli/inputs.h"

// Compiles each CUDA unit's port in `folder` to an object, and reports those that fail.
void hw_compile_ports(hw_inputs *inputs, const char *folder);

// hipcc hands these names to a shell. Returns the exit status, as hw_trouble does for a bad one.
int hw_check_gpus(hw_tally *tally, const GPtrArray *gpus);

#endif
