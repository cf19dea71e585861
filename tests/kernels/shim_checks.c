/* The shim's own promises, on the device under test. */
#include "../../runtime_shim/cpu.h"
#include "check.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void download(const bench *on, void *to, const void *from, size_t bytes) {
    MUST(hw_copy(on->stream, host, to, on->context, from, bytes));
    MUST(hw_stream_synchronize(on->stream));
}

static bool all_are(const uint8_t *bytes, size_t count, uint8_t value) {
    return bytes[0] == value && memcmp(bytes, bytes + 1, count - 1) == 0;
}

static void contexts(const bench *on) {
    CHECK(strcmp(hw_context_name(hw_make_context(HW_GPU, 3)).text, "gpu(3)") == 0);
    CHECK(strcmp(hw_context_name(hw_make_context(HW_CPU_PINNED, 0)).text, "cpu_pinned(0)") == 0);
    CHECK(!hw_context_equal(host, hw_make_context(HW_CPU_PINNED, 0)));
    CHECK(!hw_context_equal(host, hw_make_context(HW_CPU, 1)));
    CHECK(hw_context_equal(hw_stream_context(on->stream), on->context));
    int32_t gpus;
    void *memory;
    MUST(hw_gpu_count(&gpus));
    REFUSED(hw_alloc(hw_make_context(HW_GPU, gpus), 8, &memory), HW_ERROR_NO_DEVICE,
            "there is no gpu");
    REFUSED(hw_alloc(hw_make_context(HW_CPU_PINNED, gpus + 1), 8, &memory), HW_ERROR_NO_DEVICE,
            "cpu_pinned");
    REFUSED(hw_alloc((hw_context){0}, 8, &memory), HW_ERROR_INVALID, "kind");
    REFUSED(hw_set_current_gpu(gpus), HW_ERROR_NO_DEVICE, "there is no gpu");
    if (gpus == 0)
        return;
    MUST(hw_set_current_gpu(gpus - 1));
    const hw_context current = hw_stream_context(test_stream(hw_make_context(HW_GPU, -1), 0));
    MUST(hw_set_current_gpu(0));
    CHECK(hw_context_equal(current, hw_make_context(HW_GPU, gpus - 1)));
}

static void properties(const bench *on) {
    const hw_properties *p = &on->properties;
    CHECK(*p->name && strcmp(p->backend, hw_stream_backend(on->stream)) == 0);
    CHECK(p->processors > 0 && p->warp_size > 0 && p->max_threads_per_block >= p->warp_size);
    CHECK(p->free_memory > 0 && p->free_memory <= p->total_memory);
    hw_properties older = {.size = offsetof(hw_properties, total_memory), .total_memory = 7};
    MUST(hw_device_properties(on->context, &older));
    CHECK(strcmp(older.name, p->name) == 0 && older.total_memory == 7);
    REFUSED(hw_device_properties(on->context, &(hw_properties){0}), HW_ERROR_INVALID, "size");
}

static void allocation(const bench *on) {
    void *memory = &memory;
    MUST(hw_alloc(on->context, 0, &memory));
    CHECK(!memory);
    MUST(hw_free(on->context, NULL));
    REFUSED(hw_alloc(on->context, SIZE_MAX / 2 + 1, &memory), HW_ERROR_NO_MEMORY,
            "cannot allocate");
    uint8_t *bytes = test_alloc(on->context, 100), back[100];
    CHECK((uintptr_t)bytes % 64 == 0);
    MUST(hw_fill(on->stream, bytes, 1, 100));
    MUST(hw_fill(on->stream, bytes + 3, 2, 90));
    download(on, back, bytes, 100);
    CHECK(all_are(back, 3, 1) && all_are(back + 3, 90, 2) && all_are(back + 93, 7, 1));
}

static void check_copy(hw_stream *stream, hw_context to, hw_context from, size_t bytes) {
    static uint8_t round;
    uint8_t *sent = test_alloc(host, bytes), *received = test_alloc(host, bytes);
    round++;
    for (size_t i = 0; i < bytes; i++)
        sent[i] = i % 251 + round;
    void *target = test_alloc(to, bytes);
    MUST(hw_copy(stream, to, target, from, test_upload(from, sent, bytes), bytes));
    if (stream)
        MUST(hw_stream_synchronize(stream));
    MUST(hw_copy(NULL, host, received, to, target, bytes));
    if (memcmp(sent, received, bytes) != 0)
        fail("%s to %s differs", hw_context_name(from).text, hw_context_name(to).text);
}

