// The data of Git's binary patches.
#ifndef HW_PATCHES_BINARY_H
#define HW_PATCHES_BINARY_H

#include "patches/text.h"

// Decodes lines of base 85 that inflate to `size` bytes. NULL if they are damaged.
GBytes *hw_binary_decode(hw_span lines, size_t size);

// NULL if the delta is damaged, or was made for a base of another size.
GBytes *hw_delta_apply(hw_span base, hw_span delta);

#endif
