// PTX's integer and floating-point arithmetic, comparisons and conversions.
// Approximate instructions are computed precisely.
#include "emulator/device/ptx.h"

#define TYPE PTX_TYPE(form)
#define SOURCE PTX_SOURCE(form)
#define MODE PTX_ROUNDING(form)
#define SINGLE(x) single(form, TYPE, x)

// Defines an instruction that treats the halves of a packed pair as two values.
#define ELEMENTWISE(name)                                                                          \
    HW_INLINE u64 one_##name(u64 form, u64 a, u64 b, u64 c);                                       \
    INSTRUCTION(name) {                                                                            \
        if (!(TYPE & PTX_PAIR))                                                                    \
            return one_##name(form, a, b, c);                                                      \
        form &= ~(PTX_PAIR | PTX_WITH_SOURCE(PTX_PAIR));                                           \
        return (u16)one_##name(form, a, b, c) |                                                    \
               (u64)(u16)one_##name(form, a >> 16, b >> 16, c >> 16) << 16;                        \
    }                                                                                              \
    HW_INLINE u64 one_##name(u64 form, u64 a, PTX_OPERAND b, PTX_OPERAND c)

#define REAL_BINARY(operation)                                                                     \
    (TYPE == PTX_F64 ? double_bits(operation##_double(MODE, as_double(a), as_double(b)))           \
                     : from_single(form, TYPE, operation##_float(MODE, SINGLE(a), SINGLE(b))))

// The flag holds the carry out of an addition; a subtraction adds the complement, and one.
HW_INLINE u64 add_with_carry(u64 form, u64 a, u64 b, u64 carry) {
    u32 bits = PTX_BITS(TYPE);
    unsigned __int128 sum = (unsigned __int128)low_bits(a, bits) + low_bits(b, bits) + carry;
    if (form & PTX_CC)
        hw_set_state(HW_STATE_CARRY, (u64)(sum >> bits));
    return (u64)sum;
}

ELEMENTWISE(add) {
    if (PTX_IS_REAL(TYPE))
        return REAL_BINARY(add);
    return form & PTX_SAT ? saturated(TYPE, exact(TYPE, a) + exact(TYPE, b))
                          : add_with_carry(form, a, b, 0);
}

ELEMENTWISE(sub) {
    if (PTX_IS_REAL(TYPE))
        return REAL_BINARY(sub);
    return form & PTX_SAT ? saturated(TYPE, exact(TYPE, a) - exact(TYPE, b))
                          : add_with_carry(form, a, ~b, 1);
}

INSTRUCTION(addc) {
    return add_with_carry(form, a, b, hw_get_state(HW_STATE_CARRY));
}
INSTRUCTION(subc) {
    return add_with_carry(form, a, ~b, hw_get_state(HW_STATE_CARRY));
}

HW_INLINE u64 product(u64 form, u64 a, u64 b) {
    unsigned __int128 whole = (unsigned __int128)exact(TYPE, a) * (unsigned __int128)exact(TYPE, b);
    return (u64)(form & PTX_HI ? whole >> PTX_BITS(TYPE) : whole);
}

ELEMENTWISE(mul) {
    return PTX_IS_REAL(TYPE) ? REAL_BINARY(mul) : product(form, a, b);
}

ELEMENTWISE(fma) {
    if (TYPE == PTX_F64)
        return double_bits(fma_double(MODE, as_double(a), as_double(b), as_double(c)));
    if (TYPE == PTX_F32)
        return from_single(form, TYPE, fma_float(MODE, SINGLE(a), SINGLE(b), SINGLE(c)));
    return from_real(form, TYPE, fma_to_odd(SINGLE(a), SINGLE(b), SINGLE(c)));
}

INSTRUCTION(mad) {
    if (PTX_IS_REAL(TYPE))
        return one_fma(form, a, b, c);
    return form & PTX_WIDE ? product(form, a, b) + c : one_add(form, product(form, a, b), c, 0);
}

INSTRUCTION(madc) {
    return hw_ptx_addc(form, product(form, a, b), c, 0, 0);
}

INSTRUCTION(mul24) {
    u32 type = PTX_KIND(TYPE) + 24;
    return extended(type, a) * extended(type, b) >> (form & PTX_HI ? 16 : 0);
}

INSTRUCTION(mad24) {
    return one_add(form, hw_ptx_mul24(form, a, b, 0, 0), c, 0);
}

INSTRUCTION(sad) {
    return c + (exact(TYPE, a) < exact(TYPE, b) ? b - a : a - b);
}

INSTRUCTION(div) {
    if (TYPE == PTX_F32 && (form & PTX_APPROX) && __builtin_fabsf(SINGLE(b)) > 0x1p126f)
        return from_single(form, TYPE, SINGLE(a) * __builtin_copysignf(0, SINGLE(b)));
    if (PTX_IS_REAL(TYPE))
        return REAL_BINARY(div);
    a = extended(TYPE, a), b = extended(TYPE, b);
    if (b == 0)
        return UINT64_MAX;
    return !is_signed(TYPE) ? a / b : b == UINT64_MAX ? -a : (u64)((i64)a / (i64)b);
}

INSTRUCTION(rem) {
    return extended(TYPE, b) == 0 ? UINT64_MAX : a - hw_ptx_div(form, a, b, 0, 0) * b;
}

HW_INLINE u64 with_sign(u64 form, u64 a, u64 sign) {
    if (PTX_BITS(TYPE) == 16 && __builtin_isnan(SINGLE(a)))
        return 0x7fff;
    u32 place = (PTX_BITS(TYPE) - 1) % 64;
    if (form & PTX_FTZ)
        a = from_single(form, TYPE, SINGLE(a));
    return low_bits(a, place) | (sign & UINT64_C(1) << place);
}

ELEMENTWISE(abs) {
    return PTX_IS_REAL(TYPE) ? with_sign(form, a, 0) : exact(TYPE, a) < 0 ? -a : a;
}
ELEMENTWISE(neg) {
    return PTX_IS_REAL(TYPE) ? with_sign(form, a, ~a) : -a;
}
INSTRUCTION(copysign) {
    return with_sign(form, b, a);
}

// One of PTX_LESS, PTX_EQUAL, PTX_GREATER and PTX_UNORDERED.
#define OUTCOME(x, y)                                                                              \
    ((x) < (y) ? PTX_LESS : (x) > (y) ? PTX_GREATER : (x) == (y) ? PTX_EQUAL : PTX_UNORDERED)

HW_INLINE u32 compare(u64 form, u32 type, u64 a, u64 b) {
    if (PTX_IS_REAL(type))
        return OUTCOME(real(form, type, a), real(form, type, b));
    return OUTCOME(exact(type, a), exact(type, b));
}

// Not-a-number loses to a number unless the form keeps it, and -0 is less than +0.
HW_INLINE u64 extreme(u64 form, u64 a, u64 b, u32 wanted) {
    u32 outcome = compare(form, TYPE, a, b);
    if (!PTX_IS_REAL(TYPE)) {
        u64 chosen = outcome == wanted ? a : b;
        return (form & PTX_RELU) && exact(TYPE, chosen) < 0 ? 0 : chosen;
    }
    u64 chosen = outcome == wanted ? a : b;
    if (outcome == PTX_EQUAL)
        chosen = wanted == PTX_LESS ? a | b : a & b;
    if (outcome == PTX_UNORDERED) {
        int a_is_nan = compare(form, TYPE, a, a) == PTX_UNORDERED;
        int b_is_nan = compare(form, TYPE, b, b) == PTX_UNORDERED;
        if ((form & PTX_KEEP_NAN) || (a_is_nan && b_is_nan))
            return TYPE == PTX_F64 ? b : low_bits(UINT64_MAX, PTX_BITS(TYPE) - 1);
        chosen = a_is_nan ? b : a;
    }
    return form & PTX_FTZ ? from_single(form, TYPE, SINGLE(chosen)) : chosen;
}

ELEMENTWISE(min) {
    return extreme(form, a, b, PTX_LESS);
}
ELEMENTWISE(max) {
    return extreme(form, a, b, PTX_GREATER);
}

// The approximate forms for doubles see and give only the upper word.
HW_INLINE u64 upper_word_only(double x) {
    if (__builtin_fabs(x) < 0x1p-1022)
        x = __builtin_copysign(0, x);
    return x != x ? UINT64_C(0x7fffffff) << 32 : double_bits(x) >> 32 << 32;
}

INSTRUCTION(rcp) {
    if (TYPE != PTX_F64)
        return from_single(form, TYPE, div_float(MODE, 1, SINGLE(a)));
    if (form & PTX_APPROX)
        return upper_word_only(1 / as_double(upper_word_only(as_double(a))));
    return double_bits(div_double(MODE, 1, as_double(a)));
}

INSTRUCTION(sqrt) {
    return TYPE == PTX_F64 ? double_bits(sqrt_double(MODE, as_double(a)))
                           : from_single(form, TYPE, sqrt_float(MODE, SINGLE(a)));
}

INSTRUCTION(rsqrt) {
    if (TYPE == PTX_F64 && (form & PTX_FTZ))
        return upper_word_only(1 / __builtin_sqrt(as_double(upper_word_only(as_double(a)))));
    return from_real(form, TYPE, 1 / __builtin_sqrt(real(form, TYPE, a)));
}

INSTRUCTION(sin) {
    return from_single(form, TYPE, __builtin_sinf(SINGLE(a)));
}
INSTRUCTION(cos) {
    return from_single(form, TYPE, __builtin_cosf(SINGLE(a)));
}
INSTRUCTION(lg2) {
    return from_single(form, TYPE, __builtin_log2f(SINGLE(a)));
}
ELEMENTWISE(ex2) {
    return from_single(form, TYPE, __builtin_exp2f(SINGLE(a)));
}
ELEMENTWISE(tanh) {
    return from_single(form, TYPE, __builtin_tanhf(SINGLE(a)));
}

INSTRUCTION(testp) {
    double x = __builtin_fabs(real(form, TYPE, a));
    int subnormal = x != 0 && x < (TYPE == PTX_F64 ? 0x1p-1022 : 0x1p-126);
    switch (PTX_VARIANT(form)) {
    case PTX_FINITE:
        return __builtin_isfinite(x);
    case PTX_INFINITE:
        return __builtin_isinf(x) != 0;
    case PTX_NUMBER:
        return x == x;
    case PTX_NOTANUMBER:
        return x != x;
    case PTX_SUBNORMAL:
        return subnormal;
    default:
        return __builtin_isfinite(x) && !subnormal;
    }
}

HW_INLINE u64 combined(u64 form, u64 truth, u64 other) {
    ptx_variant how = PTX_VARIANT(form);
    other &= 1;
    return how == PTX_AND   ? truth & other
           : how == PTX_OR  ? truth | other
           : how == PTX_XOR ? truth ^ other
                            : truth;
}

HW_INLINE u64 holds(u64 form, u64 a, u64 b) {
    return (compare(form, SOURCE & ~PTX_PAIR, a, b) & PTX_TEST(form)) != 0;
}

INSTRUCTION(setp) {
    u64 first = holds(form, a, b);
    u64 second = TYPE & PTX_PAIR ? holds(form, a >> 16, b >> 16) : !first;
    return combined(form, first, c) | combined(form, second, c) << 32;
}

INSTRUCTION(set) {
    u64 truth = PTX_IS_REAL(TYPE) ? from_single(0, TYPE & ~PTX_PAIR, 1) : UINT64_MAX;
    u64 first = combined(form, holds(form, a, b), c) ? truth : 0;
    if (!(SOURCE & PTX_PAIR))
        return first;
    return (u16)first | (combined(form, holds(form, a >> 16, b >> 16), c) ? truth << 16 : 0);
}

INSTRUCTION(selp) {
    return c & 1 ? a : b;
}

INSTRUCTION(slct) {
    return compare(form, SOURCE, c, 0) & (PTX_GREATER | PTX_EQUAL) ? a : b;
}

// Out of range saturates. Not-a-number gives 0, or the sign bit alone if either type has 64 bits.
HW_INLINE u64 real_to_integer(u64 form, u64 a) {
    double x = integral_double(MODE, real(form, SOURCE, a));
    if (x != x)
        return PTX_BITS(TYPE) == 64 || SOURCE == PTX_F64
                   ? extended(TYPE, UINT64_C(1) << (PTX_BITS(TYPE) - 1))
                   : 0;
    if (x >= (double)(u64)highest(TYPE))
        return (u64)highest(TYPE);
    if (x <= (double)(i64)lowest(TYPE))
        return (u64)lowest(TYPE);
    return TYPE == PTX_UNSIGNED + 64 ? (u64)x : (u64)(i64)x;
}

HW_INLINE u64 integer_to_real(u64 form, u64 a) {
    a = extended(SOURCE, a);
    if (PTX_BITS(SOURCE) < 64 || (form & PTX_SAT))
        return from_real(form, TYPE, is_signed(SOURCE) ? (double)(i64)a : (double)a);
    int negative = is_signed(SOURCE) && (i64)a < 0;
    int exponent_bits = TYPE == PTX_F64 ? 11 : TYPE == PTX_F16 ? 5 : 8;
    return encode(MODE, negative, negative ? -a : a, 0, exponent_bits,
                  PTX_BITS(TYPE) - 1 - exponent_bits);
}

HW_INLINE u64 to_tensor_float(u64 form, u64 a) {
    if (__builtin_isnan(as_float(a)))
        return 0x7fffe000;
    return form & PTX_AWAY ? (a + 0x1000) & 0xffffe000 : narrow(MODE, as_float(a), 8, 10) << 13;
}

HW_INLINE u64 real_to_real(u64 form, u32 type, u64 a) {
    if (form & PTX_INTEGRAL)
        return from_real(form, type, integral_double(MODE, real(form, SOURCE, a)));
    if (SOURCE == PTX_F64)
        return from_real(form, type, as_double(a));
    // Flushing concerns only the 32-bit side of a conversion.
    float x = single(SOURCE == PTX_F32 ? form : 0, SOURCE, a);
    return from_single(type == PTX_F32 ? form : form & ~PTX_FTZ, type, x);
}

INSTRUCTION(cvt) {
    u32 bits = PTX_BITS(TYPE);
    if (form & PTX_PACK)
        return (c << bits | low_bits(saturated(TYPE, exact(SOURCE, a)), bits)) << bits |
               low_bits(saturated(TYPE, exact(SOURCE, b)), bits);
    if (SOURCE & PTX_PAIR) {
        b = a, a >>= PTX_BITS(SOURCE);
        form &= ~PTX_WITH_SOURCE(PTX_PAIR);
    }
    if (TYPE & PTX_PAIR)
        return real_to_real(form, TYPE & ~PTX_PAIR, a) << bits |
               real_to_real(form, TYPE & ~PTX_PAIR, b);
    if (TYPE == PTX_TF32)
        return to_tensor_float(form, a);
    if (PTX_IS_REAL(SOURCE))
        return PTX_IS_REAL(TYPE) ? real_to_real(form, TYPE, a) : real_to_integer(form, a);
    if (PTX_IS_REAL(TYPE))
        return integer_to_real(form, a);
    return form & PTX_SAT ? saturated(TYPE, exact(SOURCE, a)) : extended(TYPE, extended(SOURCE, a));
}
