#include <cstring>
__global__ void absent_lanes(int *v) {
    if (threadIdx.x < 16) v[0] = __shfl_sync(0xffffffff, 1, 0); // absent_lanes
    __syncthreads();
}
__global__ void misaligned(int *v) {
    *(int4 *)v = *(int4 *)(v + 5); // misaligned
}
__global__ void unknown_ptx(int *v) {
    asm volatile("suq.width.b32 %0, [%1];" : "+r"(v[0]) : "l"(v)); // unknown_ptx
}
__global__ void two_locks(int *v) {
    for (int round = 0; round < 3; round++) {
        int *lock = v + (threadIdx.x + round) % 2;
        if (threadIdx.x % 3) { while (atomicCAS(lock, 0, 1)) {} }
        else { while (atomicExch(lock, 1)) {} }
        ((volatile int *)lock)[2]++;
        __threadfence();
        atomicExch(lock, 0);
    }
}
int main(int, char **argv) {
    int *v;
    cudaMallocManaged(&v, 400);
#define RUN(kernel) if (!strcmp(argv[1], #kernel)) kernel<<<1, 64>>>(v);
    RUN(absent_lanes) RUN(misaligned) RUN(unknown_ptx) RUN(two_locks)
    cudaDeviceSynchronize();
    return v[2] + v[3] != 192;
}
