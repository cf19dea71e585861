// Works out which builds reach each #if branch.
#ifndef HW_HIPIFY_CORE_BRANCHES_H
#define HW_HIPIFY_CORE_BRANCHES_H

#include "hipify/core/source.h"

// Sets HW_CONDITIONAL, HW_DEAD, HW_NATIVE and HW_NVIDIA on every token. In a chain that already
// tests for HIP, CUDA's guard macros are marked HW_OWN, so that its conditions stay as they are.
void hw_mark_branches(hw_source *source);

// The number that a guard stands for where it is defined, or 0 if it only marks a fact.
int64_t hw_guard_value(const hw_name *guard, const hw_options *options);

#endif
