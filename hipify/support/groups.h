// Cooperative groups, with warps of 32 lanes. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_GROUPS_H
#define HW_SUPPORT_GROUPS_H
#include "warp.h"
#ifdef __HIP__
#include <hip/hip_cooperative_groups.h>

namespace hw_cooperative_groups {

// Any group, when its kind is known only at run time.
class thread_group {
  public:
    enum kind { lanes, block, grid };
    HW_DEVICE thread_group(kind which, unsigned long long count, unsigned long long rank,
                           unsigned mask = 0)
        : kind_(which), count_(count), rank_(rank), mask_(mask) {}
    HW_DEVICE unsigned long long size() const { return count_; }
    HW_DEVICE unsigned long long num_threads() const { return count_; }
    HW_DEVICE unsigned long long thread_rank() const { return rank_; }
    HW_DEVICE unsigned lane_mask() const { return kind_ == lanes ? mask_ : ~0u; }
    HW_DEVICE void sync() const {
        if (kind_ == lanes)
            hw_syncwarp();
        else if (kind_ == block)
            __syncthreads();
        else
            ::cooperative_groups::this_grid().sync();
    }

  private:
    kind kind_;
    unsigned long long count_, rank_;
    unsigned mask_;
};

namespace detail {
HW_DEVICE unsigned block_size() {
    return HW_BLOCK_X * blockDim.y * blockDim.z;
}
HW_DEVICE unsigned rank_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * HW_BLOCK_X + HW_THREAD_X;
}

// The position of set bit number `n`.
HW_DEVICE unsigned nth_lane(unsigned mask, unsigned n) {
    unsigned lane = 0;
    for (unsigned step = 16; step; step /= 2) {
        unsigned below = __builtin_popcount(mask >> lane & ((1u << step) - 1));
        lane += n >= below ? step : 0;
        n -= n >= below ? below : 0;
    }
    return lane;
}

// The bits of `votes` at the positions in `mask`, moved together.
HW_DEVICE unsigned compress(unsigned votes, unsigned mask) {
    unsigned packed = 0;
    for (unsigned i = 0; mask; mask &= mask - 1, i++)
        packed |= (votes >> __builtin_ctz(mask) & 1) << i;
    return packed;
}
} // namespace detail

class thread_block : public thread_group {
  public:
    HW_DEVICE thread_block() : thread_group(block, size(), thread_rank()) {}
    static HW_DEVICE void sync() { __syncthreads(); }
    static HW_DEVICE unsigned size() { return detail::block_size(); }
    static HW_DEVICE unsigned num_threads() { return size(); }
    static HW_DEVICE unsigned thread_rank() { return detail::rank_in_block(); }
    static HW_DEVICE dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
    static HW_DEVICE dim3 thread_index() { return dim3(HW_THREAD_X, threadIdx.y, threadIdx.z); }
    static HW_DEVICE dim3 group_dim() { return dim3(HW_BLOCK_X, blockDim.y, blockDim.z); }
    static HW_DEVICE dim3 dim_threads() { return group_dim(); }
};

