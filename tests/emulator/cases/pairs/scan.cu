#include <cub/device/device_scan.cuh>
constexpr int N = 20000;
__global__ void fill(int *v) { v[blockIdx.x * 100 + threadIdx.x] = threadIdx.x * blockIdx.x % 11; }
int main() {
    static int host[N];
    int *in, *out;
    void *scratch = nullptr;
    size_t bytes;
    cudaMalloc(&in, sizeof host), cudaMalloc(&out, sizeof host);
    fill<<<N / 100, 100>>>(in);
    cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, N);
    cudaMalloc(&scratch, bytes);
    cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, N);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
}