/* The last GPU is another back end's if two are loaded. */
static void copies(const bench *on) {
    int32_t gpus;
    MUST(hw_gpu_count(&gpus));
    const hw_context ends[] = {
        host, {HW_CPU_PINNED, on->context.id}, on->context, {HW_GPU, 0}, {HW_GPU, gpus - 1},
    };
    const int count = gpus > 0 ? 5 : 3;
    hw_stream *streams[] = {NULL, on->stream, test_stream(host, 0)};
    for (int s = 0; s < 3; s++)
        for (int to = 0; to < count; to++)
            for (int from = 0; from < count; from++)
                check_copy(streams[s], ends[to], ends[from], 1001);
    check_copy(on->stream, ends[count - 1], ends[count - 2], (17 << 20) + 5);
    MUST(hw_copy(on->stream, on->context, NULL, host, NULL, 0));
    REFUSED(hw_copy(NULL, on->context, NULL, host, ends, 1), HW_ERROR_INVALID, "NULL");
}

static void events(const bench *on) {
    enum { BYTES = 4 << 20 };
    hw_stream *second = test_stream(on->context, 0), *on_host = test_stream(host, 0);
    hw_event *start = test_event(on->context), *filled = test_event(on->context);
    const hw_context pinned = {HW_CPU_PINNED, on->context.id};
    uint8_t *bytes = test_alloc(on->context, BYTES), *back = test_alloc(pinned, BYTES);
    bool done = false;
    double seconds = -1;
    MUST(hw_event_query(start, &done));
    CHECK(done);
    REFUSED(hw_event_elapsed(start, filled, &seconds), HW_ERROR_INVALID, "recorded");

    MUST(hw_event_record(start, on->stream));
    for (int value = 1; value <= 8; value++)
        MUST(hw_fill(on->stream, bytes, value, BYTES));
    MUST(hw_event_record(filled, on->stream));
    MUST(hw_stream_wait(second, filled));
    MUST(hw_copy(second, pinned, back, on->context, bytes, BYTES));
    MUST(hw_event_record(filled, second));
    MUST(hw_stream_wait(on_host, filled));
    MUST(hw_stream_synchronize(on_host));
    CHECK(all_are(back, BYTES, 8));
    MUST(hw_event_query(filled, &done));
    MUST(hw_event_elapsed(start, filled, &seconds));
    CHECK(done && seconds >= 0);
    if (on->context.kind == HW_GPU)
        REFUSED(hw_event_record(start, on_host), HW_ERROR_INVALID, "another device");
}

static void wait_for_release(void *released) {
    while (!atomic_load((atomic_bool *)released))
        usleep(100);
}

static void host_tasks(const bench *on) {
    static atomic_bool released;
    released = false;
    hw_stream *stream = test_stream(host, 0);
    hw_event *after = test_event(host);
    bool done = true;
    MUST(hw_cpu_enqueue(stream, wait_for_release, &released));
    const bool recorded = hw_event_record(after, stream) == HW_OK;
    const bool queried = hw_event_query(after, &done) == HW_OK;
    released = true;
    CHECK(recorded && queried && !done);
    MUST(hw_event_synchronize(after));
    if (on->context.kind == HW_GPU)
        REFUSED(hw_cpu_enqueue(on->stream, wait_for_release, &released), HW_ERROR_INVALID,
                "cpu stream");
}

static void wrapped_stream(const bench *on) {
    uint8_t *bytes = test_alloc(on->context, 16), back[16];
    void *native = on->context.kind == HW_GPU ? hw_stream_native(on->stream) : NULL;
    hw_stream *wrapped;
    MUST(hw_stream_wrap(on->context, native, 0, &wrapped));
    MUST(hw_fill(wrapped, bytes, 9, 16));
    MUST(hw_stream_destroy(wrapped));
    download(on, back, bytes, 16);
    CHECK(all_are(back, 16, 9));
}

static void blas_handles(const bench *on) {
    void *first, *again, *other;
    REFUSED(hw_stream_blas(test_stream(on->context, HW_STREAM_NO_BLAS), &first),
            HW_ERROR_UNSUPPORTED, "no BLAS");
    if (!*on->properties.blas) {
        REFUSED(hw_stream_blas(on->stream, &first), HW_ERROR_UNSUPPORTED, "BLAS");
        return;
    }
    MUST(hw_stream_blas(on->stream, &first));
    MUST(hw_stream_blas(on->stream, &again));
    MUST(hw_stream_blas(test_stream(on->context, 0), &other));
    CHECK(first && first == again && (first != other || on->context.kind == HW_CPU));
}

static hw_status fill_with_seven(hw_stream *stream, const void *memory) {
    return hw_fill(stream, (void *)memory, 7, 1);
}

static void note_missing(const char *operation, hw_dtype dtype, void *text) {
    if (strcmp(operation, "test.seven") == 0)
        snprintf((char *)text + strlen(text), 6, " %s", hw_dtype_name(dtype));
}

