// What header libraries do: name headers through macros, and specialize for every type of CUDA's.
#define STANDARD(name) <cuda/std/name>
#include STANDARD(utility)
#include <cstdio>
#include <cuda.h>
#include <initializer_list>
#ifdef __CUDA_ARCH__
#define NO_UNROLL #pragma unroll 1
#else
#define NO_UNROLL
#endif
template <class> struct alignment;
template <> struct alignment<double4_16a> { enum { value = 16 }; };
template <> struct alignment<double4_32a> { enum { value = 32 }; };
template <> struct alignment<CUtensorMap> { enum { value = 64 }; };
struct padded { char tag; double4_16a value; };
static_assert(sizeof(padded) == 48 && alignof(double4_32a) == alignment<double4_32a>::value, "");
inline CUtensorMapSwizzle swizzle() { return CU_TENSOR_MAP_SWIZZLE_32B; }
#ifdef FOR_ANOTHER_VENDOR
#define cudaFuncSetAttribute hipFuncSetAttribute
#endif
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 600
inline __device__ double twice(double x) { return 2 * x; }
#endif
template <class Number> __global__ void doubled(padded *p) { p->value.z = twice(Number(p->value.z)); }
__global__ void k(padded *p) {
    double4_16a other{5};
    p->value = make_double4_16a(1, 2, 3, 4);
    cuda::std::swap(p->value.w, other.y);
    NO_UNROLL
    for (double x : {other.x, other.y}) p->value.x += x;
}
int main() {
    padded *p;
    cudaMallocManaged(&p, sizeof *p);
    k<<<1, 1>>>(p);
    cudaFuncSetAttribute(doubled<double>, cudaFuncAttributeMaxDynamicSharedMemorySize, 16);
    doubled<double><<<1, 1>>>(p);
    cudaDeviceSynchronize();
    puts(p->value.z == 6 && p->value.x == 10 && p->value.w == 0 ? "PASS" : "FAIL");
}
