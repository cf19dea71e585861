// cuRAND's host API with its default generator, XORWOW, for originals. Ports bring their own.
#include "emulator/runtime/blas.h"

#include <math.h>

enum { LANES = 4096, WORDS = 5, BITS = 32 * WORDS, WEYL_STEP = 362437 };
enum {
    NOT_MADE = 101,
    ODD_COUNT = 105,
    DEFAULT_TYPE = 100,
    XORWOW,
    BEST_ORDER = 100,
    DEFAULT_ORDER,
    LEGACY_ORDER = 103
};

typedef struct {
    uint32_t v[WORDS], weyl;
} state;

// Results are dealt in turn from subsequences that lie 2^67 numbers apart.
typedef struct {
    hw_blas handle;
    bool is_on_host, is_started;
    uint64_t seed, offset, turn;
    state lanes[LANES];
} generator;

static uint32_t next(state *s) {
    uint32_t t = s->v[0] ^ s->v[0] >> 2;
    memmove(s->v, s->v + 1, sizeof s->v - sizeof t);
    s->v[4] = s->v[3] ^ s->v[3] << 4 ^ t ^ t << 1;
    return s->v[4] + (s->weyl += WEYL_STEP);
}

// Some steps, as what they make of each bit.
typedef struct {
    state of[BITS];
} leap;

static state after(const leap *l, state s) {
    state result = {{0}, s.weyl};
    for (int bit = 0; bit < BITS; bit++)
        for (int i = 0; s.v[bit / 32] >> bit % 32 & 1 && i < WORDS; i++)
            result.v[i] ^= l->of[bit].v[i];
    return result;
}

static void start(generator *g) {
    uint32_t low = 1099087573U * ((uint32_t)g->seed ^ 0xaad26b49),
             high = 2591861531U * ((uint32_t)(g->seed >> 32) ^ 0xf7dcefdd);
    uint64_t rounds = g->offset / LANES;
    state s = {{123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
               6615241 + low + high + (uint32_t)rounds * WEYL_STEP};
    leap l = {0};
    for (int bit = 0; bit < BITS; bit++)
        l.of[bit].v[bit / 32] = 1U << bit % 32, next(&l.of[bit]);
    for (int power = 0; power < 67; power++, rounds /= 2) {
        const leap half = l;
        s = rounds % 2 ? after(&half, s) : s;
        for (int bit = 0; bit < BITS; bit++)
            l.of[bit] = after(&half, half.of[bit]);
    }
    g->turn = g->offset % LANES;
    for (uint64_t lane = 0; lane < LANES; lane++, s = after(&l, s)) {
        g->lanes[lane] = s;
        if (lane < g->turn)
            next(&g->lanes[lane]);
    }
    g->is_started = true;
}

static int create(generator **made, int type, bool is_on_host) {
    if (type != DEFAULT_TYPE && type != XORWOW)
        hw_emu_stop_unmodelled("a generator of cuRAND's other than XORWOW");
    (*made = hw_emu_handle_new(sizeof **made))->is_on_host = is_on_host;
    return SUCCESS;
}

int curandSetGeneratorOrdering(generator *g, int order) {
    if (order != BEST_ORDER && order != DEFAULT_ORDER && order != LEGACY_ORDER)
        hw_emu_stop_unmodelled("this order of cuRAND's");
    return hw_emu_handle_is_live(g) ? SUCCESS : NOT_MADE;
}

typedef enum { WORD, UNIFORM, NORMAL } shape;

static double fraction(state *s, hw_element type) {
    uint64_t x = next(s);
    return type == FLOAT ? (float)x * 0x1p-32F + 0x1p-33F
                         : (double)(x ^ (uint64_t)next(s) << 21) * 0x1p-53 + 0x1p-54;
}

static int generate(generator *g, hw_element type, shape how, void *results, size_t count,
                    double mean, double spread) {
    if (!hw_emu_handle_is_live(g) || (how == NORMAL && count % 2))
        return hw_emu_handle_is_live(g) ? ODD_COUNT : NOT_MADE;
    HW_BLAS_CALL(&g->handle);
    if (!g->is_on_host)
        hw_blas_check("the results", results, count * hw_element_size(type));
    if (!g->is_started)
        start(g);
    for (size_t i = 0; i < count; i++) {
        state *s = &g->lanes[g->turn++ % LANES];
        if (how != NORMAL) {
            hw_write_real(type, results, i, how == WORD ? next(s) : fraction(s, type));
            continue;
        }
        double radius = spread * sqrt(-2 * log(fraction(s, type)));
        double angle = 2 * G_PI * fraction(s, type);
        hw_write_real(type, results, i++, mean + radius * sin(angle));
        hw_write_real(type, results, i, mean + radius * cos(angle));
    }
    if (!g->is_on_host)
        hw_blas_wrote(type, results, count);
    return SUCCESS;
}

// clang-format off
#define SETTER(name, Type, field, restarts) int curandSet##name(generator *g, Type value) { return hw_emu_handle_is_live(g) ? (g->field = value, g->is_started &= !(restarts), SUCCESS) : NOT_MADE; }
SETTER(PseudoRandomGeneratorSeed, uint64_t, seed, true)
SETTER(GeneratorOffset, uint64_t, offset, true)
SETTER(Stream, void *, handle.stream, false)
int curandCreateGenerator(generator **made, int type) { return create(made, type, false); }
int curandCreateGeneratorHost(generator **made, int type) { return create(made, type, true); }
int curandDestroyGenerator(generator *g) { return hw_emu_handle_free(g) ? SUCCESS : NOT_MADE; }
int curandGenerate(generator *g, void *results, size_t count) { return generate(g, INT32, WORD, results, count, 0, 0); }
int curandGenerateUniform(generator *g, void *results, size_t count) { return generate(g, FLOAT, UNIFORM, results, count, 0, 0); }
int curandGenerateUniformDouble(generator *g, void *results, size_t count) { return generate(g, DOUBLE, UNIFORM, results, count, 0, 0); }
int curandGenerateNormal(generator *g, void *results, size_t count, float mean, float spread) { return generate(g, FLOAT, NORMAL, results, count, mean, spread); }
int curandGenerateNormalDouble(generator *g, void *results, size_t count, double mean, double spread) { return generate(g, DOUBLE, NORMAL, results, count, mean, spread); }
// clang-format on
