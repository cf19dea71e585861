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

namespace hw_port {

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

// A doubled row is a multiple of 64 wide. A block of one row lacks its last 32 threads, so that a
// block of 1024 is not taken for a doubled one.
constexpr HW_ANYWHERE bool looks_doubled(unsigned x, unsigned rows) {
    return x % 64 == (rows == 1 ? 32 : 0);
}

// Returns whether the thread is one of those that were added.
HW_DEVICE bool part_warps() {
#ifdef __GFX9__
    bool is_doubled = looks_doubled(blockDim.x, blockDim.y * blockDim.z);
    __hip_atomic_store(apart_mark(), mark_of_block() + !is_doubled, __ATOMIC_RELAXED,
                       __HIP_MEMORY_SCOPE_WORKGROUP);
    return is_doubled && threadIdx.x & 32;
#else
    return false;
#endif
}

// A barrier notices when it cannot end, and a loop that waits for a flag does not.
HW_DEVICE void insist_on_apart() {
#ifdef __GFX9__
    if (!is_apart() && blockDim.x * blockDim.y * blockDim.z > 32) {
        if (threadIdx.x + threadIdx.y + threadIdx.z == 0)
            printf("warps of this kernel wait for each other, which on an AMD GPU needs a block of "
                   "at most 512 threads, with a multiple of 32 along x [HW1011]\n");
        __builtin_amdgcn_s_barrier();
        __builtin_trap();
    }
#endif
}

} // namespace hw_port

// The first statement of such a kernel, and the most threads that it gets.
#define HW_WARPS_APART                                                                             \
    if (hw_port::part_warps())                                                                     \
    return
#define HW_ONLY_APART hw_port::insist_on_apart()
#define HW_APART_BOUNDS(...) ((__VA_ARGS__) <= 512 ? 2 * (__VA_ARGS__) : 1024)

// The block with which it is launched. One that cannot be doubled runs as it is, if the kernel can
// tell that from its width.
inline dim3 hw_apart(dim3 block) {
    int device = 0, lanes = 32;
    if (hipGetDevice(&device) == hipSuccess)
        (void)hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, device);
    unsigned long long rows = (unsigned long long)block.y * block.z, threads = block.x * rows;
    if (lanes == 64 && block.x % 32 == 0 && threads && threads <= 512) {
        block.x = 2 * block.x - (rows == 1 ? 32 : 0);
    } else if (lanes == 64 && threads <= 1024 && threads && hw_port::looks_doubled(block.x, rows)) {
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
    return hw_port::is_apart() ? threadIdx.x / 64 * 32 + threadIdx.x % 32 : (unsigned)threadIdx.x;
}
HW_DEVICE unsigned hw_block_x() {
    return hw_port::is_apart() ? (blockDim.x + 32) / 64 * 32 : (unsigned)blockDim.x;
}

#undef HW_THREAD_X
#undef HW_BLOCK_X
#undef HW_IS_APART
#define HW_THREAD_X hw_thread_x()
#define HW_BLOCK_X hw_block_x()
#define HW_IS_APART hw_port::is_apart()

#endif
#endif
