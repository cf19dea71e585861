// Arrays, three-dimensional copies, textures and surfaces. Follows memory.cpp and streams.cpp.
#include "emulator/api/api.h"

using Format = GPU(ChannelFormatDesc);
using Extent = GPU(Extent);

struct Array {
    Format format;
    Extent extent; // in texels; a missing dimension is 0
    unsigned flags;
    GPU(PitchedPtr) memory;
};

static size_t at_least_one(size_t count) {
    return count ? count : 1;
}

static size_t texel_bytes(const Format &format) {
    return (format.x + format.y + format.z + format.w) / 8;
}

static bool is_modelled(const Format &format) {
    bool even = (!format.y || format.y == format.x) && (!format.z || format.z == format.x) &&
                (!format.w || format.w == format.x);
    return even && (format.x == 8 || format.x == 16 || format.x == 32) &&
           format.f <= GPU(ChannelFormatKindFloat);
}

DEFINE(Format, PREFIX "CreateChannelDesc", api_format, int x, int y, int z, int w,
       GPU(ChannelFormatKind) kind) {
    return {x, y, z, w, kind};
}

API(Malloc3DArray, Array **array, const Format *format, Extent extent, unsigned flags) {
    if (!has_images)
        return finish(GPU(ErrorNotSupported));
    if (!array || !format || !extent.width)
        return finish(HW_INVALID_VALUE);
    if (!is_modelled(*format))
        hw_emu_stop_unmodelled("an array of this channel format");
    size_t width = extent.width * texel_bytes(*format), height = at_least_one(extent.height);
    Array made = {*format, extent, flags, {nullptr, width, width, height}};
    return api_Malloc(&made.memory.ptr, width * height * at_least_one(extent.depth))
               ?: create(array, made);
}

API(MallocArray, Array **array, const Format *format, size_t width, size_t height, unsigned flags) {
    return api_Malloc3DArray(array, format, {width, height, 0}, flags);
}

API(FreeArray, Array *array) {
    if (!hw_emu_handle_is_live(array))
        return finish(array ? HW_INVALID_VALUE : HW_SUCCESS);
    return api_Free(array->memory.ptr) ?: destroy(array);
}

struct Mipmap {
    unsigned count;
    Array *levels[HW_MOST_LEVELS];
};

// Layers and faces are not halved.
API(MallocMipmappedArray, Mipmap **mipmap, const Format *format, Extent extent, unsigned count,
    unsigned flags) {
    bool is_flat = flags & (GPU(ArrayLayered) | GPU(ArrayCubemap));
    Mipmap made = {};
    for (size_t left = 1;
         left && (!made.count || made.count < count) && made.count < HW_MOST_LEVELS;) {
        if (int status = api_Malloc3DArray(&made.levels[made.count++], format, extent, flags))
            return status;
        left = (extent.width | extent.height | (is_flat ? 0 : extent.depth)) / 2;
        extent.width -= extent.width > 1 ? (extent.width + 1) / 2 : 0;
        extent.height -= extent.height > 1 ? (extent.height + 1) / 2 : 0;
        extent.depth -= extent.depth > 1 && !is_flat ? (extent.depth + 1) / 2 : 0;
    }
    return create(mipmap, made);
}

API(GetMipmappedArrayLevel, Array **level, Mipmap *mipmap, unsigned number) {
    return !hw_emu_handle_is_live(mipmap) ? finish(HW_INVALID_HANDLE)
           : number < mipmap->count       ? give(level, mipmap->levels[number])
                                          : finish(HW_INVALID_VALUE);
}

API(FreeMipmappedArray, Mipmap *mipmap) {
    if (!hw_emu_handle_is_live(mipmap))
        return finish(mipmap ? HW_INVALID_VALUE : HW_SUCCESS);
    for (unsigned i = 0; i < mipmap->count; i++)
        api_FreeArray(mipmap->levels[i]);
    return destroy(mipmap);
}

API(GetChannelDesc, Format *format, Array *array) {
    return hw_emu_handle_is_live(array) ? give(format, array->format) : finish(HW_INVALID_HANDLE);
}

static char *place_in(const GPU(PitchedPtr) & memory, size_t x, size_t y, size_t z) {
    return static_cast<char *>(memory.ptr) + (z * memory.ysize + y) * memory.pitch + x;
}

