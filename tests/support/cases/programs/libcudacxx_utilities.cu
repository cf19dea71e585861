// The parts of libcu++ that C++17 lacks, in a kernel.
#include <cstdio>
#include <cuda/ptx>
#include <cuda/std/bit>
#include <cuda/std/span>
#include <cuda/std/utility>
#include <cuda/std/variant>
#include <cuda/stream_ref>
#include <nv/target>
__host__ __device__ int side() {
    NV_DISPATCH_TARGET(NV_PROVIDES_SM_120, (return 3;), NV_IS_DEVICE, (int a = 1, b = 1; return a + b;), NV_IS_HOST, (return 1;))
}
__global__ void k(cuda::std::span<int> all) {
    if (cuda::ptx::get_sreg_laneid() != 1 || threadIdx.x < 32) return;
    auto rest = all.subspan(1);
    cuda::std::swap(rest.front(), rest.back());
    cuda::std::span<const int> view = rest;
    int sum = 0;
    for (int x : view) sum += x;
    unsigned bits = sum;
    all[0] = cuda::std::popcount(bits) + 10 * cuda::std::countl_zero(bits) + 1000 * cuda::std::bit_ceil(bits) + 100000 * side();
    NV_IF_TARGET(NV_IS_HOST, (all[0] = 0;))
}
int main() {
    int *p;
    cudaMallocManaged(&p, 16);
    for (int i = 0; i < 4; i++) p[i] = i;
    k<<<1, 64>>>({p, 4});
    cuda::stream_ref(cudaStream_t(0)).wait();
    cuda::std::variant<int, float> one = 1;
    puts(p[0] == 208292 && p[1] == 3 && side() == cuda::std::get<int>(one) ? "PASS" : "FAIL");
}
