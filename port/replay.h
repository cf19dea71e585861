// Replays a queue over the inputs of a run, in memory. With NULL for the queue, nothing happens.
#ifndef HW_PORT_REPLAY_H
#define HW_PORT_REPLAY_H

#include "patches/queue.h"
#include "port/inputs.h"

// A file that a patch adds to the port has no source. Its input has a path with this part instead,
// between the first root and its place, and the manifest records that path.
#define HW_FROM_PATCH "/" HW_BOOKKEEPING "patch/"

// Between finding the inputs and resolving their includes.
void hw_patch_sources(hw_inputs *inputs, hw_queue *queue);

// After porting. An input that a patch deletes becomes HW_ABSENT. Findings that the patches have
// dealt with are dropped, and conflicts join the rest.
void hw_patch_ports(hw_inputs *inputs, hw_queue *queue);

// Git's mode for an input.
unsigned hw_git_mode(hw_file_kind kind, mode_t mode);

#endif
