// The driver API, where HIP's differs. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_DRIVER_H
#define HW_SUPPORT_DRIVER_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

// HIP stacks a new context, but stays on the device that it was on.
static inline hipError_t hw_context_create(hipCtx_t *context, unsigned flags, hipDevice_t device) {
    hipError_t error = hipCtxCreate(context, flags, device);
    return error != hipSuccess ? error : hipCtxSetCurrent(*context);
}

// HIP has neither shares of the multiprocessors nor contexts for graphics.
typedef struct hw_context_parameters {
    void *execAffinityParams;
    int numExecAffinityParams;
    void *cigParams;
} hw_context_parameters;

static inline hipError_t hw_context_create_with(hipCtx_t *context,
                                                const hw_context_parameters *extra, unsigned flags,
                                                hipDevice_t device) {
    if (extra && (extra->numExecAffinityParams || extra->cigParams))
        return hipErrorNotSupported;
    return hw_context_create(context, flags, device);
}

// Only a push moves HIP to a context's device, so the context below is pushed anew.
static inline hipError_t hw_context_pop(hipCtx_t *popped) {
    hipCtx_t top, below;
    hipError_t earlier = hipPeekAtLastError(), error = hipCtxPopCurrent(popped ? popped : &top);
    if (error != hipSuccess)
        return error;
    if (hipCtxPopCurrent(&below) == hipSuccess)
        return hipCtxPushCurrent(below);
    if (earlier == hipSuccess)
        (void)hipGetLastError();
    return hipSuccess;
}

// Every context of a current driver reports the interface of CUDA 3.2.
static inline hipError_t hw_context_get_api_version(hipCtx_t context, unsigned *version) {
    (void)context;
    *version = 3020;
    return hipSuccess;
}

// HIP refuses flags for a primary context, and takes them for the current device.
static inline hipError_t hw_primary_context_flags(hipDevice_t device, unsigned *flags, int sets) {
    int current;
    hipError_t error = hipGetDevice(&current);
    if (error != hipSuccess || (error = hipSetDevice(device)) != hipSuccess)
        return error;
    error = sets ? hipSetDeviceFlags(*flags) : hipGetDeviceFlags(flags);
    return error != hipSuccess ? ((void)hipSetDevice(current), error) : hipSetDevice(current);
}

static inline hipError_t hw_primary_context_set_flags(hipDevice_t device, unsigned flags) {
    return hw_primary_context_flags(device, &flags, 1);
}

static inline hipError_t hw_primary_context_get_state(hipDevice_t device, unsigned *flags,
                                                      int *active) {
    hipError_t error = hipDevicePrimaryCtxGetState(device, flags, active);
    return error != hipSuccess || !flags ? error : hw_primary_context_flags(device, flags, 0);
}

#pragma GCC diagnostic pop

#endif
#endif
