/* The cpu's kernels, at each vector width. */
#pragma once

#include "../../runtime_shim/backend.h"
#include "../simd.h"

typedef hw_status cpu_kernel(hw_stream *stream, const void *args);
cpu_kernel FOR_EACH_LEVEL(queue_rnn_record), FOR_EACH_LEVEL(queue_rnn_unwind),
    FOR_EACH_LEVEL(queue_rnn_product);

/* Queues hw_cpu_parallel() on a copy of `data`. */
hw_status queue_team(hw_stream *stream, int32_t threads, void (*body)(void *, int32_t, int32_t),
                     const void *data, size_t size);
