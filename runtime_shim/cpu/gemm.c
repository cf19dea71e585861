/* The portable matrix product on the cpu. */
#include "../cpu.h"
#include "queue.h"

/* The kernel takes C a tile at a time, and B through a dense buffer, so that its inner
 * loop is a vector one whatever the transposes and strides. */
enum { TILE = 32 };

static int64_t tiles_across(int64_t length) {
    return (length + TILE - 1) / TILE;
}

static int tile_extent(int64_t length, int64_t start) {
    return length - start < TILE ? length - start : TILE;
}

#define DEFINE_TILE_PRODUCT(name, T)                                                               \
    static void name(const hw_gemm_args *g, int64_t top, int64_t left) {                           \
        const int64_t a_row = g->transpose_a ? 1 : g->lda, a_term = g->transpose_a ? g->lda : 1;   \
        const int64_t b_term = g->transpose_b ? 1 : g->ldb,                                        \
                      b_column = g->transpose_b ? g->ldb : 1;                                      \
        const int rows = tile_extent(g->m, top), columns = tile_extent(g->n, left);                \
        T sums[TILE][TILE] = {0}, b[TILE][TILE] = {0};                                             \
        for (int64_t first = 0; first < g->k; first += TILE) {                                     \
            const int terms = tile_extent(g->k, first);                                            \
            for (int k = 0; k < terms; k++)                                                        \
                for (int j = 0; j < columns; j++)                                                  \
                    b[k][j] = ((const T *)g->b)[(first + k) * b_term + (left + j) * b_column];     \
            for (int i = 0; i < rows; i++)                                                         \
                for (int k = 0; k < terms; k++) {                                                  \
                    const T a = ((const T *)g->a)[(top + i) * a_row + (first + k) * a_term];       \
                    for (int j = 0; j < TILE; j++)                                                 \
                        sums[i][j] += a * b[k][j];                                                 \
                }                                                                                  \
        }                                                                                          \
        for (int i = 0; i < rows; i++)                                                             \
            for (int j = 0; j < columns; j++) {                                                    \
                T *c = (T *)g->c + (top + i) * g->ldc + left + j;                                  \
                *c = (T)g->alpha * sums[i][j] + (g->beta == 0 ? 0 : (T)g->beta * *c);              \
            }                                                                                      \
    }

DEFINE_TILE_PRODUCT(multiply_float_tile, float)
DEFINE_TILE_PRODUCT(multiply_double_tile, double)

static void multiply_tiles(void *data, int32_t rank, int32_t size) {
    const hw_gemm_args *g = data;
    const int64_t across = tiles_across(g->n);
    for (int64_t tile = rank; tile < across * tiles_across(g->m); tile += size)
        (g->dtype == HW_F32 ? multiply_float_tile : multiply_double_tile)(g, tile / across * TILE,
                                                                          tile % across * TILE);
}

void cpu_gemm(const hw_gemm_args *args) {
    const int64_t tiles = tiles_across(args->m) * tiles_across(args->n);
    hw_cpu_parallel(tiles < INT32_MAX ? tiles : INT32_MAX, multiply_tiles, (void *)args);
}

static void run_portable(void *args) {
    cpu_gemm(args);
}

static hw_status queue_portable(hw_stream *stream, const void *args) {
    return queue_push(stream->native, run_portable, args, sizeof(hw_gemm_args));
}

__attribute__((constructor)) static void register_portable(void) {
    hw_kernel_register("gemm", cpu_backend.name, HW_F32, queue_portable);
    hw_kernel_register("gemm", cpu_backend.name, HW_F64, queue_portable);
}
