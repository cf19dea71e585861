// CUDA's headers for files that are not translated: each includes HIP's, and renames by macros.
#ifndef HW_NVCC_FORWARDED_HEADERS_H
#define HW_NVCC_FORWARDED_HEADERS_H

#include <glib.h>
#include <stdbool.h>

// Makes a host compiler lay out HIP's types as the device compiler does. In C++ it comes before
// them. In C it includes the second, and so must wait until a file does that itself.
#define HW_LAYOUTS_HEADER "hipwright_layouts.h"
#define HW_VECTORS_HEADER "hip/amd_detail/amd_hip_vector_types.h"

// Calls `add` with the path below `include` and the text of each header, in a fixed order.
// `rocm` is as for hw_name_for.
typedef void hw_header_taker(void *context, const char *path, const char *text);
void hw_forwarding_headers(int rocm, hw_header_taker *add, void *context);

#endif
