// The forms of calls.tsv as macros, for calls whose arguments only the preprocessor sees.
#ifndef HW_HIPIFY_CORE_CALL_MACROS_H
#define HW_HIPIFY_CORE_CALL_MACROS_H

#include "hipify/core/names.h"

// Appends the definition of `macro`, which picks a form of the function by its number of arguments,
// in a unit with those libraries. Returns the support headers that it needs.
hw_bits hw_append_call_macro(GString *out, const char *macro, const hw_name *function,
                             uint64_t libraries);

#endif
