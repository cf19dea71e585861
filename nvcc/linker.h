// The steps that take several objects. They are given those that this call has compiled; the plan
// names the rest. Each function returns the exit status.
#ifndef HW_NVCC_LINKER_H
#define HW_NVCC_LINKER_H

#include "nvcc/driver.h"

int hw_link_program(const hw_driver *driver, const GPtrArray *compiled, const char *output);
int hw_link_library(const hw_driver *driver, const GPtrArray *objects, const char *output);

// Adds to a link line what stands for `input`, with a warning if ROCm has nothing.
void hw_add_library(const hw_driver *driver, GPtrArray *command, const char *input,
                    const hw_cuda_library *library);

// Links the relocatable device code into one object, for the host's linker to take with the others.
// If that `is_implied`, and there is none or it has been linked already, nothing is written.
int hw_link_device_code(const hw_driver *driver, const GPtrArray *objects, const char *output,
                        bool is_implied);

#endif
