#include "util/pool.h"
#include <cstdio>

__global__ void sum(int *total) {
    int value = threadIdx.x;
    for (int step = 16; step; step /= 2)
        value += __shfl_down_sync(0xffffffff, value, step);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, value);
}

int main() {
    int *total = allocate(), result = 0;
    cudaMemset(total, 0, sizeof result);
    sum<<<1, 64>>>(total);
    cudaMemcpy(&result, total, sizeof result, cudaMemcpyDeviceToHost);
    printf("%d\n", result);
}
