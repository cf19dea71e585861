#pragma once
#include <c10/macros/Macros.h>
template <class T> __device__ T WARP_SHFL(T x, int from) { return __shfl(x, from); }
template <class T> __device__ T WARP_SHFL_UP(T x, int by) { return __shfl_up(x, by); }
template <class T> __device__ T WARP_SHFL_DOWN(T x, int by) { return __shfl_down(x, by); }
template <class T> __device__ T WARP_SHFL_XOR(T x, int flip) { return __shfl_xor(x, flip); }
__device__ inline unsigned long long WARP_BALLOT(int vote) { return __ballot(vote); }
