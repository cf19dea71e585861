/* The portable Cholesky factor and inverse on the cpu. */
#include "../cholesky.h"

#include "../cpu.h"
#include "queue.h"

typedef struct task {
    hw_cholesky_args args;
    bool inverts;
} task;

/* Threads divide the batch. */
static void work_apart(void *data, int32_t rank, int32_t size) {
    const task t = *(const task *)data;
    const hw_cholesky_args *c = &t.args;
    const int64_t share = (c->batch + size - 1) / size;
    for (int64_t entry = rank * share; entry < (rank + 1) * share && entry < c->batch; entry++)
        for (int64_t phase = 0; phase < hw_cholesky_phases(c, t.inverts); phase++)
            for (int64_t row = t.inverts ? 0 : phase / 2 % c->n; row < c->n; row++)
                hw_cholesky_row(c, t.inverts, entry, phase, row);
}

/* Threads divide each matrix's rows. */
static void work_together(void *data, int32_t rank, int32_t size) {
    const task *t = data;
    for (int64_t entry = 0; entry < t->args.batch; entry++)
        for (int64_t phase = 0; phase < hw_cholesky_phases(&t->args, t->inverts); phase++) {
            for (int64_t row = rank; row < t->args.n; row += size)
                hw_cholesky_row(&t->args, t->inverts, entry, phase, row);
            hw_cpu_barrier();
        }
}

static void run(void *data) {
    enum { TERMS_PER_THREAD = 1 << 16 };
    const hw_cholesky_args *c = &((const task *)data)->args;
    const double terms = (double)c->batch * c->n * c->n * c->n;
    const int32_t threads = fmin(terms / TERMS_PER_THREAD, hw_cpu_threads());
    hw_cpu_parallel(threads, c->batch < threads ? work_together : work_apart, data);
}

void cpu_cholesky(const hw_cholesky_args *args, bool inverts) {
    run(&(task){*args, inverts});
}

static hw_status queue_factor(hw_stream *stream, const void *args) {
    return queue_push(stream->native, run, &(task){*(const hw_cholesky_args *)args, false},
                      sizeof(task));
}

static hw_status queue_inverse(hw_stream *stream, const void *args) {
    return queue_push(stream->native, run, &(task){*(const hw_cholesky_args *)args, true},
                      sizeof(task));
}

__attribute__((constructor)) static void register_portable(void) {
    const hw_dtype dtypes[] = {HW_F32, HW_F64};
    for (int i = 0; i < 2; i++) {
        hw_kernel_register("potrf", cpu_backend.name, dtypes[i], queue_factor);
        hw_kernel_register("potri", cpu_backend.name, dtypes[i], queue_inverse);
    }
}
