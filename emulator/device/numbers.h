// Floating-point formats and rounding, for the models of both vendors' instructions.
#ifndef HW_EMULATOR_DEVICE_NUMBERS_H
#define HW_EMULATOR_DEVICE_NUMBERS_H

#include "emulator/device/hooks.h"

// In the order of x86's rounding control.
enum { ROUND_NEAREST, ROUND_DOWN, ROUND_UP, ROUND_ZERO };

HW_INLINE float as_float(u64 bits) {
    return __builtin_bit_cast(float, (u32)bits);
}
HW_INLINE double as_double(u64 bits) {
    return __builtin_bit_cast(double, bits);
}
HW_INLINE u32 float_bits(float x) {
    return __builtin_bit_cast(u32, x);
}
HW_INLINE u64 double_bits(double x) {
    return __builtin_bit_cast(u64, x);
}
HW_INLINE float from_half(u64 bits) {
    return (float)__builtin_bit_cast(_Float16, (u16)bits);
}
HW_INLINE float from_bfloat(u64 bits) {
    return as_float(bits << 16);
}

HW_INLINE float flushed(float x) {
    return __builtin_fabsf(x) < 0x1p-126f ? __builtin_copysignf(0, x) : x;
}

// Runs one instruction under a rounding mode. Kernels otherwise always round to nearest.
#define ROUNDED(mode, instruction, result, ...)                                                    \
    __asm__("ldmxcsr %[wanted]\n\t" instruction "\n\tldmxcsr %[usual]"                             \
            : [r] "+x"(result)                                                                     \
            : [wanted] "m"(control_words[mode]), [usual] "m"(control_words[0]), __VA_ARGS__)

static const u32 control_words[] = {0x1f80, 0x3f80, 0x5f80, 0x7f80};

#define ROUNDED_BINARY(name, type, operator, instruction)                                          \
    HW_INLINE type name(u32 mode, type a, type b) {                                                \
        if (mode == ROUND_NEAREST)                                                                 \
            return a operator b;                                                                   \
        ROUNDED(mode, instruction " %[b], %[r], %[r]", a, [b] "x"(b));                             \
        return a;                                                                                  \
    }

#define ROUNDED_ARITHMETIC(type, suffix, builtin_suffix)                                           \
    ROUNDED_BINARY(add_##type, type, +, "vadd" suffix)                                             \
    ROUNDED_BINARY(sub_##type, type, -, "vsub" suffix)                                             \
    ROUNDED_BINARY(mul_##type, type, *, "vmul" suffix)                                             \
    ROUNDED_BINARY(div_##type, type, /, "vdiv" suffix)                                             \
    HW_INLINE type fma_##type(u32 mode, type a, type b, type c) {                                  \
        if (mode == ROUND_NEAREST)                                                                 \
            return __builtin_fma##builtin_suffix(a, b, c);                                         \
        ROUNDED(mode, "vfmadd231" suffix " %[a], %[b], %[r]", c, [a] "x"(a), [b] "x"(b));          \
        return c;                                                                                  \
    }                                                                                              \
    HW_INLINE type sqrt_##type(u32 mode, type a) {                                                 \
        if (mode == ROUND_NEAREST)                                                                 \
            return __builtin_sqrt##builtin_suffix(a);                                              \
        type root = a;                                                                             \
        ROUNDED(mode, "vsqrt" suffix " %[a], %[r], %[r]", root, [a] "x"(a));                       \
        return root;                                                                               \
    }                                                                                              \
    HW_INLINE type integral_##type(u32 mode, type a) {                                             \
        return mode == ROUND_NEAREST ? __builtin_rint##builtin_suffix(a)                           \
               : mode == ROUND_DOWN  ? __builtin_floor##builtin_suffix(a)                          \
               : mode == ROUND_UP    ? __builtin_ceil##builtin_suffix(a)                           \
                                     : __builtin_trunc##builtin_suffix(a);                         \
    }

ROUNDED_ARITHMETIC(float, "ss", f)
ROUNDED_ARITHMETIC(double, "sd", )

// Rounds magnitude * 2^exponent to a format with the given field widths, and returns its bits.
static inline u64 encode(u32 mode, int negative, u64 magnitude, int exponent, int exponent_bits,
                         int fraction_bits) {
    u64 sign = (u64)negative << (exponent_bits + fraction_bits);
    if (magnitude == 0)
        return sign;
    int bias = (1 << (exponent_bits - 1)) - 1, zeros = __builtin_clzll(magnitude);
    int biased = exponent + 63 - zeros + bias;
    int dropped = 63 - fraction_bits + (biased < 1 ? 1 - biased : 0);
    unsigned __int128 wide = (unsigned __int128)(magnitude << zeros) << 64;
    wide = dropped > 64 ? 1 : wide >> dropped;
    u64 kept = (u64)(wide >> 64), rest = (u64)wide, half = UINT64_C(1) << 63;
    int outward = mode == (negative ? ROUND_DOWN : ROUND_UP);
    kept += mode == ROUND_NEAREST ? rest > half || (rest == half && (kept & 1)) : outward && rest;
    u64 bits = kept + (biased < 1 ? 0 : (u64)(biased - 1) << fraction_bits);
    u64 infinity = ((UINT64_C(1) << exponent_bits) - 1) << fraction_bits;
    if (bits >= infinity)
        bits = mode == ROUND_NEAREST || outward ? infinity : infinity - 1;
    return sign | bits;
}

// Rounds to a narrower format. Not-a-number becomes all ones but the sign.
static inline u64 narrow(u32 mode, double x, int exponent_bits, int fraction_bits) {
    u64 bits = double_bits(x), fraction = bits & ((UINT64_C(1) << 52) - 1);
    int biased = (int)(bits >> 52 & 0x7ff), negative = (int)(bits >> 63);
    if (x != x)
        return (UINT64_C(1) << (exponent_bits + fraction_bits)) - 1;
    if (biased == 0x7ff)
        return encode(ROUND_NEAREST, negative, 1, 1024, exponent_bits, fraction_bits);
    return encode(mode, negative, biased ? fraction | UINT64_C(1) << 52 : fraction,
                  (biased ? biased : 1) - 1075, exponent_bits, fraction_bits);
}

// a * b + c for narrow operands, rounded to odd so that rounding it again is as good as once.
HW_INLINE double fma_to_odd(double a, double b, double c) {
    double product = a * b, sum = product + c, part = sum - product;
    double error = (product - (sum - part)) + (c - part);
    if (error == 0 || error != error || (double_bits(sum) & 1))
        return sum;
    return as_double(double_bits(sum) + ((error > 0) == (sum > 0) ? 1 : -1));
}

#endif
