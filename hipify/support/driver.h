// The driver API, where HIP's differs. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_DRIVER_H
#define HW_SUPPORT_DRIVER_H
#include "launches.h"
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>

// CUdeviceptr is an integer, where HIP's is a pointer. Otherwise these structures are HIP's.
typedef unsigned long long hw_deviceptr;

typedef struct hw_memcpy_2d {
    size_t srcXInBytes, srcY;
    hipMemoryType srcMemoryType;
    const void *srcHost;
    hw_deviceptr srcDevice;
    hipArray_t srcArray;
    size_t srcPitch, dstXInBytes, dstY;
    hipMemoryType dstMemoryType;
    void *dstHost;
    hw_deviceptr dstDevice;
    hipArray_t dstArray;
    size_t dstPitch, WidthInBytes, Height;
} hw_memcpy_2d;

typedef __typeof__(((HIP_MEMCPY3D *)0)->Depth) hw_copy_size;
typedef struct hw_memcpy_3d {
    hw_copy_size srcXInBytes, srcY, srcZ, srcLOD;
    hipMemoryType srcMemoryType;
    const void *srcHost;
    hw_deviceptr srcDevice;
    hipArray_t srcArray;
    hw_copy_size srcPitch, srcHeight, dstXInBytes, dstY, dstZ, dstLOD;
    hipMemoryType dstMemoryType;
    void *dstHost;
    hw_deviceptr dstDevice;
    hipArray_t dstArray;
    hw_copy_size dstPitch, dstHeight, WidthInBytes, Height, Depth;
} hw_memcpy_3d;

typedef struct hw_memset_node {
    hw_deviceptr dst;
    unsigned elementSize;
    size_t height, pitch;
    unsigned value;
    size_t width;
} hw_memset_node;

typedef struct hw_allocation_node {
    hipMemPoolProps poolProps;
    const hipMemAccessDesc *accessDescs;
    size_t accessDescCount, bytesize;
    hw_deviceptr dptr;
} hw_allocation_node;

typedef struct hw_driver_resource {
    HIPresourcetype resType;
    union {
        struct {
            hipArray_t hArray;
        } array;
        struct {
            hipMipmappedArray_t hMipmappedArray;
        } mipmap;
        struct {
            hw_deviceptr devPtr;
            hipArray_Format format;
            unsigned numChannels;
            size_t sizeInBytes;
        } linear;
        struct {
            hw_deviceptr devPtr;
            hipArray_Format format;
            unsigned numChannels;
            size_t width, height, pitchInBytes;
        } pitch2D;
        struct {
            int reserved[32];
        } reserved;
    } res;
    unsigned flags;
} hw_driver_resource;

// All addresses are of one space, so a copy finds its own way between devices.
static inline hipError_t hw_copy(hw_deviceptr to, hw_deviceptr from, size_t size) {
    return hipMemcpy((void *)to, (const void *)from, size, hipMemcpyDefault);
}
static inline hipError_t hw_copy_async(hw_deviceptr to, hw_deviceptr from, size_t size,
                                       hipStream_t stream) {
    return hipMemcpyAsync((void *)to, (const void *)from, size, hipMemcpyDefault, stream);
}
static inline hipError_t hw_copy_peer(hw_deviceptr to, hipCtx_t to_context, hw_deviceptr from,
                                      hipCtx_t from_context, size_t size) {
    (void)to_context, (void)from_context;
    return hw_copy(to, from, size);
}
static inline hipError_t hw_copy_peer_async(hw_deviceptr to, hipCtx_t to_context, hw_deviceptr from,
                                            hipCtx_t from_context, size_t size,
                                            hipStream_t stream) {
    (void)to_context, (void)from_context;
    return hw_copy_async(to, from, size, stream);
}

// A kernel may use all shared memory without asking, and the cache is apart from that.
static inline hipError_t hw_function_set_attribute(hipFunction_t kernel,
                                                   hipFunction_attribute attribute, int value) {
    if (attribute == HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        return kernel && value >= 0 && hw_required_shared(value) <= HW_MOST_SHARED_IN_CUDA
                   ? hipSuccess
                   : hipErrorInvalidValue;
    return kernel && attribute == HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT
               ? hipSuccess
               : hipErrorInvalidValue;
}
static inline hipError_t hw_function_hint(hipFunction_t kernel, int hint) {
    (void)hint;
    return kernel ? hipSuccess : hipErrorInvalidValue;
}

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
