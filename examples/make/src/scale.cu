#include "factor.h"

#include <stdio.h>

__global__ void scale(float *values) {
    values[threadIdx.x] = factor * threadIdx.x;
}

int main() {
    float *values, last = 0;
    if (cudaMalloc(&values, 32 * sizeof(float)) != cudaSuccess)
        return 1;
    scale<<<1, 32>>>(values);
    if (cudaMemcpy(&last, values + 31, sizeof last, cudaMemcpyDeviceToHost) != cudaSuccess)
        return 1;
    printf("%g\n", last);
}
