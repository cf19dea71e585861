// CUDA 11's texture and surface references, as variables that hold objects. Written by hipwright;
// MIT licence.
#ifndef HW_SUPPORT_REFERENCES_H
#define HW_SUPPORT_REFERENCES_H
#include "images.h"
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <stddef.h>

// Gives the current device's reference another object, after the kernels that read the old one.
static inline hipError_t hw_exchange_object(const void *reference, size_t place,
                                            hw_image_object object,
                                            hipError_t (*destroy)(hw_image_object)) {
    hw_image_object old = 0;
    hipError_t error = hipDeviceSynchronize();
    if (error == hipSuccess)
        error = hipMemcpyFromSymbol(&old, reference, sizeof old, place, hipMemcpyDeviceToHost);
    if (error == hipSuccess)
        error = hipMemcpyToSymbol(reference, &object, sizeof object, place, hipMemcpyHostToDevice);
    return error == hipSuccess ? destroy(old) : error;
}

// Each reference that a device has had bound, and its settings then. All files share the list.
typedef struct hw_binding {
    struct hw_binding *next;
    const textureReference *reference;
    textureReference settings;
    int device;
} hw_binding;
#ifdef __cplusplus
extern "C" {
#endif
__attribute__((weak)) hw_binding *hw_bindings;
#ifdef __cplusplus
}
#endif

static inline void hw_note_binding(const textureReference *reference) {
    int device = 0;
    hw_binding *first = __atomic_load_n(&hw_bindings, __ATOMIC_ACQUIRE), *b = first;
    (void)hipGetDevice(&device);
    while (b && (b->reference != reference || b->device != device))
        b = b->next;
    if (!b && (b = (hw_binding *)calloc(1, sizeof *b))) {
        b->reference = reference, b->device = device, b->next = first;
        while (!__atomic_compare_exchange_n(&hw_bindings, &b->next, b, 0, __ATOMIC_RELEASE,
                                            __ATOMIC_RELAXED)) {
        }
    }
    if (b)
        memcpy(&b->settings, reference, sizeof b->settings);
}

// Plain memory is read in software, which takes any address and any length.
static inline hipError_t hw_bind(const textureReference *to, const hipResourceDesc *resource) {
    hw_texture_desc how;
    hw_image_object object = 0;
    hipError_t error;
    if (!to)
        return hipErrorInvalidValue;
    hw_note_binding(to);
    memset(&how, 0, sizeof how);
    memcpy(how.addressMode, to->addressMode, sizeof how.addressMode);
    how.filterMode = to->filterMode, how.readMode = to->readMode, how.sRGB = to->sRGB;
    how.normalizedCoords = to->normalized, how.maxAnisotropy = to->maxAnisotropy;
    how.mipmapFilterMode = to->mipmapFilterMode, how.mipmapLevelBias = to->mipmapLevelBias;
    how.minMipmapLevelClamp = to->minMipmapLevelClamp;
    how.maxMipmapLevelClamp = to->maxMipmapLevelClamp;
    error = !resource ? hipSuccess
            : resource->resType == hipResourceTypeLinear
                ? hw_soft_texture(&object, resource, &how)
                : hw_create_texture_object(&object, resource, &how, 0);
    return error != hipSuccess ? error
                               : hw_exchange_object(to, offsetof(textureReference, textureObject),
                                                    object, hw_destroy_texture_object);
}

static inline void hw_bind_again(const textureReference *reference) {
    hw_image_object object = 0;
    hipResourceDesc resource;
    hw_note_binding(reference);
    if (hipMemcpyFromSymbol(&object, (const void *)reference, sizeof object,
                            offsetof(textureReference, textureObject),
                            hipMemcpyDeviceToHost) == hipSuccess &&
        object && hw_get_texture_object_resource_desc(&resource, object) == hipSuccess)
        (void)hw_bind(reference, &resource);
}

// Before a launch: binds those again whose settings have changed.
static inline dim3 hw_with_references(dim3 grid) {
    int device = 0;
    hw_binding *b = __atomic_load_n(&hw_bindings, __ATOMIC_ACQUIRE);
    for ((void)hipGetDevice(&device); b; b = b->next)
        if (b->device == device && memcmp(&b->settings, b->reference, sizeof b->settings))
            hw_bind_again(b->reference);
    return grid;
}

static inline hipError_t hw_unbind_texture(const textureReference *reference) {
    return hw_bind(reference, 0);
}

static inline hipError_t hw_get_texture_alignment_offset(size_t *offset,
                                                         const textureReference *reference) {
    return offset && reference ? (*offset = 0, hipSuccess) : hipErrorInvalidValue;
}

static inline hipError_t hw_get_texture_reference(const textureReference **reference,
                                                  const void *symbol) {
    return reference && symbol ? (*reference = (const textureReference *)symbol, hipSuccess)
                               : hipErrorInvalidValue;
}

