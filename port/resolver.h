// The steps of hw_inputs_resolve, for porting a tree part by part.
#ifndef HW_PORT_RESOLVER_H
#define HW_PORT_RESOLVER_H

#include "port/inputs.h"

typedef struct hw_resolver hw_resolver;

hw_resolver *hw_resolver_new(hw_inputs *inputs);
void hw_resolver_free(hw_resolver *resolver);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_resolver, hw_resolver_free)

// Reads the wanted sources, and returns all the inputs that have been read.
GPtrArray *hw_read_sources(hw_inputs *inputs);

// The program's own file that an include names, or NULL. It may become a new input.
hw_input *hw_find_header(hw_resolver *resolver, const hw_input *includer, const hw_include *include,
                         hw_how_found *how);

// Scans the inputs that are `read`, connects their includes, adds the headers that this reads, and
// settles their places. `inputs` is the resolver's own, or a copy with the trees and connections of
// one part. Threads may do this at the same time for different parts.
void hw_connect(hw_resolver *resolver, hw_inputs *inputs, GPtrArray *read);

// Its last step: settles which headers are wanted, and how includes reach them.
void hw_settle_places(const hw_inputs *inputs, const GPtrArray *part);

#endif
