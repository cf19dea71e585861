// A library with a HIP branch of its own overloads the shuffles for a type that converts both ways.
#include <cstdio>
#include <cuda_fp16.h>
struct Half {
    __half value;
    __device__ Half(__half value) : value(value) {}
    __device__ operator float() const { return __half2float(value); }
};
#ifdef __HIP_PLATFORM_AMD__
typedef unsigned long long mask_type;
#define UP(value, by) __shfl_up(value, by)
#else
typedef unsigned mask_type;
#define UP(value, by) __shfl_up_sync(~0u, value, by)
#endif
__device__ inline Half __shfl_up_sync(mask_type mask, Half h, unsigned by) { return __shfl_up_sync(mask, h.value, by); }
__device__ inline Half __shfl_up(Half h, unsigned by) { return __shfl_up(h.value, by); }
__global__ void k(float *out) {
    int by = 1;
    Half own = __int2half_rn(threadIdx.x), below = UP(own, by);
    out[threadIdx.x] = float(below) + float(__shfl_up_sync(mask_type(~0u), own, 2u));
}
int main() {
    float *out;
    cudaMallocManaged(&out, 64 * sizeof *out);
    k<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    puts(out[5] == 7 && out[33] == 65 && out[63] == 123 ? "PASS" : "FAIL");
}
