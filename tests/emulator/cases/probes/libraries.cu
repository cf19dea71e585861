// CUB, Thrust and cooperative groups, whose blocks wait for each other.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>
#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
namespace cg = cooperative_groups;
constexpr int N = 50000, BLOCKS = 8;
typedef std::vector<unsigned> Values;
static void show(const char *name, const unsigned *values, const Values &expected) {
    bool ok = cudaDeviceSynchronize() == cudaSuccess && std::equal(expected.begin(), expected.end(), values);
    printf("%s: %s\n", name, ok ? "right" : "WRONG");
}
static Values in_blocks_on_host(const unsigned *in) {
    Values out;
    for (int b = 0; b < BLOCKS; b++) {
        Values keys(in + 256 * b, in + 256 * (b + 1));
        std::sort(keys.begin(), keys.end());
        for (int t = 0; t < 128; t++) out.push_back(keys[2 * t + 1] + (t ? out.back() : 0));
    }
    return out;
}
static Values in_groups_on_host(const unsigned *in) {
    Values x(in, in + BLOCKS * 128);
    auto update = [&](auto addend) { Values old = x; for (int i = 0; i < BLOCKS * 128; i++) x[i] += addend(old.data(), i); };
    update([](unsigned *v, int i) { return std::accumulate(v + i / 64 * 64, v + i / 64 * 64 + 64, 0u); });
    update([](unsigned *v, int i) { return std::accumulate(v + i / 8 * 8, v + i + 1, 0u); });
    update([](unsigned *v, int i) {
        auto alike = [=](unsigned other) { return other % 2 == v[i] % 2; };
        return *std::find_if(v + i / 32 * 32, v + i + 1, alike) + std::count_if(v + i / 32 * 32, v + i, alike);
    });
    for (int round = 0; round < 3; round++) update([](unsigned *v, int i) { return v[(i + 300) % (BLOCKS * 128)]; });
    return x;
}
__global__ void in_blocks(const unsigned *in, unsigned *out) {
    using Scan = cub::BlockScan<unsigned, 128>;
    using Sort = cub::BlockRadixSort<unsigned, 128, 2>;
    __shared__ union { Scan::TempStorage scan; Sort::TempStorage sort; } scratch;
    int i = blockIdx.x * 128 + threadIdx.x;
    unsigned keys[2] = {in[2 * i], in[2 * i + 1]};
    Sort(scratch.sort).Sort(keys);
    __syncthreads();
    Scan(scratch.scan).InclusiveSum(keys[1], out[i]);
}
__global__ void in_groups(const unsigned *in, unsigned *out) {
    cg::grid_group grid = cg::this_grid();
    cg::thread_block block = cg::this_thread_block();
    unsigned i = grid.thread_rank(), x = in[i];
    x += cg::reduce(cg::tiled_partition<64>(block), x, cg::plus<unsigned>());
    x += cg::inclusive_scan(cg::tiled_partition<8>(block), x);
    auto odd = cg::binary_partition(cg::tiled_partition<32>(block), x & 1);
    x += odd.shfl(x, 0) + odd.thread_rank();
    for (int round = 0; round < 3; round++) {
        out[i] = x;
        grid.sync();
        x += out[(i + 300) % grid.size()];
        grid.sync();
    }
    out[i] = x;
}
int main() {
    unsigned *in, *out;
    void *scratch;
    size_t bytes = 1 << 22;
    cudaMallocManaged(&in, N * 4), cudaMallocManaged(&out, N * 4), cudaMalloc(&scratch, bytes);
    for (int i = 0; i < N; i++) in[i] = i * 2654435761u >> 7;
    in_blocks<<<BLOCKS, 128>>>(in, out);
    show("block sort and scan", out, in_blocks_on_host(in));
    void *arguments[] = {&in, &out};
    cudaLaunchCooperativeKernel((void *)in_groups, BLOCKS, 128, arguments);
    show("groups", out, in_groups_on_host(in));
    Values sums(N), sorted(in, in + N);
    std::exclusive_scan(in, in + N, sums.begin(), 0u);
    std::sort(sorted.begin(), sorted.end());
    cub::DeviceScan::ExclusiveSum(scratch, bytes, in, out, N);
    show("device scan", out, sums);
    cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, N);
    show("device sort", out, sorted);
    thrust::device_vector<unsigned> vector(in, in + N);
    unsigned total = thrust::reduce(vector.begin(), vector.end());
    show("thrust", &total, {sums[N - 1] + in[N - 1]});
}
