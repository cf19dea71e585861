// Harder ways for a name to be, or not to be, the program's own.
#include <cuda_runtime.h>
enum Backend { CPU_VERSION, CUDNN_VERSION };
#ifndef CURAND_H_
#define CURAND_H_
#endif
struct Outer { struct Inner { int g(); }; static int cudaDeviceReset() { return 1; } };
int Outer::Inner::g() { return cudaDeviceReset(); }
namespace n { enum { cudaErrorUnknown = 7 }; extern int copy; }
int n::copy = cudaErrorUnknown;
int imported() { using n::cudaErrorUnknown; return cudaErrorUnknown; }
namespace opened { inline int cudaSetDevice(int, int) { return 1; } }
using namespace opened;
int by_count() { return cudaSetDevice(1, 2) + cudaSetDevice(1); }
struct Holder {
    cudaExtent cudaExtent;
    int const cudaError = 1;
    auto stream() const -> cudaStream_t { return 0; }
};
using Kind = cudaMemcpyKind;
Kind kind = Kind::cudaMemcpyDefault;
namespace my { namespace cub { int x; } }
#define FAILED() (cudaError != cudaSuccess)
#define NAME(x) #x
int local() { cudaError_t cudaError = cudaGetLastError(); return FAILED() + my::cub::x; }
int hidden() { int hipErrorNotReady = 3; return cudaErrorNotReady + hipErrorNotReady; }
static_assert(sizeof NAME(cudaFree) == 9, "only a string");
#define API cuda
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define CALL(...) cuda##__VA_ARGS__
template <int A, int B> __global__ void k() {}
void calls(float *p) {
    JOIN(API, Free)(p);
    CALL(Free)(p);
    cudaMallocHost<float>(&p, 4);
    cudaLaunchKernel(k<1, true ? 2 : 3>, 1, 1, nullptr);
}
namespace old {
#if CUDART_VERSION < 11020
inline cudaError_t cudaFreeAsync(void *p, cudaStream_t) { return cudaFree(p); }
#endif
inline cudaError_t release(void *p) { return cudaFreeAsync(p, 0); }
}
