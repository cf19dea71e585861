// Gives a file's tokens their structure: directives apart from code, #if chains, brackets,
// includes.
#ifndef HW_HIPIFY_CORE_STRUCTURE_H
#define HW_HIPIFY_CORE_STRUCTURE_H

#include "hipify/core/source.h"

// Fills in the source's tokens, directives and includes from `lexed`. A file that is nested too
// deeply gets a finding and is left without any; then the result is false.
bool hw_structure(hw_source *source, const GArray *lexed);

// Whether hw_structure would refuse any file that starts with these tokens.
bool hw_nests_too_deeply(const hw_source *source, const GArray *lexed);

#endif
