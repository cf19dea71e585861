// Replaying a captured step must give the very bytes that calling it again gives. Needs a real GPU.
#include "../../kernels/multi_tensor.h"
#include "../../runtime_shim/gpu.cuh"

#include <cstdio>
#include <vector>

namespace {

constexpr int count = 10000, steps = 4;
constexpr hw_context gpu = {HW_GPU, 0}, host = {HW_CPU, 0};

struct State {
    float lists[4][count]; // grads, params, exp_avgs, exp_avg_sqs
    float lr;
    int32_t step, overflow;
};

template <typename Args> Args capturable(State *state, const hw_tensor *tensors) {
    Args args = {};
    args.size = sizeof args;
    args.grads = {tensors, 1}, args.params = {tensors + 1, 1};
    args.exp_avgs = {tensors + 2, 1}, args.exp_avg_sqs = {tensors + 3, 1};
    args.beta1 = 0.9, args.beta2 = 0.99, args.eps = 1e-6, args.weight_decay = 0.1;
    args.device_lr = &state->lr, args.device_step = &state->step, args.overflow = &state->overflow;
    args.capturable = true;
    return args;
}

hw_status both_optimisers(hw_stream *stream, State *state) {
    hw_tensor tensors[4];
    for (int k = 0; k < 4; k++)
        tensors[k] = {state->lists[k], count, HW_F32, gpu};
    const auto adam = capturable<hw_adam_args>(state, tensors);
    const auto lamb = capturable<hw_lamb_args>(state, tensors);
    HW_TRY(hw_adam(stream, &adam));
    return hw_lamb(stream, &lamb);
}

__global__ void advance(State *state) {
    state->step++;
    state->lr *= 0.5f;
    state->overflow = state->step == 2;
}

template <typename Step>
hw_status train(hw_stream *stream, State *state, std::vector<float> &params, Step step) {
    static State initial;
    for (int i = 0; i < count; i++)
        initial.lists[0][i] = i % 7 - 3, initial.lists[1][i] = 1;
    initial.lr = 0.1f;
    HW_TRY(hw_copy(stream, gpu, state, host, &initial, sizeof initial));
    for (int i = 0; i < steps; i++) {
        advance<<<1, 1, 0, hw::native(stream)>>>(state);
        HW_TRY(step());
    }
    HW_TRY(hw_copy(stream, host, params.data(), gpu, state->lists[1], sizeof state->lists[1]));
    return hw_stream_synchronize(stream);
}

hw_status compare() {
    hw_stream *stream;
    State *state;
    std::vector<float> called(count), replayed(count);
    HW_TRY(hw_stream_create(gpu, 0, &stream));
    HW_TRY(hw_alloc(gpu, sizeof *state, reinterpret_cast<void **>(&state)));
    HW_TRY(train(stream, state, called, [&] { return both_optimisers(stream, state); }));

    const cudaStream_t native = hw::native(stream);
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    HW_TRY(hw::check(cudaStreamBeginCapture(native, cudaStreamCaptureModeGlobal), "capturing"));
    HW_TRY(both_optimisers(stream, state));
    HW_TRY(hw::check(cudaStreamEndCapture(native, &graph), "capturing"));
    HW_TRY(hw::check(cudaGraphInstantiate(&runnable, graph), "instantiating"));
    HW_TRY(train(stream, state, replayed,
                 [&] { return hw::check(cudaGraphLaunch(runnable, native), "replaying"); }));
    HW_REQUIRE(called == replayed && called[0] != 1, "the results differ, or nothing was trained");
    return HW_OK;
}

} // namespace

int main() {
    const bool passed = compare() == HW_OK;
    printf("graph capture: %s\n", passed ? "passed" : hw_last_error());
    return !passed;
}
