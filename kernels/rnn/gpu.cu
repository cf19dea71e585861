// RNNs on a GPU: the stream's GEMM, with this kernel between the products.
#include "../../runtime_shim/gpu.cuh"
#include "pass.h"

namespace hw {
namespace {

constexpr int step_threads = 128;

__global__ void __launch_bounds__(step_threads) rnn_step(const hw_rnn_step step) {
    const int64_t count = step.pass.batch * step.width;
    const int64_t stride = static_cast<int64_t>(gridDim.x) * step_threads;
    for (int64_t i = static_cast<int64_t>(blockIdx.x) * step_threads + threadIdx.x; i < count;
         i += stride)
        hw_rnn_step_at(&step, i / step.width, i % step.width);
}

hw_status launch_step(hw_stream *stream, const void *args) {
    const hw_rnn_step &step = *static_cast<const hw_rnn_step *>(args);
    const int64_t blocks = (step.pass.batch * step.width + step_threads - 1) / step_threads;
    rnn_step<<<grid_for(blocks), step_threads, 0, native(stream)>>>(step);
    return check_launch();
}

hw_status rnn_pass(hw_stream *stream, const void *args) {
    return hw_rnn_pass_by_steps(stream, static_cast<const hw_rnn_pass *>(args), launch_step);
}

} // namespace

hw_status register_rnn() {
    return hw_kernel_register("rnn.pass", backend_name, HW_F32, rnn_pass);
}

} // namespace hw
