// Ports the build files among the inputs.
#ifndef HW_PORT_BUILD_FILES_H
#define HW_PORT_BUILD_FILES_H

#include "patches/queue.h"
#include "port/inputs.h"

// After the sources have their ports and places. `queue` may be NULL.
void hw_port_build_files(hw_inputs *inputs, const hw_queue *queue);

// Whether the file is an output that is nothing but the port of a build file. Returns the path of
// that original, or NULL.
char *hw_original_of_build_file(hw_generated *generated, const char *real);

#endif
