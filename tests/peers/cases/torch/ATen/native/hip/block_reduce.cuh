#pragma once
#include <ATen/hip/DeviceUtils.cuh>
namespace at::native::cuda_utils {
template <class T> __device__ T WarpReduceSum(T x) {
    for (int flip = 1; flip < warpSize; flip *= 2)
        x += __shfl_xor(x, flip);
    return x;
}
}
