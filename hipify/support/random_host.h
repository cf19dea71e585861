// cuRAND's host API, with cuRAND's numbers in cuRAND's order. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_RANDOM_HOST_H
#define HW_SUPPORT_RANDOM_HOST_H
#include "random_jobs.h"
#if defined(HW_RANDOM) && __has_include(<hiprand/hiprand.h>)

// The states and the table's cells are where the results go: on the host or on the device.
typedef struct hw_random_generator_st {
    hw_random_engine engine;
    int is_on_host, is_scrambled, is_legacy, is_seeded, is_started;
    int order; // 0 for the default one
    unsigned dimensions;
    uint64_t seed, offset, position;
    hipStream_t stream;
    void *states;
    hw_count_table table; // for the last mean
} hw_random_generator_st, *hw_random_generator;

static inline unsigned hw_random_width(hw_random_generator g) {
    if (g->engine > HW_PHILOX)
        return 1 << 22;
    return g->engine == HW_PHILOX ? 65536 : g->engine == HW_MRG && !g->is_legacy ? 81920 : 4096;
}

static inline size_t hw_random_states_size(hw_random_generator g) {
    return g->engine <= HW_PHILOX    ? hw_random_width(g) * sizeof(hw_random_lane)
           : g->engine == HW_TWISTER ? HW_TWISTERS * sizeof(hw_twister)
                                     : g->dimensions * sizeof(hw_sobol_axis);
}

// In the seeded order, each lane has a seed instead of a subsequence.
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
        } else if (g->is_seeded) {
            lanes[i].xorwow = hw_xorwow_seeded(g->seed + UINT64_C(3133713) * i);
            hw_xorwow_skip(&lanes[i].xorwow, g->position / width + (i < ahead));
        } else {
            lanes[i].xorwow = xorwow;
            hw_xorwow_skip(&lanes[i].xorwow, i < ahead);
            hw_xorwow_skip_subsequences(&xorwow, 1);
        }
}

static inline hiprandStatus_t hw_random_make_states(hw_random_generator g, void *states) {
    if (g->engine >= HW_SOBOL32)
        return hw_sobol_axes((hw_sobol_axis *)states, g->dimensions, g->is_scrambled);
    if (g->engine != HW_TWISTER)
        hw_random_place_lanes(g, (hw_random_lane *)states);
    else if (!hw_twisters_seed((hw_twister *)states, (unsigned)g->seed))
        return HIPRAND_STATUS_ALLOCATION_FAILED;
    return HIPRAND_STATUS_SUCCESS;
}

// Takes memory from malloc to the generator's side. Returns NULL, having freed it, if that fails.
static inline void *hw_random_hand_over(hw_random_generator g, void *made, size_t size) {
    void *moved = NULL;
    if (g->is_on_host)
        return made;
    if (hipMalloc(&moved, size) == hipSuccess &&
        hipMemcpyWithStream(moved, made, size, hipMemcpyDefault, g->stream) != hipSuccess)
        (void)hipFree(moved), moved = NULL;
    free(made);
    return moved;
}

static inline void hw_random_free(hw_random_generator g, void *memory) {
    if (g->is_on_host)
        free(memory);
    else if (memory)
        (void)hipFree(memory);
}

// New settings take effect where the position is. cuRAND's Philox counts each turn so far as one,
// and its MT19937 starts again.
static inline void hw_random_stop(hw_random_generator g) {
    if (g->engine == HW_PHILOX)
        g->position = g->offset += g->position / 4 - g->offset / 4;
    else if (g->engine == HW_TWISTER)
        g->position = 0;
    g->is_started = 0;
}

static inline hiprandStatus_t hw_random_start(hw_random_generator g) {
    if (!g || g->is_started)
        return g ? HIPRAND_STATUS_SUCCESS : HIPRAND_STATUS_NOT_INITIALIZED;
    void *made = malloc(hw_random_states_size(g));
    hiprandStatus_t status =
        made ? hw_random_make_states(g, made) : HIPRAND_STATUS_ALLOCATION_FAILED;
    if (status != HIPRAND_STATUS_SUCCESS) {
        free(made);
        return status;
    }
    hw_random_free(g, g->states);
    g->states = hw_random_hand_over(g, made, hw_random_states_size(g));
    g->is_started = g->states != NULL;
    return g->is_started ? HIPRAND_STATUS_SUCCESS : HIPRAND_STATUS_ALLOCATION_FAILED;
}

