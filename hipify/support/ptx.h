// What inline PTX turns into. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_PTX_H
#define HW_SUPPORT_PTX_H
#include "bfloat16.h"
#include "device.h"
#include "simd.h"
#include "warp.h"
#ifdef __HIP__

namespace hw {
namespace ptx {

typedef signed char s8;
typedef unsigned char u8;
typedef short s16;
typedef unsigned short u16;
typedef int s32;
typedef unsigned u32;
typedef long long s64;
typedef unsigned long long u64;
typedef __half f16;
typedef __half2 f16x2;
typedef float f32;
typedef double f64;
typedef bool pred;

template <class Element, int Count> struct alignas(sizeof(Element) * Count) vec {
    Element at[Count];
};

// A register has no type: integers convert by value, and anything else keeps its bits.
template <class To, class From> HW_DEVICE To recast(From from, std::true_type) {
    return from;
}
template <class To, class From> HW_DEVICE To recast(From from, std::false_type) {
    return bits<To>(from);
}
template <class To, class From> HW_DEVICE To get(From from) {
    return recast<To>(from, std::integral_constant<bool, std::is_integral<To>::value &&
                                                             (std::is_integral<From>::value ||
                                                              std::is_enum<From>::value)>());
}
template <class To, class From> HW_DEVICE void put(To &to, From from) {
    to = get<typename std::remove_cv<To>::type>(from);
}

// A list in braces: equal parts of one value, the lowest first.
template <class Whole, class... Parts> HW_DEVICE Whole pack(Parts... parts) {
    typedef typename chunk<sizeof(Whole) / sizeof...(Parts)>::type Part;
    return bits<Whole>(vec<Part, sizeof...(Parts)>{{get<Part>(parts)...}});
}
template <class... Parts> HW_DEVICE vec<u32, sizeof...(Parts)> words(Parts... parts) {
    return pack<vec<u32, sizeof...(Parts)>>(parts...);
}
template <class Whole, class... Parts> HW_DEVICE void unpack(Whole whole, Parts &&...parts) {
    typedef typename chunk<sizeof(Whole) / sizeof...(Parts)>::type Part;
    auto split = bits<vec<Part, sizeof...(Parts)>>(whole);
    int i = 0;
    int in_order[] = {(put(parts, split.at[i++]), 0)...};
    (void)in_order;
}

template <class Value> using unsigned_of = typename std::make_unsigned<Value>::type;

template <class Word>
using byte_of = typename std::conditional<std::is_signed<Word>::value, s8, u8>::type;
template <class Word>
using half_of = typename std::conditional<std::is_signed<Word>::value, s16, u16>::type;

// cp.async reads `read` bytes, and fills the rest with zeros.
HW_DEVICE void copy(void *to, const void *from, u32 size, u32 read) {
    hw_pipeline_memcpy_async(to, from, size, size - read);
}

template <class Value> HW_DEVICE Value high_product(Value a, Value b) {
    typedef
        typename std::conditional<std::is_signed<Value>::value, __int128, unsigned __int128>::type
            Wide;
    return (Wide)a * b >> 8 * sizeof(Value);
}

template <class Value> HW_DEVICE Value shift_left(Value a, u32 count) {
    return count < 8 * sizeof a ? a << count : 0;
}
template <class Value> HW_DEVICE Value shift_right(Value a, u32 count) {
    return count < 8 * sizeof a ? a >> count : a >> (8 * sizeof a - 1) >> 1;
}

// A subtraction adds the complement, as NVIDIA's GPUs do: its flag is set if it does not borrow.
// Chains that mix the two count on that.
template <class Value> HW_DEVICE Value add_carry(Value a, Value b, bool in, bool &carry) {
    Value sum = a + b;
    carry = sum < a || sum + in < sum;
    return sum + in;
}
// For chains of subtractions alone, with the flag set by a borrow.
template <class Value> HW_DEVICE Value subtract_borrow(Value a, Value b, bool in, bool &carry) {
    carry = a < b || a - b < in;
    return a - b - in;
}

// The thread's flag, where one function sets it and another reads it.
HW_DEVICE bool &lasting_carry() {
    __shared__ bool flags[1024];
    return flags[(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x];
}

template <class Value> HW_DEVICE Value bfe(Value a, u32 start, u32 length) {
    constexpr u32 width = 8 * sizeof a;
    start &= width == 32 ? 255 : ~0u;
    length &= width == 32 ? 255 : ~0u;
    u32 spare = width - lesser(length, width);
    Value field = shift_left<unsigned_of<Value>>(shift_right(a, start), spare);
    return shift_right(field, spare);
}
template <class Value> HW_DEVICE Value bfi(Value field, Value base, u32 start, u32 length) {
    start &= sizeof base == 4 ? 255 : ~0u;
    length &= sizeof base == 4 ? 255 : ~0u;
    Value mask = shift_left<Value>(~shift_left(~Value(), length), start);
    return (base & ~mask) | (shift_left(field, start) & mask);
}
template <class Value> HW_DEVICE u32 bfind(Value a, bool as_shift) {
    u64 magnitude = unsigned_of<Value>(a < 0 ? ~a : a);
    u32 position = magnitude ? 63 - __builtin_clzll(magnitude) : ~0u;
    return as_shift && magnitude ? 8 * sizeof a - 1 - position : position;
}
HW_DEVICE u32 prmt(u32 a, u32 b, u32 selectors) {
    u32 result = 0;
    for (int i = 0; i < 4; i++, selectors >>= 4) {
        s8 byte = ((u64)b << 32 | a) >> 8 * (selectors & 7);
        result |= (u32)(u8)(selectors & 8 ? byte >> 7 : byte) << 8 * i;
    }
    return result;
}
HW_DEVICE u32 lop3(u32 a, u32 b, u32 c, u32 table) {
    u32 result = 0;
    for (int row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

// .ftz
template <class Value> HW_DEVICE Value flushed(Value a) {
    return a;
}
HW_DEVICE f32 flushed(f32 a) {
    return __builtin_fabsf(a) < 0x1p-126f ? __builtin_copysignf(0, a) : a;
}

template <class To, class From> HW_DEVICE To saturate(From a) {
    return lesser<__int128>(greater<__int128>(a, (std::numeric_limits<To>::min)()),
                            (std::numeric_limits<To>::max)());
}

// `limits` holds the segment mask and the last lane, as the instruction's fourth operand does.
enum shuffle_mode { up, down, butterfly, index };
HW_DEVICE u32 shfl(shuffle_mode mode, u32 value, u32 operand, u32 limits, bool &in_range) {
    int lane = hw_lane_id(), segment = limits >> 8 & 31, by = operand & 31;
    int last = (lane & segment) | (limits & 31 & ~segment);
    int from = mode == up          ? lane - by
               : mode == down      ? lane + by
               : mode == butterfly ? lane ^ by
                                   : (lane & segment) | (by & ~segment);
    in_range = mode == up ? from >= last : from <= last;
    return shuffle(value, in_range ? from : lane, 32);
}

// Lanes 8m to 8m + 7 give the rows of matrix m. Each lane gets two elements of each matrix.
template <int Count> HW_DEVICE vec<u32, Count> ldmatrix(char *row, bool transposed) {
    vec<u32, Count> result;
    u32 lane = hw_lane_id();
    hw_syncwarp();
    for (int m = 0; m < Count; m++) {
        u16 pair[2];
        for (int i = 0; i < 2; i++) {
            u32 along = lane % 4 * 2 + i, across = lane / 4;
            const u16 *from = (const u16 *)shuffle(row, 8 * m + (transposed ? along : across), 32);
            pair[i] = from[transposed ? across : along];
        }
        result.at[m] = bits<u32>(pair);
    }
    hw_syncwarp();
    return result;
}

typedef __hip_bfloat16 bf16;
typedef __hip_bfloat162 bf16x2;
struct tf32 {
    u32 raw;
    HW_DEVICE operator f32() const { return bits<f32>(raw & ~0x1fffu); }
};

// The m16n8 shapes. With the lanes in groups of four, a lane holds rows `group` and `group + 8` of
// A and of the sums, and column `group` of B; each register of B is one step along k.
template <class Sum, class Left, class Right, int Steps, class Result>
HW_DEVICE Result mma(vec<u32, 2 * Steps> a, vec<u32, Steps> b, Result c) {
    typedef typename std::conditional<std::is_integral<Sum>::value, s32, f32>::type Wide;
    constexpr int per_word = 4 / sizeof(Left);
    auto sums = bits<vec<Sum, 4>>(c);
    u32 lane = hw_lane_id();
    for (int i = 0; i < 4; i++) {
        Wide sum = (Wide)sums.at[i];
        for (int step = 0; step < Steps; step++)
            for (u32 peer = 0; peer < 4; peer++) {
                auto left = bits<vec<Left, per_word>>(shuffle(a.at[2 * step + i / 2], peer, 4));
                u32 holder = (lane % 4 * 2 + i % 2) * 4 + peer;
                auto right = bits<vec<Right, per_word>>(shuffle(b.at[step], holder, 32));
                for (int k = 0; k < per_word; k++)
                    sum += (Wide)left.at[k] * (Wide)right.at[k];
            }
        sums.at[i] = (Sum)sum;
    }
    return bits<Result>(sums);
}

} // namespace ptx
} // namespace hw
#endif
#endif
