// Groups of warps that meet at barriers of their own, and a producer that only arrives.
#include <cstdio>
__device__ void meet(int id, int threads) { asm volatile("bar.sync %0, %1;" ::"r"(id), "r"(threads) : "memory"); }
__device__ void arrive(int id, int threads) { asm volatile("bar.arrive %0, %1;" ::"r"(id), "r"(threads) : "memory"); }

// Each group passes its numbers around, for as many rounds as its own number says.
template <int Size> __global__ void rotate(int *out) {
    __shared__ int slots[384];
    int t = threadIdx.x, group = t / Size, value = t;
    for (int round = 0; round <= group; round++) {
        slots[t] = value;
        meet(1 + group, Size);
        value = slots[group * Size + (t + 33) % Size];
        meet(1 + group, Size);
    }
    atomicAdd(out, value != group * Size + (t + 33 * (group + 1)) % Size);
}

__global__ void hand_over(int *out) {
    __shared__ int slots[64];
    int t = threadIdx.x;
    for (int round = 0; round < 5; round++) {
        if (t < 64) {
            slots[t] = 100 * round + t;
            arrive(1, 128);
            meet(2, 128);
        } else {
            meet(1, 128);
            atomicAdd(out, slots[127 - t] != 100 * round + 127 - t);
            arrive(2, 128);
        }
    }
}

int main() {
    int *wrong;
    cudaMallocManaged(&wrong, 4);
    *wrong = 0;
    rotate<128><<<3, 384>>>(wrong);
    rotate<64><<<3, 384>>>(wrong);
    rotate<32><<<3, 384>>>(wrong);
    hand_over<<<2, 128>>>(wrong);
    puts(cudaDeviceSynchronize() == cudaSuccess && !*wrong ? "PASS" : "FAIL");
}
