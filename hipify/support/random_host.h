// cuRAND's host API, with cuRAND's numbers in cuRAND's order. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_RANDOM_HOST_H
#define HW_SUPPORT_RANDOM_HOST_H
#include "random.h"
#if defined(HW_RANDOM) && __has_include(<hiprand/hiprand.h>)
#include <hiprand/hiprand.h>
#include <stdlib.h>

// Results are dealt in turn from many subsequences, the lanes: one result or pair of deviates at a
// time, or with Philox four results. What is not made here is left to a generator of hipRAND's.
typedef enum { HW_XORWOW, HW_MRG, HW_PHILOX, HW_BY_HIPRAND } hw_random_engine;
typedef enum { HW_BITS, HW_UNIFORM, HW_NORMAL, HW_LOG_NORMAL } hw_random_shape;

typedef union hw_random_lane {
    hw_xorwow_state xorwow;
    hw_mrg_state mrg;
    uint64_t philox; // how many words are used up
} hw_random_lane;

typedef struct hw_random_generator_st {
    hiprandRngType_t type;
    hw_random_engine engine;
    int is_on_host, is_legacy, is_started;
    uint64_t seed, offset, position;
    hipStream_t stream;
    hw_random_lane *lanes; // where the results go: on the host or on the device
    hiprandGenerator_t other;
} hw_random_generator_st, *hw_random_generator;

typedef struct hw_random_job {
    hw_random_engine engine;
    hw_random_shape shape;
    int is_double;
    double mean, spread;
    uint64_t seed, position, count;
    unsigned width; // the number of lanes
    hw_random_lane *lanes;
    void *results;
} hw_random_job;

// The next result, or for deviates the next two. A double holds any of them.
#define HW_DRAW(name)                                                                              \
    HW_RANDOM void hw_##name##_draw(const hw_random_job *job, hw_##name##_state *s, double x[2]) { \
        float pair[2];                                                                             \
        if (job->shape == HW_BITS)                                                                 \
            x[0] = hw_##name##_bits(s);                                                            \
        else if (job->shape == HW_UNIFORM)                                                         \
            x[0] = job->is_double ? hw_##name##_double(s) : hw_##name##_float(s);                  \
        else if (job->is_double)                                                                   \
            hw_##name##_double_pair(s, x);                                                         \
        else                                                                                       \
            hw_##name##_float_pair(s, pair), x[0] = pair[0], x[1] = pair[1];                       \
    }
HW_DRAW(xorwow)
HW_DRAW(mrg)
HW_DRAW(philox)
#undef HW_DRAW

HW_RANDOM void hw_random_store(const hw_random_job *job, uint64_t index, double x) {
    if (job->shape == HW_BITS) {
        ((unsigned *)job->results)[index] = (unsigned)x;
    } else if (job->is_double) {
        x = job->shape == HW_UNIFORM ? x : job->mean + job->spread * x;
        ((double *)job->results)[index] = job->shape == HW_LOG_NORMAL ? exp(x) : x;
    } else {
        float y = job->shape == HW_UNIFORM ? (float)x
                                           : fmaf((float)job->spread, (float)x, (float)job->mean);
        ((float *)job->results)[index] = job->shape == HW_LOG_NORMAL ? expf(y) : y;
    }
}

// How many results a lane gives in one turn.
HW_RANDOM unsigned hw_random_share(const hw_random_job *job) {
    return job->engine == HW_PHILOX ? 4 : job->shape >= HW_NORMAL ? 2 : 1;
}

// Philox's position counts results. A turn that was not finished is taken again.
HW_RANDOM uint64_t hw_random_turns(const hw_random_job *job) {
    return job->engine == HW_PHILOX ? (job->position % 4 + job->count + 3) / 4
                                    : job->count / hw_random_share(job);
}

HW_RANDOM void hw_random_take_turn(const hw_random_job *job, uint64_t turn) {
    double x[4] = {0, 0, 0, 0};
    unsigned share = hw_random_share(job), skipped = 0;
    if (job->engine == HW_PHILOX) {
        uint64_t lane = (job->position / 4 + turn) % job->width;
        hw_philox_state s;
        hw_philox_start(&s, job->seed, lane, job->lanes[lane].philox);
        for (int i = 0; i < 4; i += job->shape >= HW_NORMAL ? 2 : 1)
            hw_philox_draw(job, &s, x + i);
        skipped = job->position % 4;
        if (turn * 4 + 4 - skipped <= job->count)
            job->lanes[lane].philox += job->is_double ? 8 : 4;
    } else if (job->engine == HW_MRG) {
        hw_mrg_draw(job, &job->lanes[(job->position + turn) % job->width].mrg, x);
    } else {
        hw_xorwow_draw(job, &job->lanes[(job->position + turn) % job->width].xorwow, x);
    }
    for (unsigned i = 0; i < share; i++)
        if (turn * share + i - skipped < job->count)
            hw_random_store(job, turn * share + i - skipped, x[i]);
}

