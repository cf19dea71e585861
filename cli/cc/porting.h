// Translates a unit into the cache. The compiler then reads the ports through a file system
// overlay, so its messages, __FILE__, debug information and dependencies name the originals.
#ifndef HW_CLI_CC_PORTING_H
#define HW_CLI_CC_PORTING_H

#include "cli/cc/unit.h"

// Sets the unit's port_flags, prints the findings, and returns the exit status.
int hw_port_unit(hw_cc_unit *unit);

#endif
