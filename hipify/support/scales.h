// CUDA's e8m0 types, which are powers of two. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_SCALES_H
#define HW_SUPPORT_SCALES_H
#include "fp8.h"
#ifdef HW_FP8
#if __has_include(<hip/amd_detail/amd_hip_mx_common.h>)
#include <hip/amd_detail/amd_hip_mx_common.h> // hipRoundMode
#endif

// e8m0 is the exponent of a bfloat16 alone, but for its least and its NaN.
HW_FP8 __hip_bfloat16_raw hw_cvt_e8m0_to_bf16raw(unsigned char code) {
    return hw_port::fp8::cast<__hip_bfloat16_raw>((unsigned short)(code == 0xff ? 0x7fff
                                                                   : code       ? code << 7
                                                                                : 0x40));
}
HW_FP8 __hip_bfloat162_raw hw_cvt_e8m0x2_to_bf162raw(unsigned short codes) {
    unsigned low = hw_port::fp8::cast<unsigned short>(hw_cvt_e8m0_to_bf16raw(codes & 0xff));
    unsigned high = hw_port::fp8::cast<unsigned short>(hw_cvt_e8m0_to_bf16raw(codes >> 8));
    return hw_port::fp8::cast<__hip_bfloat162_raw>(low | high << 16);
}

namespace hw_port {
namespace fp8 {

enum { upward = 2 }; // as hipRoundPosInf; any other mode rounds toward zero

// The sign is ignored. Word is an unsigned integer of Real's size.
template <class Word, class Real>
HW_FP8 unsigned char exponent(Real value, __hip_saturation_t saturation, int mode) {
    const int digits = std::numeric_limits<Real>::digits - 1;
    const int bias = std::numeric_limits<Real>::max_exponent - 1;
    const Word word = cast<Word>(value) << 1 >> 1;
    const Word least = bias == 127 ? Word(1) << (digits - 1) : Word(bias - 127) << digits;
    if (word > Word(2 * bias + 1) << digits)
        return 0xff;
    if (word <= least)
        return 0;
    const Word rest = mode == upward ? (Word(1) << digits) - 1 : 0;
    const int code = (int)((word + rest) >> digits) - bias + 127;
    const bool overflows = mode == upward || word >> digits == Word(2 * bias + 1);
    return (unsigned char)(code < 0xff ? code
                                       : 0xfe + (overflows && saturation != __HIP_SATFINITE));
}

HW_FP8 float power(unsigned char code) {
    return widen(cast<__hip_bfloat16>(hw_cvt_e8m0_to_bf16raw(code)));
}

// A double that lies between the same powers of two.
template <class Integer> HW_FP8 double magnitude(Integer a) {
    unsigned long long size = a > 0 ? (unsigned long long)a : 0 - (unsigned long long)a;
    return (double)(size >> 53 && size & 2047 ? size >> 11 << 11 | 2048 : size);
}

} // namespace fp8
} // namespace hw_port

// clang-format off
#define HW_HOW __hip_saturation_t saturation, int mode
#define HW_ENCODERS(one, One, two, Two, Word, value, x, y)                                         \
    HW_FP8 unsigned char hw_cvt_##one##_to_e8m0(One a, HW_HOW) { return hw_port::fp8::exponent<Word>(value, saturation, mode); } \
    HW_FP8 unsigned short hw_cvt_##two##_to_e8m0x2(Two a, HW_HOW) {                                \
        return hw_cvt_##one##_to_e8m0(x, saturation, mode) | hw_cvt_##one##_to_e8m0(y, saturation, mode) << 8; \
    }
HW_ENCODERS(float, float, float2, float2, unsigned, a, a.x, a.y)
HW_ENCODERS(double, double, double2, double2, unsigned long long, a, a.x, a.y)
HW_ENCODERS(bfloat16raw, __hip_bfloat16_raw, bfloat162raw, __hip_bfloat162_raw, unsigned,
            hw_port::fp8::cast<float>((unsigned)a.x << 16), __hip_bfloat16_raw{a.x}, __hip_bfloat16_raw{a.y})
#undef HW_ENCODERS
#undef HW_HOW

