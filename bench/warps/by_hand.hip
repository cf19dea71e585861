// cuda.cu written with HIP's own functions, for groups of 32 lanes on a wavefront of 64.
#include <hip/hip_runtime.h>

extern "C" __global__ void reduction(const float *in, float *out) {
    float v = in[threadIdx.x];
    for (int step = 16; step; step /= 2)
        v += __shfl_down(v, step, 32);
    if (threadIdx.x % 32 == 0)
        out[threadIdx.x / 32] = v;
}

extern "C" __global__ void scan(const int *in, int *out) {
    int v = in[threadIdx.x];
    for (int step = 1; step < 32; step *= 2) {
        int earlier = __shfl_up(v, step, 32);
        if (threadIdx.x % 32 >= step)
            v += earlier;
    }
    out[threadIdx.x] = v;
}

extern "C" __global__ void compaction(const int *in, int *out) {
    int v = in[threadIdx.x], lane = threadIdx.x % 32;
    unsigned votes = __ballot(v > 0) >> (threadIdx.x & 32);
    if (v > 0)
        out[threadIdx.x - lane + __popc(votes & ((1u << lane) - 1))] = v;
}

extern "C" __global__ void butterfly(const float *in, float *out) {
    float v = in[threadIdx.x];
    for (int step = 16; step; step /= 2)
        v += __shfl_xor(v, step, 32);
    out[threadIdx.x] = v;
}
