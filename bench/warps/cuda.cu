// Four warp idioms as CUDA programs write them. by_hand.hip has the same for AMD.
extern "C" __global__ void reduction(const float *in, float *out) {
    float v = in[threadIdx.x];
    for (int step = warpSize / 2; step; step /= 2)
        v += __shfl_down_sync(0xffffffff, v, step);
    if (threadIdx.x % warpSize == 0)
        out[threadIdx.x / warpSize] = v;
}

extern "C" __global__ void scan(const int *in, int *out) {
    int v = in[threadIdx.x];
    for (int step = 1; step < warpSize; step *= 2) {
        int earlier = __shfl_up_sync(0xffffffff, v, step);
        if (threadIdx.x % warpSize >= step)
            v += earlier;
    }
    out[threadIdx.x] = v;
}

extern "C" __global__ void compaction(const int *in, int *out) {
    int v = in[threadIdx.x], lane = threadIdx.x % warpSize;
    unsigned votes = __ballot_sync(0xffffffff, v > 0);
    if (v > 0)
        out[threadIdx.x - lane + __popc(votes & ((1u << lane) - 1))] = v;
}

extern "C" __global__ void butterfly(const float *in, float *out) {
    float v = in[threadIdx.x];
    for (int step = warpSize / 2; step; step /= 2)
        v += __shfl_xor_sync(0xffffffff, v, step);
    out[threadIdx.x] = v;
}
