// The three jobs in CUDA; opencl.cpp has the same kernels.
#include "sizes.h"

#include <string.h>

enum { UNTIMED_ROUNDS = 20 };

__global__ void add(const float *a, const float *b, float *out, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = a[i] + b[i];
}

__global__ void reduction(const float *a, float *out) {
    __shared__ float sums[BLOCK];
    int t = threadIdx.x;
    sums[t] = a[blockIdx.x * BLOCK + t];
    __syncthreads();
    for (int step = BLOCK / 2; step > 0; step /= 2) {
        if (t < step)
            sums[t] += sums[t + step];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = sums[0];
}

__global__ void product(const float *a, const float *b, float *out) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int start = 0; start < SIDE; start += TILE) {
        left[y][x] = a[row * SIDE + start + x];
        right[y][x] = b[(start + y) * SIDE + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    out[row * SIDE + column] = sum;
}

// With the name of a job, runs only that, and times nothing.
int main(int argc, char **argv) {
    float *a, *b, *out;
    cudaMallocManaged(&a, ELEMENTS * sizeof(float));
    cudaMallocManaged(&b, ELEMENTS * sizeof(float));
    cudaMallocManaged(&out, ELEMENTS * sizeof(float));
    fill(a, b);
    dim3 tiles(SIDE / TILE, SIDE / TILE), tile(TILE, TILE);
    for (int round = 0; argc > 1 && round < UNTIMED_ROUNDS; round++)
        if (strcmp(argv[1], "add") == 0)
            add<<<ELEMENTS / BLOCK, BLOCK>>>(a, b, out, ELEMENTS);
        else if (strcmp(argv[1], "reduction") == 0)
            reduction<<<ELEMENTS / BLOCK, BLOCK>>>(a, out);
        else
            product<<<tiles, tile>>>(a, b, out);
    if (argc > 1)
        return cudaDeviceSynchronize();
    MEASURE_ADD(out, add<<<ELEMENTS / BLOCK, BLOCK>>>(a, b, out, ELEMENTS);
                cudaDeviceSynchronize());
    MEASURE_REDUCTION(out, reduction<<<ELEMENTS / BLOCK, BLOCK>>>(a, out); cudaDeviceSynchronize());
    MEASURE_PRODUCT(out, product<<<tiles, tile>>>(a, b, out); cudaDeviceSynchronize());
}
