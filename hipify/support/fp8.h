// CUDA's fp8 types, converted in software. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_FP8_H
#define HW_SUPPORT_FP8_H
#include "bfloat16.h"
#include "raw_halves.h"
// HIP's own work only on the host for gfx942, whose instructions have other formats. They also
// differ for infinities, and make four values from two pairs in the other order.
#if defined(HW_HAS_HIP_BFLOAT16) && __has_include(<hip/hip_fp8.h>)
#include <hip/hip_fp8.h>
#include <limits>
#include <type_traits>

#ifdef __HIP__
#define HW_FP8 HW_ANYWHERE
#else
#define HW_FP8 inline
#endif

namespace hw_port {
namespace fp8 {

typedef __hip_fp8_interpretation_t format;

template <class To, class From> HW_FP8 To cast(From from) {
    To to;
    __builtin_memcpy((void *)&to, &from, sizeof to);
    return to;
}

// Rounds to nearest, with ties to even. Word is an unsigned integer of Real's size.
template <class Word, class Real>
HW_FP8 unsigned char encode(Real value, __hip_saturation_t saturation, format to) {
    const int digits = std::numeric_limits<Real>::digits - 1;
    const int real_bias = std::numeric_limits<Real>::max_exponent - 1;
    const bool is_wide = to == __HIP_E5M2;
    const int kept = is_wide ? 2 : 3, bias = is_wide ? 15 : 7, dropped = digits - kept;
    const Word largest = is_wide ? 0x7b : 0x7e, word = cast<Word>(value) << 1 >> 1;
    if (word > Word(2 * real_bias + 1) << digits)
        return 0x7f;
    Word code;
    if (word < Word(real_bias - bias + 1) << digits) {
        code = (Word)__builtin_rint(cast<Real>(word) * (1 << (bias - 1 + kept)));
    } else {
        code = (word + (Word(1) << (dropped - 1)) - 1 + (word >> dropped & 1)) >> dropped;
        code -= Word(real_bias - bias) << kept;
    }
    // After the largest number comes infinity, or NaN in the format that has none.
    if (code > largest)
        code = largest + (saturation != __HIP_SATFINITE);
    return (unsigned char)(code | cast<Word>(value) >> (8 * sizeof(Word) - 1) << 7);
}

HW_FP8 float decode(unsigned char code, format from) {
    const bool is_wide = from == __HIP_E5M2;
    const unsigned kept = is_wide ? 2 : 3, bias = is_wide ? 15 : 7, size = code & 0x7f;
    unsigned word = (size << (23 - kept)) + ((127 - bias) << 23);
    if (size < 1u << kept)
        word = cast<unsigned>((float)size / (1 << (bias - 1 + kept)));
    else if (size > (is_wide ? 0x7bu : 0x7eu))
        word = is_wide && size == 0x7c ? 0x7f800000 : 0x7fffffff;
    return cast<float>(word | (unsigned)(code >> 7) << 31);
}

HW_FP8 float widen(__half a) {
    return __half2float(a);
}
HW_FP8 float widen(__hip_bfloat16 a) {
    return cast<float>((unsigned)cast<unsigned short>(a) << 16);
}

// Every fp8 number is exact in both 16-bit types.
HW_FP8 unsigned short half_bits(float a) {
    return a != a ? 0x7fff : cast<unsigned short>(__float2half(a));
}

// Toward zero, and within the type's range.
template <class Integer> HW_FP8 Integer to_number(float a, std::true_type) {
    typedef std::numeric_limits<Integer> range;
    if (a != a)
        return sizeof(Integer) == 8 ? (Integer)(1ull << 63) : 0;
    return a >= (float)range::max()   ? range::max()
           : a <= (float)range::min() ? range::min()
                                      : (Integer)a;
}
template <class Other> HW_FP8 Other to_number(float a, std::false_type) {
    return (Other)a;
}

} // namespace fp8
} // namespace hw_port

// clang-format off
#define HW_HOW __hip_saturation_t saturation, hw_port::fp8::format to
#define HW_ENCODERS(one, One, two, Two, Word, value, x, y)                                         \
    HW_FP8 unsigned char hw_cvt_##one##_to_fp8(One a, HW_HOW) { return hw_port::fp8::encode<Word>(value, saturation, to); } \
    HW_FP8 unsigned short hw_cvt_##two##_to_fp8x2(Two a, HW_HOW) {                                 \
        return hw_cvt_##one##_to_fp8(x, saturation, to) | hw_cvt_##one##_to_fp8(y, saturation, to) << 8; \
    }
#define HW_PART(Raw, shift) hw_port::fp8::cast<Raw>((unsigned short)(hw_port::fp8::cast<unsigned>(a) >> shift))
HW_ENCODERS(float, float, float2, float2, unsigned, a, a.x, a.y)
HW_ENCODERS(double, double, double2, double2, unsigned long long, a, a.x, a.y)
HW_ENCODERS(halfraw, __half_raw, halfraw2, hw_half2_raw, unsigned, hw_port::fp8::widen(hw_port::fp8::cast<__half>(a)),
            HW_PART(__half_raw, 0), HW_PART(__half_raw, 16))
HW_ENCODERS(bfloat16raw, __hip_bfloat16_raw, bfloat16raw2, __hip_bfloat162_raw, unsigned, hw_port::fp8::widen(hw_port::fp8::cast<__hip_bfloat16>(a)),
            HW_PART(__hip_bfloat16_raw, 0), HW_PART(__hip_bfloat16_raw, 16))
