// Translates a unit into the cache. The compiler then reads the ports through a file system
// overlay, so its messages, __FILE__, debug information and dependencies name the originals.
#ifndef HW_NVCC_UNIT_PORT_H
#define HW_NVCC_UNIT_PORT_H

#include "nvcc/unit.h"

// Sets the unit's port_flags, prints the findings, and returns the exit status.
int hw_port_unit(hw_cc_unit *unit);

#endif
