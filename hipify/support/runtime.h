// CUDA runtime calls whose HIP form takes other arguments. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_RUNTIME_H
#define HW_SUPPORT_RUNTIME_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>

// HIP names the host as a location only from ROCm 7.2. CUDA's numbers are used for all releases.
#define HW_MEM_LOCATION_HOST ((hipMemLocationType)2)

static inline int hw_device_at(hipMemLocation location) {
    return location.type == hipMemLocationTypeDevice ? location.id : hipCpuDeviceId;
}

static inline hipError_t hw_mem_prefetch_to(const void *pointer, size_t size,
                                            hipMemLocation location, unsigned flags,
                                            hipStream_t stream) {
    if (flags)
        return hipErrorInvalidValue;
    return hipMemPrefetchAsync(pointer, size, hw_device_at(location), stream);
}

// Each location holds from its first range up to the next one's.
static inline hipError_t hw_mem_prefetch_batch(void **pointers, size_t *sizes, size_t count,
                                               hipMemLocation *locations, size_t *firsts,
                                               size_t location_count, unsigned long long flags,
                                               hipStream_t stream) {
    hipError_t error = flags || !location_count || firsts[0] ? hipErrorInvalidValue : hipSuccess;
    for (size_t i = 0, at = 0; i < count && error == hipSuccess; i++) {
        at += at + 1 < location_count && firsts[at + 1] == i;
        error = hw_mem_prefetch_to(pointers[i], sizes[i], locations[at], 0, stream);
    }
    return error;
}

#ifdef __cplusplus
extern "C++" {
template <class Element>
hipError_t hw_mem_prefetch_batch(Element **pointers, size_t *sizes, size_t count,
                                 hipMemLocation *locations, size_t *firsts, size_t location_count,
                                 unsigned long long flags, hipStream_t stream) {
    return hw_mem_prefetch_batch((void **)pointers, sizes, count, locations, firsts, location_count,
                                 flags, stream);
}
template <class Element>
hipError_t hw_mem_prefetch_batch(Element **pointers, size_t *sizes, size_t count,
                                 hipMemLocation location, unsigned long long flags,
                                 hipStream_t stream) {
    size_t first = 0;
    return hw_mem_prefetch_batch((void **)pointers, sizes, count, &location, &first, 1, flags,
                                 stream);
}
}
#endif

typedef struct hw_graph_exec_update_info {
    hipGraphExecUpdateResult result;
    hipGraphNode_t errorNode;
    hipGraphNode_t errorFromNode;
} hw_graph_exec_update_info;

static inline hipError_t hw_graph_exec_update(hipGraphExec_t exec, hipGraph_t graph,
                                              hw_graph_exec_update_info *info) {
    info->errorNode = info->errorFromNode = NULL;
    return hipGraphExecUpdate(exec, graph, &info->errorNode, &info->result);
}

#ifdef __cplusplus
extern "C++" {
#ifdef __HIP__
// A kernel has no runtime to ask for the words.
__attribute__((device)) inline const char *hw_device_error_string(hipError_t error) {
    return error == hipSuccess ? "no error" : "HIP error";
}
#endif
// CUDA 13 takes a location where earlier releases took a device number.
inline hipError_t hw_mem_prefetch_async(const void *pointer, size_t size, hipMemLocation location,
                                        unsigned flags, hipStream_t stream = 0) {
    return hw_mem_prefetch_to(pointer, size, location, flags, stream);
}
inline hipError_t hw_mem_prefetch_async(const void *pointer, size_t size, int device,
                                        hipStream_t stream) {
    return hipMemPrefetchAsync(pointer, size, device, stream);
}
inline hipError_t hw_mem_advise(const void *pointer, size_t size, hipMemoryAdvise advice,
                                hipMemLocation location) {
    return hipMemAdvise(pointer, size, advice, hw_device_at(location));
}
inline hipError_t hw_mem_advise(const void *pointer, size_t size, hipMemoryAdvise advice,
                                int device) {
    return hipMemAdvise(pointer, size, advice, device);
}

// A symbol is given as the variable itself, or as its address in a pointer to void.
inline const void *hw_symbol(const void *address) {
    return address;
}
template <class T> const void *hw_symbol(const T &variable) {
    return (const void *)&variable;
}

template <class Object, class T>
hipError_t hw_user_object_create(Object *object, T *wrapped, unsigned references, unsigned flags) {
    hipHostFn_t destroy = [](void *pointer) { delete static_cast<T *>(pointer); };
    return hipUserObjectCreate(object, wrapped, destroy, references, flags);
}
}
#else
#define hw_symbol(address) (address)
#define HW_SIXTH(a, b, c, d, e, f, ...) f
#define hw_mem_prefetch_async(...)                                                                 \
    HW_SIXTH(__VA_ARGS__, hw_mem_prefetch_to, hipMemPrefetchAsync, )(__VA_ARGS__)
static inline int hw_device_itself(int device) {
    return device;
}
#define hw_mem_advise(pointer, size, advice, where)                                                \
    hipMemAdvise(                                                                                  \
        pointer, size, advice,                                                                     \
        _Generic((where), hipMemLocation: hw_device_at, default: hw_device_itself)(where))
#endif

#endif
#endif
