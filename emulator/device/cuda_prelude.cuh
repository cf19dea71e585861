// Read before every CUDA file: what nvcc provides and clang does not.

#include "../../hipify/support/throws.h"

// With this the host has isnan and its like without `std::`.
#include <math.h>
#include <type_traits>

#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0

// The runtime makes the host's shadow of such a variable the variable itself.
#undef __managed__
#ifdef __CUDA_ARCH__
#define __managed__ __device__ __attribute__((section("hw_managed")))
#else
#define __managed__ __device__
#endif

// Shared memory for an object whose constructor and destructor never run; see hw_make_room.
template <class Object, int alignment> union alignas(alignment) hw_room {
    Object value;
    __device__ hw_room() {}
    __device__ ~hw_room() {}
};

// nvcc gives the rest to host code too.
#define HW_HOST static inline __host__
#define HW_EXTREMES(low, high, Result, A, B)                                                       \
    HW_HOST Result low(A a, B b) {                                                                 \
        return (Result)a < (Result)b || b != b ? (Result)a : (Result)b;                            \
    }                                                                                              \
    HW_HOST Result high(A a, B b) {                                                                \
        return (Result)a > (Result)b || b != b ? (Result)a : (Result)b;                            \
    }
#define HW_EXTREMES_OF_PAIR(Narrow, Wide)                                                          \
    HW_EXTREMES(min, max, Narrow, Narrow, Narrow)                                                  \
    HW_EXTREMES(min, max, Wide, Wide, Wide)                                                        \
    HW_EXTREMES(min, max, Wide, Narrow, Wide)                                                      \
    HW_EXTREMES(min, max, Wide, Wide, Narrow)

HW_EXTREMES_OF_PAIR(int, unsigned)
HW_EXTREMES_OF_PAIR(long, unsigned long)
HW_EXTREMES_OF_PAIR(long long, unsigned long long)
HW_EXTREMES_OF_PAIR(float, double)
HW_EXTREMES(umin, umax, unsigned, unsigned, unsigned)
HW_EXTREMES(llmin, llmax, long long, long long, long long)
HW_EXTREMES(ullmin, ullmax, unsigned long long, unsigned long long, unsigned long long)

#undef HW_HOST
#undef HW_EXTREMES
#undef HW_EXTREMES_OF_PAIR

// Clang declares these and leaves them undefined.
static inline __device__ double nan(const char *) {
    return __builtin_nan("");
}
static inline __device__ float nanf(const char *) {
    return __builtin_nanf("");
}

#if CUDA_VERSION >= 12080
static inline __device__ float __tanhf(float x) {
    return tanhf(x);
}
#endif

// The cache hints that clang lacks. There are no caches here.
#define HW_LOAD(name)                                                                              \
    template <class Value> static inline __device__ Value name(const Value *from) {                \
        return *from;                                                                              \
    }
#define HW_STORE(name)                                                                             \
    template <class Value, class Given>                                                            \
    static inline __device__ void name(Value *to, Given given) {                                   \
        *to = given;                                                                               \
    }
HW_LOAD(__ldca)
HW_LOAD(__ldlu)
HW_STORE(__stwb)
HW_STORE(__stcg)
HW_STORE(__stcs)
#undef HW_LOAD
#undef HW_STORE

// CUDA's header writes these with min and max, of which clang has only the signed ones by then.
#if CUDA_VERSION >= 12000
#define HW_UNSIGNED_DPX(which, test)                                                               \
    static inline __host__ __device__ unsigned hw_vib##which(unsigned a, unsigned b,               \
                                                             bool *first) {                        \
        return (*first = a test b) ? a : b;                                                        \
    }                                                                                              \
    static inline __host__ __device__ unsigned hw_vi##which##3(unsigned a, unsigned b,             \
                                                               unsigned c) {                       \
        return u##which(u##which(a, b), c);                                                        \
    }                                                                                              \
    static inline __host__ __device__ unsigned hw_viadd##which(unsigned a, unsigned b,             \
                                                               unsigned c) {                       \
        return u##which(a + b, c);                                                                 \
    }
HW_UNSIGNED_DPX(max, >=)
HW_UNSIGNED_DPX(min, <=)
#undef HW_UNSIGNED_DPX
#define __vibmax_u32 hw_vibmax
#define __vibmin_u32 hw_vibmin
#define __vimax3_u32 hw_vimax3
#define __vimin3_u32 hw_vimin3
#define __viaddmax_u32 hw_viaddmax
#define __viaddmin_u32 hw_viaddmin
#endif

// nvcc's atomic builtins, whose last argument, a scope, is optional and changes nothing here.
#if !__has_builtin(__nv_atomic_load_n) && CUDA_VERSION >= 12080
enum {
    __NV_ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST
};
enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};
template <class Value> __device__ Value __nv_atomic_load_n(Value *p, int order, int = 0) {
    return __atomic_load_n(p, order);
}
template <class Value> __device__ void __nv_atomic_load(Value *p, Value *to, int order, int = 0) {
    __atomic_load(p, to, order);
}
template <class Value>
__device__ void __nv_atomic_store(Value *p, Value *from, int order, int = 0) {
    __atomic_store(p, from, order);
}
template <class Value, class Given>
__device__ bool __nv_atomic_compare_exchange_n(Value *p, Value *expected, Given x, bool,
                                               int success, int failure, int = 0) {
    return __atomic_compare_exchange_n(p, expected, x, false, success, failure);
}
template <class Value>
__device__ bool __nv_atomic_compare_exchange(Value *p, Value *expected, Value *x, bool, int success,
                                             int failure, int = 0) {
    return __atomic_compare_exchange(p, expected, x, false, success, failure);
}
__device__ inline void __nv_atomic_thread_fence(int, int = 0) {
    __threadfence();
}
#define HW_ATOMIC(name, builtin)                                                                   \
    template <class Value, class Given>                                                            \
    __device__ auto __nv_atomic_##name(Value *p, Given x, int order, int = 0)                      \
        -> decltype(__atomic_##builtin(p, x, order)) {                                             \
        return __atomic_##builtin(p, x, order);                                                    \
    }
#define HW_FETCH(name) HW_ATOMIC(name, fetch_##name) HW_ATOMIC(fetch_##name, fetch_##name)
// clang-format off
HW_ATOMIC(store_n, store_n) HW_ATOMIC(exchange_n, exchange_n)
HW_FETCH(add) HW_FETCH(sub) HW_FETCH(and) HW_FETCH(or) HW_FETCH(xor) HW_FETCH(min) HW_FETCH(max)
// clang-format on
#undef HW_FETCH
#undef HW_ATOMIC
#endif
