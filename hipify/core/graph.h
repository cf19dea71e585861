// What a file learns from the files that it shares a translation unit with.
#ifndef HW_HIPIFY_CORE_GRAPH_H
#define HW_HIPIFY_CORE_GRAPH_H

#include "hipify/core/source.h"

// Sets every source's includers, related files and unit_libraries from the includes' targets.
void hw_link_sources(GPtrArray *sources);
// Brings unit_libraries up to date with facts that linked files have gained since.
void hw_spread_libraries(GPtrArray *sources);

// A header that is included inside a namespace, a function or extern "C" cannot bring in support
// headers there, nor should one that follows the program's macros. This gives them to each such
// includer and to each .cu file, whose include then comes first.
void hw_hoist_support(GPtrArray *sources);

// Gives each file the namesakes of all that it includes.
void hw_hoist_namesakes(GPtrArray *sources);

#endif
