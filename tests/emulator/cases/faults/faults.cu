// Runs the kernel that its argument names.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
__device__ int table[10];
__global__ void past_the_end(int *v) {
    v[THREAD] = 1; // past_the_end
}
__global__ void before_the_start(int *v) {
    if (THREAD == 70) v[0] = v[69 - (int)THREAD]; // before_the_start
}
__global__ void freed(int *v) {
    if (THREAD == 0) v[0] = 1; // freed
}
__global__ void host_pointer(int *v) {
    if (THREAD == 0) v[0] = 1; // host_pointer
}
__global__ void variable(int *v) {
    if (THREAD <= 10) table[THREAD] = v[0]; // variable
}
__device__ __noinline__ void put(int *to, int i) {
    to[i] = i; // static_shared
}
__global__ void static_shared(int *v) {
    __shared__ int first[63], second[64];
    second[threadIdx.x] = 0;
    if (blockIdx.x == 1) put(v[0] ? second : first, threadIdx.x);
    __syncthreads();
    v[1] = first[1] + second[2];
}
__global__ void dynamic_shared(int *v) {
    extern __shared__ int box[];
    if (THREAD <= 8) v[THREAD] = box[THREAD]; // dynamic_shared
}
__global__ void skipped_barrier(int *v) {
    if (THREAD != 69)
        __syncthreads(); // skipped_barrier
    v[threadIdx.x] = 1;
}
__global__ void two_barriers(int *v) {
    if (THREAD != 69) {
        v[0] = 1;
        __syncthreads();
    } else {
        __syncthreads(); // two_barriers
        v[1] = 2;
    }
}
__global__ void nobody_signals(int *v) {
    if (THREAD == 65) while (*(volatile int *)v == 0) {} // nobody_signals
}
__global__ void counts_forever(int *v) {
    for (;;) atomicAdd(v, 1);
}
__global__ void insists(int *v) {
    assert(THREAD != 3 || v[0]);
}
__device__ int deep(int *v, int n) {
    volatile int frame[500];
    frame[n % 500] = n;
    return v[0] ? 0 : deep(v, n + 1) + frame[v[1]];
}
__global__ void recurses(int *v) {
    if (THREAD == 0) v[2] = deep(v, 0);
}
// These are sound.
__global__ void returns_early(int *v) {
    __shared__ int box[64];
    if (THREAD >= 100) return;
    box[threadIdx.x] = THREAD;
    __syncthreads();
    v[THREAD] = box[0];
}
__global__ void first_waits_for_last(int *v) {
    if (THREAD == 127) atomicExch(v, 1);
    if (THREAD == 0) while (atomicAdd(v, 0) == 0) {}
}
__global__ void long_volatile_loop(int *v) {
    int sum = 0;
    if (THREAD == 0) for (int i = 0; i < 200000; i++) sum += *(volatile int *)v;
    v[1 + threadIdx.x] = sum;
}
int main(int, char **argv) {
    int *v, *host = (int *)calloc(100, sizeof(int));
    cudaMalloc(&v, (strcmp(argv[1], "past_the_end") ? 100 : 127) * sizeof(int));
    cudaMemset(v, 0, 100 * sizeof(int));
    if (!strcmp(argv[1], "freed")) cudaFree(v);
    if (!strcmp(argv[1], "host_pointer")) v = host;
#define RUN(kernel) if (!strcmp(argv[1], #kernel)) kernel<<<2, 64, 32>>>(v);
    RUN(past_the_end) RUN(before_the_start) RUN(freed) RUN(host_pointer) RUN(variable) RUN(static_shared)
    RUN(dynamic_shared) RUN(skipped_barrier) RUN(two_barriers) RUN(nobody_signals) RUN(counts_forever)
    RUN(insists) RUN(recurses) RUN(returns_early) RUN(first_waits_for_last) RUN(long_volatile_loop)
    cudaIpcMemHandle_t handle;
    if (!strcmp(argv[1], "handle")) cudaIpcGetMemHandle(&handle, nullptr);
    return cudaDeviceSynchronize() != cudaSuccess;
}
