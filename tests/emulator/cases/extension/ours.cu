#include <ATen/core/Tensor.h>
#include <ATen/cuda/CUDAContextLight.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

__global__ void warp_sums(float *values) {
    float v = values[threadIdx.x];
    for (int step = warpSize / 2; step; step /= 2)
        v += __shfl_xor_sync(~0u, v, step);
    values[threadIdx.x] = v;
}

__global__ void only_renamed(float *values) {
#ifdef __HIP__
    values[threadIdx.x] = __shfl(values[threadIdx.x], 0);
#else
    values[threadIdx.x] = __shfl_sync(~0u, values[threadIdx.x], 0);
#endif
}

static void launch(const at::Tensor &t, int64_t threads, bool is_ported) {
    const c10::cuda::CUDAGuard guard(t.device());
    TORCH_CHECK(at::cuda::getCurrentDeviceProperties()->warpSize == 32);
    (is_ported ? warp_sums : only_renamed)<<<1, threads, 0, c10::cuda::getCurrentCUDAStream()>>>(t.data_ptr<float>());
    C10_CUDA_KERNEL_LAUNCH_CHECK();
}

static double dot(const at::Tensor &t) {
    float result;
    cublasSdot(at::cuda::getCurrentCUDABlasHandle(), t.numel(), t.data_ptr<float>(), 1, t.data_ptr<float>(), 1, &result);
    return result;
}

static std::vector<int64_t> philox() {
    auto *generator = at::check_generator<at::CUDAGeneratorImpl>(at::cuda::detail::getDefaultCUDAGenerator());
    const at::PhiloxCudaState state = generator->philox_cuda_state(5);
    return {int64_t(state.seed_.val), int64_t(state.offset_.val)};
}

TORCH_LIBRARY(ours, library) {
    library.def("launch", launch).def("dot", dot).def("philox", philox);
}
