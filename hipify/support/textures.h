// CUDA's texture functions, also on GPUs that have no images. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_TEXTURES_H
#define HW_SUPPORT_TEXTURES_H
#include "sampling.h"
#ifdef __HIP__

namespace hw_port {
typedef image_handle<hipTextureObject_t> texture_handle;

// What a texture reference gives: its texels, or as many floats.
template <class Texel> struct channels_of {
    typedef Texel one;
    typedef float floats;
};
template <class One, unsigned Count> struct channels_of<HIP_vector_type<One, Count>> {
    typedef One one;
    typedef HIP_vector_type<float, Count> floats;
};
template <class Texel, hipTextureReadMode Mode>
using read_one = typename std::conditional<Mode == hipReadModeElementType, Texel,
                                           typename channels_of<Texel>::floats>::type;
template <class Texel, hipTextureReadMode Mode>
using read_four = HIP_vector_type<typename channels_of<read_one<Texel, Mode>>::one, 4>;

HW_DEVICE texel fetch(hipTextureObject_t object, int x) {
    sampler s = flat(object, 1, 0, 0, 0, 0);
    const hw_image_level &level = s.image.levels[0];
    return x < 0 || x >= level.size[0] ? texel() : s.read(level, x, 0, 0);
}

HW_DEVICE float4 step_of(float d) {
    return make_float4(d, 0, 0, 0);
}
HW_DEVICE float4 step_of(float2 d) {
    return make_float4(d.x, d.y, 0, 0);
}
HW_DEVICE float4 step_of(float4 d) {
    return d;
}

HW_DEVICE sampler moved(hipTextureObject_t object, int dimensions, int layer, float x, float y,
                        float z, float4 step) {
    return flat(object, dimensions, layer, (double)x + step.x, (double)y + step.y,
                (double)z + step.z);
}
} // namespace hw_port

// clang-format off
#define HW_LIST(...) __VA_ARGS__

// With a result, with a pointer to one, and for the texture references of CUDA 11. A port has no
// sparse arrays, so every texel is resident.
#define HW_FETCH(name, result, parameters, arguments, texel, ...)                                  \
    template <class Value>                                                                         \
    HW_DEVICE Value hw_##name(hw_port::texture_handle handle, HW_LIST parameters __VA_ARGS__) {         \
        hipTextureObject_t object = handle.pointer;                                                \
        HW_IN_HARDWARE(object, name<Value>(object, HW_LIST arguments));                            \
        return hw_port::from_texel<Value>::of(texel);                                                   \
    }                                                                                              \
    template <class Value>                                                                         \
    HW_DEVICE void hw_##name(Value *value, hw_port::texture_handle handle,                              \
                             HW_LIST parameters __VA_ARGS__) {                                     \
        *value = hw_##name<Value>(handle, HW_LIST arguments);                                      \
    }                                                                                              \
    template <class Value>                                                                         \
    HW_DEVICE void hw_##name(Value *value, hw_port::texture_handle handle, HW_LIST parameters,          \
                             bool *is_resident) {                                                  \
        *value = hw_##name<Value>(handle, HW_LIST arguments);                                      \
        *is_resident = true;                                                                       \
    }                                                                                              \
    template <class Value>                                                                         \
    HW_DEVICE Value hw_##name(hw_port::texture_handle handle, HW_LIST parameters, bool *is_resident) {  \
        *is_resident = true;                                                                       \
        return hw_##name<Value>(handle, HW_LIST arguments);                                        \
    }                                                                                              \
    template <class... Given, template <class, int, hipTextureReadMode> class Reference,           \
              class Texel, int Shape, hipTextureReadMode Mode>                                     \
    HW_DEVICE hw_port::read_##result<Texel, Mode> hw_##name(const Reference<Texel, Shape, Mode> &reference,\
                                                       HW_LIST parameters __VA_ARGS__) {           \
        return hw_##name<hw_port::read_##result<Texel, Mode>>(reference.textureObject, HW_LIST arguments);\
    }

// At the finest level, at a given one, and at the one that two steps choose.
#define HW_SHAPE(name, Step, parameters, arguments, find, ...)                                     \
    HW_FETCH(name, one, parameters, arguments, hw_port::find(object, __VA_ARGS__, float4()).at_detail(0), )\
    HW_FETCH(name##Lod, one, (HW_LIST parameters, float level), (HW_LIST arguments, level),        \
             hw_port::find(object, __VA_ARGS__, float4()).at_detail(level), )                           \
    HW_FETCH(name##Grad, one, (HW_LIST parameters, Step right, Step below),                        \
             (HW_LIST arguments, right, below),                                                    \
             hw_port::find(object, __VA_ARGS__, float4()).at_detail(                                    \
                 hw_port::find(object, __VA_ARGS__, float4()).detail_of(                                \
                     hw_port::find(object, __VA_ARGS__, hw_port::step_of(right)),                            \
                     hw_port::find(object, __VA_ARGS__, hw_port::step_of(below)))), )

HW_FETCH(tex1Dfetch, one, (int x), (x), hw_port::fetch(object, x), )
HW_FETCH(tex2Dgather, four, (float x, float y, int component), (x, y, component),
         hw_port::flat(object, 2, 0, x, y, 0).gather(component), = 0)
template <class Value>
HW_DEVICE Value hw_tex2Dgather(hw_port::texture_handle handle, float x, float y, bool *is_resident, int component = 0) {
    return hw_tex2Dgather<Value>(handle, x, y, component, is_resident);
}
template <class Value>
HW_DEVICE void hw_tex2Dgather(Value *value, hw_port::texture_handle handle, float x, float y, bool *is_resident, int component = 0) {
    hw_tex2Dgather(value, handle, x, y, component, is_resident);
}
HW_SHAPE(tex1D, float, (float x), (x), moved, 1, 0, x, 0, 0)
HW_SHAPE(tex2D, float2, (float x, float y), (x, y), moved, 2, 0, x, y, 0)
HW_SHAPE(tex3D, float4, (float x, float y, float z), (x, y, z), moved, 3, 0, x, y, z)
HW_SHAPE(tex1DLayered, float, (float x, int layer), (x, layer), moved, 1, layer, x, 0, 0)
HW_SHAPE(tex2DLayered, float2, (float x, float y, int layer), (x, y, layer), moved, 2, layer, x, y, 0)
HW_SHAPE(texCubemap, float4, (float x, float y, float z), (x, y, z), cube, 0, x, y, z)
HW_SHAPE(texCubemapLayered, float4, (float x, float y, float z, int layer), (x, y, z, layer), cube, layer, x, y, z)
#undef HW_SHAPE
#undef HW_FETCH
#undef HW_LIST
// clang-format on

#endif
#endif
