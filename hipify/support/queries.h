// Answers about the device that agree with the ported kernels. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_QUERIES_H
#define HW_SUPPORT_QUERIES_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>
#include <stddef.h>

// A port defines these first if it was made with --cuda-arch or --warp native.
#ifndef HW_CUDA_ARCH
#define HW_CUDA_ARCH 800
#endif
#ifndef HW_WIDEST_WARP
#define HW_WIDEST_WARP 32
#endif

static inline int hw_ported_attribute(hipDeviceAttribute_t attribute, int hardware) {
    if (attribute == hipDeviceAttributeComputeCapabilityMajor)
        return HW_CUDA_ARCH / 100;
    if (attribute == hipDeviceAttributeComputeCapabilityMinor)
        return HW_CUDA_ARCH / 10 % 10;
    if (attribute == hipDeviceAttributeWarpSize && hardware > HW_WIDEST_WARP)
        return HW_WIDEST_WARP;
    return hardware;
}

static inline hipDeviceProp_t *hw_port_properties(hipDeviceProp_t *p) {
    p->major = hw_ported_attribute(hipDeviceAttributeComputeCapabilityMajor, p->major);
    p->minor = hw_ported_attribute(hipDeviceAttributeComputeCapabilityMinor, p->minor);
    p->warpSize = hw_ported_attribute(hipDeviceAttributeWarpSize, p->warpSize);
#if HIP_VERSION_MAJOR >= 6
    // HIP means other things by these two than by the attributes of the same names.
    p->unifiedAddressing = 1;
    p->sharedMemPerMultiprocessor = p->maxSharedMemoryPerMultiProcessor;
#endif
    return p;
}

static inline hipError_t hw_get_device_properties(hipDeviceProp_t *properties, int device) {
    hipError_t error = hipGetDeviceProperties(properties, device);
    if (error == hipSuccess)
        hw_port_properties(properties);
    return error;
}

// Attributes that HIP has only among the properties, and one for what no AMD GPU has.
enum { HW_FIRST_PROPERTY = 0x6000, HW_UNCOMPRESSED = 0, HW_COMPRESSED = 1 };
#define HW_ATTRIBUTE_OF_NONE ((hipDeviceAttribute_t)(HW_FIRST_PROPERTY - 1))
#define HW_PROPERTY(name, index)                                                                   \
    ((hipDeviceAttribute_t)(HW_FIRST_PROPERTY + offsetof(hipDeviceProp_t, name) / sizeof(int) +    \
                            (index)))
#if HIP_VERSION_MAJOR >= 6
#define HW_LAYERED_TEXTURE_1D_LAYERS HW_PROPERTY(maxTexture1DLayered, 1)
#define HW_LAYERED_SURFACE_1D_LAYERS HW_PROPERTY(maxSurface1DLayered, 1)
#define HW_LAYERED_TEXTURE_2D_WIDTH HW_PROPERTY(maxTexture2DLayered, 0)
#define HW_LAYERED_TEXTURE_2D_HEIGHT HW_PROPERTY(maxTexture2DLayered, 1)
#define HW_LAYERED_TEXTURE_2D_LAYERS HW_PROPERTY(maxTexture2DLayered, 2)
#define HW_LAYERED_SURFACE_2D_WIDTH HW_PROPERTY(maxSurface2DLayered, 0)
#define HW_LAYERED_SURFACE_2D_HEIGHT HW_PROPERTY(maxSurface2DLayered, 1)
#define HW_LAYERED_SURFACE_2D_LAYERS HW_PROPERTY(maxSurface2DLayered, 2)
#define HW_LAYERED_TEXTURE_CUBEMAP_LAYERS HW_PROPERTY(maxTextureCubemapLayered, 1)
#define HW_LAYERED_SURFACE_CUBEMAP_LAYERS HW_PROPERTY(maxSurfaceCubemapLayered, 1)
#define HW_MOST_SURFACE2D_WIDTH HW_PROPERTY(maxSurface2D, 0)
#define HW_MOST_SURFACE2D_HEIGHT HW_PROPERTY(maxSurface2D, 1)
#define HW_MOST_SURFACE3D_WIDTH HW_PROPERTY(maxSurface3D, 0)
#define HW_MOST_SURFACE3D_HEIGHT HW_PROPERTY(maxSurface3D, 1)
#define HW_MOST_SURFACE3D_DEPTH HW_PROPERTY(maxSurface3D, 2)
#define HW_MOST_TEXTURE2D_GATHER_WIDTH HW_PROPERTY(maxTexture2DGather, 0)
#define HW_MOST_TEXTURE2D_GATHER_HEIGHT HW_PROPERTY(maxTexture2DGather, 1)
#define HW_MOST_TEXTURE2D_LINEAR_WIDTH HW_PROPERTY(maxTexture2DLinear, 0)
#define HW_MOST_TEXTURE2D_LINEAR_HEIGHT HW_PROPERTY(maxTexture2DLinear, 1)
#define HW_MOST_TEXTURE2D_LINEAR_PITCH HW_PROPERTY(maxTexture2DLinear, 2)
#define HW_MOST_TEXTURE2D_MIPMAPPED_WIDTH HW_PROPERTY(maxTexture2DMipmap, 0)
#define HW_MOST_TEXTURE2D_MIPMAPPED_HEIGHT HW_PROPERTY(maxTexture2DMipmap, 1)
#define HW_MOST_TEXTURE3D_WIDTH_ALTERNATE HW_PROPERTY(maxTexture3DAlt, 0)
#define HW_MOST_TEXTURE3D_HEIGHT_ALTERNATE HW_PROPERTY(maxTexture3DAlt, 1)
#define HW_MOST_TEXTURE3D_DEPTH_ALTERNATE HW_PROPERTY(maxTexture3DAlt, 2)
#endif

