// Calls of device code that do not name their function: through pointers, and of operators.
#ifndef HW_HIPIFY_CORE_HIDDEN_CALLS_H
#define HW_HIPIFY_CORE_HIDDEN_CALLS_H

#include "hipify/core/unit.h"

// From now on the unit follows those calls too. The token of such a call is the pointer or the
// object. It reads all files, so it is for the few units that need it.
void hw_link_hidden_calls(hw_unit *unit);
// The same for the calls of one function.
void hw_link_calls_of(hw_unit *unit, const hw_function *function);

// Whether a function may have calls of that kind: it has no name, or its address is taken.
bool hw_is_called_unseen(hw_unit *unit, const hw_function *function);

#endif