#undef HW_PART
#undef HW_ENCODERS
#undef HW_HOW
// clang-format on

HW_FP8 __half_raw hw_cvt_fp8_to_halfraw(unsigned char code, hw_port::fp8::format from) {
    return hw_port::fp8::cast<__half_raw>(
        hw_port::fp8::half_bits(hw_port::fp8::decode(code, from)));
}
HW_FP8 hw_half2_raw hw_cvt_fp8x2_to_halfraw2(unsigned short codes, hw_port::fp8::format from) {
    unsigned low = hw_port::fp8::half_bits(hw_port::fp8::decode(codes & 0xff, from));
    unsigned high = hw_port::fp8::half_bits(hw_port::fp8::decode(codes >> 8, from));
    return hw_port::fp8::cast<hw_half2_raw>(low | high << 16);
}

namespace hw_port {
namespace fp8 {

// clang-format off
template <format Format> struct one {
    unsigned char __x;
    one() = default;
    explicit HW_FP8 one(float a) : __x(hw_cvt_float_to_fp8(a, __HIP_SATFINITE, Format)) {}
    explicit HW_FP8 one(double a) : __x(hw_cvt_double_to_fp8(a, __HIP_SATFINITE, Format)) {}
    explicit HW_FP8 one(__half a) : one(widen(a)) {}
    explicit HW_FP8 one(__hip_bfloat16 a) : one(widen(a)) {}
    template <class Integer, class = typename std::enable_if<std::is_integral<Integer>::value || std::is_enum<Integer>::value>::type>
    explicit HW_FP8 one(Integer a) : one((float)a) {}

    explicit HW_FP8 operator __half() const { return cast<__half>(half_bits(decode(__x, Format))); }
    explicit HW_FP8 operator __hip_bfloat16() const { return cast<__hip_bfloat16>((unsigned short)(cast<unsigned>(decode(__x, Format)) >> 16)); }
    explicit HW_FP8 operator bool() const { return __x & 0x7f; }
    template <class Number, class = typename std::enable_if<std::is_arithmetic<Number>::value>::type>
    explicit HW_FP8 operator Number() const { return to_number<Number>(decode(__x, Format), std::is_integral<Number>()); }
};

template <format Format> struct two {
    unsigned short __x;
    two() = default;
    explicit HW_FP8 two(float2 a) : __x(hw_cvt_float2_to_fp8x2(a, __HIP_SATFINITE, Format)) {}
    explicit HW_FP8 two(double2 a) : __x(hw_cvt_double2_to_fp8x2(a, __HIP_SATFINITE, Format)) {}
    explicit HW_FP8 two(__half2 a) : __x(hw_cvt_halfraw2_to_fp8x2(cast<hw_half2_raw>(a), __HIP_SATFINITE, Format)) {}
    explicit HW_FP8 two(__hip_bfloat162 a) : __x(hw_cvt_bfloat16raw2_to_fp8x2(cast<__hip_bfloat162_raw>(a), __HIP_SATFINITE, Format)) {}

    explicit HW_FP8 operator __half2() const { return cast<__half2>(hw_cvt_fp8x2_to_halfraw2(__x, Format)); }
    explicit HW_FP8 operator float2() const { return make_float2(decode(__x & 0xff, Format), decode(__x >> 8, Format)); }
};

template <format Format> struct four {
    unsigned __x;
    four() = default;
    explicit HW_FP8 four(float4 a) : __x(join(make_float2(a.x, a.y), make_float2(a.z, a.w))) {}
    template <class Doubles, class = typename std::enable_if<sizeof(Doubles::w) == sizeof(double)>::type>
    explicit HW_FP8 four(Doubles a) : __x(join(make_double2(a.x, a.y), make_double2(a.z, a.w))) {}
    explicit HW_FP8 four(__half2 low, __half2 high) : __x(join(low, high)) {}
    explicit HW_FP8 four(__hip_bfloat162 low, __hip_bfloat162 high) : __x(join(low, high)) {}

    explicit HW_FP8 operator float4() const {
        return make_float4(decode(__x & 0xff, Format), decode(__x >> 8 & 0xff, Format), decode(__x >> 16 & 0xff, Format), decode(__x >> 24, Format));
    }

  private:
    template <class Pair> static HW_FP8 unsigned join(Pair low, Pair high) { return two<Format>(low).__x | (unsigned)two<Format>(high).__x << 16; }
};

} // namespace fp8
} // namespace hw_port

struct hw_fp8_e4m3 : hw_port::fp8::one<__HIP_E4M3> { using one::one; };
struct hw_fp8_e5m2 : hw_port::fp8::one<__HIP_E5M2> { using one::one; };
struct hw_fp8x2_e4m3 : hw_port::fp8::two<__HIP_E4M3> { using two::two; };
struct hw_fp8x2_e5m2 : hw_port::fp8::two<__HIP_E5M2> { using two::two; };
struct hw_fp8x4_e4m3 : hw_port::fp8::four<__HIP_E4M3> { using four::four; };
struct hw_fp8x4_e5m2 : hw_port::fp8::four<__HIP_E5M2> { using four::four; };
// clang-format on

#endif
#endif