class grid_group : public thread_group {
  public:
    HW_DEVICE grid_group() : thread_group(grid, size(), thread_rank()) {}
    static HW_DEVICE bool is_valid() { return ::cooperative_groups::this_grid().is_valid(); }
    static HW_DEVICE void sync() { ::cooperative_groups::this_grid().sync(); }
    static HW_DEVICE unsigned long long num_blocks() {
        return (unsigned long long)gridDim.x * gridDim.y * gridDim.z;
    }
    static HW_DEVICE unsigned long long block_rank() {
        return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    static HW_DEVICE unsigned long long size() { return num_blocks() * detail::block_size(); }
    static HW_DEVICE unsigned long long num_threads() { return size(); }
    static HW_DEVICE unsigned long long thread_rank() {
        return block_rank() * detail::block_size() + detail::rank_in_block();
    }
    static HW_DEVICE dim3 group_dim() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
    static HW_DEVICE dim3 dim_blocks() { return group_dim(); }
    static HW_DEVICE dim3 block_index() { return thread_block::group_index(); }
};

// Any lanes of one warp.
class coalesced_group : public thread_group {
  public:
    HW_DEVICE explicit coalesced_group(unsigned mask, unsigned meta_rank = 0,
                                       unsigned meta_size = 1)
        : thread_group(lanes, __builtin_popcount(mask), __builtin_popcount(mask & hw_lanemask_lt()),
                       mask),
          meta_rank_(meta_rank), meta_size_(meta_size) {}
    HW_DEVICE void sync() const { hw_syncwarp(); }
    HW_DEVICE unsigned size() const { return thread_group::size(); }
    HW_DEVICE unsigned num_threads() const { return size(); }
    HW_DEVICE unsigned thread_rank() const { return thread_group::thread_rank(); }
    HW_DEVICE unsigned meta_group_rank() const { return meta_rank_; }
    HW_DEVICE unsigned meta_group_size() const { return meta_size_; }
    template <class Value> HW_DEVICE Value shfl(Value value, unsigned rank) const {
        return hw_port::shuffle(value, detail::nth_lane(lane_mask(), rank), 32);
    }
    template <class Value> HW_DEVICE Value shfl_up(Value value, unsigned delta) const {
        return shfl(value, thread_rank() - (delta <= thread_rank() ? delta : 0));
    }
    template <class Value> HW_DEVICE Value shfl_down(Value value, unsigned delta) const {
        return shfl(value, thread_rank() + (thread_rank() + delta < size() ? delta : 0));
    }
    HW_DEVICE int any(int vote) const { return hw_any_sync(lane_mask(), vote); }
    HW_DEVICE int all(int vote) const { return hw_all_sync(lane_mask(), vote); }
    HW_DEVICE unsigned ballot(int vote) const {
        return detail::compress(hw_ballot(vote), lane_mask());
    }
    template <class Value> HW_DEVICE unsigned match_any(Value value) const {
        return detail::compress(hw_match_any_sync(~0u, value), lane_mask());
    }
    template <class Value> HW_DEVICE unsigned match_all(Value value, int &same) const {
        return detail::compress(hw_match_all_sync(lane_mask(), value, &same), lane_mask());
    }

