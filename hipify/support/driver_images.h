// The driver API's arrays, textures and surfaces, as those of the runtime. Written by hipwright;
// MIT licence.
#ifndef HW_SUPPORT_DRIVER_IMAGES_H
#define HW_SUPPORT_DRIVER_IMAGES_H
#include "driver.h"
#include "images.h"
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)

// The formats count 8, 16 and 32 bits from 1 if unsigned, and from 8 if signed.
static inline hipChannelFormatDesc hw_channels(hipArray_Format format, unsigned count) {
    int code = (int)format, bits = code >= 16 ? code : 8 << (code >= 8 ? code - 8 : code - 1);
    hipChannelFormatDesc channels;
    channels.x = bits, channels.y = count > 1 ? bits : 0;
    channels.z = count > 2 ? bits : 0, channels.w = count > 3 ? bits : 0;
    channels.f = code >= 16  ? hipChannelFormatKindFloat
                 : code >= 8 ? hipChannelFormatKindSigned
                             : hipChannelFormatKindUnsigned;
    return channels;
}

static inline hipArray_Format hw_array_format(hipChannelFormatDesc f, unsigned *count) {
    *count = (unsigned)((f.x + f.y + f.z + f.w) / f.x);
    return (hipArray_Format)(f.f == hipChannelFormatKindFloat
                                 ? f.x
                                 : f.x / 16 + (f.f == hipChannelFormatKindSigned ? 8 : 1));
}

static inline hipError_t hw_array_3d_create(hipArray_t *array, const HIP_ARRAY3D_DESCRIPTOR *d) {
    hipChannelFormatDesc format;
    if (!d)
        return hipErrorInvalidValue;
    format = hw_channels(d->Format, d->NumChannels);
    return hw_malloc_3d_array(array, &format, make_hipExtent(d->Width, d->Height, d->Depth),
                              d->Flags);
}

static inline hipError_t hw_array_create(hipArray_t *array, const HIP_ARRAY_DESCRIPTOR *d) {
    hipChannelFormatDesc format;
    if (!d)
        return hipErrorInvalidValue;
    format = hw_channels(d->Format, d->NumChannels);
    return hw_malloc_array(array, &format, d->Width, d->Height, 0);
}

static inline hipError_t hw_array_3d_get_descriptor(HIP_ARRAY3D_DESCRIPTOR *d, hipArray_t array) {
    hipChannelFormatDesc f;
    hipExtent extent;
    hipError_t error = d ? hw_array_get_info(&f, &extent, &d->Flags, array) : hipErrorInvalidValue;
    if (error != hipSuccess)
        return error;
    d->Width = extent.width, d->Height = extent.height, d->Depth = extent.depth;
    d->Format = hw_array_format(f, &d->NumChannels);
    return hipSuccess;
}

static inline hipError_t hw_array_get_descriptor(HIP_ARRAY_DESCRIPTOR *d, hipArray_t array) {
    HIP_ARRAY3D_DESCRIPTOR all;
    hipError_t error = hw_array_3d_get_descriptor(d ? &all : 0, array);
    if (error != hipSuccess)
        return error;
    d->Width = all.Width, d->Height = all.Height;
    d->Format = all.Format, d->NumChannels = all.NumChannels;
    return hipSuccess;
}

