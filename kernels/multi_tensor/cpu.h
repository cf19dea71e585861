/* Between the cpu's chunking harness and its vector loops. */
#pragma once

#include "../simd.h"
#include "rules.h"

typedef struct cpu_chunk {
    char *data[HW_MAX_LISTS]; /* the chunk's first element, in each list that takes part */
    hw_dtype dtype[HW_MAX_LISTS];
    uint32_t reads, writes;
    int64_t count, tensor;
} cpu_chunk;

/* A true result sets the overflow flag. */
typedef bool (*chunk_function)(const cpu_chunk *chunk, const void *rule);

typedef struct chunk_functions {
#define DECLARE_MEMBER(name, lists, may_read, may_write) chunk_function name;
    HW_RULES(DECLARE_MEMBER)
#undef DECLARE_MEMBER
    bool (*apply)(const cpu_chunk *chunk, hw_span_functor functor, const void *args);
    float (*fold)(const cpu_chunk *chunk, const hw_norm_rule *rule);
} chunk_functions;

extern const chunk_functions FOR_EACH_LEVEL(chunk_functions);