static inline hipError_t hw_bind_texture(size_t *offset, const textureReference *to,
                                         const void *memory, const hipChannelFormatDesc *format,
                                         size_t size HW_BY_DEFAULT(0xffffffff)) {
    hipResourceDesc r;
    size_t most;
    if (!format)
        return hipErrorInvalidValue;
    if (offset)
        *offset = 0;
    most = hw_texel_bytes(format) << 30;
    memset(&r, 0, sizeof r);
    r.resType = hipResourceTypeLinear, r.res.linear.devPtr = (void *)memory;
    r.res.linear.desc = *format, r.res.linear.sizeInBytes = size < most ? size : most;
    return hw_bind(to, memory && size ? &r : 0);
}

static inline hipError_t hw_bind_texture_2d(size_t *offset, const textureReference *to,
                                            const void *memory, const hipChannelFormatDesc *format,
                                            size_t width, size_t height, size_t pitch) {
    hipResourceDesc r;
    if (!format)
        return hipErrorInvalidValue;
    if (offset)
        *offset = 0;
    memset(&r, 0, sizeof r);
    r.resType = hipResourceTypePitch2D, r.res.pitch2D.devPtr = (void *)memory;
    r.res.pitch2D.desc = *format, r.res.pitch2D.pitchInBytes = pitch;
    r.res.pitch2D.width = width, r.res.pitch2D.height = height;
    return hw_bind(to, &r);
}

static inline hipResourceDesc hw_array_resource(hipArray_const_t array) {
    hipResourceDesc r;
    memset(&r, 0, sizeof r);
    r.resType = hipResourceTypeArray, r.res.array.array = (hipArray_t)array;
    return r;
}

// An array knows its own format.
static inline hipError_t hw_bind_texture_to_array(const textureReference *to,
                                                  hipArray_const_t array,
                                                  const hipChannelFormatDesc *format) {
    hipResourceDesc r = hw_array_resource(array);
    return (void)format, hw_bind(to, &r);
}

static inline hipError_t hw_bind_texture_to_mipmapped_array(const textureReference *to,
                                                            hipMipmappedArray_const_t array,
                                                            const hipChannelFormatDesc *format) {
    hipResourceDesc r;
    memset(&r, 0, sizeof r);
    r.resType = hipResourceTypeMipmappedArray, r.res.mipmap.mipmap = (hipMipmappedArray_t)array;
    return (void)format, hw_bind(to, &r);
}

static inline hipError_t hw_bind_surface_to_array(const struct surfaceReference *to,
                                                  hipArray_const_t array,
                                                  const hipChannelFormatDesc *format) {
    hipResourceDesc r = hw_array_resource(array);
    hw_image_object object = 0;
    hipError_t error = hw_create_surface_object(&object, &r);
    (void)format;
    return error != hipSuccess ? error
                               : hw_exchange_object(to, 0, object, hw_destroy_surface_object);
}

#ifdef __cplusplus
// clang-format off
static inline hipError_t hw_unbind_texture(const textureReference &to) { return hw_unbind_texture(&to); }
static inline hipError_t hw_bind_texture(size_t *offset, const textureReference &to, const void *memory, const hipChannelFormatDesc &format, size_t size = 0xffffffff) {
    return hw_bind_texture(offset, &to, memory, &format, size);
}
static inline hipError_t hw_bind_texture(size_t *offset, const textureReference &to, const void *memory, size_t size = 0xffffffff) {
    return hw_bind_texture(offset, &to, memory, &to.channelDesc, size);
}
static inline hipError_t hw_bind_texture_2d(size_t *offset, const textureReference &to, const void *memory, const hipChannelFormatDesc &format, size_t width, size_t height, size_t pitch) {
    return hw_bind_texture_2d(offset, &to, memory, &format, width, height, pitch);
}
static inline hipError_t hw_bind_texture_2d(size_t *offset, const textureReference &to, const void *memory, size_t width, size_t height, size_t pitch) {
    return hw_bind_texture_2d(offset, &to, memory, &to.channelDesc, width, height, pitch);
}
static inline hipError_t hw_bind_texture_to_array(const textureReference &to, hipArray_const_t array, const hipChannelFormatDesc & = {}) {
    return hw_bind_texture_to_array(&to, array, nullptr);
}
static inline hipError_t hw_bind_texture_to_mipmapped_array(const textureReference &to, hipMipmappedArray_const_t array, const hipChannelFormatDesc & = {}) {
    return hw_bind_texture_to_mipmapped_array(&to, array, nullptr);
}
static inline hipError_t hw_bind_surface_to_array(const surfaceReference &to, hipArray_const_t array, const hipChannelFormatDesc & = {}) {
    return hw_bind_surface_to_array(&to, array, nullptr);
}
// clang-format on
#endif

#ifdef __HIP__
template <class, int = 1>
struct __attribute__((device_builtin_surface_type)) hw_surface : surfaceReference {};
#endif

#endif
#endif