#ifdef __HIP__
extern "C++" template <class Job> __global__ void hw_random_kernel(Job job) {
    uint64_t turns = hw_random_turns(&job);
    for (uint64_t turn = blockIdx.x * blockDim.x + threadIdx.x; turn < turns; turn += job.width)
        hw_random_take_turn(&job, turn);
}
#endif

static inline void hw_random_run(const hw_random_job *job) {
    for (uint64_t turn = 0; turn < hw_random_turns(job); turn++)
        hw_random_take_turn(job, turn);
}

// A file that a host compiler builds has no kernel, so there the results are copied to the device.
static inline hipError_t hw_random_run_on_device(hw_random_job job, hipStream_t stream) {
#ifdef __HIP__
    uint64_t threads = hw_random_turns(&job) < job.width ? hw_random_turns(&job) : job.width;
    void *arguments[] = {&job};
    return hipLaunchKernel((const void *)hw_random_kernel<hw_random_job>, (threads + 255) / 256,
                           256, arguments, 0, stream);
#else
    size_t lanes = job.width * sizeof *job.lanes;
    size_t results = job.count * (job.is_double ? 8 : 4);
    hw_random_job here = job;
    if (!(here.lanes = (hw_random_lane *)malloc(lanes + results)))
        return hipErrorOutOfMemory;
    here.results = (char *)here.lanes + lanes;
    hipError_t error = hipMemcpyWithStream(here.lanes, job.lanes, lanes, hipMemcpyDefault, stream);
    if (error == hipSuccess) {
        hw_random_run(&here);
        error = hipMemcpyWithStream(job.lanes, here.lanes, lanes, hipMemcpyDefault, stream);
    }
    if (error == hipSuccess)
        error = hipMemcpyWithStream(job.results, here.results, results, hipMemcpyDefault, stream);
    free(here.lanes);
    return error;
#endif
}

static inline unsigned hw_random_width(hw_random_generator g) {
    return g->engine == HW_PHILOX ? 65536 : g->engine == HW_MRG && !g->is_legacy ? 81920 : 4096;
}

// Lanes before the position's own have given one number more than the rest.
static inline void hw_random_place_lanes(hw_random_generator g, hw_random_lane *lanes) {
    unsigned width = hw_random_width(g), ahead = g->position % width;
    hw_xorwow_state xorwow = hw_xorwow_seeded(g->seed);
    hw_mrg_state mrg = hw_mrg_seeded(g->seed);
    hw_xorwow_skip(&xorwow, g->position / width);
    hw_mrg_skip(&mrg, HW_MRG_NUMBERS, g->position / width);
    for (unsigned i = 0; i < width; i++)
        if (g->engine == HW_PHILOX) {
            lanes[i].philox = (g->position / 4 / width + (i < g->position / 4 % width)) * 4;
        } else if (g->engine == HW_MRG) {
            lanes[i].mrg = mrg;
            if (i < ahead)
                hw_mrg_next(&lanes[i].mrg);
            hw_mrg_skip(&mrg, HW_MRG_SUBSEQUENCES, 1);
        } else {
            lanes[i].xorwow = xorwow;
            hw_xorwow_skip(&lanes[i].xorwow, i < ahead);
            hw_xorwow_skip_subsequences(&xorwow, 1);
        }
}

static inline void hw_random_free_lanes(hw_random_generator g) {
    if (g->is_on_host)
        free(g->lanes);
    else if (g->lanes)
        (void)hipFree(g->lanes);
    g->lanes = NULL;
}

// New settings take effect where the position is. cuRAND's Philox counts each turn so far as one.
static inline void hw_random_stop(hw_random_generator g) {
    if (g->engine == HW_PHILOX)
        g->position = g->offset += g->position / 4 - g->offset / 4;
    g->is_started = 0;
}

static inline hiprandStatus_t hw_random_start(hw_random_generator g) {
    if (!g || g->is_started)
        return g ? HIPRAND_STATUS_SUCCESS : HIPRAND_STATUS_NOT_INITIALIZED;
    size_t size = hw_random_width(g) * sizeof *g->lanes;
    hw_random_lane *lanes = (hw_random_lane *)malloc(size);
    if (!lanes)
        return HIPRAND_STATUS_ALLOCATION_FAILED;
    hw_random_place_lanes(g, lanes);
    hw_random_free_lanes(g);
    if (g->is_on_host) {
        g->lanes = lanes, g->is_started = 1;
        return HIPRAND_STATUS_SUCCESS;
    }
    g->is_started =
        hipMalloc((void **)&g->lanes, size) == hipSuccess &&
        hipMemcpyWithStream(g->lanes, lanes, size, hipMemcpyDefault, g->stream) == hipSuccess;
    free(lanes);
    return g->is_started ? HIPRAND_STATUS_SUCCESS : HIPRAND_STATUS_ALLOCATION_FAILED;
}

