/* Products with a weight matrix that is packed once and used at every step.
 *
 * A strip is LANES rows of the matrix, transposed: one vector per term. Multiplying by it gives
 * LANES neighbouring outputs for each input row, with no sum across lanes. */
#pragma once

#include "../simd.h"

#include <stdbool.h>

/* The extra vector keeps strips that are read together out of each other's cache sets. */
INLINE int64_t strip_length(int64_t terms) {
    return terms + 1;
}

#if LANES == 16
#define ZIP_LOW 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define ZIP_HIGH 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31
#elif LANES == 8
#define ZIP_LOW 0, 8, 1, 9, 2, 10, 3, 11
#define ZIP_HIGH 4, 12, 5, 13, 6, 14, 7, 15
#else
#define ZIP_LOW 0, 4, 1, 5
#define ZIP_HIGH 2, 6, 3, 7
#endif

#define UNROLLED _Pragma("GCC unroll 16")

/* Interleaving the two halves log2(LANES) times transposes a square. */
INLINE void transpose_square(vec *to, const float *from, int64_t stride) {
    vec rows[LANES], zipped[LANES];
    UNROLLED for (int i = 0; i < LANES; i++) rows[i] = load_some(from + i * stride, LANES);
    UNROLLED for (int round = 0; round < __builtin_ctz(LANES); round++) {
        UNROLLED for (int i = 0; i < LANES; i += 2) {
            zipped[i] = __builtin_shufflevector(rows[i / 2], rows[(i + LANES) / 2], ZIP_LOW);
            zipped[i + 1] = __builtin_shufflevector(rows[i / 2], rows[(i + LANES) / 2], ZIP_HIGH);
        }
        UNROLLED for (int i = 0; i < LANES; i++) rows[i] = zipped[i];
    }
    UNROLLED for (int i = 0; i < LANES; i++) to[i] = rows[i];
}

/* Packs min(rows, LANES) rows of `terms` weights each, and pads with zeros. */
static inline void pack_strip(vec *strip, const float *weights, int64_t rows, int64_t terms) {
    int64_t k = 0;
    for (; rows >= LANES && k + LANES <= terms; k += LANES)
        transpose_square(strip + k, weights + k, terms);
    for (; k < terms; k++)
        for (int lane = 0; lane < LANES; lane++)
            strip[k][lane] = lane < rows ? weights[lane * terms + k] : 0;
}

/* out[strip * out_stride + row] = in[row] times that strip */
typedef struct product {
    vec *out;
    const float *in;
    const vec *strips;
    int64_t out_stride, in_stride, terms;
} product;

/* The largest tile whose sums fit the registers: 32 with AVX-512, and otherwise 16. */
enum { TILE_ROWS = 6, WIDE_TILE = 4, FULL_TILE = LANES == 16 ? 4 : 2 };

INLINE void multiply_tile(const product *p, int64_t row, int rows, int64_t strip, int strips) {
    const int64_t length = strip_length(p->terms);
    const float *in = p->in + row * p->in_stride;
    const vec *weights = p->strips + strip * length;
    vec sums[TILE_ROWS][WIDE_TILE];
    UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int s = 0; s < strips; s++) sums[r][s] =
        splat(0);
    for (int64_t k = 0; k < p->terms; k++) {
        UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int s = 0; s < strips; s++)
            sums[r][s] += in[r * p->in_stride + k] * weights[s * length + k];
    }
    vec *out = p->out + strip * p->out_stride + row;
    const int64_t out_stride = p->out_stride;
    UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int s = 0; s < strips; s++)
        out[s * out_stride + r] = sums[r][s];
}

/* A panel of strips stays in cache while all the rows go past it. */
INLINE void multiply_panel(const product *p, int64_t rows, int64_t strip, int strips) {
    int64_t row = 0;
    for (; row + TILE_ROWS <= rows; row += TILE_ROWS)
        multiply_tile(p, row, TILE_ROWS, strip, strips);
    if (row + 4 <= rows) {
        multiply_tile(p, row, 4, strip, strips);
        row += 4;
    }
    if (row + 2 <= rows) {
        multiply_tile(p, row, 2, strip, strips);
        row += 2;
    }
    if (row < rows)
        multiply_tile(p, row, 1, strip, strips);
}

/* Going `backwards` every other time starts on the weights that are still in cache. */
static inline void multiply_strips(const product *p, int64_t rows, int64_t first, int64_t end,
                                   bool backwards) {
    const int width = rows == 1 ? WIDE_TILE : FULL_TILE;
    const int64_t panels = (end - first) / width;
    for (int64_t i = 0; i < panels; i++) {
        const int64_t strip = first + (backwards ? panels - 1 - i : i) * width;
        if (rows == 1)
            multiply_tile(p, 0, 1, strip, WIDE_TILE);
        else
            multiply_panel(p, rows, strip, FULL_TILE);
    }
    for (int64_t strip = first + panels * width; strip < end; strip++)
        multiply_panel(p, rows, strip, 1);
}
