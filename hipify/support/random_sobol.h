// cuRAND's direction vectors for Sobol's sequences. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_RANDOM_SOBOL_H
#define HW_SUPPORT_RANDOM_SOBOL_H
#include "random_engines.h"
#if defined(HW_RANDOM) && __has_include(<hiprand/hiprand.h>)
#include <hiprand/hiprand.h>
#include <stdlib.h>
#include <string.h>

enum { HW_SOBOL_DIMENSIONS = 20000 };

// The 32-bit sequences have the upper halves of the constant and of the first 32 directions.
typedef struct hw_sobol_axis {
    uint64_t constant, directions[64];
} hw_sobol_axis;

HW_RANDOM uint64_t hw_sobol_point(const hw_sobol_axis *axis, uint64_t index) {
    uint64_t point = axis->constant;
    for (uint64_t gray = index ^ index >> 1; gray; gray &= gray - 1)
        point ^= axis->directions[__builtin_ctzll(gray)];
    return point;
}

// The plain vectors are Joe and Kuo's, which hipRAND has too. Its scrambled ones are others.
#if HIP_VERSION >= 60000000
// cuRAND scrambles with the words of its default generator from seed 0, in its default order.
// After the first word, each two make a wide one. This gives some of those, from `first` on.
static inline void hw_scrambling_words(uint64_t *words, uint64_t first, uint64_t count) {
    const uint64_t lanes = 4096, start = 1 + 2 * first;
    hw_xorwow_state head = hw_xorwow_seeded(0);
    hw_xorwow_skip(&head, start / lanes);
    memset(words, 0, count * sizeof *words);
    for (uint64_t lane = 0; lane < lanes; lane++, hw_xorwow_skip_subsequences(&head, 1)) {
        hw_xorwow_state s = head;
        for (uint64_t at = start - start % lanes + lane; at < start + 2 * count; at += lanes) {
            uint64_t word = hw_xorwow_next(&s);
            if (at >= start)
                words[(at - start) / 2] |= word << (at - start) % 2 * 32;
        }
    }
}

static inline void hw_scramble_constants(uint64_t *constants, unsigned count) {
    hw_scrambling_words(constants, 64 * HW_SOBOL_DIMENSIONS, count);
}

// Multiplies by a triangular matrix over bits, whose diagonal is ones: each bit is changed by
// those above it that its row has.
static inline uint64_t hw_scrambled(uint64_t direction, const uint64_t rows[64]) {
    uint64_t product = direction;
    for (int i = 1; i < 64; i++)
        product ^= (uint64_t)__builtin_parityll((rows[i] & direction) >> (64 - i)) << (63 - i);
    return product;
}

static inline hiprandStatus_t hw_sobol_axes(hw_sobol_axis *axes, unsigned count, int is_scrambled) {
    hiprandDirectionVectors64_t *plain;
    hiprandStatus_t status =
        hiprandGetDirectionVectors64(&plain, HIPRAND_DIRECTION_VECTORS_64_JOEKUO6);
    if (status != HIPRAND_STATUS_SUCCESS)
        return status;
    uint64_t *rows = NULL;
    if (is_scrambled) {
        if (!(rows = (uint64_t *)malloc(count * sizeof *axes)))
            return HIPRAND_STATUS_ALLOCATION_FAILED;
        hw_scrambling_words(rows, 0, 64 * count);
        hw_scramble_constants(rows + 64 * count, count);
    }
    for (unsigned d = 0; d < count; d++) {
        axes[d].constant = rows ? rows[64 * count + d] : 0;
        for (int i = 0; i < 64; i++)
            axes[d].directions[i] = rows ? hw_scrambled(plain[d][i], rows + 64 * d) : plain[d][i];
    }
    free(rows);
    return HIPRAND_STATUS_SUCCESS;
}

// The tables that a program may ask for are made once, and kept until it ends.
typedef struct hw_scrambled_tables {
    unsigned long long directions64[HW_SOBOL_DIMENSIONS][64], constants64[HW_SOBOL_DIMENSIONS];
    unsigned directions32[HW_SOBOL_DIMENSIONS][32], constants32[HW_SOBOL_DIMENSIONS];
} hw_scrambled_tables;

static inline hw_scrambled_tables *hw_make_scrambled_tables(void) {
    hw_sobol_axis *axes = (hw_sobol_axis *)malloc(HW_SOBOL_DIMENSIONS * sizeof *axes);
    hw_scrambled_tables *tables = NULL;
    if (axes && hw_sobol_axes(axes, HW_SOBOL_DIMENSIONS, 1) == HIPRAND_STATUS_SUCCESS)
        tables = (hw_scrambled_tables *)malloc(sizeof *tables);
    for (unsigned d = 0; tables && d < HW_SOBOL_DIMENSIONS; d++) {
        tables->constants64[d] = axes[d].constant;
        tables->constants32[d] = (unsigned)(axes[d].constant >> 32);
        memcpy(tables->directions64[d], axes[d].directions, sizeof axes->directions);
        for (int i = 0; i < 32; i++)
            tables->directions32[d][i] = (unsigned)(axes[d].directions[i] >> 32);
    }
    free(axes);
    return tables;
}

static inline hw_scrambled_tables *hw_the_scrambled_tables(void) {
    static hw_scrambled_tables *kept;
    hw_scrambled_tables *found = __atomic_load_n(&kept, __ATOMIC_ACQUIRE);
    if (found)
        return found;
    hw_scrambled_tables *made = hw_make_scrambled_tables();
    if (__atomic_compare_exchange_n(&kept, &found, made, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        return made;
    free(made);
    return found;
}

#define HW_SCRAMBLED(name, Result, member)                                                         \
    static inline hiprandStatus_t name(Result **result) {                                          \
        hw_scrambled_tables *tables = hw_the_scrambled_tables();                                   \
        *result = tables ? tables->member : NULL;                                                  \
        return tables ? HIPRAND_STATUS_SUCCESS : HIPRAND_STATUS_ALLOCATION_FAILED;                 \
    }
#define HW_TABLES(bits, Word)                                                                      \
    HW_SCRAMBLED(hw_scramble_constants##bits, Word, constants##bits)                               \
    HW_SCRAMBLED(hw_scrambled_directions##bits, hiprandDirectionVectors##bits##_t,                 \
                 directions##bits)                                                                 \
    static inline hiprandStatus_t hw_sobol_directions##bits(                                       \
        hiprandDirectionVectors##bits##_t **vectors, hiprandDirectionVectorSet_t set) {            \
        if (set == HIPRAND_SCRAMBLED_DIRECTION_VECTORS_##bits##_JOEKUO6)                           \
            return hw_scrambled_directions##bits(vectors);                                         \
        return set == HIPRAND_DIRECTION_VECTORS_##bits##_JOEKUO6                                   \
                   ? hiprandGetDirectionVectors##bits(vectors, set)                                \
                   : HIPRAND_STATUS_OUT_OF_RANGE;                                                  \
    }
HW_TABLES(32, unsigned)
HW_TABLES(64, unsigned long long)
#undef HW_TABLES
#undef HW_SCRAMBLED
#else
#define hw_sobol_axes(axes, count, is_scrambled) HIPRAND_STATUS_TYPE_ERROR
#endif

#endif
#endif
