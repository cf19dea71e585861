// Answers about the device, as CUDA gives them. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_QUERIES_H
#define HW_SUPPORT_QUERIES_H
// The host sizes launches and buffers for the warps that the kernels have.
#define hw_warp_size_of(hardware) ((hardware) < 32 ? (hardware) : 32)

#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>

static inline hipError_t hw_device_get_attribute(int *value, hipDeviceAttribute_t attribute,
                                                 int device) {
    hipError_t error = hipDeviceGetAttribute(value, attribute, device);
    if (error == hipSuccess && attribute == hipDeviceAttributeWarpSize)
        *value = hw_warp_size_of(*value);
    return error;
}

#endif
#endif
