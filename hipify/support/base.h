// What the other support headers share. All of them are C++11. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_BASE_H
#define HW_SUPPORT_BASE_H
#ifdef __HIP__
#include <hip/hip_runtime.h>
#include <limits>
#include <type_traits>

#define HW_DEVICE __device__ inline __attribute__((always_inline))
#define HW_ANYWHERE __host__ __device__ inline __attribute__((always_inline))

// apart.h changes these, for the headers that follow it.
#define HW_THREAD_X threadIdx.x
#define HW_BLOCK_X blockDim.x
#define HW_IS_APART false

// Makes a function lose against one of the same signature that ROCm or the program has.
#define HW_FALLBACK template <class = void>

namespace hw_port {

// The bytes of `from` as a To, cut off or padded with zeros.
template <class To, class From> HW_ANYWHERE To bits(const From &from) {
    struct {
        alignas(To) unsigned char bytes[sizeof(To)];
    } raw = {};
    __builtin_memcpy(&raw, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    To to;
    __builtin_memcpy((void *)&to, &raw, sizeof(To));
    return to;
}

// For an operator that other types must not reach through a conversion.
template <class Given, class Wanted>
using exactly = typename std::enable_if<std::is_same<Given, Wanted>::value, Wanted>::type;

template <class Value> struct identity {
    typedef Value type;
};

extern "C" __device__ unsigned long long hw_dispatch_id() __asm__("llvm.amdgcn.dispatch.id");

// Tells what this block of this launch has left in shared memory from what was there before.
HW_DEVICE unsigned long long mark_of_block() {
    typedef unsigned long long word;
    word block = ((word)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    word mixed = ((hw_dispatch_id() + 1) * 0x9e3779b97f4a7c15ull + block) * 0xbf58476d1ce4e5b9ull;
    return (mixed ^ mixed >> 29) * 0x94d049bb133111ebull;
}

template <class Value> HW_ANYWHERE Value lesser(Value a, Value b) {
    return b < a ? b : a;
}
template <class Value> HW_ANYWHERE Value greater(Value a, Value b) {
    return a < b ? b : a;
}

} // namespace hw_port
#endif
#endif
