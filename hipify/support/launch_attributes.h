// Launches with attributes. HIP has these only from ROCm 7, and refuses those that are hints.
// Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_LAUNCH_ATTRIBUTES_H
#define HW_SUPPORT_LAUNCH_ATTRIBUTES_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>

// CUDA's numbers. A kernel that may start early may as well wait for the one before it.
enum { HW_LAUNCH_IGNORE = 0, HW_LAUNCH_EARLY = 6 };

typedef struct hw_launch_attribute {
    int id;
    union {
        char pad[64];
        int cooperative, priority, programmaticStreamSerializationAllowed, syncPolicy,
            memSyncDomain;
        unsigned sharedMemCarveout;
#if HIP_VERSION_MAJOR >= 6
        hipAccessPolicyWindow accessPolicyWindow;
#endif
        struct {
            unsigned char default_, remote;
        } memSyncDomainMap;
        // The rest is for code that is not used: these attributes have no counterpart.
        struct {
            unsigned x, y, z;
        } clusterDim, preferredClusterDim;
        struct {
            hipEvent_t event;
            int flags, triggerAtBlockStart;
        } programmaticEvent, launchCompletionEvent;
        int clusterSchedulingPolicyPreference;
    } val;
} hw_launch_attribute;

typedef struct hw_launch_config {
    dim3 gridDim, blockDim;
    size_t dynamicSmemBytes;
    hipStream_t stream;
    hw_launch_attribute *attrs;
    unsigned numAttrs;
} hw_launch_config;

// Only a cooperative launch differs from a plain one in its results.
static inline hipError_t hw_launch_kernel_with(const hw_launch_config *c, const void *kernel,
                                               void **arguments) {
    enum { cooperative = 2 };
    for (unsigned i = 0; i < c->numAttrs; i++)
        if (c->attrs[i].id == cooperative && c->attrs[i].val.cooperative)
            return hipLaunchCooperativeKernel(kernel, c->gridDim, c->blockDim, arguments,
                                              (unsigned)c->dynamicSmemBytes, c->stream);
    return hipLaunchKernel(kernel, c->gridDim, c->blockDim, arguments, c->dynamicSmemBytes,
                           c->stream);
}

#ifdef __cplusplus
extern "C++" {
namespace hw_port {
template <class... Parameters>
hipError_t launch_converted(const hw_launch_config *config, const void *kernel,
                            Parameters... values) {
    void *addresses[] = {(void *)__builtin_addressof(values)..., nullptr};
    return hw_launch_kernel_with(config, kernel, addresses);
}
} // namespace hw_port

template <class... Parameters, class... Arguments>
hipError_t hw_launch_kernel_ex(const hw_launch_config *config, void (*kernel)(Parameters...),
                               Arguments &&...arguments) {
    return hw_port::launch_converted<Parameters...>(config, (const void *)kernel,
                                                    static_cast<Arguments &&>(arguments)...);
}
}
#endif

#endif
#endif
