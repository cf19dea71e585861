// CUDA's libraries, and ROCm's for them.
#ifndef HW_FLAGS_LIBRARIES_H
#define HW_FLAGS_LIBRARIES_H

#include <glib.h>

typedef struct {
    const char *cuda;
    const char *rocm; // "" if ROCm needs none, NULL if it has none
} hw_cuda_library;

extern const hw_cuda_library hw_cuda_libraries[];
extern const size_t hw_cuda_library_count;

// The library with a name such as cublas or cublas_static, or NULL.
const hw_cuda_library *hw_cuda_library_named(const char *name);

// The one that a linker's input names, by -l or by its path, or NULL.
const hw_cuda_library *hw_cuda_library_of(const char *input);

#endif
