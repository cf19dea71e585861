// Reads textures by the formulas of CUDA's programming guide. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_SAMPLING_H
#define HW_SUPPORT_SAMPLING_H
#include "base.h"
#include "images.h"
#ifdef __HIP__

namespace hw_port {

// Each channel is the bits of a float or of an integer.
struct texel {
    unsigned channels[4];
};

// A point of a cube: its face, and where it lies on that, from -1 to 1.
struct on_cube {
    int face;
    double s, t;

    static HW_DEVICE int face_towards(double x, double y, double z) {
        double ax = __builtin_fabs(x), ay = __builtin_fabs(y), az = __builtin_fabs(z);
        return ax > ay && ax > az ? x < 0 : ay > az ? 2 + (y < 0) : 4 + (z < 0);
    }
    static HW_DEVICE on_cube towards(int face, double x, double y, double z) {
        double sign = face & 1 ? -1 : 1, major = sign * (face < 2 ? x : face < 4 ? y : z);
        return {face,
                (face < 2   ? -sign * z
                 : face < 4 ? x
                            : sign * x) /
                    major,
                (face / 2 == 1 ? sign * z : -y) / major};
    }
    // For one past the edge of its face.
    HW_DEVICE on_cube folded() const {
        double sign = face & 1 ? -1 : 1,
               x = face < 2   ? sign
                   : face < 4 ? s
                              : sign * s,
               y = face / 2 == 1 ? sign : -t,
               z = face < 2   ? -sign * s
                   : face < 4 ? sign * t
                              : sign;
        return towards(face_towards(x, y, z), x, y, z);
    }
};

struct sampler {
    const hw_image &image;
    int dimensions, layer;
    bool is_normalized, is_seamless;
    double at[3];

    enum { OUTSIDE = -1 };

    HW_DEVICE unsigned channel(const char *place, int index) const {
        int width = image.format.x;
        bool is_signed = image.format.f == hipChannelFormatKindSigned;
        unsigned raw = width == 8    ? ((const unsigned char *)place)[index]
                       : width == 16 ? ((const unsigned short *)place)[index]
                                     : ((const unsigned *)place)[index];
        if (width == 32)
            return raw;
        if (image.format.f == hipChannelFormatKindFloat)
            return bits<unsigned>((float)bits<_Float16>(raw));
        int value = is_signed ? (int)(raw << (32 - width)) >> (32 - width) : (int)raw;
        if (image.how.readMode != hipReadModeNormalizedFloat)
            return value;
        float real = __builtin_fmaxf((float)value / (float)((1 << (width - is_signed)) - 1), -1);
        if (image.how.sRGB && width == 8 && !is_signed && index < 3)
            real = real <= 0.04045f ? real / 12.92f : powf((real + 0.055f) / 1.055f, 2.4f);
        return bits<unsigned>(real);
    }

    HW_DEVICE texel read(const hw_image_level &level, int x, int y, int z) const {
        int count = 1 + !!image.format.y + 2 * !!image.format.z;
        size_t row = (size_t)z * level.size[1] + y;
        texel out = {};
#pragma unroll
        for (int i = 0; i < 4; i++)
            if (i < count)
                out.channels[i] = (x | y | z) < 0
                                      ? bits<unsigned>(image.how.borderColor[i])
                                      : channel(level.texels + row * level.pitch +
                                                    (size_t)x * count * image.format.x / 8,
                                                i);
        return out;
    }

    // Wrapping and mirroring apply only to normalized coordinates.
    HW_DEVICE int index(const hw_image_level &level, int axis, double whole) const {
        double size = level.size[axis];
        hipTextureAddressMode mode =
            is_seamless ? hipAddressModeClamp : image.how.addressMode[axis];
        if (axis >= dimensions)
            return axis < 2 ? 0 : lesser<unsigned>(layer, level.size[2] - 1);
        if (whole >= 0 && whole < size)
            return (int)whole;
        if (mode == hipAddressModeBorder)
            return OUTSIDE;
        if (mode == hipAddressModeClamp || !is_normalized)
            return whole < 0 ? 0 : level.size[axis] - 1;
        double period = mode == hipAddressModeWrap ? size : 2 * size;
        whole -= __builtin_floor(whole / period) * period;
        return (int)(whole < size ? whole : period - 1 - whole);
    }

    HW_DEVICE double position(const hw_image_level &level, int axis) const {
        const double farthest = 1ll << 40;
        double x = at[axis] != at[axis] ? 0 : greater(-farthest, lesser(at[axis], farthest));
        return is_normalized ? x * level.size[axis] : x;
    }

    // A filter's weights have eight bits after the point.
    static HW_DEVICE double coarse(double x) { return __builtin_floor(x * 256 + 0.5) / 256; }

    // One of the texels around the point. Each bit of `which` chooses the upper one on an axis.
    HW_DEVICE texel corner(const hw_image_level &level, int which, double &weight) const {
        int indices[3];
        weight = 1;
#pragma unroll
        for (int axis = 0; axis < 3; axis++) {
            double x = coarse(position(level, axis) - 0.5), whole = __builtin_floor(x);
            int upper = which >> axis & 1;
            weight *= axis >= dimensions ? 1 : upper ? x - whole : 1 - (x - whole);
            indices[axis] = index(level, axis, whole + upper);
        }
        return read(level, indices[0], indices[1], indices[2]);
    }

