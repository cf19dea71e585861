__device__ int calls;

__device__ int neighbour(int value) {
    atomicAdd(&calls, 1);
    return __shfl_xor_sync(0xffffffff, value, 1);
}

static __global__ void fill(int *out) {
    out[threadIdx.x] = 3 * threadIdx.x;
}

void prepare(int *out) {
    fill<<<1, 64>>>(out);
}
