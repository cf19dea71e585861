#include "cpu.h"

#include "../../runtime_shim/cpu.h"
#include "pass.h"

typedef struct team_task {
    int32_t threads;
    void (*body)(void *, int32_t, int32_t);
    max_align_t data[];
} team_task;

static void run_team(void *data) {
    team_task *task = data;
    hw_cpu_parallel(task->threads, task->body, task->data);
    free(task);
}

hw_status queue_team(hw_stream *stream, int32_t threads, void (*body)(void *, int32_t, int32_t),
                     const void *data, size_t size) {
    team_task *task = malloc(sizeof *task + size);
    if (!task)
        return hw_fail(HW_ERROR_NO_MEMORY, "out of host memory");
    task->threads = threads;
    task->body = body;
    memcpy(task->data, data, size);
    const hw_status status = hw_cpu_enqueue(stream, run_team, task);
    if (status != HW_OK)
        free(task);
    return status;
}

static void mask_rows(void *data, int32_t rank, int32_t size) {
    const hw_rnn_mask mask = *(const hw_rnn_mask *)data;
    for (int64_t row = mask.rows * rank / size; row < mask.rows * (rank + 1) / size; row++)
        for (int64_t column = 0; column < mask.width; column++)
            hw_rnn_mask_at(&mask, row, column);
}

static hw_status queue_mask(hw_stream *stream, const void *args) {
    enum { ELEMENTS_PER_THREAD = 16384 };
    const hw_rnn_mask *mask = args;
    const int64_t threads = smaller(mask->rows * mask->width / ELEMENTS_PER_THREAD, INT32_MAX);
    return queue_team(stream, threads, mask_rows, mask, sizeof *mask);
}

#define BEST(name) ((const hw_kernel[]){FOR_EACH_LEVEL(name)}[simd_level()])

static hw_kernel record;

static hw_status queue_pass(hw_stream *stream, const void *pass) {
    return record(stream, &(hw_rnn_training){.pass = *(const hw_rnn_pass *)pass});
}

__attribute__((constructor)) static void register_kernels(void) {
    record = BEST(queue_rnn_record);
    hw_kernel_register("rnn.pass", "cpu", HW_F32, queue_pass);
    hw_kernel_register("rnn.record", "cpu", HW_F32, record);
    hw_kernel_register("rnn.unwind", "cpu", HW_F32, BEST(queue_rnn_unwind));
    hw_kernel_register("rnn.product", "cpu", HW_F32, BEST(queue_rnn_product));
    hw_kernel_register("rnn.mask", "cpu", HW_F32, queue_mask);
}
