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

// nvcc gives these to host code too.
#define HW_EXTREMES(Result, A, B)                                                                  \
    static inline __host__ Result min(A a, B b) {                                                  \
        return (Result)a < (Result)b ? a : b;                                                      \
    }                                                                                              \
    static inline __host__ Result max(A a, B b) {                                                  \
        return (Result)a > (Result)b ? a : b;                                                      \
    }
