// CUDA's warp functions. Each half of a 64-lane wavefront is one warp. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_WARP_H
#define HW_SUPPORT_WARP_H
#include "base.h"
#ifdef __HIP__

constexpr int hw_warp_size = 32;

namespace hw_port {

HW_DEVICE unsigned wave_lane() {
    return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0u));
}

// The lanes of a wavefront.
#ifdef __GFX9__
constexpr int wave_size = 64;
#else
constexpr int wave_size = 32;
#endif

// Whether other lanes of the wavefront may be standing still until these have gone on.
HW_DEVICE bool holds_up_lanes() {
    return __builtin_popcountll(__ballot(1)) < (HW_IS_APART ? 32 : wave_size);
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

template <class Value, class Move> HW_DEVICE Value move_words(Value value, Move move) {
    words<Value> parts = hw_port::bits<words<Value>>(value);
    for (int &word : parts.word)
        word = move(word);
    __builtin_memcpy((void *)&value, &parts, sizeof value);
    return value;
}

HW_DEVICE int word_of_lane(int word, unsigned lane) {
    return __builtin_amdgcn_ds_bpermute(lane << 2, word);
}
template <class Value> HW_DEVICE Value read_wave_lane(Value value, unsigned lane) {
    return move_words(value, [=](int word) { return word_of_lane(word, lane); });
}

// The four shuffles, in segments of `width` lanes. Where the compiler knows the pattern, DPP moves
// a word within a row of 16 lanes, and a swizzle within 32. All give 0 for a lane that is switched
// off.
// clang-format off
#define HW_KNOWN(a, b) (__builtin_constant_p(a) && __builtin_constant_p(b))
#define HW_DPP(control) __builtin_amdgcn_update_dpp(0, word, control, 15, 15, true)
#define HW_SWIZZLE(ones, flips) __builtin_amdgcn_ds_swizzle(word, 31 | (ones) << 5 | (flips) << 10)
#define HW_ROW_SHIFTS(first)                                                                       \
    switch (width <= 16 ? delta : 0) {                                                             \
    case 1: other = HW_DPP(first + 1); return is_inside ? other : word;                            \
    case 2: other = HW_DPP(first + 2); return is_inside ? other : word;                            \
    case 4: other = HW_DPP(first + 4); return is_inside ? other : word;                            \
    case 8: other = HW_DPP(first + 8); return is_inside ? other : word;                            \
    }

HW_DEVICE int word_from(int word, unsigned from, unsigned width) {
    if (HW_KNOWN(from, width) && width == 4)
        switch (from % 4) {
        case 0: return HW_DPP(0x00);
        case 1: return HW_DPP(0x55);
        case 2: return HW_DPP(0xaa);
        case 3: return HW_DPP(0xff);
        }
    return word_of_lane(word, (wave_lane() & -width) | (from & (width - 1)));
}
HW_DEVICE int word_below(int word, unsigned delta, unsigned width) {
    unsigned lane = wave_lane();
    int other, is_inside = (lane & (width - 1)) >= delta;
    if (HW_KNOWN(delta, width)) {
        HW_ROW_SHIFTS(0x110)
#ifdef __GFX9__
        if (delta == 1) return other = HW_DPP(0x138), is_inside ? other : word;
#endif
    }
    return word_of_lane(word, is_inside ? lane - delta : lane);
}
HW_DEVICE int word_above(int word, unsigned delta, unsigned width) {
    unsigned lane = wave_lane();
    int other, is_inside = (lane & (width - 1)) + delta < width;
    if (HW_KNOWN(delta, width)) {
        HW_ROW_SHIFTS(0x100)
#ifdef __GFX9__
        if (delta == 1) return other = HW_DPP(0x130), is_inside ? other : word;
#endif
        if (delta == 16 && width == 32) return HW_SWIZZLE(16, 0);
    }
    return word_of_lane(word, is_inside ? lane + delta : lane);
}
HW_DEVICE int word_across(int word, unsigned flip, unsigned width) {
    if (HW_KNOWN(flip, width) && flip < width)
        switch (flip) {
        case 1: return HW_DPP(0xb1);
        case 2: return HW_DPP(0x4e);
        case 3: return HW_DPP(0x1b);
        case 4: return HW_SWIZZLE(0, 4);
        case 7: return HW_DPP(0x141);
        case 8: return HW_DPP(0x128);
        case 15: return HW_DPP(0x140);
        case 16: return HW_SWIZZLE(0, 16);
        case 31: return HW_SWIZZLE(0, 31);
        }
    unsigned lane = wave_lane();
    return word_of_lane(word, flip < width || (lane ^ flip) < lane ? lane ^ flip : lane);
}

#define HW_OF_WORDS(name, how)                                                                     \
    template <class Value> HW_DEVICE Value name(Value value, unsigned lane, unsigned width) {      \
        return move_words(value, [=](int word) __attribute__((always_inline)) { return how(word, lane, width); }); \
    }
HW_OF_WORDS(shuffle, word_from)
HW_OF_WORDS(shuffle_up, word_below)
HW_OF_WORDS(shuffle_down, word_above)
HW_OF_WORDS(shuffle_xor, word_across)
#undef HW_OF_WORDS
#undef HW_ROW_SHIFTS
#undef HW_SWIZZLE
#undef HW_DPP
#undef HW_KNOWN
// clang-format on

// The active lanes of the wavefront that hold the same bits. Every branch here is uniform.
template <class Value> HW_DEVICE unsigned long long wave_peers(Value value) {
    words<Value> parts = hw_port::bits<words<Value>>(value);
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
#pragma unroll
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

} // namespace hw_port

HW_DEVICE unsigned hw_lane_id() {
    return hw_port::wave_lane() & 31;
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
    return ((threadIdx.z * blockDim.y + threadIdx.y) * HW_BLOCK_X + HW_THREAD_X) / 32;
}

// Lanes run in lockstep, so those that a mask names are already there: a mask only selects whose
// votes count. Code that has met HIP before may hold its masks in 64 bits.
#define HW_SHUFFLE(name, how)                                                                      \
    template <class Value>                                                                         \
    HW_DEVICE hw_port::shuffled<Value> name(Value value, unsigned lane, int width = 32) {          \
        return hw_port::how<hw_port::shuffled<Value>>(value, lane & 31, width);                    \
    }                                                                                              \
    template <class Value>                                                                         \
    HW_DEVICE hw_port::shuffled<Value> name##_sync(unsigned, Value value, unsigned lane,           \
                                                   int width = 32) {                               \
        return hw_port::how<hw_port::shuffled<Value>>(value, lane & 31, width);                    \
    }                                                                                              \
    template <class Value, class Mask, class = typename std::enable_if<sizeof(Mask) == 8>::type>   \
    HW_DEVICE hw_port::shuffled<Value> name##_sync(Mask, Value value, unsigned lane,               \
                                                   int width = 32) {                               \
        return hw_port::how<hw_port::shuffled<Value>>(value, lane & 31, width);                    \
    }