#define HW_UP __HIP_SATFINITE, hw_port::fp8::upward
struct hw_fp8_e8m0 {
    unsigned char __x;
    hw_fp8_e8m0() = default;
    explicit HW_FP8 hw_fp8_e8m0(float a) : __x(hw_cvt_float_to_e8m0(a, HW_UP)) {}
    explicit HW_FP8 hw_fp8_e8m0(double a) : __x(hw_cvt_double_to_e8m0(a, HW_UP)) {}
    explicit HW_FP8 hw_fp8_e8m0(__half a) : hw_fp8_e8m0(hw_port::fp8::widen(a)) {}
    explicit HW_FP8 hw_fp8_e8m0(__hip_bfloat16 a) : hw_fp8_e8m0(hw_port::fp8::widen(a)) {}
    template <class Integer, class = typename std::enable_if<std::is_integral<Integer>::value || std::is_enum<Integer>::value>::type>
    explicit HW_FP8 hw_fp8_e8m0(Integer a) : hw_fp8_e8m0(hw_port::fp8::magnitude(+a)) {}

    explicit HW_FP8 operator __half() const { return hw_port::fp8::cast<__half>(hw_port::fp8::half_bits(hw_port::fp8::power(__x))); }
    explicit HW_FP8 operator __hip_bfloat16() const { return hw_port::fp8::cast<__hip_bfloat16>(hw_cvt_e8m0_to_bf16raw(__x)); }
    explicit HW_FP8 operator bool() const { return true; }
    template <class Number, class = typename std::enable_if<std::is_arithmetic<Number>::value>::type>
    explicit HW_FP8 operator Number() const { return hw_port::fp8::to_number<Number>(hw_port::fp8::power(__x), std::is_integral<Number>()); }
};

struct hw_fp8x2_e8m0 {
    unsigned short __x;
    hw_fp8x2_e8m0() = default;
    explicit HW_FP8 hw_fp8x2_e8m0(float2 a) : __x(hw_cvt_float2_to_e8m0x2(a, HW_UP)) {}
    explicit HW_FP8 hw_fp8x2_e8m0(double2 a) : __x(hw_cvt_double2_to_e8m0x2(a, HW_UP)) {}
    explicit HW_FP8 hw_fp8x2_e8m0(__half2 a) : hw_fp8x2_e8m0(__half22float2(a)) {}
    explicit HW_FP8 hw_fp8x2_e8m0(__hip_bfloat162 a) : __x(hw_cvt_bfloat162raw_to_e8m0x2(hw_port::fp8::cast<__hip_bfloat162_raw>(a), HW_UP)) {}

    explicit HW_FP8 operator float2() const { return make_float2(hw_port::fp8::power(__x & 0xff), hw_port::fp8::power(__x >> 8)); }
    explicit HW_FP8 operator __hip_bfloat162() const { return hw_port::fp8::cast<__hip_bfloat162>(hw_cvt_e8m0x2_to_bf162raw(__x)); }
    explicit HW_FP8 operator __half2() const {
        float2 both = operator float2();
        return hw_port::fp8::cast<__half2>(hw_port::fp8::half_bits(both.x) | (unsigned)hw_port::fp8::half_bits(both.y) << 16);
    }
};
#undef HW_UP

struct hw_fp8x4_e8m0 {
    unsigned __x;
    hw_fp8x4_e8m0() = default;
    explicit HW_FP8 hw_fp8x4_e8m0(float4 a) : __x(join(make_float2(a.x, a.y), make_float2(a.z, a.w))) {}
    template <class Doubles, class = typename std::enable_if<sizeof(Doubles::w) == sizeof(double)>::type>
    explicit HW_FP8 hw_fp8x4_e8m0(Doubles a) : __x(join(make_double2(a.x, a.y), make_double2(a.z, a.w))) {}
    explicit HW_FP8 hw_fp8x4_e8m0(__half2 low, __half2 high) : __x(join(low, high)) {}
    explicit HW_FP8 hw_fp8x4_e8m0(__hip_bfloat162 low, __hip_bfloat162 high) : __x(join(low, high)) {}

    explicit HW_FP8 operator float4() const {
        using hw_port::fp8::power;
        return make_float4(power(__x & 0xff), power(__x >> 8 & 0xff), power(__x >> 16 & 0xff), power(__x >> 24));
    }

  private:
    template <class Pair> static HW_FP8 unsigned join(Pair low, Pair high) { return hw_fp8x2_e8m0(low).__x | (unsigned)hw_fp8x2_e8m0(high).__x << 16; }
};
// clang-format on

#endif
#endif
