/* A third vendor's back end, built from the public headers alone:
 *
 *     cc -shared -fPIC -I. examples/plugin/example.c -Lbuild/lib -lhw_kernels -lhw_runtime -lm \
 *         -o libhw_example.so
 *     HW_BACKENDS=./libhw_example.so your-program
 *
 * Its two "devices" are the host's memory and the calling thread, so work is done as soon as it is
 * queued. It has no BLAS, no GEMM or Cholesky kernel and no fp64, to show what happens with those
 * missing. */
#include "kernels/multi_tensor/rules.h"
#include "kernels/rnn/pass.h"
#include "runtime_shim/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The runtime */

enum { DEVICE_MEMORY = 1 << 30 };

static hw_status count_devices(int32_t *count) {
    *count = 2;
    return HW_OK;
}

static hw_status properties(int32_t device, hw_properties *out) {
    snprintf(out->name, sizeof out->name, "Example device %d", device);
    out->total_memory = out->free_memory = DEVICE_MEMORY;
    out->processors = out->warp_size = out->max_threads_per_block = 1;
    return HW_OK;
}

static hw_status allocate(size_t bytes, void **memory) {
    if (bytes > DEVICE_MEMORY || posix_memalign(memory, 64, bytes) != 0)
        return hw_fail(HW_ERROR_NO_MEMORY, "the device is full");
    return HW_OK;
}

static hw_status release(void *object) {
    free(object);
    return HW_OK;
}

static hw_status copy(void *stream, int32_t to_device, void *to, int32_t from_device,
                      const void *from, size_t bytes) {
    (void)stream, (void)to_device, (void)from_device;
    memcpy(to, from, bytes);
    return HW_OK;
}

static hw_status fill(void *stream, void *memory, uint8_t value, size_t bytes) {
    (void)stream;
    memset(memory, value, bytes);
    return HW_OK;
}

/* A stream needs no state. An event is the time of its record. */
static hw_status create(void **object) {
    return allocate(sizeof(double), object);
}

static hw_status device_is_idle(void) {
    return HW_OK;
}

static hw_status is_done(void *object) {
    (void)object;
    return HW_OK;
}

static hw_status stream_wait(void *stream, void *event) {
    (void)stream;
    return is_done(event);
}

static hw_status event_record(void *event, void *stream) {
    (void)stream;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *(double *)event = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
    return HW_OK;
}

static hw_status event_query(void *event, bool *done) {
    *done = true;
    return is_done(event);
}

static hw_status event_elapsed(void *start, void *end, double *seconds) {
    *seconds = *(double *)end - *(double *)start;
    return HW_OK;
}

/* The kernels. The arithmetic comes from the headers; a vendor supplies the loops. */

typedef union float_bits {
    float number;
    uint32_t bits;
} float_bits;

static float load(const hw_tensor *t, int64_t i) {
    if (t->dtype == HW_BF16)
        return (float_bits){.bits = (uint32_t)((uint16_t *)t->data)[i] << 16}.number;
    return t->dtype == HW_F16 ? (float)((_Float16 *)t->data)[i] : ((float *)t->data)[i];
}

static void store(const hw_tensor *t, int64_t i, float x) {
    const uint32_t bits = (float_bits){x}.bits;
    if (t->dtype == HW_BF16)
        ((uint16_t *)t->data)[i] = isnan(x) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    else if (t->dtype == HW_F16)
        ((_Float16 *)t->data)[i] = (_Float16)x;
    else
        ((float *)t->data)[i] = x;
}

static void load_element(const hw_job *job, int64_t tensor, int64_t i, float *x) {
    for (int k = 0; k < HW_MAX_LISTS; k++)
        x[k] = job->reads >> k & 1 ? load(&job->lists[k].tensors[tensor], i) : 0;
}

static void store_element(const hw_job *job, int64_t tensor, int64_t i, const float *x) {
    for (int k = 0; k < HW_MAX_LISTS; k++)
        if (job->writes >> k & 1)
            store(&job->lists[k].tensors[tensor], i, x[k]);
}

static void flag_if(const hw_job *job, bool overflowed) {
    if (overflowed && job->overflow)
        *job->overflow = 1;
}

