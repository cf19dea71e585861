// The forms of CUDA's surface functions that HIP lacks. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_SURFACES_H
#define HW_SUPPORT_SURFACES_H
#include "base.h"
#ifdef __HIP__

// Outside an image AMD's hardware reads zeros and writes nothing, whatever the boundary mode.
#define HW_SURFACE(shape, parameters, ...)                                                         \
    template <class Value, class Mode = int>                                                       \
    HW_DEVICE void hw_surf##shape##write(Value value, hipSurfaceObject_t surface, parameters,      \
                                         Mode = 0) {                                               \
        surf##shape##write(value, surface, __VA_ARGS__);                                           \
    }                                                                                              \
    template <class Value, class Mode = int>                                                       \
    HW_DEVICE void hw_surf##shape##read(Value *value, hipSurfaceObject_t surface, parameters,      \
                                        Mode = 0) {                                                \
        surf##shape##read(value, surface, __VA_ARGS__);                                            \
    }                                                                                              \
    template <class Value, class Mode = int>                                                       \
    HW_DEVICE Value hw_surf##shape##read(hipSurfaceObject_t surface, parameters, Mode = 0) {       \
        Value value;                                                                               \
        surf##shape##read(&value, surface, __VA_ARGS__);                                           \
        return value;                                                                              \
    }
#define HW_XY int x, int y
#define HW_XYZ int x, int y, int z
HW_SURFACE(1D, int x, x)
HW_SURFACE(2D, HW_XY, x, y)
HW_SURFACE(3D, HW_XYZ, x, y, z)
HW_SURFACE(1DLayered, HW_XY, x, y)
HW_SURFACE(2DLayered, HW_XYZ, x, y, z)
HW_SURFACE(Cubemap, HW_XYZ, x, y, z)
#undef HW_XY
#undef HW_XYZ
#undef HW_SURFACE

#endif
#endif
