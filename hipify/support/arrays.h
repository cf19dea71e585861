// Arrays in plain device memory, for GPUs that have no images. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_ARRAYS_H
#define HW_SUPPORT_ARRAYS_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#define HW_BY_DEFAULT(value) = value
#else
#define HW_BY_DEFAULT(value)
#endif

// A handle with its lowest bit set is one of these headers'. Any other is passed on to HIP.
#define HW_IS_SOFT(handle) ((uintptr_t)(handle) & 1)
#define HW_HANDLE(Type, address) ((Type)((uintptr_t)(address) + 1))
#define HW_BEHIND(Type, handle) ((Type *)((uintptr_t)(handle) - 1))

enum { HW_MOST_LEVELS = 18 };

// A mipmapped array is a row of these.
typedef struct {
    hipPitchedPtr memory;
    hipChannelFormatDesc format;
    hipExtent extent; // in texels, with 0 for a missing dimension
    unsigned flags, levels;
} hw_array;

// Defined if any part of the program filters a texture, or makes a surface.
#ifdef __cplusplus
extern "C" {
#endif
extern __attribute__((weak)) int hw_program_filters, hw_program_has_surfaces;
#ifdef __cplusplus
}
#endif

// Whether the GPU has images that do what the program needs of an array with these flags. gfx90a
// does not filter. AMD's surfaces convert by the format, where CUDA's move bytes, and never clamp.
static inline int hw_has_images(unsigned flags) {
    int device = 0, has = 1;
    hipDeviceProp_t properties;
    if (hipGetDevice(&device) == hipSuccess)
        (void)hipDeviceGetAttribute(&has, hipDeviceAttributeImageSupport, device);
    if (has && &hw_program_filters && hipGetDeviceProperties(&properties, device) == hipSuccess)
        has = strncmp(properties.gcnArchName, "gfx90a", 6) != 0;
    return has && !(flags & hipArraySurfaceLoadStore && &hw_program_has_surfaces);
}

static inline size_t hw_at_least_one(size_t count) {
    return count ? count : 1;
}

static inline size_t hw_texel_bytes(const hipChannelFormatDesc *format) {
    return (size_t)(format->x + format->y + format->z + format->w) / 8;
}

// One, two or four channels of equal width.
static inline int hw_is_texel_format(const hipChannelFormatDesc *f) {
    return (f->x == 32 || f->x == 16 || (f->x == 8 && f->f != hipChannelFormatKindFloat)) &&
           f->f <= hipChannelFormatKindFloat && f->z == f->w &&
           (f->z ? f->z == f->x && f->y == f->x : !f->y || f->y == f->x);
}

static inline hipError_t hw_free_levels(hw_array *levels) {
    hipError_t error = hipSuccess;
    unsigned i;
    for (i = 0; i < levels->levels && error == hipSuccess; i++)
        error = hipFree(levels[i].memory.ptr);
    free(levels);
    return error;
}

static inline hipError_t hw_new_levels(hw_array **made, const hipChannelFormatDesc *format,
                                       hipExtent extent, unsigned count, unsigned flags) {
    int has_layers = (flags & (hipArrayLayered | hipArrayCubemap)) != 0;
    hw_array *level;
    if (!format || !extent.width || !hw_is_texel_format(format) ||
        (flags & hipArrayCubemap && (extent.width != extent.height || extent.depth % 6)))
        return hipErrorInvalidValue;
    if (!(*made = level = (hw_array *)calloc(HW_MOST_LEVELS, sizeof *level)))
        return hipErrorOutOfMemory;
    for (;; level++) {
        hipPitchedPtr *memory = &level->memory;
        hipError_t error;
        memory->pitch = memory->xsize = extent.width * hw_texel_bytes(format);
        memory->ysize = hw_at_least_one(extent.height);
        error =
            hipMalloc(&memory->ptr, memory->pitch * memory->ysize * hw_at_least_one(extent.depth));
        if (error != hipSuccess)
            return (void)hw_free_levels(*made), error;
        level->format = *format;
        level->extent = extent;
        level->flags = flags;
        if (++(*made)->levels >= count || (*made)->levels == HW_MOST_LEVELS ||
            (extent.width == 1 && extent.height <= 1 && (has_layers || extent.depth <= 1)))
            return hipSuccess;
        extent.width = hw_at_least_one(extent.width / 2);
        extent.height = extent.height > 1 ? extent.height / 2 : extent.height;
        extent.depth = extent.depth > 1 && !has_layers ? extent.depth / 2 : extent.depth;
    }
}

