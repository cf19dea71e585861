// A triangular solve with no barrier, in which each thread waits for those before it; an exchange
// that looks like a lock; and a guard that joins a library's switch with HIP's macro.
#include <cstdio>

__global__ void solve(volatile int *x, volatile int *ready) {
    int i = threadIdx.x, sum = 1;
    for (int j = max(0, i - 2); j < i; j++) {
        while (!ready[j]) {}
        sum += x[j] % 7;
    }
    x[i] = sum;
    __threadfence();
    ready[i] = 1;
}

// Here all lanes wait for the same flag, but not in as many rounds.
__global__ void count(volatile int *ready) {
    int earlier = 0;
    for (int j = 0; j < (int)threadIdx.x; j++) {
        while (!ready[j]) {}
        earlier++;
    }
    ready[threadIdx.x] = earlier + 1;
}

struct Lock {
    static __device__ void take(int *lock) { while (atomicCAS(lock, 0, 1)) {} }
};
__device__ void guarded(void (*take)(int *), int *memory) {
    take(memory);
    ((volatile int *)memory)[1]++;
    __threadfence();
    atomicExch(memory, 0);
}
__global__ void contend(int *memory) { guarded(Lock::take, memory); }

// Each block waits for the one before it.
__global__ void chain(volatile int *ready, int count) {
    int sum = 0;
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        while (!ready[blockIdx.x]) {}
        sum++;
    }
    sum += __shfl_xor_sync(~0u, sum, 1);
    if (threadIdx.x == 0) ready[blockIdx.x + 1] = sum;
}

__global__ void add(float *total) {
    float rest = 1;
    while ((rest = atomicExch(total, atomicExch(total, 0.f) + rest)) != 0.f) {}
}

__global__ void choose(int *out) {
#if !(defined(MYLIB_USE_HIP) && defined(__HIP_PLATFORM_AMD__)) && __CUDA_ARCH__ >= 700
    out[0] = 1;
#endif
#if defined(MYLIB_USE_HIP) && defined(__HIP_PLATFORM_AMD__)
    out[1] = 1;
#elif __CUDA_ARCH__ >= 610
    out[1] = 2;
#endif
}

__global__ void large(int *out) {
    extern __shared__ int memory[];
    memory[23999 - threadIdx.x] = threadIdx.x;
    __syncthreads();
    *out = memory[23998];
}

int main() {
    int *x, expected[128], blocks = 0;
    cudaMallocManaged(&x, 400 * sizeof(int));
    cudaMemset(x, 0, 400 * sizeof(int));
    x[370] = 1;
    chain<<<2, 64>>>(x + 370, 100);
    solve<<<1, 128>>>(x, x + 128);
    add<<<1, 128>>>((float *)x + 256);
    count<<<1, 96>>>(x + 260);
    contend<<<1, 64>>>(x + 360);
    choose<<<1, 1>>>(x + 257);
    cudaFuncSetAttribute(large, cudaFuncAttributeMaxDynamicSharedMemorySize, 96000);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, large, 64, 96000);
    large<<<blocks, 64, 96000>>>(x + 259);
    bool ok = cudaDeviceSynchronize() == cudaSuccess && x[260 + 95] == 96 && x[361] == 64 && x[372] == 4;
    for (int i = 0; i < 128; i++) {
        expected[i] = 1 + (i > 0 ? expected[i - 1] % 7 : 0) + (i > 1 ? expected[i - 2] % 7 : 0);
        ok &= x[i] == expected[i];
    }
    puts(ok && ((float *)x)[256] == 128 && x[257] == 1 && x[258] == 2 && x[259] == 1 ? "PASS" : "FAIL");
}
