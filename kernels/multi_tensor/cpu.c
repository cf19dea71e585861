/* The multi-tensor harness on the cpu: threads take a job's chunks from a shared counter. */
#include "cpu.h"
#include "../../runtime_shim/backend.h"
#include "../../runtime_shim/cpu.h"

#include <stdalign.h>
#include <stdatomic.h>

/* Less work than this is not worth waking a thread for. */
enum { ELEMENTS_PER_THREAD = 16384 };

static chunk_functions simd;

typedef struct entry {
    char *data[HW_MAX_LISTS];
    int64_t count, first_chunk;
} entry;

/* How a job's chunks are treated: by a built-in rule, by a user's functor, or else as a norm. */
typedef struct treatment {
    chunk_function rule;
    hw_span_functor functor;
    float *by_chunk;
} treatment;

/* A job, copied so that it outlives the call. The task frees it. */
typedef struct queued_job {
    treatment how;
    cpu_chunk shape; /* its types and masks */
    int32_t *overflow;
    bool skip_on_overflow;
    int64_t chunk_size, tensors, chunks, elements;
    entry *entries; /* in the same allocation, with one more at the end */
    atomic_bool overflowed;
    _Atomic int64_t next_chunk;
    alignas(max_align_t) char args[];
} queued_job;

static queued_job *copy_job(const hw_job *job) {
    const int64_t tensors = job->lists[0].length;
    const size_t args_room =
        (job->args_size + alignof(entry) - 1) / alignof(entry) * alignof(entry);
    queued_job *q = calloc(1, sizeof *q + args_room + (tensors + 1) * sizeof(entry));
    if (!q)
        return NULL;
    q->shape = (cpu_chunk){.reads = job->reads, .writes = job->writes};
    q->overflow = job->overflow;
    q->skip_on_overflow = job->skip_on_overflow;
    q->chunk_size = job->chunk_size;
    q->tensors = tensors;
    q->entries = (entry *)(q->args + args_room);
    if (job->args_size > 0)
        memcpy(q->args, job->args, job->args_size);
    for (int k = 0; k < HW_MAX_LISTS; k++)
        for (int64_t i = 0; i < job->lists[k].length; i++) {
            q->entries[i].data[k] = job->lists[k].tensors[i].data;
            q->shape.dtype[k] = job->lists[k].tensors[i].dtype;
        }
    for (int64_t i = 0; i < tensors; i++) {
        q->entries[i].count = job->lists[0].tensors[i].count;
        q->elements += q->entries[i].count;
        q->chunks += hw_chunks_in(q->entries[i].count, job->chunk_size);
        q->entries[i + 1].first_chunk = q->chunks;
    }
    return q;
}

static void treat_chunks(void *data, int32_t rank, int32_t size) {
    (void)rank, (void)size;
    queued_job *q = data;
    cpu_chunk chunk = q->shape;
    for (int64_t index; (index = q->next_chunk++) < q->chunks;) {
        while (q->entries[chunk.tensor + 1].first_chunk <= index)
            chunk.tensor++;
        const entry *e = &q->entries[chunk.tensor];
        const int64_t start = (index - e->first_chunk) * q->chunk_size;
        chunk.count = smaller(e->count - start, q->chunk_size);
        for (int k = 0; k < HW_MAX_LISTS; k++)
            if (e->data[k])
                chunk.data[k] = e->data[k] + start * hw_dtype_size(chunk.dtype[k]);
        if (q->how.by_chunk)
            q->how.by_chunk[index] = simd.fold(&chunk, (const hw_norm_rule *)q->args);
        else if (q->how.rule ? q->how.rule(&chunk, q->args)
                             : simd.apply(&chunk, q->how.functor, q->args))
            q->overflowed = true;
    }
}

static void finish_norms(queued_job *q) {
    const hw_norm_rule *rule = (const hw_norm_rule *)q->args;
    double total = 0;
    for (int64_t tensor = 0; tensor < q->tensors; tensor++) {
        double folded = 0;
        for (int64_t i = q->entries[tensor].first_chunk; i < q->entries[tensor + 1].first_chunk;
             i++)
            folded = HW_NORM_FOLD(rule->maximum, folded, q->how.by_chunk[i]);
        if (hw_norm_finish(rule, tensor, folded))
            q->overflowed = true;
        total += folded;
    }
    if (rule->total)
        *rule->total = sqrt(total);
}

static void run_job(void *data) {
    queued_job *q = data;
    if (!q->skip_on_overflow || !*q->overflow) {
        const int64_t threads = smaller(q->chunks, q->elements / ELEMENTS_PER_THREAD);
        hw_cpu_parallel(smaller(threads, INT32_MAX), treat_chunks, q);
        if (q->how.by_chunk)
            finish_norms(q);
        if (q->overflowed && q->overflow)
            *q->overflow = 1;
    }
    free(q);
}

static hw_status queue_job(hw_stream *stream, const hw_job *job, treatment how) {
    queued_job *q = copy_job(job);
    if (!q)
        return hw_fail(HW_ERROR_NO_MEMORY, "out of host memory");
    hw_status status = HW_OK;
    if (!how.rule && !how.functor)
        status = hw_stream_scratch(stream, q->chunks * sizeof(float), (void **)&how.by_chunk);
    q->how = how;
    if (status == HW_OK)
        status = hw_cpu_enqueue(stream, run_job, q);
    if (status != HW_OK)
        free(q);
    return status;
}

#define DEFINE_KERNEL(name, lists, may_read, may_write)                                            \
    static hw_status queue_##name(hw_stream *stream, const void *job) {                            \
        return queue_job(stream, job, (treatment){.rule = simd.name});                             \
    }
HW_RULES(DEFINE_KERNEL)

static hw_status queue_norm(hw_stream *stream, const void *job) {
    return queue_job(stream, job, (treatment){0});
}

/* A user's functor and its arguments travel together as the job's args. */
typedef struct user_call {
    hw_span_functor functor;
    const void *args;
    size_t args_size;
} user_call;

static hw_status queue_user_call(hw_stream *stream, const void *checked) {
    hw_job job = *(const hw_job *)checked;
    const user_call *call = job.args;
    job.args = call->args;
    job.args_size = call->args_size;
    return queue_job(stream, &job, (treatment){.functor = call->functor});
}

hw_status hw_job_apply_cpu(hw_stream *stream, const hw_job *job, hw_span_functor functor) {
    hw_job wrapped;
    HW_TRY(hw_read_struct(&wrapped, sizeof wrapped, job));
    HW_REQUIRE(functor, "the functor is NULL");
    HW_REQUIRE(wrapped.args || wrapped.args_size == 0, "args is NULL");
    const user_call call = {functor, wrapped.args, wrapped.args_size};
    wrapped.args = &call;
    wrapped.args_size = sizeof call;
    return hw_job_run(stream, &wrapped, queue_user_call);
}

__attribute__((constructor)) static void register_kernels(void) {
    simd = (chunk_functions[]){FOR_EACH_LEVEL(chunk_functions)}[simd_level()];
    for (hw_dtype dtype = HW_F32; dtype <= HW_F64; dtype++) {
#define REGISTER(name, lists, may_read, may_write)                                                 \
    hw_kernel_register("multi_tensor." #name, "cpu", dtype, queue_##name);
        HW_RULES(REGISTER)
        hw_kernel_register("multi_tensor.norm", "cpu", dtype, queue_norm);
    }
}
