/* Cholesky factors and inverses: by the stream's solver, the back end's own kernel, or the host. */
#include "internal.h"

#include <stdlib.h>

typedef struct request {
    hw_cholesky_args args;
    bool inverts;
} request;

static const hw_context host = {HW_CPU, 0};

static const char *name_of(const request *r) {
    return r->inverts ? "potri" : "potrf";
}

/* Elements from a matrix's first to its last. */
static int64_t extent_of(const hw_cholesky_args *c) {
    return c->n ? (c->n - 1) * c->lda + c->n : 0;
}

static hw_status complete(hw_cholesky_args *c, const char *name) {
    HW_REQUIRE(c->dtype == HW_F32 || c->dtype == HW_F64, "%s: the type must be fp32 or fp64", name);
    HW_REQUIRE(c->n >= 0 && c->batch >= 0, "%s: a size is negative", name);
    c->lda = c->lda ?: c->n;
    HW_REQUIRE(c->lda >= c->n, "%s: lda is %ld, less than the %ld columns", name, c->lda, c->n);
    HW_REQUIRE((double)c->n * c->lda <= 0x1p56, "%s: a is too large to address", name);
    c->stride = c->stride ?: c->n * c->lda;
    HW_REQUIRE(c->stride >= extent_of(c), "%s: stride is %ld, so the matrices overlap", name,
               c->stride);
    HW_REQUIRE((c->stride + 1.0) * c->batch <= 0x1p56, "%s: a is too large to address", name);
    HW_REQUIRE(c->a || c->n == 0 || c->batch == 0, "%s: a is NULL", name);
    return HW_OK;
}

static hw_status work_on_copy(hw_stream *stream, const request *r, int64_t entry, void *buffer) {
    const hw_cholesky_args *c = &r->args;
    const size_t width = hw_dtype_size(c->dtype), row_bytes = c->n * width;
    char *matrix = (char *)c->a + entry * c->stride * width;
    int32_t minor;
    const hw_cholesky_args dense = {sizeof dense, c->dtype, c->upper, c->n,  1,
                                    buffer,       c->n,     0,        &minor};
    for (int64_t row = 0; row < c->n; row++)
        HW_TRY(hw_copy(NULL, host, (char *)buffer + row * row_bytes, stream->context,
                       matrix + row * c->lda * width, row_bytes));
    cpu_cholesky(&dense, r->inverts);
    for (int64_t row = 0; row < c->n; row++)
        HW_TRY(hw_copy(NULL, stream->context, matrix + row * c->lda * width, host,
                       (char *)buffer + row * row_bytes, row_bytes));
    return hw_copy(NULL, stream->context, c->minors + entry, host, &minor, sizeof minor);
}

static hw_status work_on_host(hw_stream *stream, const request *r) {
    void *buffer = calloc(r->args.n * r->args.n, hw_dtype_size(r->args.dtype));
    hw_status status = buffer ? hw_stream_synchronize(stream) : out_of_host_memory();
    for (int64_t entry = 0; entry < r->args.batch && status == HW_OK; entry++)
        status = work_on_copy(stream, r, entry, buffer);
    free(buffer);
    return status;
}

static hw_status work_by_solver(hw_stream *stream, const request *r) {
    const hw_backend *backend = stream->where.backend;
    if (stream->no_solver)
        return HW_ERROR_UNSUPPORTED;
    if (!stream->solver) {
        void *handle = NULL;
        const hw_status status = backend->solver_create(stream->native, &handle);
        stream->no_solver = status == HW_ERROR_UNSUPPORTED;
        HW_TRY(status);
        stream->solver = handle;
    }
    return backend->solver_cholesky(stream, stream->solver, &r->args, r->inverts);
}

static hw_status start(hw_stream *stream, const request *r) {
    const hw_status status = work_by_solver(stream, r);
    if (status != HW_ERROR_UNSUPPORTED)
        return status;
    hw_kernel kernel;
    if (hw_kernel_find(name_of(r), hw_stream_backend(stream), r->args.dtype, &kernel) == HW_OK)
        return kernel(stream, &r->args);
    return work_on_host(stream, r);
}

static hw_status report_first_fault(hw_stream *stream, const request *r) {
    enum { AT_ONCE = 4096 };
    int32_t minors[AT_ONCE];
    for (int64_t first = 0; first < r->args.batch; first += AT_ONCE) {
        const int64_t count = r->args.batch - first < AT_ONCE ? r->args.batch - first : AT_ONCE;
        HW_TRY(hw_copy(stream, host, minors, stream->context, r->args.minors + first,
                       count * sizeof *minors));
        HW_TRY(hw_stream_synchronize(stream));
        for (int64_t i = 0; i < count; i++)
            if (minors[i])
                return hw_fail(HW_ERROR_NUMERIC,
                               "%s: in batch entry %ld, the leading minor of order %d is %s",
                               name_of(r), first + i, minors[i],
                               r->inverts ? "singular" : "not positive definite");
    }
    return HW_OK;
}

static hw_status run(hw_stream *stream, const void *data) {
    request r = *(const request *)data;
    const size_t bytes = r.args.batch * sizeof *r.args.minors;
    if (r.args.n == 0 || r.args.batch == 0)
        return r.args.minors ? hw_fill(stream, r.args.minors, 0, bytes) : HW_OK;
    if (r.args.minors)
        return start(stream, &r);
    HW_TRY(hw_stream_scratch(stream, bytes, (void **)&r.args.minors));
    HW_TRY(start(stream, &r));
    return report_first_fault(stream, &r);
}

static hw_status call(hw_stream *stream, const hw_cholesky_args *args, bool inverts) {
    request r = {.inverts = inverts};
    HW_TRY(hw_read_struct(&r.args, sizeof r.args, args));
    HW_TRY(complete(&r.args, name_of(&r)));
    return hw_stream_run(stream, run, &r);
}

hw_status hw_potrf(hw_stream *stream, const hw_cholesky_args *args) {
    return call(stream, args, false);
}

hw_status hw_potri(hw_stream *stream, const hw_cholesky_args *args) {
    return call(stream, args, true);
}
