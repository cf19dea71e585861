// Launches that may be larger than an AMD GPU takes. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_LAUNCHES_H
#define HW_SUPPORT_LAUNCHES_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

static inline void hw_stop_launch(const char *what, unsigned long long needed) {
    fprintf(stderr, "error: a launch needs %llu %s [HW1018]\n", needed, what);
    exit(EXIT_FAILURE);
}

static inline size_t hw_most_shared(void) {
    int device = 0, bytes = 0;
    (void)hipGetDevice(&device);
    (void)hipDeviceGetAttribute(&bytes, hipDeviceAttributeMaxSharedMemoryPerBlock, device);
    return bytes;
}

// No NVIDIA GPU has more, so a program that asks for it expects to be refused.
#define HW_MOST_SHARED_IN_CUDA (227 << 10)

static inline int hw_required_shared(int bytes) {
    if (bytes > 0 && bytes <= HW_MOST_SHARED_IN_CUDA && (size_t)bytes > hw_most_shared())
        hw_stop_launch("bytes of shared memory, which is more than this GPU has", bytes);
    return bytes;
}

// Takes the place of hipFuncSetAttribute for the size of dynamic shared memory.
static inline hipError_t hw_require_shared(const void *kernel, hipFuncAttribute attribute,
                                           int bytes) {
    hipFuncAttributes known;
    if (bytes > 0 && hipFuncGetAttributes(&known, kernel) == hipSuccess)
        hw_required_shared(bytes + (int)known.sharedSizeBytes);
    return hipFuncSetAttribute(kernel, attribute, bytes);
}

#endif
#endif
