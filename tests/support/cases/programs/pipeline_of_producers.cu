// A ring of two stages between one wavefront that copies and one that adds.
#include <cooperative_groups.h>
#include <cuda/pipeline>
#include <cstdio>
constexpr int ROUNDS = 7;

__global__ void sum(const int *in, int *out, bool split) {
    __shared__ int ring[2][64];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    auto block = cooperative_groups::this_thread_block();
    int t = threadIdx.x % 64, total = 0;
    bool copies = threadIdx.x < 64, adds = !split || !copies;
    auto role = copies ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer;
    auto pipe = split ? cuda::make_pipeline(block, &state, role) : cuda::make_pipeline(block, &state);
    for (int round = 0; round < ROUNDS; round++) {
        if (copies) {
            pipe.producer_acquire();
            if (split) cuda::memcpy_async(&ring[round % 2][t], in + 64 * round + t, sizeof(int), pipe);
            else cuda::memcpy_async(block, ring[round % 2], in + 64 * round, sizeof ring[0], pipe);
            pipe.producer_commit();
        }
        if (adds) {
            pipe.consumer_wait();
            total += ring[round % 2][63 - t];
            pipe.consumer_release();
        }
    }
    if (adds) out[t] = total;
}

int main() {
    int *in, *out, wrong = 0;
    cudaMallocManaged(&in, 64 * ROUNDS * sizeof(int));
    cudaMallocManaged(&out, 64 * sizeof(int));
    for (int i = 0; i < 64 * ROUNDS; i++) in[i] = i;
    for (int split = 0; split < 2; split++) {
        cudaMemset(out, 0, 64 * sizeof(int));
        sum<<<1, 64 << split>>>(in, out, split);
        cudaDeviceSynchronize();
        for (int t = 0; t < 64; t++) wrong += out[t] != ROUNDS * (63 - t) + 32 * ROUNDS * (ROUNDS - 1);
    }
    puts(wrong ? "FAIL" : "PASS");
}
