#include "kernels.h"

__global__ void sum(Job job, int *sums) {
    int value = (blockIdx.x * blockDim.x + threadIdx.x) * (int)job.scale.w;
    for (int step = 16; step; step /= 2)
        value += __shfl_down_sync(0xffffffff, value, step);
    if (threadIdx.x % job.warp_size == 0)
        sums[(blockIdx.x * blockDim.x + threadIdx.x) / job.warp_size] = value;
}

cudaError_t warp_sums(const Job &job, const cudaDeviceProp &device, int *sums, cudaStream_t stream) {
    sum<<<job.blocks, device.maxThreadsPerBlock / 8, 0, stream>>>(job, sums);
    return cudaGetLastError();
}

size_t size_of_job() {
    return sizeof(Job) + offsetof(Job, unused);
}
