// Calls that only tune NVIDIA's hardware, and so succeed and do nothing. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_HINTS_H
#define HW_SUPPORT_HINTS_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>

// The percentage of the cache to use as shared memory. AMD GPUs keep the two apart.
typedef enum hw_carveout {
    HW_CARVEOUT_DEFAULT = -1,
    HW_CARVEOUT_MAX_L1 = 0,
    HW_CARVEOUT_MAX_SHARED = 100
} hw_carveout;

static inline hipError_t hw_reset_persisting_l2_cache(void) {
    return hipSuccess;
}

// HIP's calls for this return an error. ROCm's profilers record the whole run.
static inline hipError_t hw_switch_profiler(void) {
    return hipSuccess;
}

static inline hipError_t hw_graphics_resource_set_map_flags(hipGraphicsResource_t resource,
                                                            unsigned flags) {
    (void)resource, (void)flags;
    return hipSuccess;
}

// HIP refuses the limits that it has no need of. They are kept here for the program to read back.
#define HW_LIMIT_MAX_L2_FETCH_GRANULARITY ((enum hipLimit_t)5)
#define HW_LIMIT_PERSISTING_L2_CACHE_SIZE ((enum hipLimit_t)6)
extern size_t hw_idle_limits[3];
__attribute__((weak)) size_t hw_idle_limits[3] = {1 << 20, 64, 0};

static inline size_t *hw_idle_limit(int limit) {
    if (limit == 5 || limit == 6)
        return &hw_idle_limits[limit - 4];
    return limit == hipLimitPrintfFifoSize ? &hw_idle_limits[0] : NULL;
}

static inline hipError_t hw_device_get_limit(size_t *value, enum hipLimit_t limit) {
    if (!value || !hw_idle_limit(limit))
        return hipDeviceGetLimit(value, limit);
    *value = __atomic_load_n(hw_idle_limit(limit), __ATOMIC_RELAXED);
    return hipSuccess;
}

static inline hipError_t hw_device_set_limit(enum hipLimit_t limit, size_t value) {
    if (!hw_idle_limit(limit))
#if HIP_VERSION >= 50300000
        return hipDeviceSetLimit(limit, value);
#else
        return hipErrorUnsupportedLimit;
#endif
    __atomic_store_n(hw_idle_limit(limit), value, __ATOMIC_RELAXED);
    return hipSuccess;
}

// cuSOLVER's choices among algorithms, which hipSOLVER refuses.
#define hw_solver_hint(handle, ...)                                                                \
    __extension__({                                                                                \
        (void)sizeof(hw_unused_hints(handle, __VA_ARGS__));                                        \
        HIPSOLVER_STATUS_SUCCESS;                                                                  \
    })
int hw_unused_hints(const void *handle, ...);

// A kernel starts only when the one before it has ended, so there is nothing to signal or await.
#ifdef __HIP__
__attribute__((device)) inline void hw_launch_dependency() {}
#endif

#endif
#endif
