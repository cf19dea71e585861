/* The cpu back end's table, with its memory and its properties. */
#include "../cpu.h"
#include "cblas.h"
#include "lapack.h"
#include "queue.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static hw_status properties(int32_t index, hw_properties *out) {
    (void)index;
    void *blas;
    snprintf(out->name, sizeof out->name, "cpu");
    snprintf(out->blas, sizeof out->blas, "%s", cblas_open(NULL, &blas) == HW_OK ? "CBLAS" : "");
    out->total_memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    out->free_memory = (uint64_t)sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
    out->processors = hw_cpu_threads();
    out->warp_size = 1;
    out->max_threads_per_block = 1;
    return HW_OK;
}

static hw_status allocate(size_t bytes, void **memory) {
    enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };
    const bool huge = bytes >= HUGE_PAGE / 2;
    if (bytes > PTRDIFF_MAX)
        return out_of_host_memory();
    if (huge)
        bytes = (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    if (posix_memalign(memory, huge ? HUGE_PAGE : CACHE_LINE, bytes) != 0)
        return out_of_host_memory();
    if (huge)
        madvise(*memory, bytes, MADV_HUGEPAGE);
    return HW_OK;
}

static hw_status release(void *memory) {
    free(memory);
    return HW_OK;
}

/* A copy, or with no source a fill. */
typedef struct byte_task {
    void *to;
    const void *from;
    uint8_t value;
    size_t bytes;
} byte_task;

static void write_bytes(void *data) {
    const byte_task *t = data;
    if (t->from)
        memcpy(t->to, t->from, t->bytes);
    else
        memset(t->to, t->value, t->bytes);
}

static hw_status copy(void *stream, int32_t to_device, void *to, int32_t from_device,
                      const void *from, size_t bytes) {
    (void)to_device, (void)from_device;
    return queue_push(stream, write_bytes, &(byte_task){to, from, 0, bytes}, sizeof(byte_task));
}

static hw_status fill(void *stream, void *memory, uint8_t value, size_t bytes) {
    const byte_task t = {memory, NULL, value, bytes};
    return queue_push(stream, write_bytes, &t, sizeof t);
}

typedef struct user_task {
    void (*run)(void *);
    void *data;
} user_task;

static void run_user_task(void *data) {
    const user_task *t = data;
    t->run(t->data);
}

static hw_status queue_user_task(hw_stream *stream, const void *t) {
    HW_REQUIRE(device_is_cpu(stream->where), "a host task needs a cpu stream, not one on %s",
               hw_context_name(stream->context).text);
    return queue_push(stream->native, run_user_task, t, sizeof(user_task));
}

hw_status hw_cpu_enqueue(hw_stream *stream, void (*task)(void *data), void *data) {
    REQUIRE_POINTER(task);
    return hw_stream_run(stream, queue_user_task, &(user_task){task, data});
}

const hw_backend cpu_backend = {
    .size = sizeof(hw_backend),
    .name = "cpu",
    .properties = properties,
    .synchronize = queues_drain,
    .alloc = allocate,
    .free = release,
    .copy = copy,
    .fill = fill,
    .stream_create = queue_create,
    .stream_destroy = queue_destroy,
    .stream_synchronize = queue_synchronize,
    .stream_wait = queue_wait,
    .event_create = marker_create,
    .event_destroy = marker_destroy,
    .event_record = marker_record,
    .event_query = marker_query,
    .event_synchronize = marker_synchronize,
    .event_elapsed = marker_elapsed,
    .blas_create = cblas_open,
    .blas_destroy = cblas_close,
    .blas_gemm = cblas_multiply,
    .solver_create = lapack_open,
    .solver_destroy = cblas_close,
    .solver_cholesky = lapack_cholesky,
};
