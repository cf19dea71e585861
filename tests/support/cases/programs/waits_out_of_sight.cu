// Locks, flags and meetings whose ends the names alone do not show.
#include <cooperative_groups.h>
#include <cstdio>
namespace cg = cooperative_groups;

__device__ void take(int *m) { while (atomicCAS(m, 0, 1)) {} }
__device__ void give(int *m) { __threadfence(); atomicExch(m, 0); }
typedef void (*step)(int *);
__device__ void guarded(void (*enter)(int *), step leave, int *m, volatile int *sum) {
    enter(m);
    *sum = *sum + 1;
    leave(m);
}
__global__ void by_pointers(int *m, volatile int *sum) {
    step first = &take, last = give;
    (*first)(m);
    *sum = *sum + 1;
    last(m);
    __syncthreads();
    guarded(take, give, m, sum);
}

struct gate {
    int state;
    __device__ void operator++() { while (atomicExch(&state, 1)) {} }
    __device__ void operator--() { __threadfence(); atomicExch(&state, 0); }
};
struct locker {
    int *word;
    __device__ void operator()() const { while (atomicCAS(word, 0, 1)) {} }
    __device__ void open() const { __threadfence(); atomicExch(word, 0); }
};
template <class Lock> __device__ void add_under(Lock lock, volatile int *sum) {
    lock();
    *sum = *sum + 1;
    lock.open();
}
__global__ void by_operators(gate *gates, int *m, volatile int *sum) {
    gate &g = gates[0];
    ++g;
    *sum = *sum + 1;
    --g;
    __syncthreads();
    add_under(locker{m}, sum);
}

__global__ void two_names(int *in, int *out, volatile int *seen, volatile int *set, volatile int *sum) {
    while (atomicCAS(in, 0, 1)) {}
    *sum = *sum + 1;
    __threadfence();
    atomicExch(out, 0);
    __syncthreads();
    if (threadIdx.x == 3) {
        while (!*seen) {}
        *sum = *sum + 64;
    } else if (threadIdx.x == 9) {
        *set = 1;
    }
}

__global__ void busy_waits(volatile int *flag, int *sum) {
    unsigned a = threadIdx.x, b = 1, tries = 0;
    if (threadIdx.x == 0) {
        while (!flag[0]) {
            a = a * 3 + b; b = b * 5 + a; a = a * 7 + b; b = b * 9 + a; a = a * 3 + b; b = b * 5 + a;
            a = a * 3 + b; b = b * 5 + a; a = a * 7 + b; b = b * 9 + a; a = a * 3 + b; b = b * 5 + a;
            a = a * 3 + b; b = b * 5 + a; a = a * 7 + b; b = b * 9 + a; a = a * 3 + b; b = b * 5 + a;
            a = a * 3 + b; b = b * 5 + a; a = a * 7 + b; b = b * 9 + a; a = a * 3 + b; b = b * 5 + a;
        }
        atomicAdd(sum, 64);
    } else if (threadIdx.x == 1) {
        flag[0] = 1;
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        while (!flag[1] && tries < 100000) { tries++; a = a * 3 + b; b += a; }
        atomicAdd(sum, flag[1] ? 64 : 0);
    } else if (threadIdx.x == 1) {
        flag[1] = 1;
    }
    sum[1 + threadIdx.x] = (a ^ b) & 0;
}

__global__ void meetings(int *sum, unsigned given) {
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    int lane = threadIdx.x % 32, got;
    if (tile.thread_rank() < 3) got = tile.shfl(lane, 7);
    else got = tile.shfl(-lane, 0);
    atomicAdd(sum, got == (tile.thread_rank() < 3 ? -(lane | 7) : lane & ~7));
    unsigned mine = given, yours = given;
    if (lane % 2) got = __shfl_sync(mine, lane, 0);
    else got = __shfl_sync(yours, 100 + lane, 1);
    atomicAdd(sum, got == (lane % 2 ? 100 : 1));
}

int main() {
    int *words, wrong = 0;
    cudaMallocManaged(&words, 80 * sizeof(int));
    int *m = words, *flag = words + 1, *sum = words + 3;
    for (int test = 0; test < 5; test++) {
        cudaMemset(words, 0, 80 * sizeof(int));
        if (test == 0) by_pointers<<<1, 64>>>(m, sum);
        if (test == 1) by_operators<<<1, 64>>>((gate *)flag, m, sum);
        if (test == 2) two_names<<<1, 64>>>(m, m, flag, flag, sum);
        if (test == 3) busy_waits<<<1, 64>>>(flag, sum);
        if (test == 4) meetings<<<1, 64>>>(sum, ~0u);
        cudaDeviceSynchronize();
        if (*sum != 128) wrong += printf("test %d: %d\n", test, *sum);
    }
    puts(wrong ? "FAIL" : "PASS");
}
