// How ROCm's PyTorch spells what CUDA's PyTorch has: names, headers and files.
#ifndef HW_HIPIFY_CORE_TORCH_NAMES_H
#define HW_HIPIFY_CORE_TORCH_NAMES_H

#include "hipify/core/source.h"

// The generations of PyTorch's own hipify, which made the headers that a port is built against.
// The second renames headers, and leaves the names in them alone.
typedef enum { HW_NO_TORCH, HW_TORCH_V1, HW_TORCH_V2 } hw_torch;

// Facts about a translation unit, which spread as libraries do.
#define HW_TORCH_INCLUDED (UINT64_C(1) << 62)
#define HW_TORCH_WARP_HELPERS (UINT64_C(1) << 61)   // has ATen/cuda/DeviceUtils.cuh
#define HW_TORCH_BLOCK_REDUCE (UINT64_C(1) << 60)   // has block_reduce.cuh
#define HW_TORCH_HELPERS_IN_HIP (UINT64_C(1) << 59) // a HIP branch names a warp helper
#define HW_TORCH_LANES_IN_HIP (UINT64_C(1) << 58)   // or shuffles or votes over the wavefront
#define HW_TORCH_NORMALIZATION (UINT64_C(1) << 57)  // has Normalization.cuh
_Static_assert(HW_FACTS < HW_TORCH_NORMALIZATION, "the tables' bits must stay below these");

typedef enum {
    HW_C10_NAME,    // in c10::cuda, which is c10::hip in the first generation
    HW_C10_MACRO,   // or another name without a namespace
    HW_BUILD_MACRO, // USE_CUDA
    HW_PORT_MACRO,  // USE_ROCM
    // The rest depend on the width of a warp.
    HW_WARP_MACRO,    // stands for a number
    HW_WARP_NUMBER,   // a constant, or a function without arguments
    HW_WARP_FUNCTION, // in the global namespace
    HW_WARP_MEMBER,   // of one of PyTorch's namespaces
} hw_torch_role;

typedef struct {
    const char *cuda;
    const char *hip; // NULL for a helper with no 32-lane version
    hw_torch_role role;
    uint64_t home; // the fact that shows its header to be included, or 0
} hw_torch_name;

extern const hw_torch_name hw_torch_names[];
extern const size_t hw_torch_name_count;

// The row that stands for it in the name table.
hw_name hw_torch_row(const hw_torch_name *name, hw_torch torch);

// The facts that including this header brings; 0 if it is not PyTorch's.
uint64_t hw_torch_header_facts(const char *spelling);

// ROCm's path for one of PyTorch's headers, or NULL if that is the same. The caller frees it.
char *hw_torch_header(const char *spelling, hw_torch torch);

// The relative path of an extension's ported file, which always differs from `path`.
char *hw_torch_file(const char *path);

#endif
