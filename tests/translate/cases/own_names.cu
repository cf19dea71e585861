// Names that the program declares stay, and CUDA's beside them change.
#include <cuda_runtime.h>
#include <cstddef>
struct cuComplex { float r, i; };  // cuComplex.h is not included
enum class Kind { cudaArray, other };
struct Tally {
    int cudaSuccess, cudaMemcpyDefault;
    Tally();
    int sum() const { return cudaSuccess + cudaMemcpyDefault; }
    int twice() const;
    bool ok() const { return cudaGetLastError() == ::cudaSuccess; }
};
Tally::Tally() : cudaSuccess(1), cudaMemcpyDefault(2) {}
int Tally::twice() const { return 2 * cudaSuccess; }
struct Derived : Tally { int get() { return cudaSuccess; } };
namespace pool {
inline cudaError_t cudaMalloc(void **p, size_t n, int) { return ::cudaMalloc(p, n); }
inline cudaError_t take(void **p) { return cudaMalloc(p, 4, 0); }
}
static const char *cublasGetStatusName(int) { return "cudaMalloc"; }  // nor is cuBLAS
#define FREE_WITH(cudaFree, p) cudaFree(p)
int shadow(int cudaEventQuery, float *cudaPos) {
    int n = 0, cudaMemset = 3;
    for (int cudaFree = 0; cudaFree < 2; cudaFree++) n += cudaFree;
    cudaFree(cudaPos);
    auto next = [](int cudaMemcpy) { return cudaMemcpy + 1; };
    return next(n) + cudaMemset + cudaEventQuery + offsetof(Tally, cudaSuccess);
}
auto last() -> cudaError_t { return cudaError::cudaSuccess; }
bool uses(unsigned flags, void **p) {
    cuComplex c = {1, 2};
    unsigned both[] = {flags & cudaStreamNonBlocking, cudaEventDefault};
    if (flags & cudaEventDisableTiming) { return pool::cudaMalloc(p, 8, 0) == cudaSuccess; }
    FREE_WITH(cudaFreeHost, *p);
    return c.r + both[0] > cudaSuccess && cublasGetStatusName(0) && Kind::cudaArray != Kind::other;
}
