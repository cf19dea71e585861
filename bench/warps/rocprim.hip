// The two sums of cuda.cu with rocPRIM, for groups of 32 lanes.
#include <hip/hip_runtime.h>
#include <rocprim/warp/warp_reduce.hpp>

template <bool ForAll> __device__ float sum_of(float v) {
    using reduce = rocprim::warp_reduce<float, 32, ForAll>;
    __shared__ typename reduce::storage_type storage[32];
    reduce().reduce(v, v, storage[threadIdx.x / 32]);
    return v;
}

extern "C" __global__ void reduction(const float *in, float *out) {
    float v = sum_of<false>(in[threadIdx.x]);
    if (threadIdx.x % 32 == 0)
        out[threadIdx.x / 32] = v;
}

extern "C" __global__ void butterfly(const float *in, float *out) {
    out[threadIdx.x] = sum_of<true>(in[threadIdx.x]);
}