  private:
    unsigned meta_rank_, meta_size_;
};

namespace detail {
template <unsigned Size> class tile_of_lanes : public coalesced_group {
    static HW_DEVICE unsigned first_lane() { return hw_lane_id() & -Size; }
    static HW_DEVICE unsigned own_bits(unsigned votes) {
        return votes >> first_lane() & ~0u >> (32 - Size);
    }

  public:
    HW_DEVICE tile_of_lanes(unsigned meta_rank, unsigned meta_size)
        : coalesced_group(~0u >> (32 - Size) << first_lane(), meta_rank, meta_size) {}
    static HW_DEVICE void sync() { hw_syncwarp(); }
    static constexpr HW_ANYWHERE unsigned size() { return Size; }
    static constexpr HW_ANYWHERE unsigned num_threads() { return Size; }
    static HW_DEVICE unsigned thread_rank() { return hw_lane_id() & (Size - 1); }
    template <class Value> HW_DEVICE Value shfl(Value value, unsigned rank) const {
        return hw_port::shuffle(value, rank, Size);
    }
    template <class Value> HW_DEVICE Value shfl_up(Value value, unsigned delta) const {
        return hw_port::shuffle_up(value, delta & 31, Size);
    }
    template <class Value> HW_DEVICE Value shfl_down(Value value, unsigned delta) const {
        return hw_port::shuffle_down(value, delta & 31, Size);
    }
    template <class Value> HW_DEVICE Value shfl_xor(Value value, unsigned flip) const {
        return hw_port::shuffle_xor(value, flip & 31, Size);
    }
    HW_DEVICE unsigned ballot(int vote) const { return own_bits(hw_ballot(vote)); }
    template <class Value> HW_DEVICE unsigned match_any(Value value) const {
        return own_bits(hw_match_any_sync(~0u, value));
    }
};

// What the warps of a tile meet through: a count of arrivals for each tile of each size, and a
// value for each warp. Only kernels with such tiles have it.
struct meeting_place {
    unsigned arrivals[32];
    unsigned long long values[32][4];
};
HW_DEVICE meeting_place &meeting() {
    __shared__ meeting_place place;
    return place;
}

template <unsigned Size> class tile_of_warps {
    enum { warps = Size / 32 };
    unsigned meta_rank_, meta_size_;

  public:
    HW_DEVICE tile_of_warps(unsigned meta_rank, unsigned meta_size)
        : meta_rank_(meta_rank), meta_size_(meta_size) {}
    static constexpr HW_ANYWHERE unsigned size() { return Size; }
    static constexpr HW_ANYWHERE unsigned num_threads() { return Size; }
    static HW_DEVICE unsigned thread_rank() { return rank_in_block() % Size; }
    HW_DEVICE unsigned meta_group_rank() const { return meta_rank_; }
    HW_DEVICE unsigned meta_group_size() const { return meta_size_; }

    // A tile is whole wavefronts, so no lane waits for another of its own.
    static HW_DEVICE void sync() {
        unsigned *arrivals = &meeting().arrivals[(1024 + rank_in_block()) / Size], goal = 0;
        __threadfence_block();
        hw_syncwarp();
        if (hw_lane_id() == 0)
            goal = (atomicAdd(arrivals, 1) / warps + 1) * warps;
        goal = hw_port::shuffle(goal, 0, 32);
        while ((int)(*(volatile unsigned *)arrivals - goal) < 0) {
        }
        __threadfence_block();
    }

    // Lane `from` of each warp gives a value. Returns that of the tile's warp `first`, combined
    // with those of the following ones up to `stop`.
    template <class Value, class Combine>
    static HW_DEVICE Value gather(Value given, unsigned from, unsigned first, unsigned stop,
                                  Combine combine) {
        static_assert(sizeof(Value) <= 32, "groups exchange up to 32 bytes, as in CUDA");
        auto *values = meeting().values + rank_in_block() / Size * warps;
        if (hw_lane_id() == from)
            __builtin_memcpy(values[thread_rank() / 32], &given, sizeof given);
        sync();
        Value total = hw_port::bits<Value>(values[first]);
        for (unsigned warp = first + 1; warp < stop; warp++)
            total = combine(total, hw_port::bits<Value>(values[warp]));
        sync();
        return total;
    }
    template <class Value> HW_DEVICE Value shfl(Value value, unsigned rank) const {
        return gather(value, rank % 32, rank % Size / 32, 0, [](Value a, Value) { return a; });
    }
    HW_DEVICE int any(int vote) const {
        return gather(hw_any(vote), 0, 0, warps, [](int a, int b) { return a | b; });
    }
    HW_DEVICE int all(int vote) const { return !any(!vote); }
};

template <unsigned Size>
using tile = typename std::conditional<(Size > 32), tile_of_warps<Size>, tile_of_lanes<Size>>::type;
} // namespace detail

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public detail::tile<Size> {
    static_assert(Size && Size <= 1024 && !(Size & (Size - 1)), "a tile's size is a power of two");

  public:
    HW_DEVICE thread_block_tile(unsigned meta_rank, unsigned meta_size)
        : detail::tile<Size>(meta_rank, meta_size) {}
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size> {
  public:
    using thread_block_tile<Size>::thread_block_tile;
};

template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};

HW_DEVICE thread_block this_thread_block() {
    return thread_block();
}
template <unsigned Size> HW_DEVICE thread_block this_thread_block(block_tile_memory<Size> &) {
    return thread_block();
}
HW_DEVICE grid_group this_grid() {
    return grid_group();
}
HW_DEVICE coalesced_group coalesced_threads() {
    return coalesced_group(hw_activemask());
}
HW_DEVICE thread_block_tile<1> this_thread() {
    return thread_block_tile<1>(detail::rank_in_block(), detail::block_size());
}

template <unsigned Size, class Parent>
HW_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
    if (Size > 32 && std::is_same<Parent, thread_block>::value) {
        __syncthreads();
        if (detail::rank_in_block() < 32)
            detail::meeting().arrivals[detail::rank_in_block()] = 0;
        __syncthreads();
    }
    return thread_block_tile<Size, Parent>(parent.thread_rank() / Size,
                                           (parent.size() + Size - 1) / Size);
}

