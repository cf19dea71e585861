// One warp adds up each row. Like much real code, it writes the warp's width in two ways.
#include <ATen/ATen.h>
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/DeviceUtils.cuh>
#include <c10/cuda/CUDAGuard.h>

constexpr int rows_per_block = 4;

__global__ void add_rows(const float *matrix, float *sums, int64_t rows, int64_t columns) {
    int64_t row = int64_t(blockIdx.x) * rows_per_block + threadIdx.x / 32;
    int lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    float sum = 0;
    for (int64_t column = lane; column < columns; column += C10_WARP_SIZE)
        sum += matrix[row * columns + column];
    for (int step = C10_WARP_SIZE / 2; step; step /= 2)
        sum += WARP_SHFL_DOWN(sum, step);
    if (lane == 0)
        sums[row] = sum;
}

at::Tensor row_sum(const at::Tensor &matrix) {
    TORCH_CHECK(matrix.is_cuda() && matrix.dim() == 2, "row_sum takes a matrix on the GPU");
    const c10::cuda::CUDAGuard guard(matrix.device());
    at::Tensor input = matrix.contiguous(), sums = at::empty({matrix.size(0)}, matrix.options());
    int64_t rows = input.size(0), blocks = (rows + rows_per_block - 1) / rows_per_block;
    if (rows == 0)
        return sums;
    add_rows<<<blocks, rows_per_block * 32, 0, at::cuda::getCurrentCUDAStream()>>>(
        input.data_ptr<float>(), sums.data_ptr<float>(), rows, input.size(1));
    C10_CUDA_KERNEL_LAUNCH_CHECK();
    return sums;
}
