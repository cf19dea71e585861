// CUB's warp-level parts, at 32 lanes where hipCUB takes the wavefront. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_CUB_H
#define HW_SUPPORT_CUB_H
#include "warp.h"
#if defined(__HIP__) && __has_include(<hipcub/hipcub.hpp>)
#include <hipcub/hipcub.hpp>

#define HW_CUB_LOG_WARP_THREADS(unused) 5
#define HW_CUB_WARP_THREADS(unused) 32
#define HW_CUB_PTX_LOG_WARP_THREADS 5
#define HW_CUB_PTX_WARP_THREADS 32

namespace hw_cub {

// The last parameter of each is the architecture that CUB once took.
template <class Value, int Lanes = 32, int = 0> using WarpReduce = hipcub::WarpReduce<Value, Lanes>;
template <class Value, int Lanes = 32, int = 0> using WarpScan = hipcub::WarpScan<Value, Lanes>;
template <class Value, int Items, int Lanes = 32, int = 0>
using WarpExchange = hipcub::WarpExchange<Value, Items, Lanes>;
template <class Value, int Items, hipcub::WarpLoadAlgorithm How = hipcub::WARP_LOAD_DIRECT,
          int Lanes = 32, int = 0>
using WarpLoad = hipcub::WarpLoad<Value, Items, How, Lanes>;
template <class Value, int Items, hipcub::WarpStoreAlgorithm How = hipcub::WARP_STORE_DIRECT,
          int Lanes = 32, int = 0>
using WarpStore = hipcub::WarpStore<Value, Items, How, Lanes>;
template <class Key, int Items, int Lanes = 32, class Value = hipcub::NullType, int = 0>
using WarpMergeSort = hipcub::WarpMergeSort<Key, Items, Lanes, Value>;

HW_DEVICE int RowMajorTid(int x, int y, int z) {
    return (int)(((z == 1 ? 0 : threadIdx.z) * y + (y == 1 ? 0 : threadIdx.y)) * x + HW_THREAD_X);
}

// One warp rakes over the values of a block.
template <class Value, int Threads, int = 0> struct BlockRakingLayout {
    static constexpr int SHARED_ELEMENTS = Threads;
    static constexpr int MAX_RAKING_THREADS = Threads < 32 ? Threads : 32;
    static constexpr int SEGMENT_LENGTH = (Threads - 1) / MAX_RAKING_THREADS + 1;
    static constexpr int RAKING_THREADS = (Threads - 1) / SEGMENT_LENGTH + 1;
    static constexpr bool HAS_CONFLICTS = 32 % SEGMENT_LENGTH == 0;
    static constexpr int CONFLICT_DEGREE =
        HAS_CONFLICTS ? MAX_RAKING_THREADS * SEGMENT_LENGTH / 32 : 1;
    static constexpr bool USE_SEGMENT_PADDING = SEGMENT_LENGTH % 2 == 0 && SEGMENT_LENGTH > 2;
    static constexpr int GRID_ELEMENTS = RAKING_THREADS * (SEGMENT_LENGTH + USE_SEGMENT_PADDING);
    static constexpr bool UNGUARDED = Threads % RAKING_THREADS == 0;

    struct alignas(16) _TempStorage {
        Value buff[GRID_ELEMENTS];
    };
    struct TempStorage : hipcub::Uninitialized<_TempStorage> {};

    static HW_DEVICE Value *PlacementPtr(TempStorage &grid, unsigned thread) {
        return grid.Alias().buff + thread + (USE_SEGMENT_PADDING ? thread / SEGMENT_LENGTH : 0);
    }
    static HW_DEVICE Value *RakingPtr(TempStorage &grid, unsigned thread) {
        return grid.Alias().buff + thread * (SEGMENT_LENGTH + USE_SEGMENT_PADDING);
    }
};

// Only a program's own HIP branch asks for more than 32 lanes, and means the wavefront.
template <int Lanes, class Value> HW_DEVICE Value shuffle(Value value, int from) {
    return Lanes <= 32
               ? hw_port::shuffle(value, from, Lanes)
               : hw_port::move_words(value, [from](int word) { return __shfl(word, from, Lanes); });
}

template <int Lanes> HW_DEVICE unsigned WarpMask(unsigned warp) {
    return Lanes >= 32 ? ~0u : ((1u << Lanes % 32) - 1) << (Lanes & (Lanes - 1) ? 0 : warp * Lanes);
}
template <int Lanes, class Value> HW_DEVICE Value ShuffleIndex(Value value, int from, unsigned) {
    return shuffle<Lanes>(value, from);
}
template <int Lanes, class Value>
HW_DEVICE Value ShuffleUp(Value value, int delta, int first, unsigned) {
    int rank = hw_port::wave_lane() & (Lanes - 1);
    return shuffle<Lanes>(value, rank - delta >= first ? rank - delta : rank);
}
template <int Lanes, class Value>
HW_DEVICE Value ShuffleDown(Value value, int delta, int last, unsigned) {
    int rank = hw_port::wave_lane() & (Lanes - 1);
    return shuffle<Lanes>(value, rank + delta <= last ? rank + delta : rank);
}

} // namespace hw_cub
#endif
#endif
