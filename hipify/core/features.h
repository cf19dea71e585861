// Branches that the program's own macros switch off: those that test a macro which only dead
// branches define, or one whose value is known. A build may still define such a macro itself, so
// these branches are ported like any other.
#ifndef HW_HIPIFY_CORE_FEATURES_H
#define HW_HIPIFY_CORE_FEATURES_H

#include "hipify/core/unit.h"

bool hw_is_switched_off(hw_unit *unit, const hw_token *token);

// The same for a place in the text of one of the unit's files.
bool hw_is_text_switched_off(hw_unit *unit, const hw_source *file, const char *at);

#endif
