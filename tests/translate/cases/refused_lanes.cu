#include <cuda/atomic>
#include <cuda/barrier>
__global__ void locks(int *mutex, int *table, cuda::atomic<int> *flag, int key) {
    int old, *slot = table;
    do { old = atomicCAS(mutex, 0, 1); } while (old);
    for (; atomicExch(mutex, 1);) {}
    while (flag->exchange(1)) {}
    do { old = atomicCAS(slot, 0, key); slot++; } while (old);
    while (atomicCAS(table + old, 0, key)) old = (old + 1) % 64;
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
}
__global__ void branches(int *p, int warp) {
    int lane = threadIdx.x % 32;
    if (lane < 16) *p = __shfl_xor_sync(0xffffffff, 1, 16); else *p = __shfl_xor_sync(0xffffffff, 2, 16);
    if (threadIdx.x & 1) { p[1] = 1; __syncwarp(); } else { __syncwarp(); p[2] = p[1]; }
    if (lane < 16) *p = __ballot_sync(0xffff, 1); else *p = __ballot_sync(0xffff0000, 2);
    if (warp == 0) *p = __shfl_sync(~0u, 1, 0); else *p = __shfl_sync(~0u, 2, 0);
    if (threadIdx.x < 32) __syncwarp(); else __syncwarp();
    cudaMemsetAsync(p, 0, 4);
#if __CUDA_ARCH__ >= 900
    *p = 0;
#endif
}
bool has_clusters(const cudaDeviceProp &device) { return device.major >= 9; }
__global__ void by_warps(int *mutex, int lane) {
    if (threadIdx.x % 32 == 0) while (atomicCAS(mutex, 0, 1)) {}
    if (lane == 0 && threadIdx.y == 0) { if (threadIdx.x == 0) { do { lane = atomicExch(mutex, 1); } while (lane); } }
    for (int busy = 1; busy; lane++) busy = 0;
    while (mutex) {
        if (lane == 1) mutex[1] = atomicOr(mutex, 1) & 1;
        mutex += __shfl_sync(~0u, lane, 1);
    }
}
__global__ void conditions(int *m, int planes, int tid, bool skip) {
    if (!skip) { while (atomicCAS(m, 0, 1)) {} }
    if (tid % 2 == 0) while (atomicExch(m, 1)) {}
    while (atomicOr(m, 0) == 0) {}
    while (atomicCAS(m, 0, 0) != planes) {}
    if (blockIdx.x < planes) __syncwarp(); else __syncwarp();
    if (tid >> 5 == 0) __syncwarp(); else __syncwarp();
}
__global__ void chosen(unsigned *p) {
    int found_lane = __ffs(__ballot_sync(~0u, p[threadIdx.x] == 7)) - 1, far_lane = threadIdx.x - __ffs(*p);
    if (found_lane < 0) *p = __shfl_sync(~0u, 1, 31); else *p = __shfl_sync(~0u, 2, found_lane);
    int near_lane = __ffs(*p) + threadIdx.x;
    if (near_lane < 9) *p = __shfl_sync(~0u, 1, 31); else *p = __shfl_sync(~0u, 2, 0);
}
__global__ void flags(volatile int *global, int i) {
    __shared__ volatile int ready, table[8];
    __shared__ int count;
    while (!ready);
    do { __nanosleep(9); } while (table[i] == 0);
    while (atomicAdd(&count, 0) < 4) {}
    while (!*global) {}
    while (table[i++]);
    while (table[i]) i++;
    while (atomicAdd(&count, 1) < 4) {}
}
__global__ void leaders(int *mutex) {
    int id = threadIdx.x % 32, leader_lane = __ffs(__activemask()) - 1;
    if (id == leader_lane) while (atomicCAS(mutex, 0, 1)) {}
    if (id == leader_lane) __syncwarp(); else __syncwarp();
}