// Makes one side of a copy plain device memory, if it is an array in software.
#define HW_FLATTEN(copy, side)                                                                     \
    ((copy).side##MemoryType == hipMemoryTypeArray && HW_IS_SOFT((copy).side##Array) &&            \
     ((copy).side##MemoryType = hipMemoryTypeDevice,                                               \
      (copy).side##Device = (hw_deviceptr)HW_BEHIND(hw_array, (copy).side##Array)->memory.ptr,     \
      (copy).side##Pitch = HW_BEHIND(hw_array, (copy).side##Array)->memory.pitch, 1))

// These return what HIP takes, which lasts until the thread's next call.
static inline const hip_Memcpy2D *hw_flat_2d(const hw_memcpy_2d *given) {
    static __thread hip_Memcpy2D result;
    hw_memcpy_2d copy;
    if (!given)
        return 0;
    copy = *given;
    (void)HW_FLATTEN(copy, src), (void)HW_FLATTEN(copy, dst);
    return (const hip_Memcpy2D *)memcpy(&result, &copy, sizeof result);
}

static inline const HIP_MEMCPY3D *hw_flat_3d(const hw_memcpy_3d *given) {
    static __thread HIP_MEMCPY3D result;
    hw_memcpy_3d copy;
    if (!given)
        return 0;
    copy = *given;
    if (HW_FLATTEN(copy, src))
        copy.srcHeight = HW_BEHIND(hw_array, copy.srcArray)->memory.ysize;
    if (HW_FLATTEN(copy, dst))
        copy.dstHeight = HW_BEHIND(hw_array, copy.dstArray)->memory.ysize;
    return (const HIP_MEMCPY3D *)memcpy(&result, &copy, sizeof result);
}
#undef HW_FLATTEN

static inline hipError_t hw_memcpy_h_to_a(hipArray_t to, size_t at, const void *from, size_t size) {
    return hw_memcpy_2d_to_array(to, at, 0, from, size, size, 1, hipMemcpyHostToDevice);
}
static inline hipError_t hw_memcpy_a_to_h(void *to, hipArray_t from, size_t at, size_t size) {
    return hw_memcpy_2d_from_array(to, size, from, at, 0, size, 1, hipMemcpyDeviceToHost);
}

// Both APIs number the kinds of resources and the modes alike. Returns the format's width.
static inline int hw_runtime_resource(hipResourceDesc *to, const hw_driver_resource *from) {
    hipChannelFormatDesc format = hw_channels(HIP_AD_FORMAT_FLOAT, 1);
    hipArray_t array = from->res.array.hArray;
    memset(to, 0, sizeof *to);
    to->resType = (hipResourceType)from->resType;
    if (to->resType == hipResourceTypeLinear) {
        to->res.linear.devPtr = (void *)from->res.linear.devPtr;
        to->res.linear.sizeInBytes = from->res.linear.sizeInBytes;
        format = hw_channels(from->res.linear.format, from->res.linear.numChannels);
        to->res.linear.desc = format;
    } else if (to->resType == hipResourceTypePitch2D) {
        to->res.pitch2D.devPtr = (void *)from->res.pitch2D.devPtr;
        to->res.pitch2D.width = from->res.pitch2D.width;
        to->res.pitch2D.height = from->res.pitch2D.height;
        to->res.pitch2D.pitchInBytes = from->res.pitch2D.pitchInBytes;
        format = hw_channels(from->res.pitch2D.format, from->res.pitch2D.numChannels);
        to->res.pitch2D.desc = format;
    } else {
        if (to->resType == hipResourceTypeArray) {
            to->res.array.array = array;
        } else {
            to->res.mipmap.mipmap = from->res.mipmap.hMipmappedArray;
            array = 0;
            (void)hw_get_mipmapped_array_level(&array, to->res.mipmap.mipmap, 0);
        }
        if (array)
            (void)hw_get_channel_desc(&format, array);
    }
    return format.f == hipChannelFormatKindFloat ? 32 : format.x;
}

#define HW_TRSF_DISABLE_TRILINEAR_OPTIMIZATION 0x20
#define HW_TRSF_SEAMLESS_CUBEMAP 0x40

static inline hipError_t hw_tex_object_create(hw_image_object *object,
                                              const hw_driver_resource *given,
                                              const HIP_TEXTURE_DESC *d,
                                              const HIP_RESOURCE_VIEW_DESC *view) {
    hipResourceDesc resource;
    hw_texture_desc how;
    int i;
    if (!given || !d)
        return hipErrorInvalidValue;
    memset(&how, 0, sizeof how);
    if (hw_runtime_resource(&resource, given) < 32 && !(d->flags & HIP_TRSF_READ_AS_INTEGER))
        how.readMode = hipReadModeNormalizedFloat;
    for (i = 0; i < 3; i++)
        how.addressMode[i] = (enum hipTextureAddressMode)d->addressMode[i];
    how.filterMode = (enum hipTextureFilterMode)d->filterMode;
    how.mipmapFilterMode = (enum hipTextureFilterMode)d->mipmapFilterMode;
    how.normalizedCoords = (d->flags & HIP_TRSF_NORMALIZED_COORDINATES) != 0;
    how.sRGB = (d->flags & HIP_TRSF_SRGB) != 0;
    how.disableTrilinearOptimization = (d->flags & HW_TRSF_DISABLE_TRILINEAR_OPTIMIZATION) != 0;
    how.seamlessCubemap = (d->flags & HW_TRSF_SEAMLESS_CUBEMAP) != 0;
    how.maxAnisotropy = d->maxAnisotropy, how.mipmapLevelBias = d->mipmapLevelBias;
    how.minMipmapLevelClamp = d->minMipmapLevelClamp;
    how.maxMipmapLevelClamp = d->maxMipmapLevelClamp;
    memcpy(how.borderColor, d->borderColor, sizeof how.borderColor);
    return hw_create_texture_object(object, &resource, &how,
                                    (const struct hipResourceViewDesc *)view);
}

static inline hipError_t hw_tex_object_get_resource_desc(hw_driver_resource *to,
                                                         hw_image_object object) {
    hipResourceDesc r;
    hipError_t error = to ? hw_get_texture_object_resource_desc(&r, object) : hipErrorInvalidValue;
    if (error != hipSuccess)
        return error;
    memset(to, 0, sizeof *to);
    to->resType = (HIPresourcetype)r.resType;
    if (r.resType == hipResourceTypeLinear) {
        to->res.linear.devPtr = (hw_deviceptr)r.res.linear.devPtr;
        to->res.linear.sizeInBytes = r.res.linear.sizeInBytes;
        to->res.linear.format = hw_array_format(r.res.linear.desc, &to->res.linear.numChannels);
    } else if (r.resType == hipResourceTypePitch2D) {
        to->res.pitch2D.devPtr = (hw_deviceptr)r.res.pitch2D.devPtr;
        to->res.pitch2D.width = r.res.pitch2D.width, to->res.pitch2D.height = r.res.pitch2D.height;
        to->res.pitch2D.pitchInBytes = r.res.pitch2D.pitchInBytes;
        to->res.pitch2D.format = hw_array_format(r.res.pitch2D.desc, &to->res.pitch2D.numChannels);
    } else if (r.resType == hipResourceTypeArray) {
        to->res.array.hArray = r.res.array.array;
    } else {
        to->res.mipmap.hMipmappedArray = r.res.mipmap.mipmap;
    }
    return hipSuccess;
}

static inline hipError_t hw_tex_object_get_texture_desc(HIP_TEXTURE_DESC *d,
                                                        hw_image_object object) {
    hw_texture_desc how;
    int i;
    hipError_t error = d ? hw_get_texture_object_texture_desc(&how, object) : hipErrorInvalidValue;
    if (error != hipSuccess)
        return error;
    memset(d, 0, sizeof *d);
    for (i = 0; i < 3; i++)
        d->addressMode[i] = (HIPaddress_mode)how.addressMode[i];
    d->filterMode = (HIPfilter_mode)how.filterMode;
    d->mipmapFilterMode = (HIPfilter_mode)how.mipmapFilterMode;
    d->flags = (how.readMode == hipReadModeElementType ? HIP_TRSF_READ_AS_INTEGER : 0) |
               (how.normalizedCoords ? HIP_TRSF_NORMALIZED_COORDINATES : 0) |
               (how.sRGB ? HIP_TRSF_SRGB : 0) |
               (how.seamlessCubemap ? HW_TRSF_SEAMLESS_CUBEMAP : 0) |
               (how.disableTrilinearOptimization ? HW_TRSF_DISABLE_TRILINEAR_OPTIMIZATION : 0);
    d->maxAnisotropy = how.maxAnisotropy, d->mipmapLevelBias = how.mipmapLevelBias;
    d->minMipmapLevelClamp = how.minMipmapLevelClamp;
    d->maxMipmapLevelClamp = how.maxMipmapLevelClamp;
    memcpy(d->borderColor, how.borderColor, sizeof how.borderColor);
    return hipSuccess;
}

static inline hipError_t hw_tex_object_get_resource_view_desc(HIP_RESOURCE_VIEW_DESC *view,
                                                              hw_image_object object) {
    return hw_get_texture_object_resource_view_desc((struct hipResourceViewDesc *)view, object);
}

static inline hipError_t hw_surf_object_create(hw_image_object *object,
                                               const hw_driver_resource *given) {
    hipResourceDesc resource;
    if (given)
        hw_runtime_resource(&resource, given);
    return hw_create_surface_object(object, given ? &resource : 0);
}

#endif
#endif
