#include <cstdio>

extern __device__ int calls;
__device__ int neighbour(int value);
void prepare(int *out);

static __global__ void fill(int *out) {
    out[threadIdx.x] = neighbour(out[threadIdx.x]);
}

int main() {
    int *out, first = 0, count = 0;
    cudaMalloc(&out, 64 * sizeof(int));
    prepare(out);
    fill<<<1, 64>>>(out);
    cudaMemcpy(&first, out, sizeof first, cudaMemcpyDeviceToHost);
    cudaMemcpyFromSymbol(&count, calls, sizeof count);
    puts(first == 3 && count == 64 ? "PASS" : "FAIL");
    return first != 3 || count != 64;
}
