// A whole pass of a small network in one launch. A block takes one sequence through all its steps,
// and each of its threads holds one row or column of the recurrent weights meanwhile.
#pragma once

#include "../../runtime_shim/gpu.cuh"
#include "pass.h"

namespace hw {
namespace persistent {

constexpr int most_units = 128; // of H and of P

// The threads for each gate.
__host__ __device__ inline int width_of(const hw_rnn_pass &p) {
    return (static_cast<int>(p.hidden > p.outputs ? p.hidden : p.outputs) + 31) / 32 * 32;
}

// One thread's weights: `Held` in registers, and the rest of `Terms` in dynamic shared memory.
template <int Terms, int Held> struct Weights {
    float held[Held];

    static constexpr size_t shared_bytes(int threads) {
        return sizeof(float) * (Terms - Held) * threads;
    }

    static __device__ float4 &spilled(int term) {
        extern __shared__ float4 all_spilled[];
        return all_spilled[(term - Held) / 4 * blockDim.x + threadIdx.x];
    }

    __device__ Weights(const float *matrix, int first, int stride, int count) {
        const auto at = [=](int k) { return k < count ? matrix[first + k * stride] : 0; };
#pragma unroll
        for (int k = 0; k < Held; k++)
            held[k] = at(k);
        for (int k = Held; k < Terms; k += 4)
            spilled(k) = make_float4(at(k), at(k + 1), at(k + 2), at(k + 3));
    }

    __device__ float times(const float *values) const {
        float even = 0, odd = 0;
#pragma unroll
        for (int k = 0; k < Terms; k += 4) {
            const int i = k % Held;
            const float4 v = reinterpret_cast<const float4 *>(values)[k / 4];
            const float4 w =
                k < Held ? make_float4(held[i], held[i + 1], held[i + 2], held[i + 3]) : spilled(k);
            even = fmaf(w.z, v.z, fmaf(w.x, v.x, even));
            odd = fmaf(w.w, v.w, fmaf(w.y, v.y, odd));
        }
        return even + odd;
    }
};

// Values are 0 beyond the units that exist, as their weights are.
struct alignas(16) Shared {
    float values[4][most_units], sums[4][most_units], from_input[4][most_units];
    float between[most_units];
};

struct Thread {
    int gate, unit;
    bool has_hidden, has_output; // of its unit, in the first gate's threads

    __device__ Thread(const hw_rnn_pass &p, Shared &shared)
        : gate(threadIdx.x / width_of(p)), unit(threadIdx.x % width_of(p)),
          has_hidden(gate == 0 && unit < p.hidden), has_output(gate == 0 && unit < p.outputs) {
        for (int i = threadIdx.x; i < 4 * most_units; i += blockDim.x)
            shared.values[i / most_units][i % most_units] = 0;
        __syncthreads();
    }
};

// The projection and an mLSTM's Mh are read through the cache at each step. Each of the four gates'
// threads takes a quarter of the terms. Returns its unit's sum to all of them.
__device__ inline float through_cache(Shared &shared, const Thread &t, const float *values,
                                      const float *matrix, int units, int terms, bool transposed) {
    const int share = (terms + 3) / 4, end = min(terms, (t.gate + 1) * share);
    float sum = 0;
    __syncthreads();
#pragma unroll 2
    for (int k = t.gate * share; t.unit < units && k < end; k++)
        sum += values[k] * matrix[transposed ? k * units + t.unit : t.unit * terms + k];
    shared.sums[t.gate][t.unit] = sum;
    __syncthreads();
    return shared.sums[0][t.unit] + shared.sums[1][t.unit] + shared.sums[2][t.unit] +
           shared.sums[3][t.unit];
}

// `input_gates` and `input_factors` are the input's products, for all steps.
template <int Gates, int Terms, int Held>
__global__ void __launch_bounds__(Gates *Terms)
    rnn_record(const hw_rnn_training training, const float *input_gates,
               const float *input_factors) {
    __shared__ Shared shared;
    const hw_rnn_pass &p = training.pass;
    const hw_rnn_tape &tape = training.tape;
    const Thread t(p, shared);
    const int hidden = p.hidden, outputs = p.outputs, row = t.gate * hidden + t.unit;
    const bool has_row = t.unit < hidden, has_bias = has_row && p.input_bias;
    const Weights<Terms, Held> weights(p.hidden_weights, row * outputs, 1, has_row ? outputs : 0);
    const float input_bias = has_bias ? p.input_bias[row] : 0;
    const float hidden_bias = has_bias ? p.hidden_bias[row] : 0;
    const bool has_factors = Gates == 4 && p.mode == HW_RNN_MLSTM;
    float *const state = shared.values[0], *const factors = shared.values[1];
    float *const cell = Gates == 4 ? shared.values[2] : state;
    if (t.has_output)
        state[t.unit] = p.h[blockIdx.x * outputs + t.unit];
    if (Gates == 4 && t.has_hidden)
        cell[t.unit] = p.c[blockIdx.x * hidden + t.unit];

    for (int64_t i = 0; i < p.steps; i++) {
        const hw_rnn_place at = hw_rnn_place_of(&p, p.reverse ? p.steps - 1 - i : i, blockIdx.x);
        const float from_input = has_row ? input_gates[at.row * Gates * hidden + row] : 0;
        if (has_factors) {
            const float sum =
                through_cache(shared, t, state, p.hidden_factor_weights, outputs, outputs, false);
            if (t.has_output)
                factors[t.unit] = hw_rnn_factor(&p, &tape, at, t.unit,
                                                input_factors[at.row * outputs + t.unit], sum);
        }
        __syncthreads();
        shared.sums[t.gate][t.unit] = weights.times(has_factors ? factors : state) + hidden_bias;
        shared.from_input[t.gate][t.unit] = from_input + input_bias;
        __syncthreads();
        float value = 0;
        if (t.has_hidden) {
            float x[4] = {}, h[4] = {};
            for (int k = 0; k < Gates; k++)
                x[k] = shared.from_input[k][t.unit], h[k] = shared.sums[k][t.unit];
            value = hw_rnn_advance(&p, &tape, at, t.unit, x, h, &cell[t.unit]);
        }
        if (Gates == 4 && p.projection) {
            if (t.has_hidden)
                shared.between[t.unit] = value;
            value = through_cache(shared, t, shared.between, p.projection, outputs, hidden, false);
        }
        if (t.has_output)
            hw_rnn_emit(&p, &tape, at, t.unit, value, &state[t.unit]);
    }
    if (t.has_output)
        p.h[blockIdx.x * outputs + t.unit] = state[t.unit];
    if (Gates == 4 && t.has_hidden)
        p.c[blockIdx.x * hidden + t.unit] = cell[t.unit];
}

// What a step reads from the tape. It is asked for a step ahead, while the block multiplies.
struct Recalled {
    hw_rnn_place at;
    hw_rnn_unit unit;
    float from_output;

