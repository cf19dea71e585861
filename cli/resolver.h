// The steps of hw_inputs_resolve, for porting a tree part by part.
#ifndef HW_CLI_RESOLVER_H
#define HW_CLI_RESOLVER_H

#include "cli/inputs.h"

typedef struct hw_resolver hw_resolver;

hw_resolver *hw_resolver_new(hw_inputs *inputs);
void hw_resolver_free(hw_resolver *resolver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_resolver, hw_resolver_free)

// Reads the wanted sources, and returns all the inputs that have been read.
GPtrArray *hw_read_sources(hw_inputs *inputs);

// The program's own file that an include names, or NULL. It may become a new input.
hw_input *hw_find_header(hw_resolver *resolver, const hw_input *includer, const hw_include *include,
                         hw_how_found *how);

// Scans the inputs of `part` and connects their includes, adding to it the headers that are read.
void hw_connect(hw_resolver *resolver, GPtrArray *part);

// After that: settles which of the part's headers are wanted, and how includes reach them.
void hw_settle_places(const hw_inputs *inputs, const GPtrArray *part);

#endif
