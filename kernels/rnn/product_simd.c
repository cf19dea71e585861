/* The cpu's "rnn.product". It runs on the kernels' own threads, which a BLAS would compete with.
 * Each thread packs blocks of A and B for its own part of C, so none waits for another. */
#include "strips.h"
#include "team.h"

enum {
    TILE_COLUMNS = FULL_TILE * LANES,
    DEPTH = 256, /* terms in a block, so that a tile of B stays in the first cache */
    BLOCK_ROWS = 20 * TILE_ROWS, /* of A, which stay in the second */
    BLOCK_COLUMNS = 1024,
    PACKED_B = DEPTH * BLOCK_COLUMNS / LANES,
    PACKED = PACKED_B + DEPTH * BLOCK_ROWS / LANES, /* vectors for each thread */
    TERMS_PER_THREAD = 1 << 19,
};

typedef struct plan {
    hw_gemm_args g;
    vec *packed;
} plan;

static range block_at(int64_t first, int64_t length, int64_t end) {
    return (range){first, smaller(first + length, end)};
}

/* [tile][term][TILE_ROWS]. A tile's missing rows repeat the last. */
static void pack_a(float *to, const hw_gemm_args *g, range rows, range terms) {
    const int64_t row_step = g->transpose_a ? 1 : g->lda, term_step = g->transpose_a ? g->lda : 1;
    const int64_t depth = terms.end - terms.first, at_once = g->transpose_a ? 8 : DEPTH;
    for (int64_t start = 0; start < depth; start += at_once)
        for (int64_t top = rows.first; top < rows.end; top += TILE_ROWS) {
            const float *from[TILE_ROWS];
            UNROLLED for (int r = 0; r < TILE_ROWS; r++) from[r] =
                (const float *)g->a + smaller(top + r, rows.end - 1) * row_step +
                terms.first * term_step;
            float *tile = to + (top - rows.first) * depth;
            const int64_t end = smaller(start + at_once, depth);
            if (g->transpose_a && top + TILE_ROWS <= rows.end)
                for (int64_t k = start; k < end; k++)
                    memcpy(tile + k * TILE_ROWS, from[0] + k * term_step, sizeof(float[TILE_ROWS]));
            else
                for (int64_t k = start; k < end; k++)
                    UNROLLED for (int r = 0; r < TILE_ROWS; r++) tile[k * TILE_ROWS + r] =
                        from[r][k * term_step];
        }
}

/* [tile][term][FULL_TILE], padded with zeros. */
static void pack_b(vec *to, const hw_gemm_args *g, range columns, range terms) {
    enum { AT_ONCE = 8 };
    const int64_t depth = terms.end - terms.first;
    for (int64_t start = 0; start < depth; start += AT_ONCE)
        for (int64_t left = columns.first; left < columns.end; left += TILE_COLUMNS)
            for (int64_t k = start; k < smaller(start + AT_ONCE, depth); k++) {
                const float *from = (const float *)g->b + (terms.first + k) * g->ldb;
                vec *tile = to + (left - columns.first) / LANES * depth;
                UNROLLED for (int64_t s = 0; s < FULL_TILE; s++) {
                    const int64_t column = left + s * LANES;
                    tile[k * FULL_TILE + s] = column < columns.end
                                                  ? load_some(from + column, columns.end - column)
                                                  : splat(0);
                }
            }
}

