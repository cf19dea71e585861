// The names that nvcc gives to its outputs, and its rules for make.
#ifndef HW_NVCC_OUTPUTS_H
#define HW_NVCC_OUTPUTS_H

#include "nvcc/unit.h"

char *hw_with_suffix(const char *path, const char *suffix);

// What -o names, or else where nvcc puts what it makes of `source`.
char *hw_output_for(const hw_nvcc_plan *plan, const char *source, const char *suffix);

// Writes what -M and its like ask for, and returns the exit status.
int hw_write_dependencies(const hw_cc_unit *unit);

#endif
