// The driver's oldest way to launch, which sets a kernel's block and arguments beforehand. Written
// by hipwright; MIT licence.
#ifndef HW_SUPPORT_STAGED_LAUNCH_H
#define HW_SUPPORT_STAGED_LAUNCH_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>
#include <stdlib.h>
#include <string.h>

typedef struct hw_staged {
    struct hw_staged *next;
    hipFunction_t kernel;
    unsigned block[3], shared;
    size_t size;
    char arguments[4096];
} hw_staged;

// One list for all the files of a program.
__attribute__((weak)) hw_staged *hw_staged_launches = NULL;

static inline hw_staged *hw_staged_for(hipFunction_t kernel) {
    hw_staged *first = __atomic_load_n(&hw_staged_launches, __ATOMIC_ACQUIRE), *s = first;
    while (s && s->kernel != kernel)
        s = s->next;
    if (s || !kernel || !(s = (hw_staged *)calloc(1, sizeof *s)))
        return s;
    s->next = first;
    s->kernel = kernel;
    if (__atomic_compare_exchange_n(&hw_staged_launches, &first, s, 0, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED))
        return s;
    free(s);
    return hw_staged_for(kernel);
}

static inline hipError_t hw_stage_block(hipFunction_t kernel, int x, int y, int z) {
    hw_staged *s = hw_staged_for(kernel);
    if (!s || x < 1 || y < 1 || z < 1)
        return hipErrorInvalidValue;
    s->block[0] = x, s->block[1] = y, s->block[2] = z;
    return hipSuccess;
}

static inline hipError_t hw_stage_shared(hipFunction_t kernel, unsigned bytes) {
    hw_staged *s = hw_staged_for(kernel);
    return s ? (s->shared = bytes, hipSuccess) : hipErrorInvalidValue;
}

static inline hipError_t hw_stage_size(hipFunction_t kernel, unsigned bytes) {
    hw_staged *s = hw_staged_for(kernel);
    return s && bytes <= sizeof s->arguments ? (s->size = bytes, hipSuccess) : hipErrorInvalidValue;
}

static inline hipError_t hw_stage_bytes(hipFunction_t kernel, int offset, const void *from,
                                        unsigned bytes) {
    hw_staged *s = hw_staged_for(kernel);
    if (!s || offset < 0 || (size_t)offset + bytes > sizeof s->arguments)
        return hipErrorInvalidValue;
    memcpy(s->arguments + offset, from, bytes);
    return hipSuccess;
}

static inline hipError_t hw_stage_integer(hipFunction_t kernel, int offset, unsigned value) {
    return hw_stage_bytes(kernel, offset, &value, sizeof value);
}

static inline hipError_t hw_stage_float(hipFunction_t kernel, int offset, float value) {
    return hw_stage_bytes(kernel, offset, &value, sizeof value);
}

static inline hipError_t hw_launch_staged_in(hipFunction_t kernel, int width, int height,
                                             hipStream_t stream) {
    hw_staged *s = hw_staged_for(kernel);
    if (!s)
        return hipErrorInvalidValue;
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, s->arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE,
                     &s->size, HIP_LAUNCH_PARAM_END};
    return hipModuleLaunchKernel(kernel, width, height, 1, s->block[0], s->block[1], s->block[2],
                                 s->shared, stream, NULL, extra);
}

static inline hipError_t hw_launch_staged(hipFunction_t kernel, int width, int height) {
    return hw_launch_staged_in(kernel, width, height, NULL);
}

static inline hipError_t hw_launch_staged_block(hipFunction_t kernel) {
    return hw_launch_staged_in(kernel, 1, 1, NULL);
}

#endif
#endif
