// What compiles after renaming, or nearly, and means something else.
#include <cuda.h>
#include <cuda_fp16.h>
typedef float2 Complex;
template <int A, int B> struct Shape { static constexpr int threads = A * B; };
__host__ __device__ inline Complex operator*(Complex a, Complex b) { return {a.x * b.x - a.y * b.y, 0}; }
__device__ float atomicMax(float *p, float v) { return *p = max(*p, v); }
__global__ void __launch_bounds__(Shape<8, 8>::threads, 2) k(half2 *pairs, Complex *z, unsigned *out) {
    register int lane = threadIdx.x % warpSize;
    *z = *z * *z;
    lane += isfinite(atomicMax(&z->x, __half2float(pairs[lane].y)));
    asm("bfe.u32 %0, %1, 4, 8;"
        : "=r"(out[lane])
        : "r"(__ballot_sync(~0u, lane)));
    static_assert(__LINE__ == 15, "lines keep their numbers");
}
int host(CUdeviceptr base, int device) {
    cudaDeviceProp properties;
    int width;
    cudaDeviceGetAttribute(&width, cudaDevAttrWarpSize, device);
    cudaGetDeviceProperties(&properties, device);
    k<<<1, properties.warpSize>>>(0, 0, 0);
    cuMemsetD8(base + 4, 0, 4);
    asm volatile("pause");
    if (cudaDeviceSynchronize() != cudaSuccess) return 1;
    return cudaGetLastError();
}
__device__ void wait_for_copies() { asm volatile("cp.async.wait_group %0;" ::"n"(1)); }
