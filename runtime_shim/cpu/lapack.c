#include "lapack.h"

#include "queue.h"

#include <dlfcn.h>
#include <math.h>

/* The last argument is the length of the first, as Fortran passes it. */
typedef void routine(const char *triangle, const int *n, void *a, const int *lda, int *info,
                     size_t);

static void *lapack;
static routine *routines[2][2]; /* [inverts][is fp64] */

static void load_lapack(void) {
    static const char *const names[] = {"libopenblas.so.0", "liblapack.so.3"};
    static const char *const symbols[] = {"spotrf_", "dpotrf_", "spotri_", "dpotri_"};
    for (size_t i = 0; i < sizeof names / sizeof *names && !lapack; i++) {
        void *library = dlopen(names[i], RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
        int found = 0;
        while (library && found < 4 &&
               (routines[found / 2][found % 2] = (routine *)dlsym(library, symbols[found])))
            found++;
        lapack = found == 4 ? library : NULL;
    }
    shutdown_before_earlier_handlers();
}

hw_status lapack_open(void *stream, void **handle) {
    (void)stream;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_lapack);
    *handle = lapack;
    return lapack ? HW_OK : hw_fail(HW_ERROR_UNSUPPORTED, "no LAPACK library is installed");
}

typedef struct task {
    hw_cholesky_args args;
    bool inverts;
} task;

/* Fills the triangle that LAPACK leaves alone. Returns the order of the first minor whose diagonal
 * is NaN, which not every LAPACK reports, or else `minor`. */
#define DEFINE_FINISH(name, T)                                                                     \
    static int name(const task *t, void *matrix, int minor) {                                      \
        typeof(T) *a = matrix;                                                                     \
        const int64_t n = t->args.n, lda = t->args.lda;                                            \
        for (int64_t i = 0; i < n; i++)                                                            \
            for (int64_t j = t->args.upper ? 0 : i + 1; j < (t->args.upper ? i : n); j++)          \
                a[i * lda + j] = t->inverts ? a[j * lda + i] : 0;                                  \
        for (int i = 0; !t->inverts && i < (minor ?: n); i++)                                      \
            if (isnan(a[i * lda + i]))                                                             \
                return i + 1;                                                                      \
        return minor;                                                                              \
    }

DEFINE_FINISH(finish_floats, float)
DEFINE_FINISH(finish_doubles, double)

/* LAPACK is column-major, so our lower triangle is its upper one. */
static void run_lapack(void *data) {
    const task *t = data;
    const hw_cholesky_args *c = &t->args;
    const int n = c->n, lda = c->lda;
    for (int64_t entry = 0; entry < c->batch; entry++) {
        void *a = (char *)c->a + entry * c->stride * hw_dtype_size(c->dtype);
        int minor;
        routines[t->inverts][c->dtype == HW_F64](c->upper ? "L" : "U", &n, a, &lda, &minor, 1);
        c->minors[entry] = (c->dtype == HW_F32 ? finish_floats : finish_doubles)(t, a, minor);
    }
}

hw_status lapack_cholesky(hw_stream *stream, void *handle, const hw_cholesky_args *args,
                          bool inverts) {
    enum { SMALLEST = 13 }; /* a call costs more than a smaller matrix's arithmetic */
    (void)handle;
    if (args->n < SMALLEST || args->lda > INT32_MAX)
        return HW_ERROR_UNSUPPORTED;
    return queue_push(stream->native, run_lapack, &(task){*args, inverts}, sizeof(task));
}
