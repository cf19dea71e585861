// The work of one call to cuRAND's host API, on either side. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_RANDOM_JOBS_H
#define HW_SUPPORT_RANDOM_JOBS_H
#include "random_counts.h"
#include "random_sobol.h"
#include "random_twister.h"
#if defined(HW_RANDOM) && __has_include(<hiprand/hiprand.h>)

// The first three engines deal results in turn from many subsequences, the lanes: one result or
// pair of deviates at a time, or with Philox four results. The others find a word by its position.
typedef enum { HW_XORWOW, HW_MRG, HW_PHILOX, HW_TWISTER, HW_SOBOL32, HW_SOBOL64 } hw_random_engine;
typedef enum {
    HW_RENEWAL,
    HW_BITS,
    HW_POISSON,
    HW_UNIFORM,
    HW_NORMAL,
    HW_LOG_NORMAL
} hw_random_shape;

typedef union hw_random_lane {
    hw_xorwow_state xorwow;
    hw_mrg_state mrg;
    uint64_t philox; // how many words are used up
} hw_random_lane;

typedef struct hw_random_job {
    hw_random_engine engine;
    hw_random_shape shape; // a renewal has no results, and begins MT19937's next round
    int is_double;         // a result has 64 bits
    double mean, spread;
    hw_count_table table;
    uint64_t seed, position, count;
    uint64_t points; // how many results each dimension of Sobol's sequence gives
    unsigned width;  // the number of lanes, or of threads in a row of the grid
    void *states;    // lanes, twisters or axes
    size_t states_size;
    void *results;
} hw_random_job;

// Whether results come from pairs of deviates, as a Poisson count does that has no table.
HW_RANDOM int hw_random_is_normal(const hw_random_job *job) {
    return job->shape >= HW_NORMAL || (job->shape == HW_POISSON && !job->table.length);
}

// The next result, or for deviates the next two. A double holds any of them.
#define HW_DRAW(name)                                                                              \
    HW_RANDOM void hw_##name##_draw(const hw_random_job *job, hw_##name##_state *s, double x[2]) { \
        float pair[2];                                                                             \
        if (job->shape == HW_UNIFORM)                                                              \
            x[0] = job->is_double ? hw_##name##_double(s) : hw_##name##_float(s);                  \
        else if (!hw_random_is_normal(job))                                                        \
            x[0] = hw_##name##_bits(s);                                                            \
        else if (job->is_double)                                                                   \
            hw_##name##_double_pair(s, x);                                                         \
        else                                                                                       \
            hw_##name##_float_pair(s, pair), x[0] = pair[0], x[1] = pair[1];                       \
    }
HW_DRAW(xorwow)
HW_DRAW(mrg)
HW_DRAW(philox)
#undef HW_DRAW

// A Poisson count takes one deviate, and its lane keeps the other for the next count.
#define HW_DRAW_IN_LANE(name)                                                                      \
    HW_RANDOM void hw_##name##_take(const hw_random_job *job, hw_##name##_state *s, double x[2]) { \
        int is_single = job->shape == HW_POISSON && !job->table.length;                            \
        if (is_single && s->boxmuller_flag)                                                        \
            x[0] = x[1] = s->boxmuller_extra;                                                      \
        else                                                                                       \
            hw_##name##_draw(job, s, x);                                                           \
        if (is_single)                                                                             \
            s->boxmuller_flag ^= 1, s->boxmuller_extra = (float)x[1];                              \
    }
HW_DRAW_IN_LANE(xorwow)
HW_DRAW_IN_LANE(mrg)
#undef HW_DRAW_IN_LANE

