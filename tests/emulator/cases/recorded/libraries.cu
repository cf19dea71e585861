// CUB, Thrust and cooperative groups, whose blocks wait for each other.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>
#include <cub/cub.cuh>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
namespace cg = cooperative_groups;
constexpr int N = 50000, BLOCKS = 8;
static void show(const char *name, const unsigned *values, int count) {
    int status = cudaDeviceSynchronize();
    unsigned digest = 0;
    for (int i = 0; i < count; i++) digest = digest * 31 + values[i];
    printf("%s %d %08x\n", name, status, digest);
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
    show("block sort and scan", out, BLOCKS * 128);
    void *arguments[] = {&in, &out};
    cudaLaunchCooperativeKernel((void *)in_groups, BLOCKS, 128, arguments);
    show("groups", out, BLOCKS * 128);
    cub::DeviceScan::ExclusiveSum(scratch, bytes, in, out, N);
    show("device scan", out, N);
    cub::DeviceRadixSort::SortKeys(scratch, bytes, in, out, N);
    show("device sort", out, N);
    thrust::device_vector<unsigned> vector(in, in + N);
    printf("thrust %08x\n", thrust::reduce(vector.begin(), vector.end()));
}
