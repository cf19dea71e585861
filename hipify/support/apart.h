// Gives each warp a wavefront of its own, in kernels whose warps wait for each other. Written by
// hipwright; MIT licence.
#ifndef HW_SUPPORT_APART_H
#define HW_SUPPORT_APART_H
#include "base.h"
#ifdef __HIP__
#include <stdio.h>
#include <stdlib.h>
#ifdef HW_SUPPORT_WARP_H
#error "this file keeps warps apart, so it must be included before ports that were made without it"
#endif

namespace hw {

// Holds the mark of a block that has been doubled. Other kernels leave it as they find it.
HW_DEVICE unsigned long long *apart_mark() {
    __shared__ unsigned long long mark;
    return &mark;
}

HW_DEVICE bool is_apart() {
#ifdef __GFX9__
    return __hip_atomic_load(apart_mark(), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP) ==
           mark_of_block();
#else
    return false;
#endif
}

// Returns whether the thread is one of those that were added.
HW_DEVICE bool part_warps() {
#ifdef __GFX9__
    bool is_doubled = blockDim.x % 64 == 0;
    __hip_atomic_store(apart_mark(), mark_of_block() + !is_doubled, __ATOMIC_RELAXED,
                       __HIP_MEMORY_SCOPE_WORKGROUP);
    return is_doubled && threadIdx.x & 32;
#else
    return false;
#endif
}

} // namespace hw

// The first statement of such a kernel, and the most threads that it gets.
#define HW_WARPS_APART                                                                             \
    if (hw::part_warps())                                                                          \
    return
#define HW_APART_BOUNDS(...) ((__VA_ARGS__) <= 512 ? 2 * (__VA_ARGS__) : 1024)

// The block with which it is launched. One that cannot be doubled runs as it is, if the kernel can
// tell that from its width.
inline dim3 hw_apart(dim3 block) {
    int device = 0, lanes = 32;
    if (hipGetDevice(&device) == hipSuccess)
        (void)hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, device);
    unsigned long long threads = (unsigned long long)block.x * block.y * block.z;
    if (lanes == 64 && block.x % 32 == 0 && threads <= 512) {
        block.x *= 2;
    } else if (lanes == 64 && block.x % 64 == 0 && threads <= 1024) {
        fprintf(
            stderr,
            "error: a kernel whose warps wait for each other is launched with %llu threads, and "
            "an AMD GPU has wavefronts for 512 [HW1011]\n",
            threads);
        exit(EXIT_FAILURE);
    }
    return block;
}

// What threadIdx.x and blockDim.x are in CUDA.
HW_DEVICE unsigned hw_thread_x() {
    return hw::is_apart() ? threadIdx.x / 64 * 32 + threadIdx.x % 32 : (unsigned)threadIdx.x;
}
HW_DEVICE unsigned hw_block_x() {
    return blockDim.x >> hw::is_apart();
}

#undef HW_THREAD_X
#undef HW_BLOCK_X
#undef HW_IS_APART
#define HW_THREAD_X hw_thread_x()
#define HW_BLOCK_X hw_block_x()
#define HW_IS_APART hw::is_apart()

#endif
#endif
