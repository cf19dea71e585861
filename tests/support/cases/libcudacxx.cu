// Tiles of several warps take their scratch from the kernel, as before sm_80.
#define _CG_USER_PROVIDED_SHARED_MEMORY
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/cmath>
#include <cuda/functional>
#include <cuda/pipeline>
#include "probe.h"
namespace cg = cooperative_groups;

template <class Atomic, class Value> __device__ void numbers(Probe &probe, Atomic &&cell, Value p, Value q) {
    cell.store(p, cuda::memory_order_release); T(cell.fetch_add(q)) T(cell.fetch_sub(p, cuda::std::memory_order_relaxed))
    T(cell.fetch_max(p)) T(cell.fetch_min(q)) T(cell.exchange(p)) T(cell += q) T(cell.load(cuda::memory_order_acquire))
    Value seen = p;
    T(cell.compare_exchange_strong(seen, q)) T(seen) T(cell.compare_exchange_strong(seen, p, cuda::memory_order_acq_rel)) T((Value)cell)
}
template <class Tile> __device__ void collectives(Probe &probe, Tile tile, u32 r) {
    T(tile.size()) T(tile.thread_rank()) T(tile.meta_group_rank()) T(tile.meta_group_size())
    T(tile.shfl(r, 37)) T(tile.any(r % 90 == 0)) T(tile.all(r % 90))
    T(cg::reduce(tile, r, cg::plus<u32>())) T(cg::reduce(tile, (double)(int)r, cg::greater<double>()))
    T(cg::inclusive_scan(tile, r)) T(cg::exclusive_scan(tile, r))
}
struct Count {
    int *phases;
    __device__ void operator()() const { ++*phases; }
};
// The barriers have the device's scope, since those of a block need an instruction that the emulator lacks.
__global__ void run(Probe probe) {
    INPUTS;
    u64 *own = probe.values + (SLOTS - 1) * THREADS + id;
    numbers(probe, cuda::atomic_ref<int, cuda::thread_scope_device>(*(int *)own), (int)a / 2, (int)b / 2);
    numbers(probe, cuda::atomic_ref<u64>(*own), A, B);
    numbers(probe, cuda::atomic_ref<float, cuda::thread_scope_block>(*(float *)own), (float)(int)r, (float)(b % 999));
    numbers(probe, *(cuda::atomic<unsigned short> *)own, (unsigned short)r, (unsigned short)b);
    auto &bits = *(cuda::std::atomic<u32> *)own;
    bits = a; T(bits.fetch_or(r)) T(bits &= b) T(bits ^= c) T(++bits) T(bits--) T(bits.load())
    cuda::atomic_ref<u64 *> pointer(*(u64 **)own);
    pointer = own; pointer += lane; T(pointer.fetch_sub(3) - own) T(pointer.load() - own)
    cuda::atomic_thread_fence(cuda::memory_order_seq_cst, cuda::thread_scope_device);
    T(cuda::ceil_div(a, r % 100 + 1)) T(cuda::maximum<>()(a, b)) T(cuda::minimum<>()(A, B))
    T(cuda::proclaim_return_type<u32>([=](u32 v) { return v + r; })(a))

    __shared__ cg::block_tile_memory<BLOCK> scratch;
    cg::thread_block block = cg::this_thread_block(scratch);
    auto whole = cg::tiled_partition<128>(block);
    collectives(probe, whole, r);
    collectives(probe, cg::tiled_partition<64>(block), r);
    T(cg::reduce(cg::tiled_partition<16>(whole), r, cg::bit_xor<u32>()))

    __shared__ cuda::barrier<cuda::thread_scope_device, Count> barrier;
    __shared__ u32 box[2][BLOCK];
    __shared__ int phases;
    if (t == 0) phases = 0, init(&barrier, BLOCK, Count{&phases});
    block.sync();
    box[0][t] = r;
    barrier.arrive_and_wait();
    T(box[0][BLOCK - 1 - t]) T(phases)
    barrier.wait(barrier.arrive());
    if (t < 64) barrier.arrive_and_drop();
    else box[1][t] = a, barrier.arrive_and_wait(), barrier.arrive_and_wait();
    block.sync();
    T(phases) T(box[1][64 + lane])

    u32 *source = (u32 *)(own - t);
    block.sync();
    source[t] = b;
    block.sync();
    auto single = cuda::make_pipeline();
    single.producer_acquire();
    cuda::memcpy_async(&box[0][t], source + (t ^ 5), cuda::aligned_size_t<4>(4), single);
    single.producer_commit();
    cuda::pipeline_consumer_wait_prior<0>(single);
    T(box[0][t])
    single.consumer_release();
}
