#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include "probe.h"
namespace cg = cooperative_groups;
#define SOME(...) probe.put(__LINE__, taken ? canonical(__VA_ARGS__) : 0);
template <class Group> __device__ void collectives(Probe &probe, Group g, u32 r) {
    int same;
    T(g.size()) T(g.thread_rank()) T(g.meta_group_rank()) T(g.meta_group_size())
    T(g.shfl(r, r % g.size())) T(g.shfl_up(r, 3)) T(g.shfl_down(r, 2))
    T(g.any(r % 9 == 0)) T(g.all(r % 9)) T(g.ballot(r % 2)) T(g.match_any(r % 3))
    T(g.match_all(r % 50 == 0, same)) T(same != 0)
    T(cg::reduce(g, r, cg::plus<u32>())) T(cg::reduce(g, (int)r, cg::less<int>()))
    T(cg::reduce(g, (float)(r % 99), cg::greater<float>())) T(cg::reduce(g, r, cg::bit_xor<u32>()))
    T(cg::inclusive_scan(g, r)) T(cg::exclusive_scan(g, r)) T(cg::inclusive_scan(g, r, cg::bit_or<u32>()))
}
__global__ void run(Probe probe) {
    INPUTS;
    int width = 1 << warp_r % 6, same = 0;
    T(warpSize) T(__shfl_sync(~0u, a, r)) T(__shfl_sync(~0u, A, (int)r, width)) T(__shfl_sync(~0u, (char)r, 7))
    T(__shfl_up_sync(~0u, x, warp_r % 40)) T(__shfl_up_sync(~0u, X, 3, width))
    T(__shfl_down_sync(~0u, a, warp_r % 40)) T(__shfl_down_sync(~0u, A, 3, width))
    T(__shfl_xor_sync(~0u, a, r % 32)) T(__shfl_xor_sync(~0u, A, r % 32, width))
    T(__ballot_sync(~0u, r % 3)) T(__any_sync(~0u, r % 40 == 0)) T(__all_sync(~0u, r % 40)) T(__uni_sync(~0u, r % 40 == 0))
    T(__match_any_sync(~0u, r % 5)) T(__match_any_sync(~0u, (u64)(r % 3) << 40)) T(__match_all_sync(~0u, r % 60 == 0, &same)) T(same)
    T(__reduce_add_sync(~0u, r)) T(__reduce_min_sync(~0u, (int)r)) T(__reduce_max_sync(~0u, r))
    T(__reduce_and_sync(~0u, r | warp_r)) T(__reduce_or_sync(~0u, r & warp_r)) T(__reduce_xor_sync(~0u, r))

    // Under divergence, with the two halves of a wavefront apart, and with two masks at once.
    bool taken = t / 32 % 3 != 1 && r % 3;
    u32 mask = __ballot_sync(~0u, taken), side = lane < 11 ? 0x7ffu : ~0x7ffu;
    SOME(__shfl_sync(mask, r, __ffs(mask) - 1)) SOME(__ballot_sync(mask, r & 4)) SOME(__all_sync(mask, r % 3))
    SOME(__match_any_sync(mask, r % 4)) SOME((int)__reduce_add_sync(mask, (int)r)) SOME(__reduce_min_sync(mask, r))
    T(__ballot_sync(side, r & 1) & side) T(__reduce_max_sync(side, (int)r))
    __shared__ u32 box[BLOCK];
    box[t] = r;
    __syncwarp();
    T(box[t ^ 21])

    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
    T(block.thread_rank()) T(block.size()) T(block.thread_index().y) T(cg::this_grid().thread_rank()) T(warp.shfl_xor(A, 9))
    collectives(probe, warp, r);
    collectives(probe, cg::tiled_partition<8>(warp), r);
    collectives(probe, cg::tiled_partition<4>(block), r);
    auto labelled = cg::labeled_partition(warp, r % 3);
    T(labelled.size()) T(labelled.thread_rank()) T(labelled.ballot(r & 8)) T(labelled.shfl_down(r, 1))
    T(cg::reduce(labelled, r, cg::plus<u32>())) T(cg::exclusive_scan(labelled, r)) T(cg::tiled_partition(labelled, 4).size())
    auto half = cg::binary_partition(warp, r & 16);
    T(half.size()) T(half.thread_rank()) T(half.shfl(r, 0))
    cg::thread_group dynamic = cg::tiled_partition(block, 16);
    T(dynamic.size()) T(dynamic.thread_rank())
    u32 *source = (u32 *)(probe.values + (SLOTS - 1) * THREADS) + blockIdx.x * BLOCK;
    source[t] = a;
    block.sync();
    cg::memcpy_async(block, box, source, sizeof box);
    cg::wait(block);
    T(box[BLOCK - 1 - t])
}