    __device__ void read(const hw_rnn_training &training, const Thread &t, int64_t i) {
        const hw_rnn_pass &p = training.pass;
        at = hw_rnn_place_of(&p, p.reverse ? i : p.steps - 1 - i, blockIdx.x);
        if (t.has_hidden)
            unit = hw_rnn_recall(&p, &training.tape, at.row, t.unit);
        if (t.has_output)
            from_output = p.y[at.row * p.y_stride + t.unit];
    }
};

template <int Gates, int Terms, int Held>
__global__ void __launch_bounds__(Gates *Terms) rnn_unwind(const hw_rnn_training training) {
    __shared__ Shared shared;
    const hw_rnn_pass &p = training.pass;
    const hw_rnn_grads &grads = training.grads;
    const Thread t(p, shared);
    const int hidden = p.hidden, outputs = p.outputs;
    const Weights<Terms, Held> weights(p.hidden_weights, t.gate * hidden * outputs + t.unit,
                                       outputs, t.unit < outputs ? hidden : 0);
    float state = t.has_output ? p.h[blockIdx.x * outputs + t.unit] : 0;
    float cell = Gates == 4 && t.has_hidden ? p.c[blockIdx.x * hidden + t.unit] : 0;
    Recalled step = {};
    step.read(training, t, 0);

    for (int64_t i = 0; i < p.steps; i++) {
        const hw_rnn_place at = step.at;
        float value =
            t.has_output ? hw_rnn_emit_grad(&p, &grads, at, t.unit, step.from_output, &state) : 0;
        if (Gates == 4 && p.projection) {
            if (t.has_output)
                shared.between[t.unit] = value;
            value = through_cache(shared, t, shared.between, p.projection, hidden, outputs, true);
        }
        if (t.has_hidden) {
            float gates[4];
            hw_rnn_advance_grad(&p, &grads, at, t.unit, &step.unit, value,
                                Gates == 4 ? &cell : &state, gates);
            for (int k = 0; k < Gates; k++)
                shared.values[k][t.unit] = gates[k];
        }
        if (i + 1 < p.steps)
            step.read(training, t, i + 1);
        __syncthreads();
        shared.sums[t.gate][t.unit] = weights.times(shared.values[t.gate]);
        __syncthreads();
        float sum = 0;
        for (int k = 0; k < Gates; k++)
            sum += shared.sums[k][t.unit];
        if (Gates == 4 && p.mode == HW_RNN_MLSTM) {
            if (t.has_output)
                shared.between[t.unit] =
                    hw_rnn_factor_grad(&training.tape, &grads, at.row * outputs + t.unit, sum);
            sum = through_cache(shared, t, shared.between, p.hidden_factor_weights, outputs,
                                outputs, true);
        }
        state += sum;
    }
    if (t.has_output)
        p.h[blockIdx.x * outputs + t.unit] = state;
    if (Gates == 4 && t.has_hidden)
        p.c[blockIdx.x * hidden + t.unit] = cell;
}

} // namespace persistent
} // namespace hw
