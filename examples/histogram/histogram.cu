// Counts the bytes of a buffer, in shared memory first.
#include "check.h"

template <typename T, int Bins> __global__ void histogram(const T *data, int size, int *counts) {
    extern __shared__ int local[];
    for (int bin = threadIdx.x; bin < Bins; bin += blockDim.x)
        local[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x)
        atomicAdd(&local[data[i] % Bins], 1);
    __syncthreads();
    for (int bin = threadIdx.x; bin < Bins; bin += blockDim.x)
        atomicAdd(&counts[bin], local[bin]);
}

int main() {
    constexpr int size = 1 << 16, bins = 256;
    unsigned char *host, *data;
    int *counts, result[bins];
    CHECK(cudaMallocHost(&host, size));
    for (int i = 0; i < size; i++)
        host[i] = i * 7;
    CHECK(cudaMalloc(&data, size));
    CHECK(cudaMalloc(&counts, sizeof result));
    CHECK(cudaMemcpy(data, host, size, cudaMemcpyHostToDevice));
    CHECK(cudaMemset(counts, 0, sizeof result));

    cudaFuncAttributes attributes;
    CHECK(cudaFuncGetAttributes(&attributes, histogram<unsigned char, bins>));
    int threads = attributes.maxThreadsPerBlock < 128 ? attributes.maxThreadsPerBlock : 128;
    histogram<unsigned char, bins><<<16, threads, sizeof result>>>(data, size, counts);
    CHECK(cudaMemcpy(result, counts, sizeof result, cudaMemcpyDeviceToHost));

    bool ok = true;
    for (int count : result)
        ok = ok && count == size / bins;
    puts(ok ? "PASS" : "FAIL");
    return !ok;
}
