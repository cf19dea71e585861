// CUDA's pointer attributes on ROCm 5. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_ROCM5_POINTERS_H
#define HW_SUPPORT_ROCM5_POINTERS_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>

#if HIP_VERSION_MAJOR >= 6
typedef hipPointerAttribute_t hw_pointer_attributes;
#define hw_pointer_get_attributes hipPointerGetAttributes
#define HW_MEMORY_TYPE_UNREGISTERED hipMemoryTypeUnregistered
#define HW_MEMORY_TYPE_MANAGED hipMemoryTypeManaged
#else
// ROCm 5 names the fields otherwise, and fails on ordinary host memory.
typedef struct {
    hipMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
} hw_pointer_attributes;
#define HW_MEMORY_TYPE_UNREGISTERED hipMemoryTypeArray
#define HW_MEMORY_TYPE_MANAGED hipMemoryTypeUnified

static inline hipError_t hw_pointer_get_attributes(hw_pointer_attributes *to, const void *pointer) {
    hw_pointer_attributes found = {HW_MEMORY_TYPE_UNREGISTERED, hipInvalidDeviceId, 0, 0};
    hipPointerAttribute_t from;
    hipError_t error = hipPointerGetAttributes(&from, pointer);
    if (error == hipSuccess) {
        found.type = from.isManaged ? HW_MEMORY_TYPE_MANAGED : from.memoryType;
        found.device = from.device;
        found.devicePointer = from.devicePointer;
        found.hostPointer = from.hostPointer;
    } else if (error == hipErrorInvalidValue) {
        (void)hipGetLastError();
        error = hipSuccess;
    }
    *to = found;
    return error;
}
#endif

#endif
#endif