static inline hipError_t hw_property_at(int *value, int index, int device) {
    hipDeviceProp_t properties;
    hipError_t error = value ? hipGetDeviceProperties(&properties, device) : hipErrorInvalidValue;
    if (error == hipSuccess)
        *value = index < 0 ? 0 : ((const int *)&properties)[index];
    return error;
}

static inline hipError_t hw_device_get_attribute(int *value, hipDeviceAttribute_t attribute,
                                                 int device) {
    int index = (int)attribute - HW_FIRST_PROPERTY;
    if (index >= -1 && index < (int)(sizeof(hipDeviceProp_t) / sizeof(int)))
        return hw_property_at(value, index, device);
    hipError_t error = hipDeviceGetAttribute(value, attribute, device);
    if (error == hipSuccess)
        *value = hw_ported_attribute(attribute, *value);
    return error;
}

static inline hipError_t hw_device_compute_capability(int *major, int *minor, int device) {
    hipError_t error =
        hw_device_get_attribute(major, hipDeviceAttributeComputeCapabilityMajor, device);
    return error != hipSuccess
               ? error
               : hw_device_get_attribute(minor, hipDeviceAttributeComputeCapabilityMinor, device);
}

static inline hipError_t hw_func_get_attributes(struct hipFuncAttributes *attributes,
                                                const void *kernel) {
    hipError_t error = hipFuncGetAttributes(attributes, kernel);
    if (error == hipSuccess)
        attributes->binaryVersion = attributes->ptxVersion = HW_CUDA_ARCH / 10;
    return error;
}

static inline hipError_t hw_func_get_attribute(int *value, hipFunction_attribute attribute,
                                               hipFunction_t kernel) {
    hipError_t error = hipFuncGetAttribute(value, attribute, kernel);
    if (error == hipSuccess && (attribute == HIP_FUNC_ATTRIBUTE_PTX_VERSION ||
                                attribute == HIP_FUNC_ATTRIBUTE_BINARY_VERSION))
        *value = HW_CUDA_ARCH / 10;
    return error;
}

// hw_as_ported(x) is for properties that PyTorch or HIP code has filled in: a copy with the port's
// answers. Any other x stays what it is.
#ifdef __cplusplus
extern "C++" {
namespace hw_port {
template <class Other> struct ported {
    template <class Given> static constexpr Given &&of(Given &&other) {
        return static_cast<Given &&>(other);
    }
};
template <> struct ported<hipDeviceProp_t> {
    static hipDeviceProp_t of(hipDeviceProp_t copy) { return *hw_port_properties(&copy); }
};
template <class Other> struct ported<Other &> : ported<Other> {};
template <class Other> struct ported<const Other> : ported<Other> {};
} // namespace hw_port
template <class Given>
constexpr auto hw_as_ported(Given &&x)
    -> decltype(hw_port::ported<Given>::of(static_cast<Given &&>(x))) {
    return hw_port::ported<Given>::of(static_cast<Given &&>(x));
}
}
#else
static inline void *hw_ported_copy(hipDeviceProp_t *copy, const void *properties) {
    *copy = *(const hipDeviceProp_t *)properties;
    return hw_port_properties(copy);
}
#define hw_as_ported(x)                                                                            \
    (*(__typeof__(x) *)_Generic((x),                                                               \
         hipDeviceProp_t: hw_ported_copy(&(hipDeviceProp_t){.major = 0}, &(x)),                    \
         default: &(x)))
#endif

#endif
#endif