#define DEFINE_KERNEL(name, list_count, may_read, may_write)                                       \
    static hw_status name##_kernel(hw_stream *stream, const void *args) {                          \
        (void)stream;                                                                              \
        const hw_job *job = args;                                                                  \
        if (job->skip_on_overflow && *job->overflow)                                               \
            return HW_OK;                                                                          \
        for (int64_t t = 0; t < job->lists[0].length; t++) {                                       \
            hw_##name##_rule rule = *(const hw_##name##_rule *)job->args;                          \
            hw_##name##_prepare(&rule, t);                                                         \
            for (int64_t i = 0; i < job->lists[0].tensors[t].count; i++) {                         \
                float x[HW_MAX_LISTS];                                                             \
                load_element(job, t, i, x);                                                        \
                flag_if(job, hw_##name##_update(&rule, x));                                        \
                store_element(job, t, i, x);                                                       \
            }                                                                                      \
        }                                                                                          \
        return HW_OK;                                                                              \
    }
HW_RULES(DEFINE_KERNEL)

static hw_status norm_kernel(hw_stream *stream, const void *args) {
    (void)stream;
    const hw_job *job = args;
    const hw_norm_rule *rule = job->args;
    const float scale = rule->inv_scale ? *rule->inv_scale : 1;
    double total = 0;
    for (int64_t t = 0; t < job->lists[0].length; t++) {
        const hw_tensor *x = &job->lists[0].tensors[t];
        double folded = 0;
        for (int64_t i = 0; i < x->count; i++) {
            const double term = hw_norm_term(rule->maximum, load(x, i) * scale);
            folded = HW_NORM_FOLD(rule->maximum, folded, term);
        }
        flag_if(job, hw_norm_finish(rule, t, folded));
        total += folded;
    }
    if (rule->total)
        *rule->total = sqrt(total);
    return HW_OK;
}

static hw_status step_kernel(hw_stream *stream, const void *args) {
    (void)stream;
    const hw_rnn_step *step = args;
    for (int64_t row = 0; row < step->pass.batch; row++)
        for (int64_t column = 0; column < step->width; column++)
            hw_rnn_step_at(step, row, column);
    return HW_OK;
}

static hw_status pass_kernel(hw_stream *stream, const void *pass) {
    return hw_rnn_pass_by_steps(stream, pass, step_kernel);
}

static hw_status record_kernel(hw_stream *stream, const void *training) {
    return hw_rnn_record_by_steps(stream, training, step_kernel);
}

static hw_status unwind_kernel(hw_stream *stream, const void *training) {
    return hw_rnn_unwind_by_steps(stream, training, step_kernel);
}

static hw_status mask_kernel(hw_stream *stream, const void *args) {
    (void)stream;
    const hw_rnn_mask *mask = args;
    for (int64_t row = 0; row < mask->rows; row++)
        for (int64_t column = 0; column < mask->width; column++)
            hw_rnn_mask_at(mask, row, column);
    return HW_OK;
}

hw_status hw_plugin_init(void) {
    for (hw_dtype dtype = HW_F32; dtype <= HW_BF16; dtype++) {
#define REGISTER(name, ...)                                                                        \
    HW_TRY(hw_kernel_register("multi_tensor." #name, "example", dtype, name##_kernel));
        HW_RULES(REGISTER)
        REGISTER(norm)
    }
    HW_TRY(hw_kernel_register("rnn.pass", "example", HW_F32, pass_kernel));
    HW_TRY(hw_kernel_register("rnn.record", "example", HW_F32, record_kernel));
    HW_TRY(hw_kernel_register("rnn.unwind", "example", HW_F32, unwind_kernel));
    HW_TRY(hw_kernel_register("rnn.mask", "example", HW_F32, mask_kernel));
    return hw_backend_add(&(hw_backend){
        .size = sizeof(hw_backend),
        .name = "example",
        .count_devices = count_devices,
        .properties = properties,
        .synchronize = device_is_idle,
        .alloc = allocate,
        .free = release,
        .copy = copy,
        .fill = fill,
        .stream_create = create,
        .stream_destroy = release,
        .stream_synchronize = is_done,
        .stream_wait = stream_wait,
        .event_create = create,
        .event_destroy = release,
        .event_record = event_record,
        .event_query = event_query,
        .event_synchronize = is_done,
        .event_elapsed = event_elapsed,
    });
}
