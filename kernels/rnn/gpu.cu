// RNNs on a GPU. A small network gets one launch for all its steps. Others get the stream's GEMM,
// with an element-wise kernel between the products.
#include "persistent.cuh"
#include "products.h"

namespace hw {
namespace {

constexpr int step_threads = 128;

template <typename Visit>
__device__ void for_each_element(int64_t rows, int64_t width, Visit visit) {
    const int64_t stride = static_cast<int64_t>(gridDim.x) * step_threads;
    for (int64_t i = static_cast<int64_t>(blockIdx.x) * step_threads + threadIdx.x;
         i < rows * width; i += stride)
        visit(i / width, i % width);
}

__global__ void __launch_bounds__(step_threads) rnn_step(const hw_rnn_step step) {
    for_each_element(step.pass.batch, step.width,
                     [&](int64_t row, int64_t column) { hw_rnn_step_at(&step, row, column); });
}

__global__ void __launch_bounds__(step_threads) rnn_mask(const hw_rnn_mask mask) {
    for_each_element(mask.rows, mask.width,
                     [&](int64_t row, int64_t column) { hw_rnn_mask_at(&mask, row, column); });
}

unsigned grid_for_elements(int64_t count) {
    return grid_for((count + step_threads - 1) / step_threads);
}

hw_status launch_step(hw_stream *stream, const void *args) {
    const hw_rnn_step &step = *static_cast<const hw_rnn_step *>(args);
    rnn_step<<<grid_for_elements(step.pass.batch * step.width), step_threads, 0, native(stream)>>>(
        step);
    return check_launch();
}

hw_status launch_mask(hw_stream *stream, const void *args) {
    const hw_rnn_mask &mask = *static_cast<const hw_rnn_mask *>(args);
    rnn_mask<<<grid_for_elements(mask.rows * mask.width), step_threads, 0, native(stream)>>>(mask);
    return check_launch();
}

// With more sequences than this, a GEMM for each step keeps the GPU busy, and does less work.
bool is_small(const hw_rnn_pass &p) {
    return p.hidden <= persistent::most_units && p.outputs <= persistent::most_units &&
           p.batch * persistent::width_of(p) <= 1 << 18;
}

struct Launch {
    hw_stream *stream;
    const hw_rnn_training &training;
    float *input_gates, *input_factors; // of a forward pass

    template <int Gates, int Terms, int Held = Terms> hw_status start() const {
        const int threads = Gates * persistent::width_of(training.pass);
        const size_t bytes = persistent::Weights<Terms, Held>::shared_bytes(threads);
        const auto record = persistent::rnn_record<Gates, Terms, Held>;
        const auto unwind = persistent::rnn_unwind<Gates, Terms, Held>;
        if (bytes) {
            const void *kernel = input_gates ? reinterpret_cast<const void *>(record)
                                             : reinterpret_cast<const void *>(unwind);
            HW_TRY(check(
                cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     persistent::Weights<Terms, Held>::shared_bytes(Gates * Terms)),
                "asking for shared memory"));
        }
        if (input_gates)
            record<<<training.pass.batch, threads, bytes, native(stream)>>>(training, input_gates,
                                                                            input_factors);
        else
            unwind<<<training.pass.batch, threads, bytes, native(stream)>>>(training);
        return check_launch();
    }

    // An NVIDIA block's registers hold three gates' weights, but not four. An AMD GPU has twice as
    // many registers and less shared memory.
    hw_status start_four_gates() const {
        constexpr int all = persistent::most_units;
#ifndef __HIP__
        constexpr int held = 88;
        int device, room;
        HW_TRY(check(cudaGetDevice(&device), "finding the current device"));
        HW_TRY(check(cudaDeviceGetAttribute(&room, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
                     "reading the amount of shared memory"));
        if (persistent::Weights<all, held>::shared_bytes(4 * all) + sizeof(persistent::Shared) <=
            size_t(room))
            return start<4, all, held>();
#endif
        return start<4, all>();
    }

    hw_status run() const {
        constexpr int few = 32, all = persistent::most_units;
        const bool is_narrow = persistent::width_of(training.pass) == few;
        switch (hw_rnn_gates(training.pass.mode)) {
        case 1:
            return is_narrow ? start<1, few>() : start<1, all>();
        case 3:
            return is_narrow ? start<3, few>() : start<3, all>();
        default:
            return is_narrow ? start<4, few>() : start_four_gates();
        }
    }
};

hw_status multiply_input(hw_stream *stream, const hw_rnn_pass &p, const float *weights,
                         int64_t outputs, float *&result) {
    const hw_linear layer = {p.steps * p.batch, p.inputs, outputs};
    void *memory;
    HW_TRY(hw_stream_scratch(stream, layer.rows * outputs * sizeof *result, &memory));
    result = static_cast<float *>(memory);
    const hw_gemm_args product = hw_linear_output(layer, result, p.x, weights);
    return hw_gemm(stream, &product);
}

hw_status record(hw_stream *stream, const void *args) {
    const hw_rnn_training &training = *static_cast<const hw_rnn_training *>(args);
    const hw_rnn_pass &p = training.pass;
    if (!is_small(p))
        return hw_rnn_record_by_steps(stream, &training, launch_step);
    Launch launch = {stream, training, nullptr, nullptr};
    HW_TRY(multiply_input(stream, p, p.input_weights, hw_rnn_gates(p.mode) * p.hidden,
                          launch.input_gates));
    if (p.mode == HW_RNN_MLSTM)
        HW_TRY(multiply_input(stream, p, p.input_factor_weights, p.outputs, launch.input_factors));
    return launch.run();
}

hw_status pass(hw_stream *stream, const void *args) {
    const hw_rnn_training training = {*static_cast<const hw_rnn_pass *>(args), {}, {}};
    return record(stream, &training);
}

hw_status unwind(hw_stream *stream, const void *args) {
    const hw_rnn_training &training = *static_cast<const hw_rnn_training *>(args);
    return is_small(training.pass) ? Launch{stream, training, nullptr, nullptr}.run()
                                   : hw_rnn_unwind_by_steps(stream, &training, launch_step);
}

} // namespace

hw_status register_rnn() {
    HW_TRY(hw_kernel_register("rnn.pass", backend_name, HW_F32, pass));
    HW_TRY(hw_kernel_register("rnn.record", backend_name, HW_F32, record));
    HW_TRY(hw_kernel_register("rnn.unwind", backend_name, HW_F32, unwind));
    return hw_kernel_register("rnn.mask", backend_name, HW_F32, launch_mask);
}

} // namespace hw
