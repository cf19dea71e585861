// RNNs on a GPU. A large network goes a step at a time, as a GEMM and an element-wise kernel. For a
// small one the launches would cost more than the work, so one block takes each whole sequence.
#include "../../runtime_shim/gpu.cuh"
#include "pass.h"

namespace hw {
namespace {

// A step at a time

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

// A sequence to a block

constexpr int sequence_threads = 512, widest_vector = 1024;

// Every block reads all the recurrent weights at every step, so they must stay in cache.
bool suits_one_block(const hw_rnn_pass &p) {
    const int64_t gate_width = hw_rnn_gates(p.mode) * p.hidden;
    const int64_t weights = p.outputs * (gate_width + (p.projection ? p.hidden : 0) +
                                         (p.mode == HW_RNN_MLSTM ? p.outputs : 0));
    return gate_width <= widest_vector && p.outputs <= widest_vector && p.batch <= 256 &&
           weights <= 1 << 18 && weights * p.batch <= 1 << 24;
}

// A matrix as [quad of terms][row], so that a thread to a row reads neighbouring addresses.
struct Packed {
    float4 *quads;
    int rows, quads_per_row;
};

struct RecurrentWeights {
    Packed hidden, projection, hidden_factor;
};

__global__ void __launch_bounds__(step_threads) pack(Packed to, const float *weights, int terms) {
    const int i = blockIdx.x * step_threads + threadIdx.x;
    const int row = i / 4 % to.rows, term = i / 4 / to.rows * 4 + i % 4;
    if (term < to.quads_per_row * 4)
        reinterpret_cast<float *>(to.quads)[i] = term < terms ? weights[row * terms + term] : 0;
}

hw_status queue_packing(hw_stream *stream, Packed &to, const float *weights, int rows, int terms) {
    to = {nullptr, rows, (terms + 3) / 4};
    if (!weights)
        return HW_OK;
    const int floats = 4 * rows * to.quads_per_row;
    HW_TRY(hw_stream_scratch(stream, floats * sizeof(float), reinterpret_cast<void **>(&to.quads)));
    pack<<<(floats + step_threads - 1) / step_threads, step_threads, 0, native(stream)>>>(
        to, weights, terms);
    return check_launch();
}

// One sequence's vectors, in shared memory.
struct alignas(16) Vectors {
    float h[widest_vector], c[widest_vector], products[widest_vector];
    float factors[widest_vector], unprojected[widest_vector];
};

// `in` is padded with zeros to a whole quad.
__device__ inline void multiply_vector(float *out, const Packed &matrix, const float *in) {
    for (int row = threadIdx.x; row < matrix.rows; row += blockDim.x) {
        float sum = 0;
#pragma unroll 8
        for (int quad = 0; quad < matrix.quads_per_row; quad++) {
            const float4 w = matrix.quads[quad * matrix.rows + row];
            const float4 x = reinterpret_cast<const float4 *>(in)[quad];
            sum += w.x * x.x + w.y * x.y + w.z * x.z + w.w * x.w;
        }
        out[row] = sum;
    }
    __syncthreads();
}

__device__ __forceinline__ void run_stage(hw_rnn_step &step, hw_rnn_stage stage, int64_t width,
                                          const float *from_input, float *result) {
    step.stage = stage, step.width = width, step.from_input = from_input, step.result = result;
    for (int column = threadIdx.x; column < width; column += blockDim.x)
        hw_rnn_step_at(&step, 0, column);
    __syncthreads();
}

// The pass as the block's own sequence sees it: that one is row 0, and its state is in `vectors`.
__device__ __forceinline__ hw_rnn_pass narrowed(hw_rnn_pass p, int row, Vectors &vectors) {
    for (int i = threadIdx.x; i < widest_vector; i += blockDim.x) {
        vectors.h[i] = i < p.outputs ? p.h[row * p.outputs + i] : 0;
        vectors.c[i] = p.c && i < p.hidden ? p.c[row * p.hidden + i] : 0;
        vectors.factors[i] = vectors.unprojected[i] = 0;
    }
    __syncthreads();
    p.h = vectors.h, p.c = vectors.c;
    p.y += row * p.y_stride;
    if (p.lengths)
        p.lengths += row;
    return p;
}

__global__ void __launch_bounds__(sequence_threads, 1)
    rnn_sequences(const hw_rnn_pass p, const hw_rnn_block block, const RecurrentWeights weights) {
    __shared__ Vectors v;
    const int row = blockIdx.x;
    const bool has_factors = p.mode == HW_RNN_MLSTM;
    hw_rnn_step step = {};
    step.pass = narrowed(p, row, v);
    step.from_hidden = v.products;
    for (int64_t i = 0; i < block.steps; i++) {
        const int64_t offset = p.reverse ? block.steps - 1 - i : i, at = offset * p.batch + row;
        step.time = block.first + offset;
        if (has_factors) {
            multiply_vector(v.products, weights.hidden_factor, v.h);
            run_stage(step, HW_RNN_STAGE_MULTIPLY, p.outputs, block.input_factors + at * p.outputs,
                      v.factors);
        }
        multiply_vector(v.products, weights.hidden, has_factors ? v.factors : v.h);
        run_stage(step, HW_RNN_STAGE_CELL, p.hidden, block.input_gates + at * weights.hidden.rows,
                  v.unprojected);
        if (p.projection) {
            multiply_vector(v.products, weights.projection, v.unprojected);
            run_stage(step, HW_RNN_STAGE_EMIT, p.outputs, nullptr, nullptr);
        }
    }
    for (int i = threadIdx.x; i < p.outputs; i += blockDim.x)
        p.h[row * p.outputs + i] = v.h[i];
    for (int i = threadIdx.x; p.c && i < p.hidden; i += blockDim.x)
        p.c[row * p.hidden + i] = v.c[i];
}

hw_status launch_sequences(hw_stream *stream, const void *args) {
    const auto &block = *static_cast<const hw_rnn_block *>(args);
    const auto &weights = *static_cast<const RecurrentWeights *>(block.data);
    const int wanted = (weights.hidden.rows + 63) / 64 * 64;
    const int threads = wanted < sequence_threads ? wanted : sequence_threads;
    rnn_sequences<<<grid_for(block.pass->batch), threads, 0, native(stream)>>>(*block.pass, block,
                                                                               weights);
    return check_launch();
}

hw_status rnn_pass(hw_stream *stream, const void *args) {
    const auto &p = *static_cast<const hw_rnn_pass *>(args);
    if (!suits_one_block(p))
        return hw_rnn_pass_by_steps(stream, &p, launch_step);
    RecurrentWeights w;
    HW_TRY(queue_packing(stream, w.hidden, p.hidden_weights, hw_rnn_gates(p.mode) * p.hidden,
                         p.outputs));
    HW_TRY(queue_packing(stream, w.projection, p.projection, p.outputs, p.hidden));
    HW_TRY(queue_packing(stream, w.hidden_factor, p.hidden_factor_weights, p.outputs, p.outputs));
    return hw_rnn_pass_by_blocks(stream, &p, launch_sequences, &w);
}

} // namespace

hw_status register_rnn() {
    return hw_kernel_register("rnn.pass", backend_name, HW_F32, rnn_pass);
}

} // namespace hw
