// Locks that are not a loop around one swap with a fixed value, and lanes that meet out of sight.
#include <cooperative_groups.h>
#include <cstdio>
#include <cuda/atomic>
namespace cg = cooperative_groups;

#define WORK *count = *count + 1; __threadfence();
#define FRESH(p) (*(volatile int *)(p))

__global__ void writer(int *lock, volatile int *count) {
    int seen;
    do seen = FRESH(lock); while (seen != 0 || atomicCAS(lock, seen, -1) != seen);
    WORK atomicExch(lock, 0);
}
__global__ void versioned(int *lock, volatile int *count) {
    int even;
    do even = FRESH(lock) & ~1; while (atomicCAS(lock, even, even | 1) != even);
    WORK atomicExch(lock, even + 2);
}
__global__ void by_bit(int *lock, volatile int *count) {
    cuda::atomic_ref<int, cuda::thread_scope_device> word(*lock);
    for (;;) {
        int seen = word.load();
        if (!(seen & 1) && word.compare_exchange_strong(seen, seen | 1)) break;
    }
    WORK word.fetch_and(~1);
}
__global__ void by_owner(int *lock, volatile int *count) {
    int own = threadIdx.x + 1;
    while (FRESH(lock) != own) atomicCAS(lock, 0, own);
    WORK FRESH(lock) = 0;
}
__global__ void by_maximum(int *lock, volatile int *count) {
    while (atomicMax(lock, 1) == 1) {}
    WORK atomicMin(lock, 0);
}
__global__ void in_ptx(int *lock, volatile int *count) {
    asm volatile("{.reg .pred p; .reg .b32 r; again: atom.global.cas.b32 r, [%0], 0, 1; setp.ne.b32 p, r, 0; @p bra again;}"
                 :: "l"(lock) : "memory");
    WORK atomicExch(lock, 0);
}
__global__ void in_a_ring(int *lock, volatile int *count) {
    int ticket = atomicAdd(lock, 1), *turn = lock + 8 + ticket % 4;
    while (FRESH(turn) != ticket / 4) {}
    atomicAdd((int *)count, 1);
    FRESH(turn) = ticket / 4 + 1;
}
template <class Test> __device__ void spin_until(Test test) { while (!test()) {} }
__global__ void by_lambda(int *lock, volatile int *count) {
    spin_until([&] { return atomicCAS(lock, 0, 1) == 0; });
    WORK atomicExch(lock, 0);
}
__device__ void release(int *lock) { atomicExch(lock, 0); }
__device__ void add(int *lock, volatile int *count) {
    while (atomicCAS(lock, 0, 1)) {}
    if (*count < 0) return release(lock);
    WORK release(lock);
}
__global__ void returning(int *lock, volatile int *count) { add(lock, count); }

template <class Group> __device__ int spread(Group group, int value) {
    if (group.thread_rank() == 0) return group.shfl(value, 0);
    return group.shfl(0, 0);
}
__global__ void in_a_template(int *, volatile int *count) {
    atomicAdd((int *)count, spread(cg::tiled_partition<8>(cg::this_thread_block()), 1));
}
__global__ void without_spaces(int *, volatile int *count) {
    __shared__ int s[64];
    int t = threadIdx.x;
    if(t&1){s[t]=1;__syncwarp();atomicAdd((int*)count,s[t^1]/2);}else{s[t]=2;__syncwarp();atomicAdd((int*)count,s[t^1]);}
}

int main() {
    int *memory, failures = 0;
    cudaMallocManaged(&memory, 64);
#define TRY(kernel)                                                                                \
    cudaMemset(memory, 0, 64);                                                                     \
    kernel<<<1, 64>>>(memory, memory + 1);                                                         \
    if (cudaDeviceSynchronize() || memory[1] != 64) failures += puts(#kernel);
    TRY(writer) TRY(versioned) TRY(by_bit) TRY(by_owner) TRY(by_maximum) TRY(in_ptx) TRY(in_a_ring)
    TRY(by_lambda) TRY(returning) TRY(in_a_template) TRY(without_spaces)
    puts(failures ? "FAIL" : "PASS");
}
