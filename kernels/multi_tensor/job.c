/* Checks a job's lists, before any kernel sees them. */
#include "../internal.h"

enum { CPU_CHUNK = 65536, GPU_CHUNK = 4096 };

static const char *const numbered[HW_MAX_LISTS] = {"lists[0]", "lists[1]", "lists[2]",
                                                   "lists[3]", "lists[4]", "lists[5]"};

hw_status check_tensor(const hw_stream *stream, const hw_tensor *t) {
    const size_t width = hw_dtype_size(t->dtype);
    HW_REQUIRE(width, "has the unknown type %d", t->dtype);
    HW_REQUIRE(t->count >= 0 && t->count <= INT64_MAX / 8, "has %ld elements", t->count);
    HW_REQUIRE(t->data || t->count == 0, "is NULL");
    HW_REQUIRE(((uintptr_t)t->data & (width - 1)) == 0, "is not aligned for %s",
               hw_dtype_name(t->dtype));
    HW_REQUIRE(hw_stream_reaches(stream, t->context), "is on %s, but the stream is on %s",
               hw_context_name(t->context).text, hw_context_name(hw_stream_context(stream)).text);
    return HW_OK;
}

static hw_status check_list(const hw_stream *stream, hw_tensor_list list, const char *name,
                            hw_tensor_list first, const char *first_name) {
    HW_REQUIRE(list.length >= 0 && (list.tensors || list.length == 0),
               "%s is NULL or has a negative length", name);
    HW_REQUIRE(list.length == first.length, "%s has %ld tensors, but %s has %ld", name, list.length,
               first_name, first.length);
    for (int64_t i = 0; i < list.length; i++) {
        const hw_tensor *t = &list.tensors[i];
        if (check_tensor(stream, t) != HW_OK)
            return hw_fail(HW_ERROR_INVALID, "%s[%ld] %s", name, i, hw_last_error());
        HW_REQUIRE(t->dtype == list.tensors->dtype, "%s[%ld] is %s, but %s[0] is %s", name, i,
                   hw_dtype_name(t->dtype), name, hw_dtype_name(list.tensors->dtype));
        HW_REQUIRE(t->count == first.tensors[i].count,
                   "%s[%ld] has %ld elements, but %s[%ld] has %ld", name, i, t->count, first_name,
                   i, first.tensors[i].count);
    }
    return HW_OK;
}

static hw_status check_job(const hw_stream *stream, hw_job *job, const char *const *names) {
    const uint32_t used = job->reads | job->writes;
    HW_REQUIRE(stream, "the stream is NULL");
    HW_REQUIRE((used & 1) && used >> HW_MAX_LISTS == 0,
               "a job must read or write list 0, and no list beyond %d", HW_MAX_LISTS - 1);
    HW_REQUIRE(job->chunk_size >= 0, "chunk_size is negative");
    HW_REQUIRE(job->args || job->args_size == 0, "args is NULL");
    for (int k = 0; k < HW_MAX_LISTS; k++) {
        if (used >> k & 1)
            HW_TRY(check_list(stream, job->lists[k], names[k], job->lists[0], names[0]));
        else
            job->lists[k] = (hw_tensor_list){0};
    }
    job->size = sizeof *job;
    job->skip_on_overflow &= job->overflow != NULL;
    if (job->chunk_size == 0)
        job->chunk_size = hw_stream_context(stream).kind == HW_GPU ? GPU_CHUNK : CPU_CHUNK;
    return HW_OK;
}

hw_status job_bind(const hw_stream *stream, bound_job *bound, const char *operation,
                   const char *const *names) {
    HW_TRY(check_job(stream, &bound->job, names ? names : numbered));
    const hw_tensor_list *lists = bound->job.lists;
    const char *backend = hw_stream_backend(stream);
    if (lists[0].length == 0)
        return hw_kernel_find(operation, backend, HW_F32, &bound->kernel);
    for (int k = HW_MAX_LISTS - 1; k >= 0; k--)
        if (lists[k].length > 0)
            HW_TRY(hw_kernel_find(operation, backend, lists[k].tensors->dtype, &bound->kernel));
    return HW_OK;
}

hw_status hw_job_run(hw_stream *stream, const hw_job *job, hw_kernel kernel) {
    hw_job checked;
    HW_TRY(hw_read_struct(&checked, sizeof checked, job));
    HW_TRY(check_job(stream, &checked, numbered));
    return hw_stream_run(stream, kernel, &checked);
}

hw_status hw_job_dispatch(hw_stream *stream, const hw_job *job, const char *operation) {
    bound_job bound;
    HW_TRY(hw_read_struct(&bound.job, sizeof bound.job, job));
    HW_TRY(job_bind(stream, &bound, operation, NULL));
    return hw_stream_run(stream, bound.kernel, &bound.job);
}
