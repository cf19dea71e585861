// Texture and surface objects that kernels read in software. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_IMAGES_H
#define HW_SUPPORT_IMAGES_H
#include "arrays.h"
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <string.h>

// A texture or a surface. It is an integer in CUDA, and a pointer in HIP.
typedef unsigned long long hw_image_object;

// HIP's description, and then the members that only CUDA's has.
typedef struct hw_texture_desc {
    enum hipTextureAddressMode addressMode[3];
    enum hipTextureFilterMode filterMode;
    enum hipTextureReadMode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
    enum hipTextureFilterMode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization, seamlessCubemap;
} hw_texture_desc;

typedef struct {
    char *texels;
    size_t pitch;
    int size[3]; // the last counts layers and faces too
} hw_image_level;

// What such an object points to, in device memory.
typedef struct {
    hipChannelFormatDesc format;
    hw_texture_desc how;
    hipResourceDesc resource;
    int count;
    hw_image_level levels[HW_MOST_LEVELS];
} hw_image;

// AMD's hardware needs longer steps between rows than NVIDIA's.
static inline int hw_needs_software(const hipResourceDesc *resource) {
    int device = 0, step = 1;
    if (resource->resType == hipResourceTypeArray)
        return HW_IS_SOFT(resource->res.array.array);
    if (resource->resType == hipResourceTypeMipmappedArray)
        return HW_IS_SOFT(resource->res.mipmap.mipmap);
    if (resource->resType == hipResourceTypePitch2D && hipGetDevice(&device) == hipSuccess &&
        hipDeviceGetAttribute(&step, hipDeviceAttributeTexturePitchAlignment, device) ==
            hipSuccess &&
        step && resource->res.pitch2D.pitchInBytes % (size_t)step)
        return 1;
    return !hw_has_images(0);
}

static inline void hw_add_level(hw_image *image, const hipChannelFormatDesc *format, void *texels,
                                size_t pitch, hipExtent extent) {
    hw_image_level *level = &image->levels[image->count++];
    image->format = *format;
    level->texels = (char *)texels;
    level->pitch = pitch;
    level->size[0] = (int)extent.width;
    level->size[1] = (int)hw_at_least_one(extent.height);
    level->size[2] = (int)hw_at_least_one(extent.depth);
}

static inline void hw_describe_image(hw_image *image, const hipResourceDesc *r) {
    memset(image, 0, sizeof *image);
    image->resource = *r;
    if (r->resType == hipResourceTypeLinear) {
        size_t width =
            r->res.linear.sizeInBytes / hw_at_least_one(hw_texel_bytes(&r->res.linear.desc));
        hw_add_level(image, &r->res.linear.desc, r->res.linear.devPtr, 0,
                     make_hipExtent(width, 0, 0));
    } else if (r->resType == hipResourceTypePitch2D) {
        hw_add_level(image, &r->res.pitch2D.desc, r->res.pitch2D.devPtr,
                     r->res.pitch2D.pitchInBytes,
                     make_hipExtent(r->res.pitch2D.width, r->res.pitch2D.height, 0));
    } else {
        int is_plain = r->resType == hipResourceTypeArray;
        const hw_array *a = is_plain ? HW_BEHIND(hw_array, r->res.array.array)
                                     : HW_BEHIND(hw_array, r->res.mipmap.mipmap);
        const hw_array *end = a + (is_plain ? 1 : a->levels);
        for (; a < end; a++)
            hw_add_level(image, &a->format, a->memory.ptr, a->memory.pitch, a->extent);
    }
}

static inline hipError_t hw_upload_image(hw_image_object *object, const hw_image *image) {
    void *copy;
    hipError_t error;
    if (!hw_is_texel_format(&image->format) || !image->levels[0].texels ||
        !image->levels[0].size[0])
        return hipErrorInvalidValue;
    if ((error = hipMalloc(&copy, sizeof *image)) != hipSuccess)
        return error;
    if ((error = hipMemcpy(copy, image, sizeof *image, hipMemcpyHostToDevice)) != hipSuccess)
        return (void)hipFree(copy), error;
    *object = HW_HANDLE(hw_image_object, copy);
    return error;
}