HW_DEVICE coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
    unsigned rank = parent.thread_rank(), mask = parent.lane_mask();
    unsigned first = (rank & 31) & -size;
    unsigned count = hw_port::lesser<unsigned long long>(size, parent.size() - (rank & -size));
    unsigned from = detail::nth_lane(mask, first), to = detail::nth_lane(mask, first + count - 1);
    return coalesced_group(mask & ~0u << from & ~0u >> (31 - to), rank / size,
                           (parent.size() + size - 1) / size);
}

template <class Label>
HW_DEVICE coalesced_group labeled_partition(const coalesced_group &parent, Label label) {
    unsigned mask = hw_match_any_sync(parent.lane_mask(), label);
    unsigned leaders = hw_ballot_sync(parent.lane_mask(), !(mask & hw_lanemask_lt()));
    return coalesced_group(mask, __builtin_popcount(leaders & ((mask & -mask) - 1)),
                           __builtin_popcount(leaders));
}

HW_DEVICE coalesced_group binary_partition(const coalesced_group &parent, bool side) {
    unsigned all = parent.lane_mask(), yes = hw_ballot_sync(all, side);
    bool is_split = yes && yes != all;
    return coalesced_group(side ? yes : all & ~yes, is_split && side, 1 + is_split);
}

template <class Group> HW_DEVICE void sync(const Group &group) {
    group.sync();
}
template <class Group> HW_DEVICE unsigned thread_rank(const Group &g) {
    return g.thread_rank();
}
template <class Group> HW_DEVICE unsigned group_size(const Group &group) {
    return group.size();
}

#define HW_OPERATION(name, combined)                                                               \
    template <class Value> struct name {                                                           \
        HW_DEVICE Value operator()(Value a, Value b) const { return combined; }                    \
    };
HW_OPERATION(plus, a + b)
HW_OPERATION(less, b < a ? b : a)
HW_OPERATION(greater, a < b ? b : a)
HW_OPERATION(bit_and, (a & b))
HW_OPERATION(bit_or, a | b)
HW_OPERATION(bit_xor, a ^ b)
#undef HW_OPERATION

namespace detail {
// Gives each thread the inclusive scan, and in `before` that of the thread before it.
template <class Group, class Value, class Combine>
HW_DEVICE Value scan(const Group &group, const coalesced_group &, Value value, Value &before,
                     Combine combine) {
    for (unsigned delta = 1; delta < group.size(); delta *= 2) {
        auto earlier = group.shfl_up(value, delta);
        if (group.thread_rank() >= delta)
            value = combine(value, earlier);
    }
    before = group.shfl_up(value, 1);
    return value;
}
template <class Group, unsigned Size, class Value, class Combine>
HW_DEVICE Value scan(const Group &group, const tile_of_warps<Size> &, Value value, Value &before,
                     Combine combine) {
    tile_of_lanes<32> warp(0, 1);
    unsigned index = group.thread_rank() / 32;
    value = scan(warp, warp, value, before, combine);
    Value earlier = group.gather(value, 31, 0, index, combine);
    if (index)
        before = hw_lane_id() ? combine(before, earlier) : earlier;
    return index ? combine(value, earlier) : value;
}

template <unsigned Size, class Value, class Combine>
HW_DEVICE Value reduce(const tile_of_lanes<Size> &, Value value, Combine combine) {
    for (unsigned flip = Size / 2; flip; flip /= 2)
        value = combine(value, hw_port::shuffle_xor(value, flip, Size));
    return value;
}
template <unsigned Size, class Value, class Combine>
HW_DEVICE Value reduce(const tile_of_warps<Size> &tile, Value value, Combine combine) {
    return tile.gather(reduce(tile_of_lanes<32>(0, 1), value, combine), 0, 0, Size / 32, combine);
}
template <class Value, class Combine>
HW_DEVICE Value reduce(const coalesced_group &group, Value value, Combine combine) {
    Value before = value;
    return group.shfl(scan(group, group, value, before, combine), group.size() - 1);
}
} // namespace detail

