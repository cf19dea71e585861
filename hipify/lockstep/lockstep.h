// The lanes of a wavefront run in lockstep, one branch after the other, while CUDA's threads make
// progress on their own. These rules port the code that counts on that.
#ifndef HW_HIPIFY_LOCKSTEP_LOCKSTEP_H
#define HW_HIPIFY_LOCKSTEP_LOCKSTEP_H

#include "hipify/core/source.h"

// Locks, waits for flags, and lanes that meet across branches. A function's callers may be edited
// in any file of its units, so this runs on one thread, after linking and before the other rules.
void hw_port_lockstep(GPtrArray *sources);

#endif