static inline hiprandStatus_t hw_random_generate_seeds(hw_random_generator g) {
    if (!g || g->engine == HW_BY_HIPRAND)
        return g ? hiprandGenerateSeeds(g->other) : HIPRAND_STATUS_NOT_INITIALIZED;
    hw_random_stop(g);
    return hw_random_start(g);
}

static inline hiprandStatus_t hw_random_fill(hw_random_generator g, void *results, size_t count,
                                             hw_random_shape shape, int is_double, double mean,
                                             double spread) {
    hiprandStatus_t status = hw_random_start(g);
    if (status != HIPRAND_STATUS_SUCCESS || !count)
        return status;
    if (shape >= HW_NORMAL && count % 2 && g->engine != HW_PHILOX)
        return HIPRAND_STATUS_LENGTH_NOT_MULTIPLE;
    hw_random_job job = {g->engine,   shape, is_double,          mean,     spread, g->seed,
                         g->position, count, hw_random_width(g), g->lanes, results};
    g->position += g->engine == HW_PHILOX ? count : hw_random_turns(&job);
    if (g->is_on_host)
        hw_random_run(&job);
    else if (hw_random_run_on_device(job, g->stream) != hipSuccess)
        return HIPRAND_STATUS_LAUNCH_FAILURE;
    return HIPRAND_STATUS_SUCCESS;
}

// Makes hipRAND's generator, with this one's settings, unless it is there.
static inline hiprandStatus_t hw_random_need_other(hw_random_generator g) {
    if (!g || g->other)
        return g ? HIPRAND_STATUS_SUCCESS : HIPRAND_STATUS_NOT_INITIALIZED;
    hiprandStatus_t status = g->is_on_host ? hiprandCreateGeneratorHost(&g->other, g->type)
                                           : hiprandCreateGenerator(&g->other, g->type);
    if (status == HIPRAND_STATUS_SUCCESS && g->stream)
        status = hiprandSetStream(g->other, g->stream);
    if (status == HIPRAND_STATUS_SUCCESS && g->position)
        status = hiprandSetGeneratorOffset(g->other, g->position);
    if (status == HIPRAND_STATUS_SUCCESS && g->seed)
        status = hiprandSetPseudoRandomGeneratorSeed(g->other, g->seed);
    return status;
}

static inline hiprandStatus_t hw_random_new(hw_random_generator *made, hiprandRngType_t type,
                                            int is_on_host) {
    hw_random_generator g = *made = (hw_random_generator)calloc(1, sizeof *g);
    if (!g)
        return HIPRAND_STATUS_ALLOCATION_FAILED;
    g->type = type, g->is_on_host = is_on_host;
    if (type == HIPRAND_RNG_PSEUDO_DEFAULT || type == HIPRAND_RNG_PSEUDO_XORWOW)
        g->engine = HW_XORWOW;
    else if (type == HIPRAND_RNG_PSEUDO_MRG32K3A)
        g->engine = HW_MRG;
    else
        g->engine = type == HIPRAND_RNG_PSEUDO_PHILOX4_32_10 ? HW_PHILOX : HW_BY_HIPRAND;
    hiprandStatus_t status =
        g->engine == HW_BY_HIPRAND ? hw_random_need_other(g) : HIPRAND_STATUS_SUCCESS;
    *made = status == HIPRAND_STATUS_SUCCESS ? g : NULL;
    if (!*made)
        free(g);
    return status;
}

static inline hiprandStatus_t hw_random_create(hw_random_generator *g, hiprandRngType_t type) {
    return hw_random_new(g, type, 0);
}
static inline hiprandStatus_t hw_random_create_on_host(hw_random_generator *g,
                                                       hiprandRngType_t type) {
    return hw_random_new(g, type, 1);
}

static inline hiprandStatus_t hw_random_destroy(hw_random_generator g) {
    if (!g)
        return HIPRAND_STATUS_NOT_INITIALIZED;
    hiprandStatus_t status = g->other ? hiprandDestroyGenerator(g->other) : HIPRAND_STATUS_SUCCESS;
    hw_random_free_lanes(g);
    free(g);
    return status;
}