static inline hipError_t hw_soft_texture(hw_image_object *object, const hipResourceDesc *resource,
                                         const hw_texture_desc *how) {
    hw_image image;
    hw_describe_image(&image, resource);
    image.how = *how;
    // Only what is read as floats can be filtered.
    if (how->filterMode == hipFilterModeLinear && resource->resType != hipResourceTypeLinear &&
        image.format.f != hipChannelFormatKindFloat && how->readMode != hipReadModeNormalizedFloat)
        return hipErrorInvalidValue;
    return hw_upload_image(object, &image);
}

static inline hipError_t hw_create_texture_object(hw_image_object *object,
                                                  const hipResourceDesc *resource,
                                                  const hw_texture_desc *how,
                                                  const struct hipResourceViewDesc *view) {
    hipTextureObject_t made;
    hipTextureDesc hips;
    hipError_t error;
    if (!object || !resource || !how)
        return hipErrorInvalidValue;
    if (hw_needs_software(resource))
        return view ? hipErrorNotSupported : hw_soft_texture(object, resource, how);
    if (how->seamlessCubemap && how->filterMode == hipFilterModeLinear)
        return hipErrorNotSupported;
    memcpy(&hips, how, sizeof hips);
    if ((error = hipCreateTextureObject(&made, resource, &hips, view)) == hipSuccess)
        *object = (uintptr_t)made;
    return error;
}

static inline hipError_t hw_create_surface_object(hw_image_object *object,
                                                  const hipResourceDesc *resource) {
    hw_image image;
    hipSurfaceObject_t made;
    hipError_t error;
    if (!object || !resource || resource->resType != hipResourceTypeArray)
        return hipErrorInvalidValue;
    if (hw_needs_software(resource))
        return hw_describe_image(&image, resource), hw_upload_image(object, &image);
    if ((error = hipCreateSurfaceObject(&made, resource)) == hipSuccess)
        *object = (uintptr_t)made;
    return error;
}

static inline hipError_t hw_destroy_texture_object(hw_image_object object) {
    return HW_IS_SOFT(object) ? hipFree(HW_BEHIND(hw_image, object))
           : object           ? hipDestroyTextureObject((hipTextureObject_t)object)
                              : hipSuccess;
}

static inline hipError_t hw_destroy_surface_object(hw_image_object object) {
    return HW_IS_SOFT(object) ? hipFree(HW_BEHIND(hw_image, object))
           : object           ? hipDestroySurfaceObject((hipSurfaceObject_t)object)
                              : hipSuccess;
}

static inline hipError_t hw_get_texture_object_resource_desc(hipResourceDesc *resource,
                                                             hw_image_object object) {
    return HW_IS_SOFT(object)
               ? hipMemcpy(resource, &HW_BEHIND(hw_image, object)->resource, sizeof *resource,
                           hipMemcpyDeviceToHost)
               : hipGetTextureObjectResourceDesc(resource, (hipTextureObject_t)object);
}

static inline hipError_t hw_get_texture_object_texture_desc(hw_texture_desc *how,
                                                            hw_image_object object) {
    hipTextureDesc hips;
    hipError_t error;
    if (HW_IS_SOFT(object))
        return hipMemcpy(how, &HW_BEHIND(hw_image, object)->how, sizeof *how,
                         hipMemcpyDeviceToHost);
    error = how ? hipGetTextureObjectTextureDesc(&hips, (hipTextureObject_t)object)
                : hipErrorInvalidValue;
    if (error == hipSuccess)
        memcpy(memset(how, 0, sizeof *how), &hips, sizeof hips);
    return error;
}

// One in software has no view.
static inline hipError_t hw_get_texture_object_resource_view_desc(struct hipResourceViewDesc *view,
                                                                  hw_image_object object) {
    return HW_IS_SOFT(object)
               ? hipErrorInvalidValue
               : hipGetTextureObjectResourceViewDesc(view, (hipTextureObject_t)object);
}

#ifdef __HIP__
namespace hw_port {
// What a kernel reads through: a port's object, or one that the program's HIP branch has made.
template <class Pointer> struct image_handle {
    Pointer pointer;
    __device__ image_handle(Pointer given) : pointer(given) {}
    __device__ image_handle(hw_image_object given) : pointer((Pointer)given) {}
};
} // namespace hw_port
#endif

// In a kernel's function: returns what HIP's function does, unless the object is in software.
#if __HIP_NO_IMAGE_SUPPORT
#define HW_IN_HARDWARE(object, ...)
#else
#define HW_IN_HARDWARE(object, ...)                                                                \
    if (!HW_IS_SOFT(object))                                                                       \
    return __VA_ARGS__
#endif

#endif
#endif
