// Arithmetic and conversions in CUDA's four rounding modes, never fused. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_ROUNDING_H
#define HW_SUPPORT_ROUNDING_H
#include "base.h"
#ifdef __HIP__

// Each operation is done to nearest, and then moved by one step if its exact error points the
// way of the mode. That needs no change of the wavefront's mode register.
namespace hw_port {

enum rounding { to_nearest, to_zero, upward, downward };

// `error` has the sign of the exact result less `nearest`.
template <rounding Mode, class Real> HW_ANYWHERE Real directed(Real nearest, double error) {
    typedef typename std::conditional<sizeof(Real) == 4, int, long long>::type Word;
    bool is_negative = bits<Word>(nearest) < 0;
    bool up = error > 0 && (Mode == upward || (Mode == to_zero && is_negative));
    bool down = error < 0 && (Mode == downward || (Mode == to_zero && !is_negative));
    return up || down ? bits<Real>(bits<Word>(nearest) + (up != is_negative ? 1 : -1)) : nearest;
}

// Leaves the rounded sum in `a` and its exact error in `b`.
template <class Real> HW_ANYWHERE void two_sum(Real &a, Real &b) {
#pragma clang fp contract(off)
    bool a_is_larger = __builtin_fabs(a) >= __builtin_fabs(b);
    Real large = a_is_larger ? a : b, small = a_is_larger ? b : a;
    a = large + small;
    b = small - (a - large);
}

// A number with the sign of the exact a * b + c - r, for finite arguments.
HW_DEVICE double residual(float a, float b, float c, float r) {
    double high = (double)a * b, low = c;
    two_sum(high, low);
    return high != r ? high - r : low;
}
HW_DEVICE double residual(double a, double b, double c, double r) {
#pragma clang fp contract(off)
    if (a == 0 || b == 0)
        return c - r;
    // Scaled so that the product is near 1, no part of it underflows.
    int scale_a, scale_b, scale_c;
    a = frexp(a, &scale_a);
    b = frexp(b, &scale_b);
    c = frexp(c, &scale_c);
    scale_c -= scale_a + scale_b;
    if (c != 0 && scale_c > 200)
        return r == 0 ? c : a * b;
    double terms[] = {__builtin_fma(a, b, -(a * b)), a * b, ldexp(c, greater(scale_c, -300)),
                      -ldexp(r, -scale_a - scale_b)};
    for (int i = 2; i < 4; i++)
        for (int k = 0; k < i; k++)
            two_sum(terms[i], terms[k]);
    return terms[3] != 0   ? terms[3]
           : terms[2] != 0 ? terms[2]
           : terms[1] != 0 ? terms[1]
                           : terms[0];
}

template <class Real> HW_ANYWHERE bool finite(Real a, Real b = 0, Real c = 0) {
    return __builtin_isfinite(a) && __builtin_isfinite(b) && __builtin_isfinite(c);
}

template <rounding Mode, class Real> HW_DEVICE Real add(Real a, Real b) {
#pragma clang fp contract(off)
    Real sum = a, error = b;
    if (Mode == to_nearest || !finite(a, b))
        return a + b;
    two_sum(sum, error);
    if (Mode == downward && sum == 0)
        return -(-a - b);
    return directed<Mode>(sum, finite(sum) ? error : -sum);
}

HW_DEVICE float fused(float a, float b, float c) {
    return __builtin_fmaf(a, b, c);
}
HW_DEVICE double fused(double a, double b, double c) {
    return __builtin_fma(a, b, c);
}

template <rounding Mode, class Real> HW_DEVICE Real multiply_add(Real a, Real b, Real c) {
    Real result = fused(a, b, c);
    if (Mode == to_nearest || !finite(a, b, c))
        return result;
    double error = finite(result) ? residual(a, b, c, result) : -result;
    if (Mode == downward && result == 0 && error == 0)
        return -fused(-a, b, -c);
    return directed<Mode>(result, error);
}

template <rounding Mode, class Real> HW_DEVICE Real multiply(Real a, Real b) {
#pragma clang fp contract(off)
    Real product = a * b;
    if (Mode == to_nearest || !finite(a, b))
        return product;
    return directed<Mode>(product, finite(product) ? residual(a, b, Real(), product) : -product);
}

template <rounding Mode, class Real> HW_DEVICE Real divide(Real a, Real b) {
    Real quotient = a / b;
    if (Mode == to_nearest || !finite(a, b) || b == 0)
        return quotient;
    if (!finite(quotient))
        return directed<Mode>(quotient, -quotient);
    double excess = residual(quotient, b, -a, Real());
    return directed<Mode>(quotient, b > 0 ? -excess : excess);
}

template <rounding Mode, class Real> HW_DEVICE Real square_root(Real a) {
    Real root = sizeof(Real) == 4 ? sqrtf(a) : sqrt((double)a);
    if (Mode == to_nearest || !finite(root))
        return root;
    return directed<Mode>(root, -residual(root, root, -a, Real()));
}

template <rounding Mode, class Real> HW_ANYWHERE Real to_whole(Real a) {
    if (sizeof(Real) == 4)
        return Mode == to_nearest ? __builtin_rintf(a)
               : Mode == to_zero  ? __builtin_truncf(a)
               : Mode == upward   ? __builtin_ceilf(a)
                                  : __builtin_floorf(a);
    return Mode == to_nearest ? __builtin_rint(a)
           : Mode == to_zero  ? __builtin_trunc(a)
           : Mode == upward   ? __builtin_ceil(a)
                              : __builtin_floor(a);
}

// Saturates. NaN gives 0, or the top bit alone if either type has 64 bits.
template <class Integer, rounding Mode, class Real> HW_ANYWHERE Integer to_integer(Real a) {
    constexpr Integer least = (std::numeric_limits<Integer>::min)();
    constexpr Integer most = (std::numeric_limits<Integer>::max)();
    Real whole = to_whole<Mode>(a);
    if (a != a)
        return sizeof(Real) == 8 || sizeof(Integer) == 8 ? 1ull << (8 * sizeof(Integer) - 1) : 0;
    return whole <= (Real)least ? least : whole >= (Real)most ? most : (Integer)whole;
}

template <class Real, rounding Mode, class Integer> HW_ANYWHERE Real to_real(Integer a) {
    constexpr Integer most = (std::numeric_limits<Integer>::max)();
    Real nearest = a;
    if (Mode == to_nearest || sizeof(Integer) < sizeof(Real))
        return nearest;
    if (nearest >= (Real)most)
        return directed<Mode>(nearest, -1);
    return directed<Mode>(nearest, (a > (Integer)nearest) - (a < (Integer)nearest));
}

template <rounding Mode> HW_ANYWHERE float to_float(double a) {
    float nearest = a;
    return directed<Mode>(nearest, (a > nearest) - (a < nearest));
}

} // namespace hw_port

