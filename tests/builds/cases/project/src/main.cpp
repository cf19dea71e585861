#include "kernels.h"

#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <unistd.h>

#if CUDART_VERSION < 11000
#error "the version is not forwarded"
#endif

int main(int argc, char **argv) {
    cudaDeviceProp device;
    if (cudaGetDeviceProperties(&device, 0) != cudaSuccess)
        return 2;
    srand(time(nullptr) + getpid());
    Job job = {};
    job.blocks = argc > 1 ? atoi(argv[1]) : 1;
    job.scale = make_float4(0, 0, 0, 1 + rand() % 1000);
    job.warp_size = device.warpSize;
    int count = job.blocks * 128 / device.warpSize, *on_device, *sums;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMalloc(&on_device, count * sizeof(int));
    cudaMallocHost(&sums, count * sizeof(int));
    bool ok = size_of_job() == sizeof(Job) + offsetof(Job, unused) &&
              warp_sums(job, device, on_device, stream) == cudaSuccess;
    cudaStreamSynchronize(stream);
    cudaMemcpy(sums, on_device, count * sizeof(int), cudaMemcpyDeviceToHost);
    for (int i = 0; i < count; i++)
        ok &= sums[i] == (32 * 32 * i + 496) * (int)job.scale.w;
    puts(ok ? "PASS" : "FAIL");
    return !ok;
}
