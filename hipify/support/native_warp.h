// CUDA's warp functions over whole wavefronts, for --warp native. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_NATIVE_WARP_H
#define HW_SUPPORT_NATIVE_WARP_H
#include "warp.h"
#ifdef __HIP__

namespace hw_port {
// Masks have 64 bits, but CUDA's usual 0xffffffff still means every lane.
HW_DEVICE unsigned long long wave_mask(unsigned long long mask) {
    return mask == 0xffffffff ? ~0ull : mask;
}
} // namespace hw_port

#define HW_SHUFFLE(name, how)                                                                      \
    template <class Value>                                                                         \
    HW_DEVICE hw_port::shuffled<Value> name(Value value, unsigned lane, int width = warpSize) {    \
        return hw_port::how<hw_port::shuffled<Value>>(value, lane & (warpSize - 1), width);        \
    }                                                                                              \
    template <class Value>                                                                         \
    HW_DEVICE hw_port::shuffled<Value> name##_sync(unsigned long long, Value value, unsigned lane, \
                                                   int width = warpSize) {                         \
        return name(value, lane, width);                                                           \
    }
HW_SHUFFLE(hw_native_shfl, shuffle)
HW_SHUFFLE(hw_native_shfl_up, shuffle_up)
HW_SHUFFLE(hw_native_shfl_down, shuffle_down)
HW_SHUFFLE(hw_native_shfl_xor, shuffle_xor)
#undef HW_SHUFFLE

HW_DEVICE unsigned long long hw_native_ballot(int vote) {
    return __ballot(vote);
}
HW_DEVICE int hw_native_any(int vote) {
    return __ballot(vote) != 0;
}
HW_DEVICE int hw_native_all(int vote) {
    return __ballot(!vote) == 0;
}
HW_DEVICE unsigned long long hw_native_activemask() {
    return __ballot(1);
}
HW_DEVICE unsigned long long hw_native_ballot_sync(unsigned long long mask, int vote) {
    return __ballot(vote) & hw_port::wave_mask(mask);
}
HW_DEVICE int hw_native_any_sync(unsigned long long mask, int vote) {
    return hw_native_ballot_sync(mask, vote) != 0;
}
HW_DEVICE int hw_native_all_sync(unsigned long long mask, int vote) {
    return hw_native_ballot_sync(mask, !vote) == 0;
}
HW_DEVICE int hw_native_uni_sync(unsigned long long mask, int vote) {
    return hw_native_all_sync(mask, vote) | hw_native_all_sync(mask, !vote);
}
HW_DEVICE void hw_native_syncwarp(unsigned long long = ~0ull) {
    hw_syncwarp();
}

template <class Value>
HW_DEVICE unsigned long long hw_native_match_any_sync(unsigned long long mask, Value value) {
    return hw_port::wave_peers(value) & hw_port::wave_mask(mask);
}
template <class Value>
HW_DEVICE unsigned long long hw_native_match_all_sync(unsigned long long mask, Value value,
                                                      int *same) {
    unsigned long long present = hw_native_ballot_sync(mask, 1);
    *same = hw_native_match_any_sync(mask, value) == present;
    return *same ? present : 0;
}

#define HW_REDUCE(name, combined)                                                                  \
    template <class Value> HW_DEVICE Value name(unsigned long long mask, Value value) {            \
        return hw_port::reduce_lanes(hw_native_ballot_sync(mask, 1), value,                        \
                                     [](Value a, Value b) -> Value { return combined; });          \
    }
HW_REDUCE(hw_native_reduce_add_sync, (unsigned)a + b)
HW_REDUCE(hw_native_reduce_min_sync, hw_port::lesser(a, b))
HW_REDUCE(hw_native_reduce_max_sync, hw_port::greater(a, b))
HW_REDUCE(hw_native_reduce_and_sync, (a & b))
HW_REDUCE(hw_native_reduce_or_sync, a | b)
HW_REDUCE(hw_native_reduce_xor_sync, a ^ b)
#undef HW_REDUCE

#endif
#endif
