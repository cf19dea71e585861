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

#ifdef __HIP__
namespace hw {

inline dim3 &checked_block() {
    static thread_local dim3 block;
    return block;
}

// CUDA's own limits keep y and z lower.
inline dim3 checked_grid(dim3 grid, dim3 block) {
    unsigned long long threads = (unsigned long long)grid.x * block.x;
    if (threads >> 32 && !(grid.x >> 31) && block.x <= 1024)
        hw_stop_launch("threads along x, and an AMD GPU counts those in 32 bits", threads);
    checked_block() = block;
    return grid;
}

} // namespace hw

// A launch's grid and block. clang evaluates them from left to right.
#define HW_CHECKED(...) hw::checked_grid(__VA_ARGS__), hw::checked_block()
#endif

#endif
#endif