static inline hipError_t hw_malloc_3d_array(hipArray_t *array, const hipChannelFormatDesc *format,
                                            hipExtent extent, unsigned flags HW_BY_DEFAULT(0)) {
    hw_array *made;
    hipError_t error;
    if (hw_has_images(flags))
        return hipMalloc3DArray(array, format, extent, flags);
    error = array ? hw_new_levels(&made, format, extent, 1, flags) : hipErrorInvalidValue;
    if (error == hipSuccess)
        *array = HW_HANDLE(hipArray_t, made);
    return error;
}

static inline hipError_t hw_malloc_array(hipArray_t *array, const hipChannelFormatDesc *format,
                                         size_t width, size_t height HW_BY_DEFAULT(0),
                                         unsigned flags HW_BY_DEFAULT(0)) {
    return hw_has_images(flags)
               ? hipMallocArray(array, format, width, height, flags)
               : hw_malloc_3d_array(array, format, make_hipExtent(width, height, 0), flags);
}

static inline hipError_t hw_malloc_mipmapped_array(hipMipmappedArray_t *array,
                                                   const hipChannelFormatDesc *format,
                                                   hipExtent extent, unsigned levels,
                                                   unsigned flags HW_BY_DEFAULT(0)) {
    hw_array *made;
    hipError_t error;
    if (hw_has_images(flags))
        return hipMallocMipmappedArray(array, format, extent, levels, flags);
    error = array ? hw_new_levels(&made, format, extent, levels, flags) : hipErrorInvalidValue;
    if (error == hipSuccess)
        *array = HW_HANDLE(hipMipmappedArray_t, made);
    return error;
}

static inline hipError_t
hw_get_mipmapped_array_level(hipArray_t *array, hipMipmappedArray_const_t levels, unsigned level) {
    if (!HW_IS_SOFT(levels))
        return hipGetMipmappedArrayLevel(array, levels, level);
    if (!array || level >= HW_BEHIND(hw_array, levels)->levels)
        return hipErrorInvalidValue;
    *array = HW_HANDLE(hipArray_t, HW_BEHIND(hw_array, levels) + level);
    return hipSuccess;
}

static inline hipError_t hw_free_array(hipArray_t array) {
    return HW_IS_SOFT(array) ? hw_free_levels(HW_BEHIND(hw_array, array))
           : array           ? hipFreeArray(array)
                             : hipSuccess;
}

static inline hipError_t hw_free_mipmapped_array(hipMipmappedArray_t array) {
    return HW_IS_SOFT(array) ? hw_free_levels(HW_BEHIND(hw_array, array))
           : array           ? hipFreeMipmappedArray(array)
                             : hipSuccess;
}

static inline hipError_t hw_get_channel_desc(hipChannelFormatDesc *format, hipArray_const_t array) {
    if (!HW_IS_SOFT(array))
        return hipGetChannelDesc(format, array);
    return format ? (*format = HW_BEHIND(hw_array, array)->format, hipSuccess)
                  : hipErrorInvalidValue;
}

