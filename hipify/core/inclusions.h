// Finds the headers that a file names.
#ifndef HW_HIPIFY_CORE_INCLUSIONS_H
#define HW_HIPIFY_CORE_INCLUSIONS_H

#include "hipify/core/source.h"

// Lists the source's includes. The words in those, and in #error and its like, lose their names.
void hw_find_includes(hw_source *source);

// Before lexing: all the includes that hw_find_includes will find, among others that it will not.
// They have no tokens. The text is followed by a NUL.
GArray *hw_possible_includes(const char *text, size_t size);

#endif
