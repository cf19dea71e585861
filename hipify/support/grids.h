// Stops a launch that has more threads than an AMD GPU can count, which would only leave an error
// status. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_GRIDS_H
#define HW_SUPPORT_GRIDS_H
#if defined(__HIP__) && !defined(__HIP_DEVICE_COMPILE__)
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

// Each <<< >>> calls this function of HIP's, and from here on the one below in its place.
extern "C" hipError_t hw_push_launch(dim3, dim3, size_t,
                                     hipStream_t) __asm__("__hipPushCallConfiguration");
#pragma redefine_extname __hipPushCallConfiguration hw_push_checked_launch

// CUDA's own limits keep y and z lower.
extern "C" inline __attribute__((used, visibility("hidden"))) hipError_t
hw_push_checked_launch(dim3 grid, dim3 block, size_t shared, hipStream_t stream) {
    unsigned long long threads = (unsigned long long)grid.x * block.x;
    if (threads >> 32 && !(grid.x >> 31) && block.x <= 1024) {
        fprintf(stderr,
                "error: a launch needs %llu threads along x, and an AMD GPU counts those in 32 "
                "bits [HW1018]\n",
                threads);
        exit(EXIT_FAILURE);
    }
    return hw_push_launch(grid, block, shared, stream);
}

#endif
#endif
