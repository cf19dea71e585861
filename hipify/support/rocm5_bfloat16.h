// CUDA's bfloat16 types for ROCm 5, whose own have no arithmetic. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_ROCM5_BFLOAT16_H
#define HW_SUPPORT_ROCM5_BFLOAT16_H
#include "narrow.h"
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_version.h>
#if HIP_VERSION_MAJOR < 6
#define HW_OWN_BFLOAT16
#endif
#endif

#if defined(__HIP__) && defined(HW_OWN_BFLOAT16)
// ROCm 5.7's header would define the same names again.
#define _HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BF16_H_

struct __hip_bfloat16_raw {
    unsigned short x;
};

struct __hip_bfloat16 {
    unsigned short data;
    __hip_bfloat16() = default;
    HW_ANYWHERE __hip_bfloat16(__hip_bfloat16_raw raw) : data(raw.x) {}
    template <class Number,
              class = typename std::enable_if<std::is_arithmetic<Number>::value>::type>
    HW_ANYWHERE __hip_bfloat16(Number number) {
        float value = number;
        unsigned word = hw_port::bits<unsigned>(value);
        data = value != value ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
    }
    HW_ANYWHERE operator float() const { return hw_port::bits<float>((unsigned)data << 16); }
    HW_ANYWHERE operator __hip_bfloat16_raw() const { return {data}; }
};

struct alignas(4) __hip_bfloat162 {
    __hip_bfloat16 x, y;
    __hip_bfloat162() = default;
    HW_ANYWHERE __hip_bfloat162(__hip_bfloat16 low, __hip_bfloat16 high) : x(low), y(high) {}
};

namespace hw_port {
template <> struct format<__hip_bfloat16> {
    typedef __hip_bfloat162 pair;
    static HW_ANYWHERE float widen(__hip_bfloat16 a) { return a; }
    static HW_ANYWHERE __hip_bfloat16 nearest(float a) { return a; }
};
} // namespace hw_port

// clang-format off
#define HW_ONE __hip_bfloat16
#define HW_TWO __hip_bfloat162
HW_ANYWHERE float __bfloat162float(HW_ONE a) { return a; }
HW_ANYWHERE HW_ONE __float2bfloat16(float a) { return a; }
HW_ANYWHERE float2 __bfloat1622float2(HW_TWO a) { return make_float2(a.x, a.y); }
HW_ANYWHERE HW_TWO __float22bfloat162_rn(float2 a) { return {a.x, a.y}; }
HW_ANYWHERE HW_TWO __bfloat162bfloat162(HW_ONE a) { return {a, a}; }
HW_ANYWHERE HW_TWO __halves2bfloat162(HW_ONE a, HW_ONE b) { return {a, b}; }
HW_ANYWHERE HW_ONE __low2bfloat16(HW_TWO a) { return a.x; }
HW_ANYWHERE HW_ONE __high2bfloat16(HW_TWO a) { return a.y; }
HW_ANYWHERE HW_TWO __low2bfloat162(HW_TWO a) { return {a.x, a.x}; }
HW_ANYWHERE HW_TWO __high2bfloat162(HW_TWO a) { return {a.y, a.y}; }
HW_ANYWHERE HW_TWO __lows2bfloat162(HW_TWO a, HW_TWO b) { return {a.x, b.x}; }
HW_ANYWHERE HW_TWO __highs2bfloat162(HW_TWO a, HW_TWO b) { return {a.y, b.y}; }
HW_ANYWHERE HW_TWO __lowhigh2highlow(HW_TWO a) { return {a.y, a.x}; }
HW_ANYWHERE float __low2float(HW_TWO a) { return a.x; }
HW_ANYWHERE float __high2float(HW_TWO a) { return a.y; }
HW_ANYWHERE bool __hisnan(HW_ONE a) { return (a.data & 0x7fff) > 0x7f80; }
HW_ANYWHERE int __hisinf(HW_ONE a) { return (a.data == 0x7f80) - (a.data == 0xff80); }

#define HW_ARITHMETIC(one, two, op)                                                                \
    HW_NARROW_2(HW_ONE, HW_TWO, one, two, (float)a op (float)b)                                    \
    template <class One> HW_ANYWHERE hw_port::exactly<One, HW_ONE> operator op(One a, One b) { return one(a, b); }                       \
    HW_ANYWHERE HW_TWO operator op(HW_TWO a, HW_TWO b) { return two(a, b); }                       \
    HW_ANYWHERE HW_ONE &operator op##=(HW_ONE &a, HW_ONE b) { return a = one(a, b); }              \
    HW_ANYWHERE HW_TWO &operator op##=(HW_TWO &a, HW_TWO b) { return a = two(a, b); }
HW_ARITHMETIC(__hadd, __hadd2, +)
HW_ARITHMETIC(__hsub, __hsub2, -)
HW_ARITHMETIC(__hmul, __hmul2, *)
HW_ARITHMETIC(__hdiv, __h2div, /)
template <class One> HW_ANYWHERE hw_port::exactly<One, HW_ONE> operator-(One a) { return -(float)a; }
HW_NARROW_1(HW_ONE, HW_TWO, __hneg, __hneg2, -a)
HW_NARROW_1(HW_ONE, HW_TWO, __habs, __habs2, fabsf(a))
HW_NARROW_3(HW_ONE, HW_TWO, __hfma, __hfma2, hw_port::fused_narrow(a, b, c))
#define HW_MATH(name) HW_NARROW_1(HW_ONE, HW_TWO, h##name, h2##name, name##f(a))
HW_MATH(ceil) HW_MATH(floor) HW_MATH(rint) HW_MATH(trunc) HW_MATH(sqrt) HW_MATH(rsqrt)
HW_MATH(sin) HW_MATH(cos) HW_MATH(exp) HW_MATH(exp2) HW_MATH(exp10)
HW_MATH(log) HW_MATH(log2) HW_MATH(log10)
HW_NARROW_1(HW_ONE, HW_TWO, hrcp, h2rcp, 1 / (float)a)
#undef HW_MATH
#undef HW_ARITHMETIC
#undef HW_ONE
#undef HW_TWO
// clang-format on

#endif
#endif
