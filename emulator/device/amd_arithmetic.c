// AMD's arithmetic instructions that LLVM has no portable form of. Values of 16 bits arrive as
// their bits. Approximate instructions are computed precisely.
#include "emulator/device/numbers.h"

#define AMDGCN(name) hw_model_llvm_amdgcn_##name

HW_INLINE u16 to_half(double x) {
    return narrow(ROUND_NEAREST, x, 5, 10);
}

// These take and give no subnormal float.
#define APPROXIMATE(name, expression)                                                              \
    HW_INLINE double precise_##name(double x) {                                                    \
        return expression;                                                                         \
    }                                                                                              \
    double AMDGCN(name##_f64)(double x) {                                                          \
        return precise_##name(x);                                                                  \
    }                                                                                              \
    float AMDGCN(name##_f32)(float x) {                                                            \
        return flushed((float)precise_##name(flushed(x)));                                         \
    }                                                                                              \
    u16 AMDGCN(name##_f16)(u16 x) {                                                                \
        return to_half(precise_##name(from_half(x)));                                              \
    }

APPROXIMATE(rcp, 1 / x)
APPROXIMATE(rsq, 1 / __builtin_sqrt(x))
APPROXIMATE(sqrt, __builtin_sqrt(x))
APPROXIMATE(log, __builtin_log2(x))
APPROXIMATE(exp2, __builtin_exp2(x))
APPROXIMATE(sin, __builtin_sin(x * 0x1.921fb54442d18p+2))
APPROXIMATE(cos, __builtin_cos(x * 0x1.921fb54442d18p+2))

// The classes, from bit 0: signalling and quiet NaN, then -inf through +inf.
HW_INLINE u32 in_class(u64 bits, u32 exponent_bits, u32 fraction_bits, u32 classes) {
    u64 fraction = bits & ((UINT64_C(1) << fraction_bits) - 1);
    u32 top = (1u << exponent_bits) - 1, exponent = bits >> fraction_bits & top;
    if (exponent == top && fraction)
        return classes >> (fraction >> (fraction_bits - 1)) & 1;
    u32 size = exponent == top ? 3 : exponent ? 2 : fraction ? 1 : 0;
    return classes >> (bits >> (exponent_bits + fraction_bits) ? 5 - size : 6 + size) & 1;
}

u32 AMDGCN(class_f64)(u64 x, u32 classes) {
    return in_class(x, 11, 52, classes);
}
u32 AMDGCN(class_f32)(u32 x, u32 classes) {
    return in_class(x, 8, 23, classes);
}
u32 AMDGCN(class_f16)(u16 x, u32 classes) {
    return in_class(x, 5, 10, classes);
}

HW_INLINE i32 exponent_of(double x) {
    if (x == 0 || !__builtin_isfinite(x))
        return 0;
    int subnormal = __builtin_fabs(x) < 0x1p-1022;
    return (i32)(double_bits(subnormal ? x * 0x1p64 : x) >> 52 & 0x7ff) - 1022 - 64 * subnormal;
}

HW_INLINE double mantissa_of(double x) {
    if (x == 0 || !__builtin_isfinite(x))
        return x;
    u64 bits = double_bits(__builtin_fabs(x) < 0x1p-1022 ? x * 0x1p64 : x);
    return as_double((bits & ~(UINT64_C(0x7ff) << 52)) | UINT64_C(1022) << 52);
}

i32 AMDGCN(frexp_exp_i32_f64)(double x) {
    return exponent_of(x);
}
i32 AMDGCN(frexp_exp_i32_f32)(float x) {
    return exponent_of(x);
}
i32 AMDGCN(frexp_exp_i16_f16)(u16 x) {
    return exponent_of(from_half(x));
}
double AMDGCN(frexp_mant_f64)(double x) {
    return mantissa_of(x);
}
float AMDGCN(frexp_mant_f32)(float x) {
    return (float)mantissa_of(x);
}
u16 AMDGCN(frexp_mant_f16)(u16 x) {
    return to_half(mantissa_of(from_half(x)));
}

HW_INLINE double fraction_of(double x, double largest) {
    double fraction = x - __builtin_floor(x);
    return fraction > largest ? largest : fraction;
}

double AMDGCN(fract_f64)(double x) {
    return fraction_of(x, 0x1.fffffffffffffp-1);
}
float AMDGCN(fract_f32)(float x) {
    return (float)fraction_of(x, 0x1.fffffep-1);
}
u16 AMDGCN(fract_f16)(u16 x) {
    return to_half(fraction_of(from_half(x), 0x1.ffcp-1));
}

float AMDGCN(fmed3_f32)(float a, float b, float c) {
    float low = __builtin_fminf(a, b);
    if (a != a || b != b || c != c)
        return __builtin_fminf(low, c);
    return __builtin_fmaxf(low, __builtin_fminf(__builtin_fmaxf(a, b), c));
}

u16 AMDGCN(fmed3_f16)(u16 a, u16 b, u16 c) {
    return to_half(AMDGCN(fmed3_f32)(from_half(a), from_half(b), from_half(c)));
}

// 53 bits of 2/pi, starting where they begin to matter for reducing `x`.
double AMDGCN(trig_preop_f64)(double x, u32 segment) {
    static const u64 two_over_pi[] = {
        0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
        0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
        0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
        0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
        0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000, 0x0000000000000000,
    };
    i32 exponent = (i32)(double_bits(x) >> 52 & 0x7ff);
    i32 shift = (i32)(segment & 31) * 53 + (exponent > 1077 ? exponent - 1077 : 0);
    if (shift / 64 + 1 >= (i32)(sizeof two_over_pi / sizeof *two_over_pi))
        return 0;
    unsigned __int128 window =
        (unsigned __int128)two_over_pi[shift / 64] << 64 | two_over_pi[shift / 64 + 1];
    u64 bits = (u64)(window << shift % 64 >> 75);
    return __builtin_ldexp((double)bits, -53 - shift + (exponent >= 1968 ? 128 : 0));
}

// Only the rounding bits of the MODE register can be set: two for floats, two for the others.
void AMDGCN(s_setreg)(u32 field, u32 value) {
    u32 offset = field >> 6 & 31, size = (field >> 11 & 31) + 1;
    if ((field & 63) != 1 || offset + size > 4)
        hw_emu_unmodelled(&hw_here, "s_setreg of anything but the rounding mode");
    u64 bits = ((1u << size) - 1) << offset;
    hw_set_state(HW_STATE_ROUNDING,
                 (hw_get_state(HW_STATE_ROUNDING) & ~bits) | (value << offset & bits));
}

HW_INLINE u32 rounding(u32 offset) {
    u32 mode = hw_get_state(HW_STATE_ROUNDING) >> offset & 3;
    return mode == 1 ? ROUND_UP : mode == 2 ? ROUND_DOWN : mode;
}

#define CONSTRAINED(name) hw_model_llvm_experimental_constrained_##name
#define CONSTRAINED_BINARY(name)                                                                   \
    float CONSTRAINED(f##name##_f32)(float a, float b) {                                           \
        return name##_float(rounding(0), a, b);                                                    \
    }                                                                                              \
    double CONSTRAINED(f##name##_f64)(double a, double b) {                                        \
        return name##_double(rounding(2), a, b);                                                   \
    }                                                                                              \
    u16 CONSTRAINED(f##name##_f16)(u16 a, u16 b) {                                                 \
        return narrow(rounding(2), name##_double(rounding(2), from_half(a), from_half(b)), 5, 10); \
    }

CONSTRAINED_BINARY(add)
CONSTRAINED_BINARY(sub)
CONSTRAINED_BINARY(mul)

float CONSTRAINED(fma_f32)(float a, float b, float c) {
    return fma_float(rounding(0), a, b, c);
}

double CONSTRAINED(fma_f64)(double a, double b, double c) {
    return fma_double(rounding(2), a, b, c);
}

u16 CONSTRAINED(fma_f16)(u16 a, u16 b, u16 c) {
    return narrow(rounding(2), fma_to_odd(from_half(a), from_half(b), from_half(c)), 5, 10);
}

u32 AMDGCN(cvt_pkrtz)(float low, float high) {
    return narrow(ROUND_ZERO, low, 5, 10) | narrow(ROUND_ZERO, high, 5, 10) << 16;
}

// gfx942's 8-bit formats have no infinity and no negative zero, whose bits mean not-a-number, and
// a bias of half the exponent's range. Scaled, their numbers are the smallest of a wider format.
enum { FP8_NAN = 0x80 };

HW_INLINE u32 to_fp8(float x, int exponent_bits) {
    double scaled = __builtin_ldexp(__builtin_fabs(x), 1 - (1 << (exponent_bits - 1)));
    u64 size = narrow(ROUND_NEAREST, scaled, exponent_bits + 1, 7 - exponent_bits);
    return size >= FP8_NAN ? FP8_NAN : size && x < 0 ? size | 0x80 : size;
}

HW_INLINE float from_fp8(u8 bits, int exponent_bits) {
    int fraction_bits = 7 - exponent_bits, exponent = (bits & 0x7f) >> fraction_bits;
    int digits = (bits & ((1 << fraction_bits) - 1)) | (exponent > 0) << fraction_bits;
    int power = (exponent ? exponent : 1) - (1 << (exponent_bits - 1)) - fraction_bits;
    return bits == FP8_NAN ? __builtin_nanf("")
                           : __builtin_ldexpf((float)(bits & 0x80 ? -digits : digits), power);
}

#define FP8_CONVERSIONS(name, exponent_bits)                                                       \
    float AMDGCN(cvt_f32_##name)(u32 packed, u32 byte) {                                           \
        return from_fp8(packed >> 8 * byte, exponent_bits);                                        \
    }                                                                                              \
    u64 AMDGCN(cvt_pk_f32_##name)(u32 packed, u32 high) {                                          \
        return float_bits(AMDGCN(cvt_f32_##name)(packed, 2 * high)) |                              \
               (u64)float_bits(AMDGCN(cvt_f32_##name)(packed, 2 * high + 1)) << 32;                \
    }                                                                                              \
    u32 AMDGCN(cvt_pk_##name##_f32)(float a, float b, u32 old, u32 high) {                         \
        u32 pair = to_fp8(a, exponent_bits) | to_fp8(b, exponent_bits) << 8;                       \
        return high ? pair << 16 | (old & 0xffff) : (old & 0xffff0000) | pair;                     \
    }

FP8_CONVERSIONS(fp8, 4)
FP8_CONVERSIONS(bf8, 5)

float AMDGCN(fdot2)(u32 a, u32 b, float c, u32 clamp) {
    double sum =
        (double)from_half(a) * from_half(b) + (double)from_half(a >> 16) * from_half(b >> 16) + c;
    return (float)(!clamp ? sum : sum > 1 ? 1 : sum > 0 ? sum : 0);
}

HW_INLINE i64 field_of(u32 packed, u32 offset, u32 width, int is_signed) {
    u64 top = (u64)packed >> offset << (64 - width);
    return is_signed ? (i64)top >> (64 - width) : (i64)(top >> (64 - width));
}

HW_INLINE u32 dot(u32 width, int is_signed, u32 a, u32 b, u32 c, u32 clamp) {
    i64 sum = field_of(c, 0, 32, is_signed);
    for (u32 offset = 0; offset < 32; offset += width)
        sum += field_of(a, offset, width, is_signed) * field_of(b, offset, width, is_signed);
    i64 low = is_signed ? INT32_MIN : 0, high = is_signed ? INT32_MAX : UINT32_MAX;
    return !clamp ? sum : sum < low ? low : sum > high ? high : sum;
}

#define DOT(count)                                                                                 \
    u32 AMDGCN(sdot##count)(u32 a, u32 b, u32 c, u32 clamp) {                                      \
        return dot(32 / count, 1, a, b, c, clamp);                                                 \
    }                                                                                              \
    u32 AMDGCN(udot##count)(u32 a, u32 b, u32 c, u32 clamp) {                                      \
        return dot(32 / count, 0, a, b, c, clamp);                                                 \
    }

DOT(2)
DOT(4)
DOT(8)

HW_INLINE u32 bit_field(u32 x, u32 offset, u32 width, int is_signed) {
    offset &= 31, width &= 31;
    return width ? field_of(x, offset, offset + width > 32 ? 32 - offset : width, is_signed) : 0;
}

u32 AMDGCN(ubfe_i32)(u32 x, u32 offset, u32 width) {
    return bit_field(x, offset, width, 0);
}
u32 AMDGCN(sbfe_i32)(u32 x, u32 offset, u32 width) {
    return bit_field(x, offset, width, 1);
}
u32 AMDGCN(alignbyte)(u32 high, u32 low, u32 count) {
    return ((u64)high << 32 | low) >> count % 4 * 8;
}
u32 AMDGCN(mul_u24)(u32 a, u32 b) {
    return field_of(a, 0, 24, 0) * field_of(b, 0, 24, 0);
}
u32 AMDGCN(mul_i24)(u32 a, u32 b) {
    return field_of(a, 0, 24, 1) * field_of(b, 0, 24, 1);
}

u32 AMDGCN(perm)(u32 high, u32 low, u32 selectors) {
    u64 bytes = (u64)high << 32 | low;
    u32 result = 0;
    for (u32 offset = 0; offset < 32; offset += 8) {
        u8 selector = selectors >> offset;
        u8 byte = selector < 8    ? bytes >> 8 * selector
                  : selector < 12 ? -(bytes >> (16 * (selector - 8) + 15) & 1)
                                  : -(selector > 12);
        result |= (u32)byte << offset;
    }
    return result;
}

HW_INLINE u32 distance(u32 width, u32 a, u32 b, int skip_zeros) {
    u32 sum = 0;
    for (u32 offset = 0; offset < 32; offset += width) {
        i64 reference = field_of(b, offset, width, 0);
        if (reference || !skip_zeros)
            sum += __builtin_llabs(field_of(a, offset, width, 0) - reference);
    }
    return sum;
}

u32 AMDGCN(sad_u8)(u32 a, u32 b, u32 c) {
    return c + distance(8, a, b, 0);
}
u32 AMDGCN(sad_hi_u8)(u32 a, u32 b, u32 c) {
    return c + (distance(8, a, b, 0) << 16);
}
u32 AMDGCN(msad_u8)(u32 a, u32 b, u32 c) {
    return c + distance(8, a, b, 1);
}
u32 AMDGCN(sad_u16)(u32 a, u32 b, u32 c) {
    return c + distance(16, a, b, 0);
}

u32 AMDGCN(lerp)(u32 a, u32 b, u32 c) {
    u32 result = 0;
    for (u32 offset = 0; offset < 32; offset += 8)
        result |= ((u8)(a >> offset) + (u8)(b >> offset) + (c >> offset & 1)) / 2 << offset;
    return result;
}
