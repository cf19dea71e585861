// How a run differs when hipwright stands in for another porting tool.
#ifndef HW_PORT_PEER_H
#define HW_PORT_PEER_H

#include "port/inputs.h"

// Where a tool's ways with its inputs differ from ours.
typedef struct hw_peer {
    bool ports_hip;            // .hip files are translated too
    const char *backup_suffix; // a file with this added to its name is read in its stead; or NULL
    // Whether a file of a folder is ported, in its own right or as a header of one that is. NULL
    // leaves that to the request's globs.
    bool (*selects)(const struct hw_peer *peer, const hw_input *input, bool is_included);
    // Gets the text of PyTorch's layout's mapping file, if that is made. May be NULL.
    GString *mapping;
} hw_peer;

// Those tools succeed where they leave something for the compiler to reject, and builds count on
// it. This makes warnings of such errors. An error that could give wrong answers stays one.
void hw_soften_findings(const hw_inputs *inputs);

#endif
