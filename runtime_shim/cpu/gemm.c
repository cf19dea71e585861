/* Matrix products on the cpu: CBLAS if the system has one, and a portable kernel. */
#include "../cpu.h"
#include "queue.h"

#include <dlfcn.h>

enum { CBLAS_ROW_MAJOR = 101, CBLAS_AS_IS = 111, CBLAS_TRANSPOSED = 112 };

static void *cblas;
static void (*sgemm)(int, int, int, int, int, int, float, const void *, int, const void *, int,
                     float, void *, int);
static void (*dgemm)(int, int, int, int, int, int, double, const void *, int, const void *, int,
                     double, void *, int);

static void load_cblas(void) {
    static const char *const names[] = {"libopenblas.so.0", "libcblas.so.3", "libblas.so.3"};
    for (size_t i = 0; i < sizeof names / sizeof *names && !cblas; i++) {
        void *library = dlopen(names[i], RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
        if (library && (sgemm = (typeof(sgemm))dlsym(library, "cblas_sgemm")) &&
            (dgemm = (typeof(dgemm))dlsym(library, "cblas_dgemm")))
            cblas = library;
    }
    shutdown_before_earlier_handlers();
}

hw_status cblas_open(void *stream, void **handle) {
    (void)stream;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_cblas);
    *handle = cblas;
    return cblas ? HW_OK : hw_fail(HW_ERROR_UNSUPPORTED, "no CBLAS library is installed");
}

hw_status cblas_close(void *handle) {
    (void)handle;
    return HW_OK;
}

static void run_cblas(void *data) {
    const hw_gemm_args *g = data;
    const int a = g->transpose_a ? CBLAS_TRANSPOSED : CBLAS_AS_IS;
    const int b = g->transpose_b ? CBLAS_TRANSPOSED : CBLAS_AS_IS;
    if (g->dtype == HW_F32)
        sgemm(CBLAS_ROW_MAJOR, a, b, g->m, g->n, g->k, g->alpha, g->a, g->lda, g->b, g->ldb,
              g->beta, g->c, g->ldc);
    else
        dgemm(CBLAS_ROW_MAJOR, a, b, g->m, g->n, g->k, g->alpha, g->a, g->lda, g->b, g->ldb,
              g->beta, g->c, g->ldc);
}

hw_status cblas_multiply(void *stream, void *handle, const hw_gemm_args *args) {
    (void)handle;
    return queue_push(stream, run_cblas, args, sizeof *args);
}

/* The portable kernel takes C a tile at a time, and B through a dense buffer, so that its inner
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
