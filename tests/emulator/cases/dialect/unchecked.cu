// Errors in places where nvcc does not look.
#ifdef __CUDA_ARCH__
__device__ int seven() { return 7; }
template <class Value> __device__ Value never_used(Value x) { return x + misspelt; }
#else
int seven() { return 0; }
#endif
__global__ void k(int *out) { *out = seven() + MORE; }
int main() {
    int *out;
    cudaMallocManaged(&out, sizeof *out);
    k<<<1, 1>>>(out);
    cudaDeviceSynchronize();
    return *out;
}