static inline hiprandStatus_t hw_random_generate_seeds(hw_random_generator g) {
    if (g)
        hw_random_stop(g);
    return hw_random_start(g);
}

// On the host, cuRAND starts its scrambled sequences from the lower half of the position.
static inline int hw_random_do(hw_random_generator g, hw_random_job job) {
    job.position = g->is_on_host && g->is_scrambled ? (unsigned)g->position : g->position;
    if (job.shape != HW_RENEWAL)
        g->position += g->engine == HW_PHILOX ? job.count : hw_random_turns(&job) / g->dimensions;
    if (g->is_on_host)
        hw_random_run(&job);
    return g->is_on_host || hw_random_run_on_device(job, g->stream) == hipSuccess;
}

// No job of MT19937's goes beyond the end of a round.
static inline int hw_random_do_in_rounds(hw_random_generator g, hw_random_job job) {
    hw_random_job renewal = job;
    renewal.shape = HW_RENEWAL, renewal.count = 0;
    for (uint64_t wanted = job.count; wanted; wanted -= job.count) {
        uint64_t left = HW_TWISTER_ROUND - g->position % HW_TWISTER_ROUND;
        job.count = wanted < left ? wanted : left;
        if (!hw_random_do(g, job) || (job.count == left && !hw_random_do(g, renewal)))
            return 0;
        job.results = (char *)job.results + job.count * (job.is_double ? 8 : 4);
    }
    return 1;
}

static inline hiprandStatus_t hw_random_fill(hw_random_generator g, void *results, size_t count,
                                             hw_random_shape shape, int is_double, double mean,
                                             double spread) {
    if (g && count && shape == HW_BITS && is_double != (g->engine == HW_SOBOL64))
        return HIPRAND_STATUS_TYPE_ERROR;
    hiprandStatus_t status = hw_random_start(g);
    if (status != HIPRAND_STATUS_SUCCESS || !count)
        return status;
    if (count % (shape >= HW_NORMAL && g->engine < HW_PHILOX ? 2 : g->dimensions))
        return HIPRAND_STATUS_LENGTH_NOT_MULTIPLE;
    hw_random_job job = {g->engine,
                         shape,
                         is_double,
                         mean,
                         spread,
                         g->table,
                         g->seed,
                         g->position,
                         count,
                         count / g->dimensions,
                         hw_random_width(g),
                         g->states,
                         hw_random_states_size(g),
                         results};
    return (g->engine == HW_TWISTER ? hw_random_do_in_rounds(g, job) : hw_random_do(g, job))
               ? HIPRAND_STATUS_SUCCESS
               : HIPRAND_STATUS_LAUNCH_FAILURE;
}

// Returns 0 for a type that has no engine here.
static inline int hw_random_choose_engine(hw_random_generator g, hiprandRngType_t type) {
    switch ((int)type) {
    case HIPRAND_RNG_PSEUDO_DEFAULT:
    case HIPRAND_RNG_PSEUDO_XORWOW:
        return g->engine = HW_XORWOW, 1;
    case HIPRAND_RNG_PSEUDO_MRG32K3A:
        return g->engine = HW_MRG, 1;
    case HIPRAND_RNG_PSEUDO_PHILOX4_32_10:
        return g->engine = HW_PHILOX, 1;
    case HIPRAND_RNG_PSEUDO_MT19937:
        return g->engine = HW_TWISTER, 1;
    case HIPRAND_RNG_QUASI_DEFAULT:
    case HIPRAND_RNG_QUASI_SOBOL32:
        return g->engine = HW_SOBOL32, 1;
    case HIPRAND_RNG_QUASI_SCRAMBLED_SOBOL32:
        return g->engine = HW_SOBOL32, g->is_scrambled = 1;
    case HIPRAND_RNG_QUASI_SOBOL64:
        return g->engine = HW_SOBOL64, 1;
    case HIPRAND_RNG_QUASI_SCRAMBLED_SOBOL64:
        return g->engine = HW_SOBOL64, g->is_scrambled = 1;
    default:
        return 0;
    }
}

