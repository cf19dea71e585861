// Textures and surfaces, by the formulas of CUDA's programming guide.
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

// A fetch from one level.
typedef struct {
    const hw_texture *texture;
    const hw_level *level;
    int dimensions;
    bool is_normalized;
    size_t layer;
    double at[3];
    bool is_seamless;
} fetch;

// Of each face of a cube, the axes that s and t run along, counted from 1, and negative if they run
// against them.
static const int faces[6][2] = {{-3, -2}, {3, -2}, {1, 3}, {1, -3}, {1, -2}, {-1, -2}};

// Where the direction `to` meets the plane of the face that `towards` points at.
static fetch on_cube(const hw_texture *t, size_t cube, const double towards[3],
                     const double to[3]) {
    double x = fabs(towards[0]), y = fabs(towards[1]), z = fabs(towards[2]);
    int major = x > y && x > z ? 0 : y > z ? 1 : 2, face = 2 * major + (towards[major] < 0);
    fetch flat = {t, t->levels, 2, true, 6 * cube + face, {0}, t->is_seamless};
    for (int i = 0; i < 2; i++) {
        int way = faces[face][i];
        flat.at[i] = ((way < 0 ? -1 : 1) * to[abs(way) - 1] / fabs(to[major]) + 1) / 2;
    }
    return flat;
}

static void read_texel(const fetch *f, const int64_t at[3], channel out[4]) {
    const hw_texture *texture = f->texture;
    memset(out, 0, 4 * sizeof *out);
    bool outside = at[0] == OUTSIDE || at[1] == OUTSIDE || at[2] == OUTSIDE;
    size_t row = (at[2] + MIN(f->layer, f->level->size[2] - 1)) * f->level->size[1] + at[1];
    for (size_t i = 0; i < texture->channels; i++) {
        if (outside)
            out[i].real = texture->border[i];
        else
            out[i] = decode(texture, f->level->texels + row * f->level->pitch +
                                         (at[0] * texture->channels + i) * texture->channel_bytes);
        if (texture->is_srgb && texture->normalized_values && !outside && i < 3)
            out[i].real = out[i].real <= 0.04045f ? out[i].real / 12.92f
                                                  : powf((out[i].real + 0.055f) / 1.055f, 2.4f);
    }
}

// Wrapping and mirroring apply only to normalized coordinates.
static int64_t resolve(const fetch *f, int axis, int64_t index) {
    int64_t size = (int64_t)f->level->size[axis];
    hw_edge edge = f->is_seamless ? HW_EDGE_CLAMP : f->texture->edges[axis];
    if (edge == HW_EDGE_BORDER)
        return index < 0 || index >= size ? OUTSIDE : index;
    if (edge == HW_EDGE_CLAMP || !f->is_normalized)
        return CLAMP(index, 0, size - 1);
    int64_t period = edge == HW_EDGE_WRAP ? size : 2 * size;
    index = (index % period + period) % period;
    return index < size ? index : period - 1 - index;
}

static double position_of(const fetch *f, int axis) {
    double x = isnan(f->at[axis]) ? 0 : CLAMP(f->at[axis], -0x1p40, 0x1p40);
    return f->is_normalized ? x * (double)f->level->size[axis] : x;
}

// Weights have eight bits after the point. A coordinate that rounds otherwise may give the next
// one.
static double in_steps(double x) {
    double steps = floor(x * 256 + 0.5);
    if (hw_emu_blurring && steps != x * 256)
        steps += hw_emu_blurring % 2 ? 1 : -1;
    return steps / 256;
}

static void read_nearest(const fetch *f, channel out[4]) {
    int64_t at[3] = {0};
    for (int axis = 0; axis < f->dimensions; axis++)
        at[axis] = resolve(f, axis, (int64_t)floor(position_of(f, axis)));
    read_texel(f, at, out);
}

// Past the edge of a face lies the next one, and past its corner the mean of three.
static void read_seamlessly(const fetch *f, const int64_t at[3], channel out[4]) {
    int64_t size = (int64_t)f->level->size[0], x = CLAMP(at[0], 0, size - 1),
            y = CLAMP(at[1], 0, size - 1);
    if (x != at[0] && y != at[1]) {
        channel three[3][4];
        read_seamlessly(f, (int64_t[3]){x, y}, three[0]);
        read_seamlessly(f, (int64_t[3]){at[0], y}, three[1]);
        read_seamlessly(f, (int64_t[3]){x, at[1]}, three[2]);
        for (int i = 0; i < 4; i++)
            out[i].real = (three[0][i].real + three[1][i].real + three[2][i].real) / 3;
        return;
    }
    size_t face = f->layer % 6;
    double direction[3] = {0};
    direction[face / 2] = face % 2 ? -1 : 1;
    for (int i = 0; i < 2; i++)
        direction[abs(faces[face][i]) - 1] =
            (faces[face][i] < 0 ? -1 : 1) * ((double)(2 * at[i] + 1) / (double)size - 1);
    fetch next = on_cube(f->texture, f->layer / 6, direction, direction);
    next.level = f->level;
    read_nearest(&next, out);
}

// Reads one of the texels around the point, and returns its weight.
static double read_corner(const fetch *f, int corner, channel out[4]) {
    int64_t at[3] = {0};
    double weight = 1;
    for (int axis = 0; axis < f->dimensions; axis++) {
        double x = in_steps(position_of(f, axis) - 0.5);
        bool upper = corner >> axis & 1;
        weight *= upper ? x - floor(x) : 1 - (x - floor(x));
        at[axis] = (int64_t)floor(x) + upper;
        at[axis] = f->is_seamless ? at[axis] : resolve(f, axis, at[axis]);
    }
    (f->is_seamless ? read_seamlessly : read_texel)(f, at, out);
    return weight;
}