static int copy_array(Array *array, size_t x, size_t y, void *other, size_t pitch, size_t width,
                      size_t height, unsigned kind, bool to_array) {
    if (!hw_emu_handle_is_live(array))
        return finish(HW_INVALID_HANDLE);
    size_t own_pitch = array->memory.pitch;
    if (x + width > own_pitch || y + height > array->memory.ysize)
        return finish(HW_INVALID_VALUE);
    char *place = place_in(array->memory, x, y, 0);
    return to_array ? api_Memcpy2D(place, own_pitch, other, pitch, width, height, kind)
                    : api_Memcpy2D(other, pitch, place, own_pitch, width, height, kind);
}

API(Memcpy2DToArray, Array *array, size_t x, size_t y, void *from, size_t pitch, size_t width,
    size_t height, unsigned kind) {
    return copy_array(array, x, y, from, pitch, width, height, kind, true);
}

API(Memcpy2DToArrayAsync, Array *array, size_t x, size_t y, void *from, size_t pitch, size_t width,
    size_t height, unsigned kind, void *stream) {
    return IN_STREAM(stream, copy_array(array, x, y, from, pitch, width, height, kind, true));
}

API(Memcpy2DFromArray, void *to, size_t pitch, Array *array, size_t x, size_t y, size_t width,
    size_t height, unsigned kind) {
    return copy_array(array, x, y, to, pitch, width, height, kind, false);
}

API(MemcpyToArray, Array *array, size_t x, size_t y, const void *from, size_t size, unsigned kind) {
    return hw_emu_handle_is_live(array)
               ? api_Memcpy(place_in(array->memory, x, y, 0), from, size, kind)
               : finish(HW_INVALID_HANDLE);
}

API(MemcpyFromArray, void *to, Array *array, size_t x, size_t y, size_t size, unsigned kind) {
    return hw_emu_handle_is_live(array)
               ? api_Memcpy(to, place_in(array->memory, x, y, 0), size, kind)
               : finish(HW_INVALID_HANDLE);
}

// Widths and x are in texels where an array takes part, else in bytes.
API(Memcpy3D, const GPU(Memcpy3DParms) * copy) {
    auto *to_array = reinterpret_cast<Array *>(copy->dstArray),
         *from_array = reinterpret_cast<Array *>(copy->srcArray);
    if ((to_array && !hw_emu_handle_is_live(to_array)) ||
        (from_array && !hw_emu_handle_is_live(from_array)))
        return finish(HW_INVALID_HANDLE);
    size_t to_unit = to_array ? texel_bytes(to_array->format) : 1;
    size_t from_unit = from_array ? texel_bytes(from_array->format) : 1;
    const auto &to = to_array ? to_array->memory : copy->dstPtr,
               &from = from_array ? from_array->memory : copy->srcPtr;
    int status = HW_SUCCESS;
    for (size_t z = 0; z < copy->extent.depth && !status; z++)
        status = api_Memcpy2D(
            place_in(to, copy->dstPos.x * to_unit, copy->dstPos.y, copy->dstPos.z + z), to.pitch,
            place_in(from, copy->srcPos.x * from_unit, copy->srcPos.y, copy->srcPos.z + z),
            from.pitch, copy->extent.width * (to_array ? to_unit : from_unit), copy->extent.height,
            copy->kind);
    return finish(status);
}

API(Memcpy3DAsync, const GPU(Memcpy3DParms) * copy, void *stream) {
    return IN_STREAM(stream, api_Memcpy3D(copy));
}

static hw_texture over(void *texels, const Format &format, Extent extent, size_t pitch) {
    if (!is_modelled(format))
        hw_emu_stop_unmodelled("a texture of this channel format");
    hw_texture texture = {};
    texture.levels[texture.level_count++] = {
        static_cast<char *>(texels),
        {extent.width, at_least_one(extent.height), at_least_one(extent.depth)},
        pitch};
    texture.channel_bytes = format.x / 8;
    texture.channels = texel_bytes(format) / texture.channel_bytes;
    texture.kind = static_cast<hw_texel_kind>(format.f);
    return texture;
}

