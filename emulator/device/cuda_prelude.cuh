// Read before every CUDA file: what nvcc provides and clang does not.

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

// nvcc gives the rest to host code too.
#define HW_HOST static inline __host__
#define HW_EXTREMES(low, high, Result, A, B)                                                       \
    HW_HOST Result low(A a, B b) { return (Result)a < (Result)b || b != b ? (Result)a : (Result)b; } \
    HW_HOST Result high(A a, B b) { return (Result)a > (Result)b || b != b ? (Result)a : (Result)b; }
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
