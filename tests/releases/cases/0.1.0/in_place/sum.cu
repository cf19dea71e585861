#include <hip/hip_runtime.h>
#include "hipwright_support/warp.h"
#line 1
#include "sub/pool.h"
#include <cstdio>

__global__ void sum(int *total) {
    int value = threadIdx.x;
    for (int step = 16; step; step /= 2)
        value += hw_shfl_down_sync(0xffffffff, value, step);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, value);
}

int main() {
    int *total = allocate(), result = 0;
    hipMemset(total, 0, sizeof result);
    sum<<<1, 64>>>(total);
    hipMemcpy(&result, total, sizeof result, hipMemcpyDeviceToHost);
    printf("%d\n", result);
}
