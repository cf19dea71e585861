// PyTorch's warp helpers beside a literal 32. Prints the checks that fail, or PASS.
#include <ATen/cuda/CUDAContext.h>
#include <ATen/native/cuda/block_reduce.cuh>
#include <c10/cuda/CUDAGuard.h>
#include <cmath>
#include <cstdio>

namespace utils = at::native::cuda_utils;
constexpr int threads = 96;

struct pair { short low; double high; };
__device__ pair WARP_SHFL_DOWN(pair p, unsigned by) {
    return {WARP_SHFL_DOWN(p.low, by), WARP_SHFL_DOWN<double>(p.high, by)};
}

struct lowest {
    __device__ int combine(int a, int b) const { return a < b ? a : b; }
    __device__ int warp_shfl_down(int a, int by) const {
#ifdef USE_ROCM
        return __shfl_down(a, by, 64); // as PyTorch's own operations do
#else
        return WARP_SHFL_DOWN(a, by);
#endif
    }
};

#define CHECK(condition) if (!(condition)) *failed = __LINE__

__global__ void probe(int *failed) {
    __shared__ int partials[threads / C10_WARP_SIZE];
    __shared__ float peaks[threads / 32];
    int t = threadIdx.x, lane = t % 32, first = t - lane, sum = t;
    for (int step = C10_WARP_SIZE / 2; step; step /= 2)
        sum += WARP_SHFL_DOWN(sum, step);
    CHECK(lane || sum == first * 32 + 496);
    CHECK(WARP_SHFL(t, 3) == first + 3);
    CHECK(WARP_SHFL(t, 1, 8) == t / 8 * 8 + 1);
    CHECK(WARP_SHFL_UP(t, 1) == (lane ? t - 1 : t));
    CHECK(WARP_SHFL_XOR(t, 17) == (t ^ 17));
    CHECK(WARP_BALLOT(t == 33 || lane == 4) == (first == 32 ? 0x12u : 0x10u));
    CHECK(WARP_BALLOT(1, 0xff) == 0xff && ACTIVE_MASK() == ~0u);
    WARP_SYNC();
    pair p = WARP_SHFL_DOWN(pair{short(t), t * 0.5}, 2u);
    CHECK(p.low == (lane < 30 ? t + 2 : t) && p.high == p.low * 0.5);
    CHECK(at::cuda::getLaneId() == lane && at::cuda::getLaneMaskLt() == (1u << lane) - 1);
    CHECK((at::cuda::getLaneMaskLe() ^ at::cuda::getLaneMaskGt()) == ~0u);
    CHECK(at::cuda::getLaneMaskGe() == ~0u << lane);

    int of_warp = at::native::cuda_utils::WarpReduceSum(t), peak = utils::WarpReduceMax(t);
    CHECK(lane || (of_warp == first * 32 + 496 && peak == first + 31));
    int total = utils::BlockReduceSum<int, utils::Block2D>(t, partials);
    CHECK(t || total == threads * (threads - 1) / 2);
    int least = utils::BlockReduce(200 - t, lowest(), 1000, partials);
    CHECK(t || least == 201 - threads);
    float top = utils::BlockReduceMax(-1.0f - (t ^ 70), peaks);
    CHECK(t || top == -1.0f);
    float with_nan = utils::BlockReduceMax(t == 40 ? NAN : 1.0f, peaks);
    CHECK(t || with_nan != with_nan);
}

int main() {
    const c10::cuda::CUDAGuard guard(0);
    int *failed, line = 0;
    cudaMalloc(&failed, sizeof line);
    cudaMemset(failed, 0, sizeof line);
    probe<<<1, 3 * at::cuda::warp_size(), 0, at::cuda::getCurrentCUDAStream()>>>(failed);
    C10_CUDA_KERNEL_LAUNCH_CHECK();
    cudaMemcpy(&line, failed, sizeof line, cudaMemcpyDeviceToHost);
    line ? printf("line %d fails\n", line) : puts("PASS");
}
