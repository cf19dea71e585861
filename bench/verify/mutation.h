// All mutants of a port are one program. $MUTANT chooses among them when it starts.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

__device__ int chosen_on_device;
static const int chosen = atoi(getenv("MUTANT"));

static __host__ bool is(int number) {
    return chosen == number;
}
static __device__ bool is(int number) {
    return chosen_on_device == number;
}

template <class Place, class Value> __device__ Place add(int number, Place *at, Value value) {
    if (!is(number))
        return atomicAdd(at, value);
    Place before = *at;
    *at = before + value;
    return before;
}

#define START (void)hipMemcpyToSymbol(HIP_SYMBOL(chosen_on_device), &chosen, sizeof chosen);
#define DROPPED(number, call, ...) (is(number) ? hipSuccess : call(__VA_ARGS__))
#define WIDE(number, name, mask, ...)                                                              \
    (is(number) ? (decltype(hw_##name##_sync(mask, __VA_ARGS__)))__##name(__VA_ARGS__)             \
                : hw_##name##_sync(mask, __VA_ARGS__))

// A judge that owes nothing to verify: a checksum of every byte that is copied to the host.
#ifdef CHECKSUMS
static hipError_t summed_copy(void *to, const void *from, size_t size, hipMemcpyKind kind) {
    hipError_t status = hipMemcpy(to, from, size, kind);
    unsigned long sum = 0;
    for (size_t i = 0; kind == hipMemcpyDeviceToHost && i < size; i++)
        sum = sum * 1000003 + static_cast<unsigned char *>(to)[i];
    fprintf(stderr, "checksum %lx\n", sum);
    return status;
}
#define hipMemcpy summed_copy
#endif
