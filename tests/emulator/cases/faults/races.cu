// Runs the kernel that its argument names.
#include <cstdio>
#include <cstring>
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void lost_atomic(int *v) {
    int old = v[0]; // lost_atomic 1
    v[0] = old + 1; // lost_atomic 2
}
__global__ void lost_barrier(int *v) {
    __shared__ int box[128];
    box[threadIdx.x] = THREAD; // lost_barrier 1
    v[THREAD] = box[127 - threadIdx.x]; // lost_barrier 2
}
__global__ void across_blocks(int *v) {
    v[THREAD] = 1; // across_blocks 1
    __syncthreads();
    v[256 + THREAD] = v[(THREAD + 128) % 256]; // across_blocks 2
}
__global__ void within_a_warp(int *v) {
    __shared__ int box[128];
    box[threadIdx.x] = THREAD; // within_a_warp 1
    v[THREAD] = box[threadIdx.x ^ 1]; // within_a_warp 2
}
__global__ void early_total(int *v) {
    __shared__ int total;
    if (!threadIdx.x) total = 0;
    __syncthreads();
    atomicAdd(&total, 1); // early_total 1
    if (!threadIdx.x) v[blockIdx.x] = total; // early_total 2
}
// These are sound.
__global__ void with_barrier(int *v) {
    __shared__ int box[128];
    box[threadIdx.x] = THREAD;
    __syncthreads();
    v[THREAD] = box[127 - threadIdx.x];
}
__global__ void neighbouring_bytes(int *v) { ((char *)v)[THREAD]++; }
__global__ void swap_loop(int *v) {
    for (int old = *v, seen; (seen = atomicCAS(v, old, old + 1)) != old;) old = seen;
}
__global__ void last_block_sums(int *v) {
    if (threadIdx.x) return;
    v[1 + blockIdx.x] = 7;
    __threadfence();
    if (atomicAdd(v, 1) == gridDim.x - 1) v[3] = v[1] + v[2];
}
__global__ void in_step(int *v) {
    __shared__ volatile int box[128];
    box[threadIdx.x] = 1;
    for (int step = 16; step; step /= 2)
        if (threadIdx.x % 32 < step) box[threadIdx.x] += box[threadIdx.x + step];
    v[THREAD] = box[threadIdx.x];
}
__global__ void order(int *v) { v[1 + atomicAdd(v, 1)] = THREAD; }
int main(int, char **argv) {
    int *v;
    cudaMallocManaged(&v, 512 * sizeof(int));
#define RUN(kernel) if (!strcmp(argv[1], #kernel)) kernel<<<2, 128>>>(v);
    RUN(lost_atomic) RUN(lost_barrier) RUN(across_blocks) RUN(with_barrier) RUN(neighbouring_bytes)
    RUN(within_a_warp) RUN(swap_loop) RUN(last_block_sums) RUN(in_step) RUN(order) RUN(early_total)
    cudaDeviceSynchronize();
    for (int i = 1; i <= 256; i++) printf("%d ", v[i]);
}
