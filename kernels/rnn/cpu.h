/* The cpu's "rnn.pass" kernel, at each vector width. */
#pragma once

#include "../../runtime_shim/backend.h"
#include "../simd.h"

typedef hw_status pass_kernel(hw_stream *stream, const void *pass);
pass_kernel FOR_EACH_LEVEL(queue_rnn_pass);
