/* Cholesky's faults, and matrices too large to record. */
#include "check.h"

#include <math.h>

/* With min(i, j) + 1 in each place. Its factor is a triangle of ones, and its inverse is
 * tridiagonal. */
static hw_cholesky_args staircases(const bench *on, int64_t n, int64_t batch) {
    double *a = test_alloc(host, batch * n * n * sizeof *a);
    for (int64_t i = 0; i < batch * n * n; i++)
        a[i] = 1 + (i / n % n < i % n ? i / n % n : i % n);
    return (hw_cholesky_args){sizeof(hw_cholesky_args), HW_F64, .n = n, .batch = batch,
                              .a = test_upload(on->context, a, batch * n * n * sizeof *a)};
}

static void set_diagonal(const bench *on, const hw_cholesky_args *c, int64_t entry, int64_t i,
                         double value) {
    double *place = (double *)c->a + (entry * c->n + i) * c->n + i;
    MUST(hw_copy(NULL, on->context, place, host, &value, sizeof value));
}

static const double *download(hw_stream *stream, const hw_cholesky_args *c) {
    const size_t bytes = c->batch * c->n * c->n * sizeof(double);
    double *a = test_alloc(host, bytes);
    MUST(hw_copy(stream, host, a, hw_stream_context(stream), c->a, bytes));
    MUST(hw_stream_synchronize(stream));
    return a;
}

static void more_rows_than_threads(const bench *on) {
    enum { N = 131 };
    for (uint32_t flags = 0; flags <= HW_STREAM_NO_BLAS; flags++) {
        hw_stream *stream = test_stream(on->context, flags);
        const hw_cholesky_args c = staircases(on, N, 2);
        MUST(hw_potrf(stream, &c));
        const double *factor = download(stream, &c);
        MUST(hw_potri(stream, &c));
        const double *inverse = download(stream, &c);
        for (int k = 0; k < 2 * N * N; k++) {
            const int i = k / N % N, j = k % N;
            const double wanted = i == j ? 2 - (i == N - 1) : -(i == j + 1 || j == i + 1);
            CHECK(factor[k] == (j <= i) && fabs(inverse[k] - wanted) < 1e-12);
        }
    }
}

static void faults(const bench *on) {
    for (uint32_t flags = 0; flags <= HW_STREAM_NO_BLAS; flags++) {
        hw_stream *stream = test_stream(on->context, flags);
        hw_cholesky_args c = staircases(on, 20, 4);
        set_diagonal(on, &c, 2, 16, 16);
        set_diagonal(on, &c, 3, 0, -1);
        REFUSED(hw_potrf(stream, &c), HW_ERROR_NUMERIC,
                "potrf: in batch entry 2, the leading minor of order 17 is not positive definite");
        c.batch = 2;
        set_diagonal(on, &c, 1, 4, 0);
        REFUSED(hw_potri(stream, &c), HW_ERROR_NUMERIC,
                "potri: in batch entry 1, the leading minor of order 5 is singular");

        int32_t minors[3];
        c = staircases(on, 20, 3);
        c.minors = test_alloc(on->context, sizeof minors);
        set_diagonal(on, &c, 0, 19, 0);
        set_diagonal(on, &c, 2, 6, NAN);
        MUST(hw_potrf(stream, &c));
        MUST(hw_copy(stream, host, minors, on->context, c.minors, sizeof minors));
        const double *factor = download(stream, &c);
        CHECK(minors[0] == 20 && minors[1] == 0 && minors[2] == 7 && factor[799] == 1);
    }
    const hw_cholesky_args c = staircases(on, 1, 5000);
    set_diagonal(on, &c, 4500, 0, 0);
    REFUSED(hw_potrf(on->stream, &c), HW_ERROR_NUMERIC, "batch entry 4500,");
}

static void bad_arguments(const bench *on) {
    const hw_cholesky_args good = staircases(on, 3, 2);
    hw_cholesky_args c[] = {good, good, good, good, good, good};
    c[0].dtype = HW_F16, c[1].lda = 2, c[2].stride = 8, c[3].a = NULL, c[4].n = -1;
    c[5].batch = INT64_MAX;
    const char *const words[] = {"fp32 or fp64", "lda", "overlap", "NULL", "negative", "too large"};
    for (int i = 0; i < 6; i++)
        REFUSED(hw_potrf(on->stream, &c[i]), HW_ERROR_INVALID, words[i]);
    CHECK(download(on->stream, &good)[8] == 3);
    MUST(hw_potri(on->stream, &(hw_cholesky_args){sizeof good, HW_F32, .n = 3}));
}

const named_test cholesky_tests[] = {
    {"cholesky/more-rows-than-threads", more_rows_than_threads},
    {"cholesky/faults", faults},
    {"cholesky/bad-arguments", bad_arguments},
    {0},
};
