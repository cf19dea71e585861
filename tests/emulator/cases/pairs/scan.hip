// With an argument it scans one element too few.
#include <hip/hip_runtime.h>
#include <iostream>
#include <rocprim/device/device_scan.hpp>
constexpr int N = 20000;
__global__ void fill(int *v) { v[blockIdx.x * 100 + threadIdx.x] = threadIdx.x * blockIdx.x % 11; }
int main(int argc, char **) {
    static int host[N];
    int *in, *out;
    void *scratch = nullptr;
    size_t bytes;
    hipMalloc(&in, sizeof host), hipMalloc(&out, sizeof host);
    fill<<<N / 100, 100>>>(in);
    rocprim::inclusive_scan(scratch, bytes, in, out, N, rocprim::plus<int>());
    hipMalloc(&scratch, bytes);
    rocprim::inclusive_scan(scratch, bytes, in, out, N + 1 - argc, rocprim::plus<int>());
    hipMemcpy(host, out, sizeof host, hipMemcpyDeviceToHost);
}
