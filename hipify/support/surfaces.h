// CUDA's surface functions, also on GPUs that have no images. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_SURFACES_H
#define HW_SUPPORT_SURFACES_H
#include "base.h"
#include "images.h"
#ifdef __HIP__

namespace hw_port {
struct surface_handle : image_handle<hipSurfaceObject_t> {
    using image_handle::image_handle;
    HW_DEVICE surface_handle(const surfaceReference &given) : image_handle(given.surfaceObject) {}
};

// x counts bytes. Null for a place outside that reads as zero and takes no write.
template <class Value>
HW_DEVICE Value *on_surface(hipSurfaceObject_t surface, int x, int y, int z, int mode) {
    const hw_image_level &level = HW_BEHIND(hw_image, surface)->levels[0];
    int near_x = greater(0, lesser(x, (int)(level.pitch - sizeof(Value))));
    int near_y = greater(0, lesser(y, level.size[1] - 1)),
        near_z = greater(0, lesser(z, level.size[2] - 1));
    if ((near_x != x || near_y != y || near_z != z) && mode != hipBoundaryModeClamp) {
        if (mode == hipBoundaryModeTrap)
            __builtin_trap();
        return nullptr;
    }
    return (Value *)(level.texels + ((size_t)near_z * level.size[1] + near_y) * level.pitch +
                     near_x);
}
} // namespace hw_port

#define HW_SURFACE(shape, parameters, arguments, ...)                                              \
    template <class Value>                                                                         \
    HW_DEVICE void hw_surf##shape##write(Value value, hw_port::surface_handle surface,             \
                                         HW_LIST parameters, int mode = hipBoundaryModeTrap) {     \
        HW_IN_HARDWARE(surface.pointer,                                                            \
                       surf##shape##write(value, surface.pointer, HW_LIST arguments));             \
        if (Value *place = hw_port::on_surface<Value>(surface.pointer, __VA_ARGS__, mode))         \
            *place = value;                                                                        \
    }                                                                                              \
    template <class Value>                                                                         \
    HW_DEVICE void hw_surf##shape##read(Value *value, hw_port::surface_handle surface,             \
                                        HW_LIST parameters, int mode = hipBoundaryModeTrap) {      \
        HW_IN_HARDWARE(surface.pointer,                                                            \
                       surf##shape##read(value, surface.pointer, HW_LIST arguments));              \
        Value *place = hw_port::on_surface<Value>(surface.pointer, __VA_ARGS__, mode);             \
        *value = place ? *place : Value();                                                         \
    }                                                                                              \
    template <class Value>                                                                         \
    HW_DEVICE Value hw_surf##shape##read(hw_port::surface_handle surface, HW_LIST parameters,      \
                                         int mode = hipBoundaryModeTrap) {                         \
        Value value;                                                                               \
        hw_surf##shape##read(&value, surface, HW_LIST arguments, mode);                            \
        return value;                                                                              \
    }
#define HW_LIST(...) __VA_ARGS__
HW_SURFACE(1D, (int x), (x), x, 0, 0)
HW_SURFACE(2D, (int x, int y), (x, y), x, y, 0)
HW_SURFACE(3D, (int x, int y, int z), (x, y, z), x, y, z)
HW_SURFACE(1DLayered, (int x, int layer), (x, layer), x, 0, layer)
HW_SURFACE(2DLayered, (int x, int y, int layer), (x, y, layer), x, y, layer)
HW_SURFACE(Cubemap, (int x, int y, int face), (x, y, face), x, y, face)
#undef HW_LIST
#undef HW_SURFACE

#endif
#endif