static inline hipError_t hw_array_get_info(hipChannelFormatDesc *format, hipExtent *extent,
                                           unsigned *flags, hipArray_t array) {
    if (!HW_IS_SOFT(array))
#if HIP_VERSION >= 50600000
        return hipArrayGetInfo(format, extent, flags, array);
#else
        return hipErrorNotSupported;
#endif
    if (format)
        *format = HW_BEHIND(hw_array, array)->format;
    if (extent)
        *extent = HW_BEHIND(hw_array, array)->extent;
    if (flags)
        *flags = HW_BEHIND(hw_array, array)->flags;
    return hipSuccess;
}

// The address of a box of bytes in the array, or 0 if it does not fit.
static inline char *hw_box_in(hipArray_const_t array, hipPos at, hipExtent box) {
    const hw_array *a = HW_BEHIND(hw_array, array);
    if (at.x + box.width > a->memory.xsize || at.y + box.height > a->memory.ysize ||
        at.z + box.depth > hw_at_least_one(a->extent.depth))
        return 0;
    return (char *)a->memory.ptr + (at.z * a->memory.ysize + at.y) * a->memory.pitch + at.x;
}
#define HW_ROWS_IN(array) hw_box_in(array, make_hipPos(x, y, 0), make_hipExtent(width, height, 1))
#define HW_PITCH_OF(array) HW_BEHIND(hw_array, array)->memory.pitch

static inline hipError_t hw_memcpy_2d_to_array(hipArray_t array, size_t x, size_t y,
                                               const void *from, size_t pitch, size_t width,
                                               size_t height, hipMemcpyKind kind) {
    return !HW_IS_SOFT(array)   ? hipMemcpy2DToArray(array, x, y, from, pitch, width, height, kind)
           : !HW_ROWS_IN(array) ? hipErrorInvalidValue
                                : hipMemcpy2D(HW_ROWS_IN(array), HW_PITCH_OF(array), from, pitch,
                                              width, height, kind);
}

static inline hipError_t hw_memcpy_2d_to_array_async(hipArray_t array, size_t x, size_t y,
                                                     const void *from, size_t pitch, size_t width,
                                                     size_t height, hipMemcpyKind kind,
                                                     hipStream_t stream HW_BY_DEFAULT(0)) {
    return !HW_IS_SOFT(array)
               ? hipMemcpy2DToArrayAsync(array, x, y, from, pitch, width, height, kind, stream)
           : !HW_ROWS_IN(array) ? hipErrorInvalidValue
                                : hipMemcpy2DAsync(HW_ROWS_IN(array), HW_PITCH_OF(array), from,
                                                   pitch, width, height, kind, stream);
}

static inline hipError_t hw_memcpy_2d_from_array(void *to, size_t pitch, hipArray_const_t array,
                                                 size_t x, size_t y, size_t width, size_t height,
                                                 hipMemcpyKind kind) {
    return !HW_IS_SOFT(array) ? hipMemcpy2DFromArray(to, pitch, array, x, y, width, height, kind)
           : !HW_ROWS_IN(array)
               ? hipErrorInvalidValue
               : hipMemcpy2D(to, pitch, HW_ROWS_IN(array), HW_PITCH_OF(array), width, height, kind);
}

static inline hipError_t hw_memcpy_2d_from_array_async(void *to, size_t pitch,
                                                       hipArray_const_t array, size_t x, size_t y,
                                                       size_t width, size_t height,
                                                       hipMemcpyKind kind,
                                                       hipStream_t stream HW_BY_DEFAULT(0)) {
    return !HW_IS_SOFT(array)
               ? hipMemcpy2DFromArrayAsync(to, pitch, array, x, y, width, height, kind, stream)
           : !HW_ROWS_IN(array) ? hipErrorInvalidValue
                                : hipMemcpy2DAsync(to, pitch, HW_ROWS_IN(array), HW_PITCH_OF(array),
                                                   width, height, kind, stream);
}

