// Threads pass numbers around a block, through PTX's mbarrier, CUDA's functions and cuda::barrier.
#include <cstdio>
#include <cuda/barrier>
#include <cuda_awbarrier_primitives.h>

struct InPtx {
    unsigned address;
    __device__ void start(unsigned count) const { asm volatile("mbarrier.init.shared.b64 [%0], %1;" ::"r"(address), "r"(count)); }
    __device__ void leave() const { asm volatile("mbarrier.arrive_drop.shared.b64 _, [%0];" ::"r"(address) : "memory"); }
    __device__ void meet(int round) const {
        asm volatile("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];" ::"r"(address) : "memory");
        asm volatile("{ .reg .pred p;\n again: mbarrier.test_wait.parity.shared::cta.b64 p, [%0], %1;\n @!p bra again; }" ::"r"(address), "r"(round % 2) : "memory");
    }
};

struct InC {
    __mbarrier_t *barrier;
    __device__ void start(unsigned count) const { __mbarrier_init(barrier, count); }
    __device__ void leave() const { __mbarrier_arrive_and_drop(barrier); }
    __device__ void meet(int) const {
        __mbarrier_token_t token = __mbarrier_arrive(barrier);
        while (!__mbarrier_test_wait(barrier, token)) {}
    }
};

struct InCxx {
    cuda::barrier<cuda::thread_scope_block> *barrier;
    __device__ void start(unsigned count) const { init(barrier, count); }
    __device__ void leave() const { barrier->arrive_and_drop(); }
    __device__ void meet(int) const { barrier->arrive_and_wait(); }
};

template <class Barrier> __device__ void rotate(Barrier barrier, int *numbers, int *wrong) {
    int t = threadIdx.x, own = t;
    if (t == 0) barrier.start(blockDim.x);
    __syncthreads();
    if (t >= 128) barrier.leave();
    for (int round = 0; t < 128 && round < 6; round += 2) {
        numbers[t] = own;
        barrier.meet(round);
        own = numbers[(t + 37) % 128];
        barrier.meet(round + 1);
    }
    atomicAdd(wrong, t < 128 && own != (t + 3 * 37) % 128);
    __syncthreads();
}

__global__ void all(int *wrong) {
    __shared__ __mbarrier_t words[2];
    __shared__ cuda::barrier<cuda::thread_scope_block> object;
    __shared__ int numbers[128];
    rotate(InPtx{(unsigned)__cvta_generic_to_shared(words)}, numbers, wrong);
    rotate(InC{words + 1}, numbers, wrong);
    rotate(InCxx{&object}, numbers, wrong);
}

int main() {
    int *wrong;
    cudaMallocManaged(&wrong, sizeof *wrong);
    *wrong = 0;
    all<<<2, 192>>>(wrong);
    puts(cudaDeviceSynchronize() || *wrong ? "FAIL" : "PASS");
}