#define HW_EACH_ROUNDING(define, ...)                                                              \
    define(rn, hw_port::to_nearest, __VA_ARGS__) define(rz, hw_port::to_zero, __VA_ARGS__)         \
        define(ru, hw_port::upward, __VA_ARGS__) define(rd, hw_port::downward, __VA_ARGS__)

// clang-format off
#define HW_ARITHMETIC(suffix, Mode, Real, prefix, fma)                                             \
    HW_DEVICE Real prefix##add_##suffix(Real a, Real b) { return hw_port::add<Mode>(a, b); }            \
    HW_DEVICE Real prefix##sub_##suffix(Real a, Real b) { return hw_port::add<Mode>(a, -b); }           \
    HW_DEVICE Real prefix##mul_##suffix(Real a, Real b) { return hw_port::multiply<Mode>(a, b); }       \
    HW_DEVICE Real prefix##div_##suffix(Real a, Real b) { return hw_port::divide<Mode>(a, b); }         \
    HW_DEVICE Real prefix##rcp_##suffix(Real a) { return hw_port::divide<Mode>(Real(1), a); }           \
    HW_DEVICE Real prefix##sqrt_##suffix(Real a) { return hw_port::square_root<Mode>(a); }              \
    HW_DEVICE Real fma##_##suffix(Real a, Real b, Real c) { return hw_port::multiply_add<Mode>(a, b, c); }
#define HW_CONVERSIONS(suffix, Mode, Real, Integer, name)                                          \
    HW_DEVICE Integer hw_##Real##2##name##_##suffix(Real a) { return hw_port::to_integer<Integer, Mode>(a); } \
    HW_DEVICE Real hw_##name##2##Real##_##suffix(Integer a) { return hw_port::to_real<Real, Mode>(a); }
#define HW_NARROWING(suffix, Mode, name)                                                           \
    HW_DEVICE float name##_##suffix(double a) { return hw_port::to_float<Mode>(a); }
HW_EACH_ROUNDING(HW_ARITHMETIC, float, hw_f, hw_fmaf)
HW_EACH_ROUNDING(HW_ARITHMETIC, double, hw_d, hw_fma)
HW_EACH_ROUNDING(HW_CONVERSIONS, float, int, int)
HW_EACH_ROUNDING(HW_CONVERSIONS, float, unsigned, uint)
HW_EACH_ROUNDING(HW_CONVERSIONS, float, long long, ll)
HW_EACH_ROUNDING(HW_CONVERSIONS, float, unsigned long long, ull)
HW_EACH_ROUNDING(HW_CONVERSIONS, double, int, int)
HW_EACH_ROUNDING(HW_CONVERSIONS, double, unsigned, uint)
HW_EACH_ROUNDING(HW_CONVERSIONS, double, long long, ll)
HW_EACH_ROUNDING(HW_CONVERSIONS, double, unsigned long long, ull)
HW_EACH_ROUNDING(HW_NARROWING, hw_double2float)
#undef HW_ARITHMETIC
#undef HW_CONVERSIONS
#undef HW_NARROWING
// clang-format on

// HIP's is an approximation, and takes subnormal numbers for zero.
HW_DEVICE float hw_frsqrt_rn(float x) {
    return (float)rsqrt((double)x);
}

#endif
#endif