static inline hipError_t
hw_memcpy_2d_array_to_array(hipArray_t to, size_t to_x, size_t to_y, hipArray_const_t from,
                            size_t x, size_t y, size_t width, size_t height,
                            hipMemcpyKind kind HW_BY_DEFAULT(hipMemcpyDeviceToDevice)) {
    if (!HW_IS_SOFT(from))
#if HIP_VERSION >= 60200000
        return HW_IS_SOFT(to)
                   ? hipErrorNotSupported
                   : hipMemcpy2DArrayToArray(to, to_x, to_y, from, x, y, width, height, kind);
#else
        return hipErrorNotSupported;
#endif
    return !HW_ROWS_IN(from) ? hipErrorInvalidValue
                             : hw_memcpy_2d_to_array(to, to_x, to_y, HW_ROWS_IN(from),
                                                     HW_PITCH_OF(from), width, height, kind);
}
#undef HW_ROWS_IN
#undef HW_PITCH_OF

// These bytes run on over the ends of rows.
static inline char *hw_bytes_in(hipArray_const_t array, size_t x, size_t y, size_t size) {
    const hipPitchedPtr *memory = &HW_BEHIND(hw_array, array)->memory;
    size_t start = y * memory->pitch + x;
    return start + size > memory->pitch * memory->ysize ? 0 : (char *)memory->ptr + start;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
static inline hipError_t hw_memcpy_to_array(hipArray_t array, size_t x, size_t y, const void *from,
                                            size_t size, hipMemcpyKind kind) {
    return !HW_IS_SOFT(array) ? hipMemcpyToArray(array, x, y, from, size, kind)
           : !hw_bytes_in(array, x, y, size)
               ? hipErrorInvalidValue
               : hipMemcpy(hw_bytes_in(array, x, y, size), from, size, kind);
}

static inline hipError_t hw_memcpy_from_array(void *to, hipArray_const_t array, size_t x, size_t y,
                                              size_t size, hipMemcpyKind kind) {
    return !HW_IS_SOFT(array) ? hipMemcpyFromArray(to, array, x, y, size, kind)
           : !hw_bytes_in(array, x, y, size)
               ? hipErrorInvalidValue
               : hipMemcpy(to, hw_bytes_in(array, x, y, size), size, kind);
}
#pragma GCC diagnostic pop

// Turns one side of a copy into its memory. A copy's width is in texels if an array takes part.
static inline int hw_flatten_side(hipArray_t *array, hipPos *at, hipPitchedPtr *memory,
                                  hipExtent box, size_t *width) {
    const hw_array *a = HW_BEHIND(hw_array, *array);
    hipArray_t given = *array;
    if (!HW_IS_SOFT(given))
        return 1;
    at->x *= hw_texel_bytes(&a->format);
    *width = box.width *= hw_texel_bytes(&a->format);
    *memory = a->memory;
    *array = 0;
    return hw_box_in(given, *at, box) != 0;
}

static inline int hw_flatten_copy(hipMemcpy3DParms *flat, const hipMemcpy3DParms *copy) {
    if (!copy)
        return 0;
    *flat = *copy;
    return hw_flatten_side(&flat->srcArray, &flat->srcPos, &flat->srcPtr, copy->extent,
                           &flat->extent.width) &&
           hw_flatten_side(&flat->dstArray, &flat->dstPos, &flat->dstPtr, copy->extent,
                           &flat->extent.width);
}

static inline hipError_t hw_copy_3d(const hipMemcpy3DParms *copy) {
    hipMemcpy3DParms flat;
    return hw_flatten_copy(&flat, copy) ? hipMemcpy3D(&flat) : hipErrorInvalidValue;
}

static inline hipError_t hw_copy_3d_async(const hipMemcpy3DParms *copy,
                                          hipStream_t stream HW_BY_DEFAULT(0)) {
    hipMemcpy3DParms flat;
    return hw_flatten_copy(&flat, copy) ? hipMemcpy3DAsync(&flat, stream) : hipErrorInvalidValue;
}

#endif
#endif