static void registry(const bench *on) {
    const char *backend = on->properties.backend;
    uint8_t *byte = test_alloc(on->context, 1), back = 0;
    char missing[64] = "";
    MUST(hw_kernel_register("test.seven", "elsewhere", HW_F32, fill_with_seven));
    MUST(hw_kernel_register("test.seven", "elsewhere", HW_F16, fill_with_seven));
    MUST(hw_kernel_register("test.seven", "far away", HW_F16, fill_with_seven));
    MUST(hw_kernel_register("test.seven", backend, HW_F32, fill_with_seven));
    MUST(hw_kernel_list_missing(backend, note_missing, missing));
    CHECK(strcmp(missing, " fp16") == 0);
    REFUSED(hw_dispatch(on->stream, "test.seven", HW_F16, byte), HW_ERROR_UNSUPPORTED,
            "no test.seven kernel for fp16");
    MUST(hw_dispatch(on->stream, "test.seven", HW_F32, byte));
    download(on, &back, byte, 1);
    CHECK(back == 7);
}

static void bad_plugins(const bench *on) {
    (void)on;
    REFUSED(hw_backend_load("absent"), HW_ERROR_NO_DEVICE, "libhw_absent.so");
    REFUSED(hw_backend_load("kernels"), HW_ERROR_INVALID, "hw_plugin_init");
    REFUSED(hw_backend_add(&(hw_backend){sizeof(hw_backend), .name = "partial"}), HW_ERROR_INVALID,
            "lacks an operation");
}

typedef struct caller {
    pthread_t thread;
    hw_stream *stream;
    hw_tensor x;
    float *norms;
    bool fine;
} caller;

enum { CALLERS = 4, CALLS = 6, SIDE = 200 };

static void *take_norms(void *data) {
    caller *c = data;
    c->fine = true;
    for (int i = 0; i < CALLS; i++)
        c->fine &= hw_l2norm(c->stream, &(hw_l2norm_args){sizeof(hw_l2norm_args),
                                                          {&c->x, 1},
                                                          .total = c->norms + i,
                                                          .chunk_size = 10000}) == HW_OK;
    return NULL;
}

/* Two threads to a stream, whose scratch memory they share. The norm of SIDE^2 copies of a number
 * is SIDE times it. */
static void threads(const bench *on) {
    hw_stream *streams[] = {on->stream, test_stream(on->context, 0)};
    float *values = test_alloc(host, sizeof(float[SIDE * SIDE])), norms[CALLS];
    caller callers[CALLERS];
    for (int t = 0; t < CALLERS; t++) {
        for (int i = 0; i < SIDE * SIDE; i++)
            values[i] = (float)t + 1;
        void *data = test_upload(on->context, values, sizeof(float[SIDE * SIDE]));
        callers[t] = (caller){.stream = streams[t % 2],
                              .x = {data, (int64_t)SIDE * SIDE, HW_F32, on->context},
                              .norms = test_alloc(on->context, sizeof norms)};
    }
    for (int t = 0; t < CALLERS; t++)
        CHECK(pthread_create(&callers[t].thread, NULL, take_norms, &callers[t]) == 0);
    for (int t = 0; t < CALLERS; t++)
        pthread_join(callers[t].thread, NULL);
    MUST(hw_device_synchronize(on->context));
    for (int t = 0; t < CALLERS; t++) {
        download(on, norms, callers[t].norms, sizeof norms);
        for (int i = 0; i < CALLS; i++)
            CHECK(callers[t].fine && norms[i] == (float)(SIDE * (t + 1)));
    }
}

/* The second row of A lies more than 2^31 elements after the first. */
static void far_apart_rows(const bench *on) {
    const int64_t stride = (1LL << 31) + 16;
    need_memory(on, stride * sizeof(float));
    float *a = test_alloc(on->context, (stride + 2) * sizeof(float)), product[2];
    MUST(hw_copy(NULL, on->context, a, host, (float[]){1, 2}, sizeof product));
    MUST(hw_copy(NULL, on->context, a + stride, host, (float[]){3, 4}, sizeof product));
    const hw_gemm_args args = {
        sizeof args,
        HW_F32,
        .m = 2,
        .n = 1,
        .k = 2,
        .alpha = 1,
        .a = a,
        .lda = stride,
        .b = test_upload(on->context, (float[]){10, 100}, sizeof product),
        .ldb = 1,
        .c = test_alloc(on->context, sizeof product),
        .ldc = 1,
    };
    MUST(hw_gemm(on->stream, &args));
    download(on, product, args.c, sizeof product);
    CHECK(product[0] == 210 && product[1] == 430);
}

const named_test shim_tests[] = {
    {"shim/contexts", contexts},
    {"shim/properties", properties},
    {"shim/allocation", allocation},
    {"shim/copies", copies},
    {"shim/events", events},
    {"shim/host-tasks", host_tasks},
    {"shim/wrapped-stream", wrapped_stream},
    {"shim/blas-handles", blas_handles},
    {"shim/registry", registry},
    {"shim/bad-plugins", bad_plugins},
    {"shim/threads", threads},
    {"large/gemm", far_apart_rows},
    {0},
};
