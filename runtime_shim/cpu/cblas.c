#include "cblas.h"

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
