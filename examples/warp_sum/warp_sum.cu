// Each warp adds up its 32 numbers.
#include <cstdio>
#include <cuda_runtime.h>

__global__ void warp_sum(int *sums) {
    int value = threadIdx.x;
    for (int step = warpSize / 2; step; step /= 2)
        value += __shfl_xor_sync(0xffffffff, value, step);
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = value;
}

int main() {
    int *sums, result[2];
    cudaMalloc(&sums, sizeof result);
    warp_sum<<<1, 64>>>(sums);
    cudaMemcpy(result, sums, sizeof result, cudaMemcpyDeviceToHost);
    printf("%d %d\n", result[0], result[1]);
}