static void sample(const fetch *f, channel out[4]) {
    if (!f->texture->interpolates) {
        read_nearest(f, out);
        return;
    }
    double sums[4] = {0};
    for (int corner = 0; corner < 1 << f->dimensions; corner++) {
        double weight = read_corner(f, corner, out);
        for (int i = 0; i < 4 && weight != 0; i++)
            sums[i] += weight * out[i].real;
    }
    for (int i = 0; i < 4; i++)
        out[i].real = (float)sums[i];
}

static void sample_levels(fetch f, float detail, channel out[4]) {
    const hw_texture *t = f.texture;
    detail = fminf(fmaxf(detail + t->level_bias, t->lowest_level), t->highest_level);
    double level = in_steps(CLAMP(detail, 0, (float)t->level_count - 1));
    level = t->mixes_levels ? level : floor(level + 0.5);
    f.level = &t->levels[(int)level];
    sample(&f, out);
    double share = level - floor(level);
    if (share == 0)
        return;
    channel coarser[4];
    f.level++;
    sample(&f, coarser);
    for (int i = 0; i < 4; i++)
        out[i].real = (float)((1 - share) * out[i].real + share * coarser[i].real);
}

// The point at `numbers`, moved by `step` if that is not NULL. On a cube it stays on its face.
static fetch point_of(const hw_texture *t, uint32_t how, uint32_t layer, const channel *numbers,
                      const channel *step) {
    fetch f = {t, t->levels, (int)(how & 3), t->normalized_coordinates, layer, {0}, false};
    double towards[3];
    for (int axis = 0; axis < 3; axis++) {
        towards[axis] = numbers[axis].real;
        f.at[axis] = towards[axis] + (step ? step[axis].real : 0);
    }
    return how & HW_FETCH_CUBE ? on_cube(t, layer, towards, f.at) : f;
}

// The level at which the longer of two steps covers one texel.
static float detail_of(const fetch *f, uint32_t how, const channel *numbers) {
    double longest = 0;
    for (const channel *step = numbers + 3; step < numbers + 9; step += 3) {
        fetch moved = point_of(f->texture, how, 0, numbers, step);
        double length = 0;
        for (int axis = 0; axis < f->dimensions; axis++)
            length = hypot(length, position_of(&moved, axis) - position_of(f, axis));
        longest = fmax(longest, length);
    }
    return (float)log2(longest);
}

static const hw_texture *image_of(const hw_site *site, uint64_t handle, const char *kind) {
    static __thread uint64_t known_handle, known_in;
    if ((handle != known_handle || known_in != hw_current->serial) &&
        !hw_emu_handle_is_live((const void *)handle))
        hw_fail(HW_STATUS_FAULT, site, hw_emu_self, "%s object that does not exist", kind);
    known_handle = handle;
    known_in = hw_current->serial;
    return (const hw_texture *)handle;
}

void hw_emu_texture_fetch(const hw_site *site, uint64_t handle, uint32_t how, uint32_t layer,
                          const uint32_t *coordinates, uint32_t texel[4]) {
    const hw_texture *texture = image_of(site, handle, "fetch from a texture");
    const channel *numbers = (const channel *)coordinates;
    fetch f = point_of(texture, how, layer, numbers, NULL);
    channel out[4], one[4];
    if (how & HW_FETCH_BY_INDEX) {
        int64_t at[3] = {0};
        for (int axis = 0; axis < f.dimensions; axis++)
            at[axis] =
                coordinates[axis] < f.level->size[axis] ? (int64_t)coordinates[axis] : OUTSIDE;
        read_texel(&f, at, out);
    } else if (how & HW_FETCH_GATHER) {
        for (int i = 0; i < 4; i++) {
            read_corner(&f, (int[]){2, 3, 1, 0}[i], one);
            out[i] = one[how / HW_FETCH_COMPONENT % 4];
        }
    } else {
        sample_levels(f,
                      how & HW_FETCH_GRADIENTS ? detail_of(&f, how, numbers)
                      : how & HW_FETCH_LEVEL   ? numbers[3].real
                                               : 0,
                      out);
    }
    memcpy(texel, out, sizeof out);
    // The tags of device code's own variable still tell of its last use.
    hw_set_tags(texel, sizeof out,
                texture->kind == HW_TEXEL_FLOAT || texture->normalized_values ? HW_TYPE_FLOAT
                                                                              : HW_TYPE_INT32);
}

void *hw_emu_surface_place(const hw_site *site, uint64_t handle, uint32_t how, uint32_t layer,
                           const uint32_t coordinates[3], uint32_t bytes) {
    const hw_level *level = image_of(site, handle, "access to a surface")->levels;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an image has a level
    const int64_t last[] = {(int64_t)level->pitch - bytes, (int64_t)level->size[1] - 1,
                            (int64_t)level->size[2] - 1};
    int64_t at[] = {(int32_t)coordinates[0], (int32_t)coordinates[1],
                    (int32_t)(coordinates[2] + layer)};
    if (at[0] % bytes)
        hw_fail(HW_STATUS_FAULT, site, hw_emu_self, "misaligned access to a surface");
    for (int axis = 0; axis < 3; axis++) {
        if (at[axis] >= 0 && at[axis] <= last[axis])
            continue;
        if (how & HW_FETCH_OR_ZERO)
            return NULL;
        if (!(how & HW_FETCH_OR_NEAREST))
            hw_fail(HW_STATUS_FAULT, site, hw_emu_self, "out-of-bounds access to a surface");
        at[axis] = CLAMP(at[axis], 0, last[axis]);
    }
    return level->texels + (at[2] * level->size[1] + at[1]) * level->pitch + at[0];
}