HW_RANDOM void hw_random_store(const hw_random_job *job, uint64_t index, double x) {
    if (job->shape == HW_BITS) {
        ((unsigned *)job->results)[index] = (unsigned)x;
    } else if (job->shape == HW_POISSON) {
        ((unsigned *)job->results)[index] =
            job->table.length ? hw_table_count(&job->table, hw_word_double((unsigned)x, 0))
                              : hw_normal_count(x, job->mean);
    } else if (job->is_double) {
        x = job->shape == HW_UNIFORM ? x : job->mean + job->spread * x;
        ((double *)job->results)[index] = job->shape == HW_LOG_NORMAL ? exp(x) : x;
    } else {
        float y = job->shape == HW_UNIFORM ? (float)x
                                           : fmaf((float)job->spread, (float)x, (float)job->mean);
        ((float *)job->results)[index] = job->shape == HW_LOG_NORMAL ? expf(y) : y;
    }
}

HW_RANDOM void hw_random_store_word(const hw_random_job *job, uint64_t index, uint64_t word) {
    int is_wide = job->engine == HW_SOBOL64;
    double unit = hw_word_double(word, is_wide);
    if (hw_random_is_normal(job))
        hw_random_store(job, index,
                        job->is_double ? hw_word_deviate_double(word, is_wide)
                                       : hw_word_deviate(word, is_wide));
    else if (job->shape == HW_UNIFORM)
        hw_random_store(job, index, job->is_double ? unit : hw_word_float(word, is_wide));
    else if (job->shape == HW_POISSON)
        ((unsigned *)job->results)[index] = hw_table_count(&job->table, unit);
    else if (is_wide)
        ((unsigned long long *)job->results)[index] = word;
    else
        ((unsigned *)job->results)[index] = (unsigned)word;
}

// All results of one dimension come before those of the next.
HW_RANDOM void hw_random_take_sobol(const hw_random_job *job, uint64_t turn) {
    const hw_sobol_axis *axis = (const hw_sobol_axis *)job->states + turn / job->points;
    uint64_t index = job->position + turn % job->points;
    hw_random_store_word(job, turn,
                         job->engine == HW_SOBOL64 ? hw_sobol_point(axis, index)
                                                   : hw_sobol_point(axis, (unsigned)index) >> 32);
}

// MT19937 rounds in its own way: a uniform number is the middle of its word's interval, and a count
// without a table is summed as floats.
HW_RANDOM void hw_random_take_twister(const hw_random_job *job, uint64_t turn) {
    unsigned word = hw_twister_word((const hw_twister *)job->states, job->position + turn);
    if (job->shape == HW_UNIFORM)
        hw_random_store(job, turn, hw_word_middle(word, 0));
    else if (job->shape == HW_POISSON && !job->table.length)
        ((unsigned *)job->results)[turn] =
            (unsigned)((float)sqrt(job->mean) * hw_word_deviate(word, 0) + (float)job->mean + 0.5f);
    else
        hw_random_store_word(job, turn, word);
}

// How many results are made in one turn.
HW_RANDOM unsigned hw_random_share(const hw_random_job *job) {
    return job->engine == HW_PHILOX                             ? 4
           : job->engine < HW_PHILOX && job->shape >= HW_NORMAL ? 2
                                                                : 1;
}

// Philox's position counts results. A turn that was not finished is taken again.
HW_RANDOM uint64_t hw_random_turns(const hw_random_job *job) {
    return job->shape == HW_RENEWAL   ? (uint64_t)HW_TWISTERS
           : job->engine == HW_PHILOX ? (job->position % 4 + job->count + 3) / 4
                                      : job->count / hw_random_share(job);
}

HW_RANDOM void hw_random_deal(const hw_random_job *job, uint64_t turn) {
    hw_random_lane *lanes = (hw_random_lane *)job->states;
    double x[4] = {0, 0, 0, 0};
    unsigned share = hw_random_share(job), skipped = 0;
    if (job->engine == HW_PHILOX) {
        uint64_t lane = (job->position / 4 + turn) % job->width;
        hw_philox_state s;
        hw_philox_start(&s, job->seed, lane, lanes[lane].philox);
        for (int i = 0; i < 4; i += hw_random_is_normal(job) ? 2 : 1)
            hw_philox_draw(job, &s, x + i);
        skipped = job->position % 4;
        if (turn * 4 + 4 - skipped <= job->count)
            lanes[lane].philox += job->is_double ? 8 : 4;
    } else if (job->engine == HW_MRG) {
        hw_mrg_take(job, &lanes[(job->position + turn) % job->width].mrg, x);
    } else {
        hw_xorwow_take(job, &lanes[(job->position + turn) % job->width].xorwow, x);
    }
    for (unsigned i = 0; i < share; i++)
        if (turn * share + i - skipped < job->count)
            hw_random_store(job, turn * share + i - skipped, x[i]);
}

