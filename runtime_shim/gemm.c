/* Matrix products: by the stream's BLAS, the back end's own kernel, or the host. */
#include "internal.h"

#include <stdlib.h>

typedef struct shape {
    int64_t rows, columns, stride;
} shape;

static shape shape_of_a(const hw_gemm_args *g) {
    return g->transpose_a ? (shape){g->k, g->m, g->lda} : (shape){g->m, g->k, g->lda};
}

static shape shape_of_b(const hw_gemm_args *g) {
    return g->transpose_b ? (shape){g->n, g->k, g->ldb} : (shape){g->k, g->n, g->ldb};
}

static shape shape_of_c(const hw_gemm_args *g) {
    return (shape){g->m, g->n, g->ldc};
}

static hw_status check_matrix(char name, const void *data, shape s) {
    HW_REQUIRE(s.stride >= s.columns, "gemm: ld%c is %ld, less than the %ld columns stored", name,
               s.stride, s.columns);
    HW_REQUIRE(s.rows == 0 || s.stride <= INT64_MAX / (int64_t)sizeof(double) / s.rows,
               "gemm: %c is too large to address", name);
    HW_REQUIRE(data || s.rows == 0 || s.columns == 0, "gemm: %c is NULL", name);
    return HW_OK;
}

static hw_status check(const hw_gemm_args *g) {
    HW_REQUIRE(g->dtype == HW_F32 || g->dtype == HW_F64, "gemm: the type must be fp32 or fp64");
    HW_REQUIRE(g->m >= 0 && g->n >= 0 && g->k >= 0, "gemm: a size is negative");
    HW_TRY(check_matrix('a', g->a, shape_of_a(g)));
    HW_TRY(check_matrix('b', g->b, shape_of_b(g)));
    return check_matrix('c', g->c, shape_of_c(g));
}

static hw_status open_blas(hw_stream *stream) {
    if (stream->no_blas)
        return hw_fail(HW_ERROR_UNSUPPORTED, "this %s stream has no BLAS",
                       hw_stream_backend(stream));
    if (stream->blas)
        return HW_OK;
    void *handle = NULL;
    const hw_status status = stream->where.backend->blas_create(stream->native, &handle);
    stream->blas = status == HW_OK ? handle : NULL;
    stream->no_blas = status == HW_ERROR_UNSUPPORTED;
    return status;
}

static hw_status fetch_blas(hw_stream *stream, const void *result) {
    HW_TRY(open_blas(stream));
    **(void **const *)result = stream->blas;
    return HW_OK;
}

hw_status hw_stream_blas(hw_stream *stream, void **handle) {
    REQUIRE_POINTER(handle);
    return hw_stream_run(stream, fetch_blas, &handle);
}

/* Copies a matrix's own elements, and not the gaps between its rows. */
static hw_status copy_rows(hw_context to_context, void *to, int64_t to_stride,
                           hw_context from_context, const void *from, shape s, size_t width) {
    if (to_stride == s.columns && s.stride == s.columns)
        return hw_copy(NULL, to_context, to, from_context, from, s.rows * s.columns * width);
    for (int64_t row = 0; row < s.rows && s.columns > 0; row++)
        HW_TRY(hw_copy(NULL, to_context, (char *)to + row * to_stride * width, from_context,
                       (const char *)from + row * s.stride * width, s.columns * width));
    return HW_OK;
}

static hw_status multiply_copies(hw_stream *stream, const hw_gemm_args *g, char *buffer) {
    const hw_context host = {HW_CPU, 0};
    const size_t width = hw_dtype_size(g->dtype);
    const shape a = shape_of_a(g), b = shape_of_b(g), c = shape_of_c(g);
    char *host_a = buffer;
    char *host_b = host_a + g->m * g->k * width;
    char *host_c = host_b + g->k * g->n * width;
    HW_TRY(hw_stream_synchronize(stream));
    HW_TRY(copy_rows(host, host_a, a.columns, stream->context, g->a, a, width));
    HW_TRY(copy_rows(host, host_b, b.columns, stream->context, g->b, b, width));
    if (g->beta != 0)
        HW_TRY(copy_rows(host, host_c, c.columns, stream->context, g->c, c, width));
    hw_gemm_args dense = *g;
    dense.a = host_a, dense.lda = a.columns;
    dense.b = host_b, dense.ldb = b.columns;
    dense.c = host_c, dense.ldc = c.columns;
    cpu_gemm(&dense);
    return copy_rows(stream->context, g->c, g->ldc, host, host_c, shape_of_c(&dense), width);
}

static hw_status multiply_on_host(hw_stream *stream, const hw_gemm_args *g) {
    char *buffer = calloc(g->m * g->k + g->k * g->n + g->m * g->n, hw_dtype_size(g->dtype));
    const hw_status status = buffer ? multiply_copies(stream, g, buffer) : out_of_host_memory();
    free(buffer);
    return status;
}

/* BLAS takes 32-bit sizes, and its libraries differ on products with no terms. */
static bool suits_blas(const hw_gemm_args *g) {
    return g->k > 0 && (g->m | g->n | g->k | g->lda | g->ldb | g->ldc) <= INT32_MAX;
}

static hw_status multiply(hw_stream *stream, const void *args) {
    const hw_gemm_args *g = args;
    if (g->m == 0 || g->n == 0)
        return HW_OK;
    if (suits_blas(g)) {
        const hw_status status = open_blas(stream);
        if (status == HW_OK)
            return stream->where.backend->blas_gemm(stream->native, stream->blas, g);
        if (status != HW_ERROR_UNSUPPORTED)
            return status;
    }
    hw_kernel kernel;
    if (hw_kernel_find("gemm", hw_stream_backend(stream), g->dtype, &kernel) == HW_OK)
        return kernel(stream, g);
    return multiply_on_host(stream, g);
}

hw_status hw_gemm(hw_stream *stream, const hw_gemm_args *args) {
    hw_gemm_args g;
    HW_TRY(hw_read_struct(&g, sizeof g, args));
    HW_TRY(check(&g));
    if (g.alpha == 0) /* as in BLAS, A and B are then not read */
        g.k = 0;
    return hw_stream_run(stream, multiply, &g);
}
