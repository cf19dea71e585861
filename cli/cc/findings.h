// The translator reports on every #if branch. A build is stopped only by those that it compiles.
#ifndef HW_CLI_CC_FINDINGS_H
#define HW_CLI_CC_FINDINGS_H

#include "cli/cc/unit.h"
#include "cli/inputs.h"

// Prints the findings of a unit whose port_flags are set, and returns the exit status.
int hw_report_unit(const hw_cc_unit *unit, const hw_inputs *inputs, const hw_source *command_line);

#endif