HW_RANDOM void hw_random_look_up(const hw_random_job *job, uint64_t turn) {
    if (job->shape == HW_RENEWAL)
        hw_twister_renew((hw_twister *)job->states + turn);
    else if (job->engine == HW_TWISTER)
        hw_random_take_twister(job, turn);
    else
        hw_random_take_sobol(job, turn);
}

static inline void hw_random_run(const hw_random_job *job) {
    for (uint64_t turn = 0; turn < hw_random_turns(job); turn++)
        (job->engine <= HW_PHILOX ? hw_random_deal : hw_random_look_up)(job, turn);
}

#ifdef __HIP__
// A lane's turns are one thread's, in order.
extern "C++" template <class Job> __global__ void hw_random_dealing_kernel(Job job) {
    uint64_t turns = hw_random_turns(&job);
    for (uint64_t turn = blockIdx.x * blockDim.x + threadIdx.x; turn < turns; turn += job.width)
        hw_random_deal(&job, turn);
}

// The other engines have a thread for each turn. In a loop, the constants of the inverse error
// function would be kept in more registers than there are.
extern "C++" template <class Job> __global__ void hw_random_looking_kernel(Job job) {
    uint64_t turn = ((uint64_t)blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
    if (turn < hw_random_turns(&job))
        hw_random_look_up(&job, turn);
}

static inline hipError_t hw_random_run_on_device(hw_random_job job, hipStream_t stream) {
    uint64_t blocks = (hw_random_turns(&job) + 255) / 256;
    unsigned across = blocks < job.width / 256 ? blocks : job.width / 256;
    void *arguments[] = {&job};
    if (job.engine <= HW_PHILOX)
        return hipLaunchKernel((const void *)hw_random_dealing_kernel<hw_random_job>, across, 256,
                               arguments, 0, stream);
    return hipLaunchKernel((const void *)hw_random_looking_kernel<hw_random_job>,
                           dim3(across, (blocks + across - 1) / across), 256, arguments, 0, stream);
}
#else
static inline int hw_random_copy(void *to, const void *from, size_t size, hipStream_t stream) {
    return !size || hipMemcpyWithStream(to, from, size, hipMemcpyDefault, stream) == hipSuccess;
}

// A file that a host compiler builds has no kernel, so there the results are copied to the device.
static inline hipError_t hw_random_run_on_device(hw_random_job job, hipStream_t stream) {
    size_t cells = job.table.length * sizeof *job.table.cells;
    size_t results = job.count * (job.is_double ? 8 : 4);
    size_t changed = job.engine <= HW_PHILOX || job.shape == HW_RENEWAL ? job.states_size : 0;
    hw_random_job here = job;
    if (!(here.states = malloc(job.states_size + cells + results)))
        return hipErrorOutOfMemory;
    here.table.cells = (hw_count_cell *)(void *)((char *)here.states + job.states_size);
    here.results = here.table.cells + job.table.length;
    int is_done = hw_random_copy(here.states, job.states, job.states_size, stream) &&
                  hw_random_copy(here.table.cells, job.table.cells, cells, stream);
    if (is_done)
        hw_random_run(&here);
    is_done = is_done && hw_random_copy(job.states, here.states, changed, stream) &&
              hw_random_copy(job.results, here.results, results, stream);
    free(here.states);
    return is_done ? hipSuccess : hipErrorUnknown;
}
#endif

#endif
#endif