static hw_texture over(const Array *array) {
    return hw_emu_handle_is_live(array)
               ? over(array->memory.ptr, array->format, array->extent, array->memory.pitch)
               : hw_texture{};
}

static hw_texture over(const Mipmap *mipmap) {
    hw_texture texture = over(hw_emu_handle_is_live(mipmap) ? mipmap->levels[0] : nullptr);
    for (; texture.level_count && texture.level_count < mipmap->count; texture.level_count++)
        texture.levels[texture.level_count] = over(mipmap->levels[texture.level_count]).levels[0];
    return texture;
}

static hw_texture over(const GPU(ResourceDesc) & resource) {
    const auto &linear = resource.res.linear;
    const auto &pitched = resource.res.pitch2D;
    switch (resource.resType) {
    case GPU(ResourceTypeArray):
        return over(reinterpret_cast<Array *>(resource.res.array.array));
    case GPU(ResourceTypeLinear):
        return over(linear.devPtr, linear.desc,
                    {linear.sizeInBytes / at_least_one(texel_bytes(linear.desc)), 0, 0}, 0);
    case GPU(ResourceTypePitch2D):
        return over(pitched.devPtr, pitched.desc, {pitched.width, pitched.height, 0},
                    pitched.pitchInBytes);
    default:
        return over(reinterpret_cast<Mipmap *>(resource.res.mipmap.mipmap));
    }
}

struct Image {
    hw_texture texture;
    GPU(ResourceDesc) resource;
};

API(CreateTextureObject, Image **object, const GPU(ResourceDesc) * resource,
    const GPU(TextureDesc) * how, const void *view) {
    if (!has_images)
        return finish(GPU(ErrorNotSupported));
    if (!resource || !how ||
        (resource->resType == GPU(ResourceTypePitch2D) &&
         resource->res.pitch2D.pitchInBytes % pitch_alignment))
        return finish(HW_INVALID_VALUE);
    if (view)
        hw_emu_stop_unmodelled("a texture with a resource view");
    hw_texture texture = over(*resource);
#if EITHER(CUDART_VERSION >= 12000, 0)
    texture.is_seamless = how->seamlessCubemap;
#endif
    texture.is_srgb = how->sRGB && texture.kind == HW_TEXEL_UNSIGNED && texture.channel_bytes == 1;
    texture.interpolates = how->filterMode == GPU(FilterModeLinear);
    texture.normalized_coordinates = how->normalizedCoords;
    texture.normalized_values = how->readMode == GPU(ReadModeNormalizedFloat);
    texture.mixes_levels = how->mipmapFilterMode == GPU(FilterModeLinear);
    texture.level_bias = how->mipmapLevelBias;
    texture.lowest_level = how->minMipmapLevelClamp;
    texture.highest_level = how->maxMipmapLevelClamp;
    for (int axis = 0; axis < 3; axis++)
        texture.edges[axis] = static_cast<hw_edge>(how->addressMode[axis]);
    memcpy(texture.border, how->borderColor, sizeof texture.border);
    bool gives_floats = texture.kind == HW_TEXEL_FLOAT || texture.normalized_values;
    if (hw_emu_memory_kind_of(texture.levels->texels) == HW_MEMORY_NONE ||
        !texture.levels->size[0] ||
        (texture.interpolates && !gives_floats && resource->resType != GPU(ResourceTypeLinear)))
        return finish(HW_INVALID_VALUE);
    return create(object, Image{texture, *resource});
}

API(DestroyTextureObject, Image *object) {
    hw_emu_complete_all();
    return object ? destroy(object) : finish(HW_SUCCESS);
}

API(GetTextureObjectResourceDesc, GPU(ResourceDesc) * resource, Image *object) {
    return hw_emu_handle_is_live(object) ? give(resource, object->resource)
                                         : finish(HW_INVALID_VALUE);
}

API(CreateSurfaceObject, Image **object, const GPU(ResourceDesc) * resource) {
    if (!has_images)
        return finish(GPU(ErrorNotSupported));
    if (!resource || resource->resType != GPU(ResourceTypeArray) ||
        !hw_emu_handle_is_live(resource->res.array.array))
        return finish(HW_INVALID_VALUE);
    return create(object, Image{over(*resource), *resource});
}

API(DestroySurfaceObject, Image *object) {
    return api_DestroyTextureObject(object);
}
