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

#ifdef __cplusplus
extern "C++" {
enum hw_cache_limit { HW_LIMIT_PERSISTING_L2_CACHE_SIZE, HW_LIMIT_MAX_L2_FETCH_GRANULARITY };
inline hipError_t hipDeviceSetLimit(hw_cache_limit, size_t) {
    return hipSuccess;
}
inline hipError_t hipDeviceGetLimit(size_t *value, hw_cache_limit) {
    *value = 0;
    return hipSuccess;
}
}
#endif

// A kernel starts only when the one before it has ended, so there is nothing to signal or await.
#ifdef __HIP__
__attribute__((device)) inline void hw_launch_dependency() {}
#endif

#endif
#endif
