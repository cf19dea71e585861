// Tells a function's name from other words by the calls that macros make of it.
#ifndef HW_HIPIFY_CORE_CALLEES_H
#define HW_HIPIFY_CORE_CALLEES_H

#include "hipify/core/unit.h"

// Whether the name is called: where it stands, by a macro that it is given to, or through a macro
// that stands for it.
bool hw_is_called(hw_unit *unit, const hw_token *name);

#endif
