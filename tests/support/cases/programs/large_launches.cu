// More dynamic shared memory than an AMD GPU has, in some launches of a kernel and not in others.
#include <cstdio>

extern __shared__ int words[];
#define LAST(bytes) words[(bytes) / 4 - 1 - threadIdx.x]

__device__ int read_back(int bytes) {
    return ((int *)&words)[bytes / 4 - 32];
}

template <class Value> __global__ void far_end(int bytes, Value *out) {
    extern __shared__ int pairs[][2];
    __shared__ int beside[1024];
    beside[threadIdx.x] = 100;
    LAST(bytes) = threadIdx.x + blockIdx.x + 2 * blockIdx.y;
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(out, read_back(bytes) + pairs[bytes / 8 - 1][1] + beside[31]);
}

int main() {
    int *out;
    cudaMallocManaged(&out, sizeof *out);
    bool ok = cudaFuncSetAttribute(far_end<int>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   94 * 1024) == cudaSuccess;
    for (int bytes : {94 << 10, 1 << 10, 63 << 10}) {
        *out = 0;
        far_end<int><<<dim3(2, 2), 32, bytes>>>(bytes, out);
        ok &= cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;
        ok &= *out == 4 * 131 + 2 * 6;
    }
    puts(ok ? "PASS" : "FAIL");
}
