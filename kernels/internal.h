/* Shared by the kernels' front end. */
#pragma once

#include "../runtime_shim/backend.h"
#include "multi_tensor.h"

/* On failure the message says what is wrong, and the caller adds which tensor it was. */
hw_status check_tensor(const hw_stream *stream, const hw_tensor *tensor);

/* A checked job, and the kernel for it. */
typedef struct bound_job {
    hw_job job;
    hw_kernel kernel;
} bound_job;

/* Checks bound->job and finds its kernel. `names` are for messages: one for each list, or NULL. */
hw_status job_bind(const hw_stream *stream, bound_job *bound, const char *operation,
                   const char *const *names);