#define HW_SETTER(name, Name, Value, change)                                                       \
    static inline hiprandStatus_t hw_random_set_##name(hw_random_generator g, Value value) {       \
        if (!g)                                                                                    \
            return HIPRAND_STATUS_NOT_INITIALIZED;                                                 \
        change;                                                                                    \
        return g->other ? hiprandSet##Name(g->other, value) : HIPRAND_STATUS_SUCCESS;              \
    }
HW_SETTER(stream, Stream, hipStream_t, g->stream = value)
HW_SETTER(seed, PseudoRandomGeneratorSeed, unsigned long long,
          (g->seed != value ? hw_random_stop(g) : (void)0, g->seed = value))
HW_SETTER(offset, GeneratorOffset, unsigned long long,
          (g->position = g->offset = value, g->is_started = 0))
#undef HW_SETTER

#if HIP_VERSION >= 60200000
static inline hiprandStatus_t hw_random_set_ordering(hw_random_generator g,
                                                     hiprandOrdering_t order) {
    if (!g || g->engine == HW_BY_HIPRAND)
        return g ? hiprandSetGeneratorOrdering(g->other, order) : HIPRAND_STATUS_NOT_INITIALIZED;
    if (order == HIPRAND_ORDERING_QUASI_DEFAULT ||
        (order == HIPRAND_ORDERING_PSEUDO_SEEDED && g->engine != HW_XORWOW) ||
        (order == HIPRAND_ORDERING_PSEUDO_DYNAMIC && g->is_on_host))
        return HIPRAND_STATUS_OUT_OF_RANGE;
    g->is_legacy = order == HIPRAND_ORDERING_PSEUDO_LEGACY;
    hw_random_stop(g);
    return HIPRAND_STATUS_SUCCESS;
}
#endif

#define HW_UNIFORMLY(name, Name, Result, shape)                                                    \
    static inline hiprandStatus_t name(hw_random_generator g, Result *results, size_t count) {     \
        return g && g->engine == HW_BY_HIPRAND                                                     \
                   ? Name(g->other, results, count)                                                \
                   : hw_random_fill(g, results, count, shape, sizeof(Result) == 8, 0, 1);          \
    }
#define HW_NORMALLY(name, Name, Real, shape)                                                       \
    static inline hiprandStatus_t name(hw_random_generator g, Real *results, size_t count,         \
                                       Real mean, Real spread) {                                   \
        return g && g->engine == HW_BY_HIPRAND                                                     \
                   ? Name(g->other, results, count, mean, spread)                                  \
                   : hw_random_fill(g, results, count, shape, sizeof(Real) == 8, mean, spread);    \
    }
HW_UNIFORMLY(hw_random_generate, hiprandGenerate, unsigned, HW_BITS)
HW_UNIFORMLY(hw_random_uniform, hiprandGenerateUniform, float, HW_UNIFORM)
HW_UNIFORMLY(hw_random_uniform_double, hiprandGenerateUniformDouble, double, HW_UNIFORM)
HW_NORMALLY(hw_random_normal, hiprandGenerateNormal, float, HW_NORMAL)
HW_NORMALLY(hw_random_normal_double, hiprandGenerateNormalDouble, double, HW_NORMAL)
HW_NORMALLY(hw_random_log_normal, hiprandGenerateLogNormal, float, HW_LOG_NORMAL)
HW_NORMALLY(hw_random_log_normal_double, hiprandGenerateLogNormalDouble, double, HW_LOG_NORMAL)
#undef HW_UNIFORMLY
#undef HW_NORMALLY

static inline hiprandStatus_t hw_random_poisson(hw_random_generator g, unsigned *results,
                                                size_t count, double mean) {
    hiprandStatus_t status = hw_random_need_other(g);
    return status != HIPRAND_STATUS_SUCCESS
               ? status
               : hiprandGeneratePoisson(g->other, results, count, mean);
}

// These two are for quasirandom generators.
static inline hiprandStatus_t hw_random_set_dimensions(hw_random_generator g, unsigned count) {
    if (!g || g->engine != HW_BY_HIPRAND)
        return g ? HIPRAND_STATUS_TYPE_ERROR : HIPRAND_STATUS_NOT_INITIALIZED;
    return hiprandSetQuasiRandomGeneratorDimensions(g->other, count);
}

#if HIP_VERSION >= 50500000
static inline hiprandStatus_t hw_random_generate_long(hw_random_generator g,
                                                      unsigned long long *results, size_t count) {
    if (!g || g->engine != HW_BY_HIPRAND)
        return g ? HIPRAND_STATUS_TYPE_ERROR : HIPRAND_STATUS_NOT_INITIALIZED;
    return hiprandGenerateLongLong(g->other, results, count);
}
#endif

#endif
#endif
