// CUB's warp-level parts, at 32 lanes where hipCUB takes the wavefront. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_CUB_H
#define HW_SUPPORT_CUB_H
#include "warp.h"
#if defined(__HIP__) && __has_include(<hipcub/hipcub.hpp>)
#include <hipcub/hipcub.hpp>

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

template <int Lanes> HW_DEVICE unsigned WarpMask(unsigned warp) {
    return ~0u >> (32 - Lanes) << (Lanes < 32 && !(Lanes & (Lanes - 1)) ? warp * Lanes : 0);
}
template <int Lanes, class Value> HW_DEVICE Value ShuffleIndex(Value value, int from, unsigned) {
    return hw::shuffle(value, from, Lanes);
}
template <int Lanes, class Value>
HW_DEVICE Value ShuffleUp(Value value, int delta, int first, unsigned) {
    int rank = hw_lane_id() & (Lanes - 1);
    return hw::shuffle(value, rank - delta >= first ? rank - delta : rank, Lanes);
}
template <int Lanes, class Value>
HW_DEVICE Value ShuffleDown(Value value, int delta, int last, unsigned) {
    int rank = hw_lane_id() & (Lanes - 1);
    return hw::shuffle(value, rank + delta <= last ? rank + delta : rank, Lanes);
}

} // namespace hw_cub
#endif
#endif
