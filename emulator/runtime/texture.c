// Texture fetches, by the formulas of CUDA's programming guide.
#include "emulator/runtime/halves.h"
#include "emulator/runtime/runtime.h"

#include <math.h>
#include <string.h>

typedef union {
    uint32_t bits;
    int32_t integer;
    float real;
} channel;

enum { OUTSIDE = -1 };

static channel decode(const hw_texture *texture, const char *bytes) {
    channel value = {0};
    memcpy(&value, bytes, texture->channel_bytes);
    unsigned unused = 32 - 8 * texture->channel_bytes;
    if (texture->kind == HW_TEXEL_FLOAT)
        return unused ? (channel){.real = hw_from_half(value.bits)} : value;
    bool is_signed = texture->kind == HW_TEXEL_SIGNED;
    if (is_signed)
        value.integer = (int32_t)(value.bits << unused) >> unused;
    if (texture->normalized_values)
        value.real = fmaxf((float)value.integer / (float)(UINT32_MAX >> (unused + is_signed)), -1);
    return value;
}

static void read_texel(const hw_texture *texture, const int64_t at[3], channel out[4]) {
    memset(out, 0, 4 * sizeof *out);
    bool outside = at[0] == OUTSIDE || at[1] == OUTSIDE || at[2] == OUTSIDE;
    size_t row = at[2] * texture->size[1] + at[1];
    for (size_t i = 0; i < texture->channels; i++) {
        if (outside)
            out[i].real = texture->border[i];
        else
            out[i] = decode(texture, texture->texels + row * texture->pitch +
                                         (at[0] * texture->channels + i) * texture->channel_bytes);
    }
}

// Wrapping and mirroring apply only to normalized coordinates.
static int64_t resolve(const hw_texture *texture, int axis, int64_t index) {
    int64_t size = (int64_t)texture->size[axis];
    hw_edge edge = texture->edges[axis];
    if (edge == HW_EDGE_BORDER)
        return index < 0 || index >= size ? OUTSIDE : index;
    if (edge == HW_EDGE_CLAMP || !texture->normalized_coordinates)
        return CLAMP(index, 0, size - 1);
    int64_t period = edge == HW_EDGE_WRAP ? size : 2 * size;
    index = (index % period + period) % period;
    return index < size ? index : period - 1 - index;
}

static double position_of(const hw_texture *texture, int axis, uint32_t coordinate) {
    double x = (channel){coordinate}.real;
    x = isnan(x) ? 0 : CLAMP(x, -0x1p40, 0x1p40);
    return texture->normalized_coordinates ? x * (double)texture->size[axis] : x;
}

// Weights have eight bits after the point.
static void interpolate(const hw_texture *texture, int dimensions, const uint32_t coordinates[3],
                        int64_t at[3], channel out[4]) {
    double sums[4] = {0};
    for (int corner = 0; corner < 1 << dimensions; corner++) {
        double weight = 1;
        for (int axis = 0; axis < dimensions; axis++) {
            double x =
                floor((position_of(texture, axis, coordinates[axis]) - 0.5) * 256 + 0.5) / 256;
            bool upper = corner >> axis & 1;
            weight *= upper ? x - floor(x) : 1 - (x - floor(x));
            at[axis] = resolve(texture, axis, (int64_t)floor(x) + upper);
        }
        read_texel(texture, at, out);
        for (int i = 0; i < 4 && weight != 0; i++)
            sums[i] += weight * out[i].real;
    }
    for (int i = 0; i < 4; i++)
        out[i].real = (float)sums[i];
}

void hw_emu_texture_fetch(const hw_site *site, uint64_t handle, uint32_t how, uint32_t layer,
                          const uint32_t coordinates[3], uint32_t texel[4]) {
    static __thread uint64_t known_handle, known_in;
    const hw_texture *texture = (const hw_texture *)handle;
    if ((handle != known_handle || known_in != hw_current->serial) &&
        !hw_emu_handle_is_live(texture))
        hw_fail(HW_STATUS_FAULT, site, hw_emu_self,
                "fetch from a texture object that does not exist");
    known_handle = handle;
    known_in = hw_current->serial;

    int dimensions = (int)(how & 3);
    int64_t at[3] = {0, 0, how & HW_FETCH_LAYERED ? MIN(layer, texture->size[2] - 1) : 0};
    channel out[4];
    if (texture->interpolates && !(how & HW_FETCH_BY_INDEX)) {
        interpolate(texture, dimensions, coordinates, at, out);
    } else {
        for (int axis = 0; axis < dimensions; axis++) {
            uint32_t index = coordinates[axis];
            at[axis] =
                !(how & HW_FETCH_BY_INDEX)
                    ? resolve(texture, axis, (int64_t)floor(position_of(texture, axis, index)))
                : index < texture->size[axis] ? (int64_t)index
                                              : OUTSIDE;
        }
        read_texel(texture, at, out);
    }
    memcpy(texel, out, sizeof out);
    // The tags of device code's own variable still tell of its last use.
    hw_set_tags(texel, sizeof out,
                texture->kind == HW_TEXEL_FLOAT || texture->normalized_values ? HW_TYPE_FLOAT
                                                                              : HW_TYPE_INT32);
}
