// CUDA's warp functions. Each half of a 64-lane wavefront is one warp. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_WARP_H
#define HW_SUPPORT_WARP_H
#include "base.h"
#ifdef __HIP__

constexpr int hw_warp_size = 32;

namespace hw {

HW_DEVICE unsigned wave_lane() {
    return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0u));
}

// The caller's own warp's part of a mask over the wavefront.
HW_DEVICE unsigned own_half(unsigned long long mask) {
    return mask >> (wave_lane() & 32);
}

// CUDA has no shuffle for types narrower than int, so they are promoted.
template <class Value>
using shuffled = typename std::conditional<std::is_integral<Value>::value && sizeof(Value) < 4, int,
                                           Value>::type;

template <class Value> struct words {
    int word[(sizeof(Value) + 3) / 4];
};

template <class Value> HW_DEVICE Value read_wave_lane(Value value, unsigned lane) {
    words<Value> parts = bits<words<Value>>(value);
    for (int &word : parts.word)
        word = __builtin_amdgcn_ds_bpermute(lane << 2, word);
    __builtin_memcpy((void *)&value, &parts, sizeof value);
    return value;
}

// The four shuffles, in segments of `width` lanes.
template <class Value> HW_DEVICE Value shuffle(Value value, unsigned from, unsigned width) {
    return read_wave_lane(value, (wave_lane() & -width) | (from & (width - 1)));
}
template <class Value> HW_DEVICE Value shuffle_up(Value value, unsigned delta, unsigned width) {
    unsigned lane = wave_lane();
    return read_wave_lane(value, (lane & (width - 1)) >= delta ? lane - delta : lane);
}
template <class Value> HW_DEVICE Value shuffle_down(Value value, unsigned delta, unsigned width) {
    unsigned lane = wave_lane();
    return read_wave_lane(value, (lane & (width - 1)) + delta < width ? lane + delta : lane);
}
template <class Value> HW_DEVICE Value shuffle_xor(Value value, unsigned flip, unsigned width) {
    unsigned lane = wave_lane();
    return read_wave_lane(value, flip < width || (lane ^ flip) < lane ? lane ^ flip : lane);
}

// The active lanes of the wavefront that hold the same bits. Every branch here is uniform.
template <class Value> HW_DEVICE unsigned long long wave_peers(Value value) {
    words<Value> parts = bits<words<Value>>(value);
    unsigned long long peers = 0;
    for (unsigned long long left = __ballot(1); left;) {
        bool same = true;
        for (int word : parts.word)
            same &= word == (int)__builtin_amdgcn_readlane(word, __builtin_ctzll(left));
        unsigned long long found = __ballot(same);
        peers = same ? found : peers;
        left &= ~found;
    }
    return peers;
}

// Combines the values of the wavefront's lanes in `members`, which include the caller.
template <class Value, class Combine>
HW_DEVICE Value reduce_lanes(unsigned long long members, Value value, Combine combine) {
    if (!__ballot(members != 0xffffffffull << (wave_lane() & 32))) {
        for (unsigned flip = 16; flip; flip /= 2)
            value = combine(value, shuffle_xor(value, flip, 32));
        return value;
    }
    Value total = value;
    for (unsigned long long left = __ballot(1); left; left &= left - 1) {
        unsigned lane = __builtin_ctzll(left);
        Value other = __builtin_amdgcn_readlane(value, lane);
        total = (members >> lane & 1) && lane != wave_lane() ? combine(total, other) : total;
    }
    return total;
}

} // namespace hw

HW_DEVICE unsigned hw_lane_id() {
    return hw::wave_lane() & 31;
}
HW_DEVICE unsigned hw_lanemask_eq() {
    return 1u << hw_lane_id();
}
HW_DEVICE unsigned hw_lanemask_lt() {
    return hw_lanemask_eq() - 1;
}
HW_DEVICE unsigned hw_lanemask_le() {
    return (2u << hw_lane_id()) - 1;
}
HW_DEVICE unsigned hw_lanemask_gt() {
    return ~hw_lanemask_le();
}
HW_DEVICE unsigned hw_lanemask_ge() {
    return ~hw_lanemask_lt();
}
HW_DEVICE unsigned hw_warp_id() {
    return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) / 32;
}

