#include <cub/cub.cuh>
#include "probe.h"
using namespace cub;
__global__ void run(Probe probe) {
    INPUTS;
    typedef WarpScan<u32> Scan;
    __shared__ cub::WarpReduce<u32>::TempStorage sums[BLOCK / 32];
    __shared__ cub::WarpReduce<u32, 8>::TempStorage eighths[BLOCK / 8];
    __shared__ Scan::TempStorage scans[BLOCK / 32];
    u32 total = cub::WarpReduce<u32>(sums[t / 32]).Sum(r), prefix;
    T(lane ? 0 : total)
    total = cub::WarpReduce<u32, 8>(eighths[t / 8]).Sum(r);
    T(lane % 8 ? 0 : total)
    Scan(scans[t / 32]).ExclusiveSum(r, prefix, total);
    T(prefix) T(total)
    T(cub::ShuffleIndex<32>(A, 5, ~0u)) T(ShuffleUp<32>(r, 2, 4, ~0u)) T(cub::ShuffleDown<16>(r, 3, 12, ~0u))
    T(cub::WarpMask<8>(lane / 8))
    typedef cub::BlockRakingLayout<u32, 128> Grid;
    __shared__ Grid::TempStorage grid;
    T(Grid::RAKING_THREADS) T(Grid::GRID_ELEMENTS) T(Grid::PlacementPtr(grid, t % 128) - Grid::RakingPtr(grid, lane))
    T(CUB_PTX_WARP_THREADS + CUB_LOG_WARP_THREADS(0))
}
