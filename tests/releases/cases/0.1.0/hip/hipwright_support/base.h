// What the other support headers share. All of them are C++11. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_BASE_H
#define HW_SUPPORT_BASE_H
#ifdef __HIP__
#include <hip/hip_runtime.h>
#include <limits>
#include <type_traits>

#define HW_DEVICE __device__ inline __attribute__((always_inline))
#define HW_ANYWHERE __host__ __device__ inline __attribute__((always_inline))

// Makes a function lose against one of the same signature that ROCm or the program has.
#define HW_FALLBACK template <class = void>

namespace hw {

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

template <class Value> HW_ANYWHERE Value lesser(Value a, Value b) {
    return b < a ? b : a;
}
template <class Value> HW_ANYWHERE Value greater(Value a, Value b) {
    return a < b ? b : a;
}

} // namespace hw
#endif
#endif