static inline hiprandStatus_t hw_random_new(hw_random_generator *made, hiprandRngType_t type,
                                            int is_on_host) {
    hw_random_generator g = *made = (hw_random_generator)calloc(1, sizeof *g);
    if (!g)
        return HIPRAND_STATUS_ALLOCATION_FAILED;
    g->is_on_host = is_on_host, g->dimensions = 1;
    if (hw_random_choose_engine(g, type))
        return HIPRAND_STATUS_SUCCESS;
    free(g), *made = NULL;
    return HIPRAND_STATUS_TYPE_ERROR;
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
    hw_random_free(g, g->states), hw_random_free(g, g->table.cells);
    free(g);
    return HIPRAND_STATUS_SUCCESS;
}

static inline hiprandStatus_t hw_random_set_stream(hw_random_generator g, hipStream_t stream) {
    if (g)
        g->stream = stream;
    return g ? HIPRAND_STATUS_SUCCESS : HIPRAND_STATUS_NOT_INITIALIZED;
}

static inline hiprandStatus_t hw_random_set_seed(hw_random_generator g, unsigned long long seed) {
    if (!g || g->engine >= HW_SOBOL32)
        return g ? HIPRAND_STATUS_TYPE_ERROR : HIPRAND_STATUS_NOT_INITIALIZED;
    if (g->seed != seed)
        hw_random_stop(g);
    g->seed = seed;
    return HIPRAND_STATUS_SUCCESS;
}

static inline hiprandStatus_t hw_random_set_offset(hw_random_generator g,
                                                   unsigned long long offset) {
    if (!g || g->engine == HW_TWISTER)
        return g ? HIPRAND_STATUS_TYPE_ERROR : HIPRAND_STATUS_NOT_INITIALIZED;
    g->position = g->offset = offset;
    g->is_started &= g->engine >= HW_SOBOL32;
    return HIPRAND_STATUS_SUCCESS;
}

static inline hiprandStatus_t hw_random_set_dimensions(hw_random_generator g, unsigned count) {
    if (!g || g->engine < HW_SOBOL32)
        return g ? HIPRAND_STATUS_TYPE_ERROR : HIPRAND_STATUS_NOT_INITIALIZED;
    if (!count || count > HW_SOBOL_DIMENSIONS)
        return HIPRAND_STATUS_OUT_OF_RANGE;
    if (g->dimensions != count)
        hw_random_stop(g);
    g->dimensions = count;
    return HIPRAND_STATUS_SUCCESS;
}

#if HIP_VERSION >= 60200000
// The dynamic order, and MT19937's best one, vary with the GPU. Here they are the default order.
static inline int hw_random_has_order(hw_random_generator g, hiprandOrdering_t order) {
    if (g->engine >= HW_SOBOL32)
        return order == HIPRAND_ORDERING_QUASI_DEFAULT;
    return order == HIPRAND_ORDERING_PSEUDO_DEFAULT || order == HIPRAND_ORDERING_PSEUDO_LEGACY ||
           (order == HIPRAND_ORDERING_PSEUDO_SEEDED && g->engine == HW_XORWOW) ||
           (order == HIPRAND_ORDERING_PSEUDO_DYNAMIC && !g->is_on_host) ||
           (order == HIPRAND_ORDERING_PSEUDO_BEST && !(g->is_on_host && g->engine == HW_TWISTER));
}

static inline hiprandStatus_t hw_random_set_ordering(hw_random_generator g,
                                                     hiprandOrdering_t order) {
    if (!g || !hw_random_has_order(g, order))
        return g ? HIPRAND_STATUS_OUT_OF_RANGE : HIPRAND_STATUS_NOT_INITIALIZED;
    if (g->order != (int)order - HIPRAND_ORDERING_PSEUDO_DEFAULT && g->engine < HW_SOBOL32)
        hw_random_stop(g);
    g->order = (int)order - HIPRAND_ORDERING_PSEUDO_DEFAULT;
    g->is_legacy = order == HIPRAND_ORDERING_PSEUDO_LEGACY;
    g->is_seeded = order == HIPRAND_ORDERING_PSEUDO_SEEDED;
    return HIPRAND_STATUS_SUCCESS;
}
#endif

#define HW_UNIFORMLY(name, Result, shape)                                                          \
    static inline hiprandStatus_t name(hw_random_generator g, Result *results, size_t count) {     \
        return hw_random_fill(g, results, count, shape, sizeof(Result) == 8, 0, 1);                \
    }
