// The description, for clang's -ivfsoverlay, of a file system in which ports lie over originals.
#ifndef HW_NVCC_OVERLAY_H
#define HW_NVCC_OVERLAY_H

#include "port/inputs.h"

// Stores the ports of all that `roots` include, and their overlay, in the cache. The roots are
// paths as the compiler spells them. Returns the overlay's path; or NULL, with `error` set unless
// nothing needs a port.
char *hw_store_overlay(const hw_inputs *inputs, const GPtrArray *roots, GError **error);

#endif
