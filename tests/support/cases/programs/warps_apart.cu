// One warp produces and its neighbour consumes, round after round, each in a loop of its own.
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_awbarrier_primitives.h>
#include <cstdio>
namespace cg = cooperative_groups;
constexpr int ROUNDS = 5;

struct plan { unsigned threads() const { return blockDim.x; } dim3 blockDim; };
struct place {
    int lane = threadIdx.x % 32, warps = blockDim.x / 32;
};
__device__ int item(int round) { return 100 * round + place().lane + 1000 * place().warps; }
__device__ void check(int *wrong, int round, int found) { atomicAdd(wrong, found != item(round)); }
__device__ void meet(int id, int threads) { asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(threads) : "memory"); }
__device__ void arrive(int id, int threads) { asm volatile("bar.arrive %0, %1;" ::"r"(id), "r"(threads) : "memory"); }

#define BOUNDS __launch_bounds__(96)
#define INDEX(axis) threadIdx.axis
__global__ void BOUNDS named(int *wrong) {
    __shared__ int slots[32];
    unsigned t;
    asm("mov.u32 %0, %%tid.x;" : "=r"(t));
    atomicAdd(wrong, INDEX(x) != t);
    if (threadIdx.x / 32 == 1) {
        for (int round = 0; round < ROUNDS; round++) {
            slots[t % 32] = item(round);
            arrive(1, blockDim.x);
            meet(2, blockDim.x);
        }
        return;
    }
    for (int round = 0; round < ROUNDS; round++) {
        meet(1, blockDim.x);
        check(wrong, round, slots[t % 32]);
        arrive(2, blockDim.x);
    }
}

typedef cuda::barrier<cuda::thread_scope_block> barrier;
__device__ void produce(barrier *ready, barrier *filled, int *slots) {
    for (int round = 0; round < ROUNDS; round++) {
        ready->arrive_and_wait();
        slots[place().lane] = item(round);
        (void)filled->arrive();
    }
}
__device__ void consume(barrier *ready, barrier *filled, int *slots, int *wrong) {
    for (int round = 0; round < ROUNDS; round++) {
        (void)ready->arrive();
        filled->arrive_and_wait();
        check(wrong, round, slots[place().lane]);
    }
}
__global__ void barriers(int *wrong) {
    __shared__ int slots[32];
    __shared__ barrier both[2];
    auto block = cg::this_thread_block();
    if (block.thread_rank() < 2) init(both + block.thread_rank(), block.size());
    block.sync();
    if (block.thread_rank() < warpSize) produce(both, both + 1, slots);
    else consume(both, both + 1, slots, wrong);
}

__global__ void mbarriers(int *wrong) {
    __shared__ int slots[32];
    __shared__ __mbarrier_t ready, filled;
    if (threadIdx.x == 0 && threadIdx.y == 0) __mbarrier_init(&ready, 64), __mbarrier_init(&filled, 64);
    __syncthreads();
    if (threadIdx.y == 0) {
        for (int round = 0; round < ROUNDS; round++) {
            __mbarrier_arrive(&ready);
            auto token = __mbarrier_arrive(&filled);
            while (!__mbarrier_test_wait(&filled, token)) {}
            check(wrong, round, slots[threadIdx.x]);
        }
    } else {
        for (int round = 0; round < ROUNDS; round++) {
            auto token = __mbarrier_arrive(&ready);
            while (!__mbarrier_test_wait(&ready, token)) {}
            slots[threadIdx.x] = item(round);
            __mbarrier_arrive(&filled);
        }
    }
}

__global__ void pipeline(int *wrong) {
    __shared__ int ring[2][32];
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    bool copies = threadIdx.x >= 32;
    auto pipe = cuda::make_pipeline(cg::this_thread_block(), &state,
                                    copies ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
    if (!copies)
        for (int round = 0; round < ROUNDS; round++) {
            pipe.consumer_wait();
            check(wrong, round, ring[round % 2][threadIdx.x]);
            pipe.consumer_release();
        }
    if (copies)
        for (int round = 0; round < ROUNDS; round++) {
            pipe.producer_acquire();
            ring[round % 2][threadIdx.x - 32] = item(round);
            pipe.producer_commit();
        }
}

__global__ void flags(int *wrong) {
    __shared__ volatile int turn, slot;
    if (threadIdx.x == 0) turn = 0;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int round = 0; round < ROUNDS; round++) {
            while (turn != 2 * round) {}
            slot = item(round);
            turn = 2 * round + 1;
        }
    } else if (threadIdx.x == 32) {
        for (int round = 0; round < ROUNDS; round++) {
            while (turn != 2 * round + 1) {}
            check(wrong, round, slot);
            turn = 2 * round + 2;
        }
    }
}

// Its barrier goes one way, so a block that is too large to be doubled runs as it is.
__global__ void one_way(int *wrong) {
    __shared__ int slot;
    if (threadIdx.x == 0) slot = blockDim.x;
    if (threadIdx.x / 32 != 2) arrive(1, blockDim.x);
    __syncwarp();
    if (threadIdx.x / 32 == 2) {
        meet(1, blockDim.x);
        atomicAdd(wrong, slot != (int)blockDim.x);
    }
    if (threadIdx.x / 32 == 3) arrive(2, 32);
}

// It shares functions with the others, and keeps its own block.
__global__ void ordinary(int *wrong) {
    uint3 index = threadIdx;
    atomicAdd(wrong, item(0) != 32000 + index.x % 32 || cg::this_thread_block().size() != 1024);
    atomicAdd(wrong, index.x == 1023 ? -1 : 0);
}

int main() {
    int *wrong;
    cudaMallocManaged(&wrong, 4);
    *wrong = 1;
    named<<<2, 96>>>(wrong);
    for (int threads = 128; threads <= 1024; threads *= 8)
        one_way<<<1, threads>>>(wrong);
    ordinary<<<1, 1024>>>(wrong);
    barriers<<<2, 128>>>(wrong);
    mbarriers<<<2, dim3(32, 2)>>>(wrong);
    pipeline<<<2, 64>>>(wrong);
    flags<<<2, 64>>>(wrong);
    puts(cudaDeviceSynchronize() == cudaSuccess && !*wrong ? "PASS" : "FAIL");
}