// Lanes run in lockstep, so those that a mask names are already there: a mask only selects whose
// votes count.
#define HW_SHUFFLE(name, how)                                                                      \
    template <class Value>                                                                         \
    HW_DEVICE hw::shuffled<Value> name(Value value, unsigned lane, int width = 32) {               \
        return hw::how<hw::shuffled<Value>>(value, lane & 31, width);                              \
    }                                                                                              \
    template <class Value>                                                                         \
    HW_DEVICE hw::shuffled<Value> name##_sync(unsigned, Value value, unsigned lane,                \
                                              int width = 32) {                                    \
        return hw::how<hw::shuffled<Value>>(value, lane & 31, width);                              \
    }
HW_SHUFFLE(hw_shfl, shuffle)
HW_SHUFFLE(hw_shfl_up, shuffle_up)
HW_SHUFFLE(hw_shfl_down, shuffle_down)
HW_SHUFFLE(hw_shfl_xor, shuffle_xor)
#undef HW_SHUFFLE

HW_DEVICE unsigned hw_ballot(int vote) {
    return hw::own_half(__ballot(vote));
}
HW_DEVICE int hw_any(int vote) {
    return hw_ballot(vote) != 0;
}
HW_DEVICE int hw_all(int vote) {
    return hw_ballot(!vote) == 0;
}
HW_DEVICE unsigned hw_activemask() {
    return hw_ballot(1);
}
HW_DEVICE unsigned hw_ballot_sync(unsigned mask, int vote) {
    return hw_ballot(vote) & mask;
}
HW_DEVICE int hw_any_sync(unsigned mask, int vote) {
    return hw_ballot_sync(mask, vote) != 0;
}
HW_DEVICE int hw_all_sync(unsigned mask, int vote) {
    return hw_ballot_sync(mask, !vote) == 0;
}
HW_DEVICE int hw_uni_sync(unsigned mask, int vote) {
    return hw_all_sync(mask, vote) | hw_all_sync(mask, !vote);
}

template <class Value> HW_DEVICE unsigned hw_match_any_sync(unsigned mask, Value value) {
    return hw::own_half(hw::wave_peers(value)) & mask;
}
template <class Value> HW_DEVICE unsigned hw_match_all_sync(unsigned mask, Value value, int *same) {
    unsigned present = hw_ballot_sync(mask, 1);
    *same = hw_match_any_sync(mask, value) == present;
    return *same ? mask : 0;
}

#define HW_REDUCE(name, Value, combined)                                                           \
    HW_DEVICE Value name(unsigned mask, Value value) {                                             \
        unsigned long long members = hw_ballot_sync(mask, 1);                                      \
        return hw::reduce_lanes(members << (hw::wave_lane() & 32), value,                          \
                                [](Value a, Value b) -> Value { return combined; });               \
    }
HW_REDUCE(hw_reduce_add_sync, unsigned, a + b)
HW_REDUCE(hw_reduce_add_sync, int, (unsigned)a + b)
HW_REDUCE(hw_reduce_min_sync, unsigned, hw::lesser(a, b))
HW_REDUCE(hw_reduce_min_sync, int, hw::lesser(a, b))
HW_REDUCE(hw_reduce_max_sync, unsigned, hw::greater(a, b))
HW_REDUCE(hw_reduce_max_sync, int, hw::greater(a, b))
HW_REDUCE(hw_reduce_and_sync, unsigned, (a & b))
HW_REDUCE(hw_reduce_or_sync, unsigned, a | b)
HW_REDUCE(hw_reduce_xor_sync, unsigned, a ^ b)
#undef HW_REDUCE

// Costs no instruction: it only keeps the compiler from moving memory accesses across it.
HW_DEVICE void hw_syncwarp(unsigned long long = ~0ull) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#endif
#endif
