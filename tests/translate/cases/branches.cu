// Every branch and macro body is ported. Text is not: cudaMalloc.
#include <stdio.h>
#define RUNTIME <cuda_runtime_api.h>
#include RUNTIME
#if __has_include(<cuda_fp16.h>)
#  include "cuda_fp16.h"
#endif
#define CHECK(call) do { \
cudaError_t e = (call); if (e != cuda\
Success) puts(cudaGetErrorString(e)); } while (0)
#if 0
it isn't { balanced
cudaFree(0);
#elif defined(ONE)
void f(cudaStream_t s) {
#else
void f(cudaEvent_t e) {
#endif
    const char *raw = R"x(cudaMalloc )" k<<<1,1>>>() )x"; /* cudaFree */
    CHECK(cudaDeviceSynchronize());
    static_assert(__LINE__ == 21, "lines keep their numbers");
}
#ifdef NEVER
#error cudaMalloc is needed
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700 && CUDART_VERSION >= 11000
#define NEW_ENOUGH 1
#elif defined __CUDA_ARCH__ || !defined(__CUDACC__)
#error the wrong branch
#endif
#if defined(__HIP_PLATFORM_AMD__)
#define cudaDeviceReset hipDeviceReset
#elif __CUDA_ARCH__ >= 900
void g() { cudaGraphSetConditional(0, 0); }
#endif
