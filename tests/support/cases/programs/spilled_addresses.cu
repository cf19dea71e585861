// More shared memory than an AMD GPU has, reached through 32-bit addresses beside a static array.
#include <cstdio>
constexpr int BYTES = 96 << 10, WORDS = BYTES / 4;
__device__ int load(const int *p) {
    int value;
    asm volatile("ld.shared.s32 %0, [%1];" : "=r"(value) : "r"((unsigned)__cvta_generic_to_shared(p)));
    return value;
}
__global__ void k(const int *in, int *wrong) {
    extern __shared__ __align__(16) int large[];
    __shared__ int small[64];
    unsigned start = __cvta_generic_to_shared(large);
    for (int i = 4 * threadIdx.x; i < WORDS; i += 4 * blockDim.x)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(start + 4 * i), "l"(in + i + 4 * blockIdx.x));
    asm volatile("cp.async.wait_all;");
    small[threadIdx.x] = -threadIdx.x;
    __syncthreads();
    int far = WORDS - 1 - threadIdx.x;
    atomicAdd(wrong, load(large + far) != far + 4 * blockIdx.x || large[far] != load(large + far) ||
                     load(small + 63 - threadIdx.x) != (int)threadIdx.x - 63 || !__isShared(large + far));
}
int main() {
    int *p;
    cudaMallocManaged(&p, BYTES + 64);
    for (int i = 0; i < WORDS + 12; i++) p[i] = i;
    p[WORDS + 12] = 0;
    cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, BYTES);
    k<<<3, 64, BYTES>>>(p, p + WORDS + 12);
    puts(cudaDeviceSynchronize() == cudaSuccess && !p[WORDS + 12] ? "PASS" : "FAIL");
}