    // Filters over the edges of a cube's faces. At a corner, three texels stand for the fourth.
    HW_DEVICE texel sample_seamlessly(const hw_image_level &level) const {
        double size = level.size[0], sums[4] = {}, totals[4] = {}, spare = 0;
        double x = coarse(position(level, 0) - 0.5), y = coarse(position(level, 1) - 0.5);
#pragma nounroll
        for (int which = 0; which < 4; which++) {
            double column = __builtin_floor(x) + which % 2, row = __builtin_floor(y) + (which >> 1);
            double weight = (1 - __builtin_fabs(x - column)) * (1 - __builtin_fabs(y - row));
            on_cube place = {layer % 6, (2 * column + 1) / size - 1, (2 * row + 1) / size - 1};
            if (__builtin_fabs(place.s) > 1 && __builtin_fabs(place.t) > 1) {
                spare = weight / 3;
                continue;
            }
            place = place.folded();
            texel one = read(level, index(level, 0, __builtin_floor((place.s + 1) / 2 * size)),
                             index(level, 1, __builtin_floor((place.t + 1) / 2 * size)),
                             index(level, 2, 0) / 6 * 6 + place.face);
            for (int i = 0; i < 4; i++) {
                sums[i] += weight != 0 ? weight * bits<float>(one.channels[i]) : 0;
                totals[i] += bits<float>(one.channels[i]);
            }
        }
        texel out;
        for (int i = 0; i < 4; i++)
            out.channels[i] =
                bits<unsigned>((float)(spare != 0 ? sums[i] + spare * totals[i] : sums[i]));
        return out;
    }

    HW_DEVICE texel sample(const hw_image_level &level) const {
        if (image.how.filterMode != hipFilterModeLinear)
            return read(level, index(level, 0, __builtin_floor(position(level, 0))),
                        index(level, 1, __builtin_floor(position(level, 1))),
                        index(level, 2, __builtin_floor(position(level, 2))));
        if (is_seamless)
            return sample_seamlessly(level);
        double sums[4] = {}, weight;
        texel out;
#pragma nounroll
        for (int which = 0; which < 1 << dimensions; which++) {
            out = corner(level, which, weight);
            for (int i = 0; i < 4; i++)
                sums[i] += weight != 0 ? weight * bits<float>(out.channels[i]) : 0;
        }
        for (int i = 0; i < 4; i++)
            out.channels[i] = bits<unsigned>((float)sums[i]);
        return out;
    }

    HW_DEVICE texel at_detail(float detail) const {
        const hw_texture_desc &how = image.how;
        detail =
            __builtin_fminf(__builtin_fmaxf(detail + how.mipmapLevelBias, how.minMipmapLevelClamp),
                            how.maxMipmapLevelClamp);
        double x = coarse(__builtin_fminf(__builtin_fmaxf(detail, 0), image.count - 1));
        x = how.mipmapFilterMode == hipFilterModeLinear ? x : __builtin_floor(x + 0.5);
        texel out = {};
#pragma nounroll
        for (int level = (int)x; level < x + 1; level++) {
            texel next = sample(image.levels[level]);
            double weight = x - (level - 1);
            for (int i = 0; i < 4; i++)
                out.channels[i] =
                    level <= x
                        ? next.channels[i]
                        : bits<unsigned>((float)((1 - weight) * bits<float>(out.channels[i]) +
                                                 weight * bits<float>(next.channels[i])));
        }
        return out;
    }

    // The level at which the longer of two steps covers one texel.
    HW_DEVICE float detail_of(const sampler &right, const sampler &below) const {
        double across = 0, down = 0;
        for (int axis = 0; axis < dimensions; axis++) {
            double here = position(image.levels[0], axis);
            double a = right.position(image.levels[0], axis) - here,
                   b = below.position(image.levels[0], axis) - here;
            across += a * a;
            down += b * b;
        }
        return log2f((float)greater(across, down)) / 2;
    }

    HW_DEVICE texel gather(int component) const {
        double weight;
        texel out;
        for (int i = 0; i < 4; i++)
            out.channels[i] =
                corner(image.levels[0], 0x0132 >> 4 * i & 3, weight).channels[component & 3];
        return out;
    }
};

HW_DEVICE sampler flat(hipTextureObject_t object, int dimensions, int layer, double x, double y,
                       double z) {
    const hw_image &image = *HW_BEHIND(hw_image, object);
    return {image, dimensions, layer, image.how.normalizedCoords != 0, false, {x, y, z}};
}

// The point of a cube in the direction (x, y, z), or that which lies `step` away, on the same face.
HW_DEVICE sampler cube(hipTextureObject_t object, int layer, float x, float y, float z,
                       float4 step = float4()) {
    on_cube place =
        on_cube::towards(on_cube::face_towards(x, y, z), x + step.x, y + step.y, z + step.z);
    const hw_image &image = *HW_BEHIND(hw_image, object);
    return {image,
            2,
            6 * layer + place.face,
            true,
            image.how.seamlessCubemap != 0,
            {(place.s + 1) / 2, (place.t + 1) / 2, 0}};
}

template <class Value> struct from_texel {
    static HW_DEVICE Value of(const texel &t, int index = 0) {
        return bits<Value>(t.channels[index]);
    }
};
template <class Component, unsigned Rank> struct from_texel<HIP_vector_type<Component, Rank>> {
    static HW_DEVICE HIP_vector_type<Component, Rank> of(const texel &t) {
        Component components[Rank];
        for (unsigned i = 0; i < Rank; i++)
            components[i] = from_texel<Component>::of(t, i);
        return bits<HIP_vector_type<Component, Rank>>(components);
    }
};

} // namespace hw_port
#endif
#endif
