#include <cstdio>
#include <cuda_runtime.h>
__global__ void fill(float *x) { x[threadIdx.x] = threadIdx.x / 3.0f; }
__global__ void votes(int *out) { out[threadIdx.x] = __popcll(__ballot_sync(0xffffffff, 1)); }
int main() {
    float *x;
    int *out, host[64];
    cudaDeviceProp facts;
    cudaGetDeviceProperties(&facts, 0);
    cudaMalloc(&x, 256), cudaMalloc(&out, 256);
    fill<<<1, 64>>>(x);
    votes<<<1, 64>>>(out);
    cudaMemcpy(host, out, 256, cudaMemcpyDeviceToHost);
    printf("on %s\ntook %d us\n%d\n", facts.name, 0, host[63]);
}
