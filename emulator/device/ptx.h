// Shared by the models of PTX instructions. Registers are 64-bit words, of which an instruction
// reads as much as its type says. The form is a constant, so a model folds down to one case.
#ifndef HW_EMULATOR_DEVICE_PTX_H
#define HW_EMULATOR_DEVICE_PTX_H

#include "emulator/device/numbers.h"
#include "emulator/device/ptx_form.h"

#define PTX_OPERAND __attribute__((unused)) u64

// The model of an instruction with one result. A second, predicate result is bit 32.
#define INSTRUCTION(name)                                                                          \
    u64 hw_ptx_##name(PTX_OPERAND form, PTX_OPERAND a, PTX_OPERAND b, PTX_OPERAND c, PTX_OPERAND d)

// The model of an instruction whose operands are all inputs.
#define STATEMENT(name)                                                                            \
    void hw_ptx_##name(PTX_OPERAND form, PTX_OPERAND a, PTX_OPERAND b, PTX_OPERAND c, PTX_OPERAND d)

HW_INLINE u64 low_bits(u64 x, u32 count) {
    return count >= 64 ? x : x & ((UINT64_C(1) << count) - 1);
}

HW_INLINE int is_signed(u32 type) {
    return PTX_KIND(type) == PTX_SIGNED;
}

HW_INLINE u64 extended(u32 type, u64 x) {
    u32 unused = 64 - PTX_BITS(type);
    return is_signed(type) ? (u64)((i64)(x << unused) >> unused) : low_bits(x, PTX_BITS(type));
}

HW_INLINE __int128 exact(u32 type, u64 x) {
    return is_signed(type) ? (__int128)(i64)extended(type, x) : (__int128)extended(type, x);
}

HW_INLINE __int128 highest(u32 type) {
    return ((__int128)1 << (PTX_BITS(type) - is_signed(type))) - 1;
}

HW_INLINE __int128 lowest(u32 type) {
    return is_signed(type) ? -highest(type) - 1 : 0;
}

HW_INLINE u64 saturated(u32 type, __int128 x) {
    return (u64)(x > highest(type) ? highest(type) : x < lowest(type) ? lowest(type) : x);
}

// The value of an operand that is no wider than a float.
HW_INLINE float single(u64 form, u32 type, u64 bits) {
    if (type == PTX_BF16)
        return from_bfloat(bits);
    if (type == PTX_E5M2)
        return from_half(bits << 8);
    if (type == PTX_E4M3)
        return (bits & 0x7f) == 0x7f ? __builtin_nanf("")
                                     : from_half((bits & 0x80) << 8 | (bits & 0x7f) << 7) * 256;
    if (type == PTX_F16)
        return from_half((form & PTX_FTZ) && !(bits & 0x7c00) ? bits & 0x8000 : bits);
    return form & PTX_FTZ ? flushed(as_float(bits)) : as_float(bits);
}

HW_INLINE double real(u64 form, u32 type, u64 bits) {
    return type == PTX_F64 ? as_double(bits) : single(form, type, bits);
}

// A result as the given type, after the form's clamping, rounding and flushing.
HW_INLINE u64 from_real(u64 form, u32 type, double x) {
    if (form & PTX_SAT)
        x = x > 1 ? 1 : x > 0 ? x : 0;
    if ((form & PTX_RELU) && x <= 0)
        x = 0;
    u32 mode = PTX_ROUNDING(form);
    if (type == PTX_F64)
        return double_bits(x);
    if (type == PTX_F32) {
        float rounded = mode == ROUND_NEAREST ? (float)x : as_float(narrow(mode, x, 8, 23));
        return float_bits(form & PTX_FTZ ? flushed(rounded) : rounded);
    }
    // These always saturate. e4m3 has the numbers of a format with one more bit of exponent,
    // scaled.
    if (PTX_BITS(type) == 8) {
        double most = type == PTX_E4M3 ? 448 : 57344,
               size = __builtin_fabs(x) > most ? most : __builtin_fabs(x);
        u64 code = type == PTX_E4M3 ? narrow(mode, size / 256, 5, 3) : narrow(mode, size, 5, 2);
        return x != x ? 0x7f : code | double_bits(x) >> 63 << 7;
    }
    u64 bits = type == PTX_F16 ? narrow(mode, x, 5, 10) : narrow(mode, x, 8, 7);
    if ((form & PTX_SATFINITE) && (bits & 0x7fff) == (type == PTX_F16 ? 0x7c00 : 0x7f80))
        bits--;
    return type == PTX_F16 && (form & PTX_FTZ) && !(bits & 0x7c00) ? bits & 0x8000 : bits;
}

// The same for a result that is a float already.
HW_INLINE u64 from_single(u64 form, u32 type, float x) {
    int plain = !(form & (PTX_SAT | PTX_RELU | PTX_SATFINITE));
    if (plain && type == PTX_F32)
        return float_bits(form & PTX_FTZ ? flushed(x) : x);
    if (plain && type == PTX_F16 && !(form & PTX_FTZ) && PTX_ROUNDING(form) == ROUND_NEAREST)
        return x != x ? 0x7fff : __builtin_bit_cast(u16, (_Float16)x);
    return from_real(form, type, x);
}

#endif
