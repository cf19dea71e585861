// The driver API's pitched copies, arrays, textures and surfaces. A port has only the copies, and
// makes the rest with the runtime's calls.
#include "emulator/api/api.h"

// One side of a copy.
#define SIDE(p, side, height)                                                                      \
    side_of((int)(p)->side##MemoryType, (p)->side##Host, (uintptr_t)(p)->side##Device,             \
            (Array *)(p)->side##Array, (p)->side##Pitch, height)

static GPU(PitchedPtr) side_of(int type, const void *host, uintptr_t device, const Array *array,
                               size_t pitch, size_t height) {
    if (type == (int)EITHER(CU_MEMORYTYPE_ARRAY, hipMemoryTypeArray))
        return hw_emu_handle_is_live(array) ? array->memory : GPU(PitchedPtr){};
    bool is_host = type == (int)EITHER(CU_MEMORYTYPE_HOST, hipMemoryTypeHost);
    return {is_host ? const_cast<void *>(host) : (void *)device, pitch, pitch, height};
}

using Copy2D = EITHER(CUDA_MEMCPY2D, hip_Memcpy2D);
using Copy3D = EITHER(CUDA_MEMCPY3D, HIP_MEMCPY3D);

template <typename Copy>
static int copy_plane(const Copy *p, GPU(PitchedPtr) to, size_t to_z, GPU(PitchedPtr) from,
                      size_t from_z) {
    return api_Memcpy2D(place_in(to, p->dstXInBytes, p->dstY, to_z), to.pitch ?: p->WidthInBytes,
                        place_in(from, p->srcXInBytes, p->srcY, from_z),
                        from.pitch ?: p->WidthInBytes, p->WidthInBytes, p->Height,
                        GPU(MemcpyDefault));
}

DRIVER_AS(Memcpy2D, MemcpyParam2D, const Copy2D *p) {
    return copy_plane(p, SIDE(p, dst, 0), 0, SIDE(p, src, 0), 0);
}
DRIVER_AS(Memcpy2DUnaligned, DrvMemcpy2DUnaligned, const Copy2D *p) {
    return driver_Memcpy2D(p);
}
DRIVER_AS(Memcpy2DAsync, MemcpyParam2DAsync, const Copy2D *p, void *stream) {
    return IN_STREAM(stream, driver_Memcpy2D(p));
}

DRIVER_AS(Memcpy3D, DrvMemcpy3D, const Copy3D *p) {
    int status = HW_SUCCESS;
    for (size_t z = 0; z < p->Depth && !status; z++)
        status = copy_plane(p, SIDE(p, dst, p->dstHeight), p->dstZ + z, SIDE(p, src, p->srcHeight),
                            p->srcZ + z);
    return finish(status);
}
DRIVER_AS(Memcpy3DAsync, DrvMemcpy3DAsync, const Copy3D *p, void *stream) {
    return IN_STREAM(stream, driver_Memcpy3D(p));
}

#ifndef __HIP_PLATFORM_AMD__
static Format format_of(CUarray_format format, unsigned channels) {
    int bits = format == CU_AD_FORMAT_UNSIGNED_INT8 || format == CU_AD_FORMAT_SIGNED_INT8 ? 8
               : format == CU_AD_FORMAT_UNSIGNED_INT16 || format == CU_AD_FORMAT_SIGNED_INT16 ||
                       format == CU_AD_FORMAT_HALF
                   ? 16
                   : 32;
    return {bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 3 ? bits : 0,
            format > CU_AD_FORMAT_FLOAT          ? cudaChannelFormatKindNone
            : format >= CU_AD_FORMAT_HALF        ? cudaChannelFormatKindFloat
            : format >= CU_AD_FORMAT_SIGNED_INT8 ? cudaChannelFormatKindSigned
                                                 : cudaChannelFormatKindUnsigned};
}

DRIVER(Array3DCreate, Array **array, const CUDA_ARRAY3D_DESCRIPTOR *d) {
    Format format = format_of(d->Format, d->NumChannels);
    return api_Malloc3DArray(array, &format, {d->Width, d->Height, d->Depth}, d->Flags);
}
DRIVER(ArrayCreate, Array **array, const CUDA_ARRAY_DESCRIPTOR *d) {
    Format format = format_of(d->Format, d->NumChannels);
    return api_MallocArray(array, &format, d->Width, d->Height, 0);
}
DRIVER(MemcpyHtoA, Array *to, size_t at, const void *from, size_t size) {
    return api_MemcpyToArray(to, at, 0, from, size, cudaMemcpyHostToDevice);
}
DRIVER(MemcpyAtoH, void *to, Array *from, size_t at, size_t size) {
    return api_MemcpyFromArray(to, from, at, 0, size, cudaMemcpyDeviceToHost);
}

static cudaResourceDesc resource_of(const CUDA_RESOURCE_DESC *given) {
    const auto &linear = given->res.linear;
    const auto &pitched = given->res.pitch2D;
    cudaResourceDesc made = {static_cast<cudaResourceType>(given->resType)};
    if (given->resType == CU_RESOURCE_TYPE_LINEAR)
        made.res.linear = {(void *)linear.devPtr, format_of(linear.format, linear.numChannels),
                           linear.sizeInBytes};
    else if (given->resType == CU_RESOURCE_TYPE_PITCH2D)
        made.res.pitch2D = {(void *)pitched.devPtr, format_of(pitched.format, pitched.numChannels),
                            pitched.width, pitched.height, pitched.pitchInBytes};
    else
        made.res.array.array = reinterpret_cast<cudaArray_t>(given->res.array.hArray);
    return made;
}

DRIVER(TexObjectCreate, Image **object, const CUDA_RESOURCE_DESC *given, const CUDA_TEXTURE_DESC *d,
       const void *view) {
    cudaResourceDesc resource = resource_of(given);
    hw_texture texels = over(resource);
    cudaTextureDesc how = {};
    for (int axis = 0; axis < 3; axis++)
        how.addressMode[axis] = static_cast<cudaTextureAddressMode>(d->addressMode[axis]);
    how.filterMode = static_cast<cudaTextureFilterMode>(d->filterMode);
    how.mipmapFilterMode = static_cast<cudaTextureFilterMode>(d->mipmapFilterMode);
    if (texels.kind != HW_TEXEL_FLOAT && texels.channel_bytes < 4 &&
        !(d->flags & CU_TRSF_READ_AS_INTEGER))
        how.readMode = cudaReadModeNormalizedFloat;
    how.normalizedCoords = (d->flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
    how.sRGB = (d->flags & CU_TRSF_SRGB) != 0;
#if CUDART_VERSION >= 12000
    how.seamlessCubemap = (d->flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0;
#endif
    how.mipmapLevelBias = d->mipmapLevelBias;
    how.minMipmapLevelClamp = d->minMipmapLevelClamp;
    how.maxMipmapLevelClamp = d->maxMipmapLevelClamp;
    memcpy(how.borderColor, d->borderColor, sizeof how.borderColor);
    return api_CreateTextureObject(object, &resource, &how, view);
}

DRIVER(SurfObjectCreate, Image **object, const CUDA_RESOURCE_DESC *given) {
    cudaResourceDesc resource = resource_of(given);
    return api_CreateSurfaceObject(object, &resource);
}

// clang-format off
SAME(ArrayDestroy, FreeArray) SAME(TexObjectDestroy, DestroyTextureObject) SAME(SurfObjectDestroy, DestroySurfaceObject)
// clang-format on
#endif
