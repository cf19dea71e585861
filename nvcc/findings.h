// The translator reports on every #if branch. A build is stopped only by those that it compiles.
#ifndef HW_NVCC_FINDINGS_H
#define HW_NVCC_FINDINGS_H

#include "nvcc/unit.h"
#include "port/inputs.h"

// Prints the findings of a unit whose port_flags are set, and returns the exit status.
int hw_report_unit(const hw_cc_unit *unit, const hw_inputs *inputs, const hw_source *command_line);

#endif