template <class Group, class Value, class Combine>
HW_DEVICE auto inclusive_scan(const Group &group, Value start, Combine combine)
    -> decltype(combine(start, start)) {
    decltype(combine(start, start)) value = start, before = start;
    return detail::scan(group, group, value, before, combine);
}
template <class Group, class Value, class Combine>
HW_DEVICE auto exclusive_scan(const Group &group, Value start, Combine combine)
    -> decltype(combine(start, start)) {
    decltype(combine(start, start)) value = start, before = start;
    detail::scan(group, group, value, before, combine);
    return group.thread_rank() ? before : decltype(before)();
}
template <class Group, class Value> HW_DEVICE Value inclusive_scan(const Group &g, Value value) {
    return inclusive_scan(g, value, plus<Value>());
}
template <class Group, class Value> HW_DEVICE Value exclusive_scan(const Group &g, Value value) {
    return exclusive_scan(g, value, plus<Value>());
}

template <class Group, class Value, class Combine>
HW_DEVICE auto reduce(const Group &group, Value start, Combine combine)
    -> decltype(combine(start, start)) {
    decltype(combine(start, start)) value = start;
    return detail::reduce(group, value, combine);
}

template <class Group, class Function, class... Arguments>
HW_DEVICE void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
    if (group.thread_rank() == 0)
        function(static_cast<Arguments &&>(arguments)...);
}
template <class Group, class Function, class... Arguments>
HW_DEVICE auto invoke_one_broadcast(const Group &group, Function &&function,
                                    Arguments &&...arguments) ->
    typename std::decay<decltype(function(arguments...))>::type {
    typename std::decay<decltype(function(arguments...))>::type result = {};
    if (group.thread_rank() == 0)
        result = function(static_cast<Arguments &&>(arguments)...);
    return group.shfl(result, 0);
}

// The copy is done when it returns, so waiting for it is only a barrier.
template <class Group, class Element>
HW_DEVICE void memcpy_async(const Group &group, Element *to, const Element *from, size_t bytes) {
    typedef typename std::conditional<std::is_void<Element>::value, char, Element>::type Unit;
    size_t whole = bytes / sizeof(Unit);
    for (size_t i = group.thread_rank(); i < whole; i += group.size())
        __builtin_memcpy((Unit *)to + i, (const Unit *)from + i, sizeof(Unit));
    for (size_t i = whole * sizeof(Unit) + group.thread_rank(); i < bytes; i += group.size())
        ((char *)to)[i] = ((const char *)from)[i];
}
template <class Group, class Element>
HW_DEVICE void memcpy_async(const Group &group, Element *to, size_t room, const Element *from,
                            size_t count) {
    memcpy_async(group, to, from, hw_port::lesser(room, count) * sizeof(Element));
}
template <class Group> HW_DEVICE void wait(const Group &group) {
    group.sync();
}
template <unsigned Stages, class Group> HW_DEVICE void wait_prior(const Group &g) {
    g.sync();
}

} // namespace hw_cooperative_groups
#endif
#endif
