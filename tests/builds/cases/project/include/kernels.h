#pragma once
#include <cuda_fp16.h>
#include <cuda_runtime.h>

// Each member's place depends on the alignment that the compiler gives its type.
struct Job {
    short blocks;
    __half2 unused;
    float4 scale;
    int warp_size;
};

cudaError_t warp_sums(const Job &job, const cudaDeviceProp &device, int *sums, cudaStream_t stream);
size_t size_of_job();