static void multiply_packed(const hw_gemm_args *g, const float *a, const vec *b, int64_t depth,
                            range rows, range columns, bool adds) {
    vec sums[TILE_ROWS][FULL_TILE] = {0};
    float *c = (float *)g->c + rows.first * g->ldc + columns.first;
    const int64_t height = rows.end - rows.first, width = columns.end - columns.first;
    for (int64_t r = 0; r < height; r++) {
        __builtin_prefetch(c + r * g->ldc, 1);
        __builtin_prefetch(c + r * g->ldc + width - 1, 1);
    }
    _Pragma("GCC unroll 4") for (int64_t k = 0; k < depth; k++) {
        UNROLLED for (int r = 0; r < TILE_ROWS; r++) UNROLLED for (int s = 0; s < FULL_TILE; s++)
            sums[r][s] += a[k * TILE_ROWS + r] * b[k * FULL_TILE + s];
    }
    UNROLLED for (int r = 0; r < TILE_ROWS; r++) UNROLLED for (int64_t s = 0; s < FULL_TILE; s++) {
        const int64_t count = width - s * LANES;
        if (r < height && count > 0) {
            float *to = c + r * g->ldc + s * LANES;
            store_some(to, sums[r][s] + (adds ? load_some(to, count) : splat(0)), count);
        }
    }
}

static void multiply_block(const hw_gemm_args *g, vec *packed, range rows, range columns,
                           range terms) {
    float *a = (float *)(packed + PACKED_B);
    const int64_t depth = terms.end - terms.first;
    pack_b(packed, g, columns, terms);
    for (int64_t first = rows.first; first < rows.end; first += BLOCK_ROWS) {
        const range block = block_at(first, BLOCK_ROWS, rows.end);
        pack_a(a, g, block, terms);
        for (int64_t left = columns.first; left < columns.end; left += TILE_COLUMNS)
            for (int64_t top = first; top < block.end; top += TILE_ROWS)
                multiply_packed(
                    g, a + (top - first) * depth, packed + (left - columns.first) / LANES * depth,
                    depth, block_at(top, TILE_ROWS, block.end),
                    block_at(left, TILE_COLUMNS, columns.end), g->beta != 0 || terms.first > 0);
    }
}

/* With one row of A, each element of B is used once, and packing would not pay. */
static void multiply_row(const hw_gemm_args *g, range columns) {
    float *restrict c = g->c;
    for (int64_t j = columns.first; g->beta == 0 && j < columns.end; j++)
        c[j] = 0;
    for (int64_t k = 0; k < g->k; k++) {
        const float a = ((const float *)g->a)[g->transpose_a ? k * g->lda : k];
        const float *restrict b = (const float *)g->b + k * g->ldb;
        for (int64_t j = columns.first; j < columns.end; j++)
            c[j] += a * b[j];
    }
}

static range tiles_of(int64_t length, int64_t tile, int32_t rank, int32_t size) {
    const range own = share_of((length + tile - 1) / tile, rank, size);
    return (range){own.first * tile, smaller(own.end * tile, length)};
}

static void work(void *data, int32_t rank, int32_t size) {
    const plan *plan = data;
    const hw_gemm_args *g = &plan->g;
    const bool by_rows = g->m > g->n;
    const range rows = by_rows ? tiles_of(g->m, TILE_ROWS, rank, size) : (range){0, g->m};
    const range columns = by_rows ? (range){0, g->n} : tiles_of(g->n, TILE_COLUMNS, rank, size);
    if (g->m == 1) {
        multiply_row(g, columns);
        return;
    }
    for (int64_t left = columns.first; left < columns.end; left += BLOCK_COLUMNS)
        for (int64_t k = 0; k < g->k; k += DEPTH)
            multiply_block(g, plan->packed + (int64_t)rank * PACKED, rows,
                           block_at(left, BLOCK_COLUMNS, columns.end), block_at(k, DEPTH, g->k));
}

hw_status FOR_THIS_LEVEL(queue_rnn_product)(hw_stream *stream, const void *args) {
    plan p = {.g = *(const hw_gemm_args *)args};
    const int32_t threads =
        fmin(1 + (double)p.g.m * p.g.n * p.g.k / TERMS_PER_THREAD, hw_cpu_threads());
    HW_TRY(hw_stream_scratch(stream, threads * sizeof(vec[PACKED]), (void **)&p.packed));
    return queue_team(stream, threads, work, &p, sizeof p);
}
