// What inline PTX turns into. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_PTX_H
#define HW_SUPPORT_PTX_H
#include "bfloat16.h"
#include "device.h"
#include "simd.h"
#include "warp.h"
#ifdef __HIP__

namespace hw_port {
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
    return flags[(threadIdx.z * blockDim.y + threadIdx.y) * HW_BLOCK_X + HW_THREAD_X];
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

typedef __hip_bfloat16 bf16;
typedef __hip_bfloat162 bf16x2;
typedef u32 tf32;

// cvt.relu and cvt.satfinite, on the float that is about to be rounded to a narrower type.
HW_DEVICE f32 rectified(f32 a) {
    return a <= 0 ? 0 : a;
}
HW_DEVICE f32 bounded(f32 a, f32 most) {
    return a > most ? most : a < -most ? -most : a;
}
template <class Narrow, rounding Mode>
HW_DEVICE Narrow narrowed(f32 a, bool is_relu, bool is_finite) {
    f32 most = std::is_same<Narrow, f16>::value ? 65504 : bits<f32>(0x7f7f0000);
    a = is_relu ? rectified(a) : a;
    return narrow<Narrow, Mode>(is_finite ? bounded(a, most) : a);
}

// abs and neg, whose NaN has no sign.
template <class Narrow> HW_DEVICE Narrow with_sign(Narrow a, bool negates) {
    u16 raw = bits<u16>(a);
    return bits<Narrow>((u16)(widen(a) != widen(a) ? 0x7fff
                              : negates            ? raw ^ 0x8000
                                                   : raw & 0x7fff));
}
template <class Narrow> HW_DEVICE u32 with_signs(u32 pair, bool negates) {
    auto both = bits<halves<Narrow>>(pair);
    return bits<u32>(halves<Narrow>{with_sign(both.x, negates), with_sign(both.y, negates)});
}

// cvt.pack: two numbers, cut to `Width` bits, below what is left of `rest`.
template <int Width, bool Signed> HW_DEVICE u32 packed(s32 high, s32 low, u32 rest) {
    constexpr s32 most = (1 << (Width - Signed)) - 1, least = Signed ? ~most : 0,
                  mask = (1 << Width) - 1;
    return (u64)rest << 2 * Width | (u32)(greater(lesser(high, most), least) & mask) << Width |
           (greater(lesser(low, most), least) & mask);
}

HW_DEVICE u32 field_width(u32 count, bool clamps) {
    return clamps ? lesser(count, 32u) : count & 31;
}

} // namespace ptx
} // namespace hw_port
#endif
#endif