#define HW_NORMALLY(name, Real, shape)                                                             \
    static inline hiprandStatus_t name(hw_random_generator g, Real *results, size_t count,         \
                                       Real mean, Real spread) {                                   \
        return hw_random_fill(g, results, count, shape, sizeof(Real) == 8, mean, spread);          \
    }
HW_UNIFORMLY(hw_random_generate, unsigned, HW_BITS)
HW_UNIFORMLY(hw_random_generate_long, unsigned long long, HW_BITS)
HW_UNIFORMLY(hw_random_uniform, float, HW_UNIFORM)
HW_UNIFORMLY(hw_random_uniform_double, double, HW_UNIFORM)
HW_NORMALLY(hw_random_normal, float, HW_NORMAL)
HW_NORMALLY(hw_random_normal_double, double, HW_NORMAL)
HW_NORMALLY(hw_random_log_normal, float, HW_LOG_NORMAL)
HW_NORMALLY(hw_random_log_normal_double, double, HW_LOG_NORMAL)
#undef HW_UNIFORMLY
#undef HW_NORMALLY

// A square histogram would spoil the evenness of Sobol's points, so they mostly search.
static inline hw_count_method hw_random_count_method(hw_random_engine engine, double mean) {
    if (engine == HW_SOBOL32)
        return mean < 10 ? HW_SQUARE_CELLS : mean <= 8000 ? HW_CUMULATIVE_CELLS : HW_NO_CELLS;
    return mean >= 2000           ? HW_NO_CELLS
           : engine == HW_SOBOL64 ? HW_CUMULATIVE_CELLS
                                  : HW_SQUARE_CELLS;
}

static inline int hw_random_need_table(hw_random_generator g, double mean) {
    hw_count_table made;
    if (g->table.mean == mean)
        return 1;
    if (!hw_make_count_table(&made, mean, hw_random_count_method(g->engine, mean)))
        return 0;
    size_t size = made.length * sizeof *made.cells;
    if (size && !(made.cells = (hw_count_cell *)hw_random_hand_over(g, made.cells, size)))
        return 0;
    hw_random_free(g, g->table.cells);
    g->table = made;
    return 1;
}

static inline hiprandStatus_t hw_random_poisson(hw_random_generator g, unsigned *results,
                                                size_t count, double mean) {
    if (!g || !hw_is_poisson_mean(mean))
        return g ? HIPRAND_STATUS_OUT_OF_RANGE : HIPRAND_STATUS_NOT_INITIALIZED;
    return hw_random_need_table(g, mean) ? hw_random_fill(g, results, count, HW_POISSON, 0, mean, 0)
                                         : HIPRAND_STATUS_ALLOCATION_FAILED;
}

// A distribution is one piece of device memory: the table, and then its cells.
static inline hiprandStatus_t hw_random_create_poisson(double mean, hw_count_distribution *made) {
    hw_count_table table;
    if (!made || !hw_is_poisson_mean(mean))
        return made ? HIPRAND_STATUS_OUT_OF_RANGE : HIPRAND_STATUS_NOT_INITIALIZED;
    if (!hw_make_count_table(&table, mean, hw_random_count_method(HW_XORWOW, mean)))
        return HIPRAND_STATUS_ALLOCATION_FAILED;
    hw_count_cell *cells = table.cells;
    size_t size = table.length * sizeof *cells;
    hipError_t error = hipMalloc((void **)made, sizeof table + size);
    if (error == hipSuccess) {
        table.cells = (hw_count_cell *)(*made + 1);
        error = hipMemcpy(*made, &table, sizeof table, hipMemcpyHostToDevice);
        if (error == hipSuccess && size)
            error = hipMemcpy(table.cells, cells, size, hipMemcpyHostToDevice);
        if (error != hipSuccess)
            (void)hipFree(*made);
    }
    free(cells);
    return error == hipSuccess ? HIPRAND_STATUS_SUCCESS : HIPRAND_STATUS_ALLOCATION_FAILED;
}

static inline hiprandStatus_t hw_random_destroy_distribution(hw_count_distribution table) {
    return table && hipFree(table) == hipSuccess ? HIPRAND_STATUS_SUCCESS
                                                 : HIPRAND_STATUS_NOT_INITIALIZED;
}

#endif
#endif