HW_SHUFFLE(hw_shfl, shuffle)
HW_SHUFFLE(hw_shfl_up, shuffle_up)
HW_SHUFFLE(hw_shfl_down, shuffle_down)
HW_SHUFFLE(hw_shfl_xor, shuffle_xor)
#undef HW_SHUFFLE

HW_DEVICE unsigned hw_ballot(int vote) {
    return hw_port::own_half(__ballot(vote));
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
    return hw_port::own_half(hw_port::wave_peers(value)) & mask;
}
template <class Value> HW_DEVICE unsigned hw_match_all_sync(unsigned mask, Value value, int *same) {
    unsigned present = hw_ballot_sync(mask, 1);
    *same = hw_match_any_sync(mask, value) == present;
    return *same ? mask : 0;
}

#define HW_REDUCE(name, Value, combined)                                                           \
    HW_DEVICE Value name(unsigned mask, Value value) {                                             \
        unsigned long long members = hw_ballot_sync(mask, 1);                                      \
        return hw_port::reduce_lanes(members << (hw_port::wave_lane() & 32), value,                \
                                     [](Value a, Value b) -> Value { return combined; });          \
    }
HW_REDUCE(hw_reduce_add_sync, unsigned, a + b)
HW_REDUCE(hw_reduce_add_sync, int, (unsigned)a + b)
HW_REDUCE(hw_reduce_min_sync, unsigned, hw_port::lesser(a, b))
HW_REDUCE(hw_reduce_min_sync, int, hw_port::lesser(a, b))
HW_REDUCE(hw_reduce_max_sync, unsigned, hw_port::greater(a, b))
HW_REDUCE(hw_reduce_max_sync, int, hw_port::greater(a, b))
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
