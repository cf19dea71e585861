// Math functions that HIP gets wrong for some arguments. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_SPECIAL_H
#define HW_SUPPORT_SPECIAL_H
#include "base.h"
#include "preferred.h"
#ifdef __HIP__
#include <cmath>

namespace hw_port {

// Bessel functions of one kind follow from those of the two orders below. It ends at an overflow.
HW_DEVICE double raised_order(int order, double x, double below, double value) {
    for (int k = 1; k < order && __builtin_isfinite(value); k++) {
        double above = 2.0 * k / x * value - below;
        below = value, value = above;
    }
    return order < 0 ? __builtin_nan("") : order ? value : below;
}

// Past the order x, that would lose all digits. There the ratios are worked out from above.
HW_DEVICE double first_kind(int order, double x) {
    int stable = __builtin_fabs(x) < order ? (int)__builtin_fabs(x) : order;
    double value = raised_order(stable, x, ::j0(x), ::j1(x)), ratio = 0;
    if (stable == order)
        return value;
    for (double k = order + 10 + __builtin_floor(__builtin_sqrt(160.0 * order)); k > stable; k--) {
        ratio = x / (2 * k - x * ratio);
        value *= k <= order ? ratio : 1;
    }
    return value;
}

HW_DEVICE double second_kind(int order, double x) {
    return raised_order(order, x, ::y0(x), ::y1(x));
}

// The sum of the squares over 4 to the power of `scale`, which keeps it from overflowing.
template <class Real> HW_DEVICE Real scaled_squares(int count, const Real *values, int &scale) {
    Real largest = 0, sum = 0;
    for (int i = 0; i < count; i++)
        largest = ::fmax(largest, ::fabs(values[i]));
    ::frexp(largest, &scale);
    for (int i = 0; i < count; i++)
        sum += ::ldexp(values[i], -scale) * ::ldexp(values[i], -scale);
    return __builtin_isinf(largest) ? largest : sum;
}

// The result, with the sign of `zero` if it is a zero.
template <class Real> HW_DEVICE Real signed_like(Real zero, Real result) {
    return result == 0 ? ::copysign(result, zero) : result;
}
template <class Real> HW_DEVICE Real odd(Real x, Real of_magnitude) {
    return __builtin_signbit(x) ? -of_magnitude : of_magnitude;
}

} // namespace hw_port

// These win against HIP's, and call the functions of its device library.
// clang-format off
#define HW_SPECIAL_FOR(Real, name, library, result)                                                \
    HW_DEVICE Real name(Real x) HW_SECOND {                                                        \
        auto hips = [](Real given) { return library(given); };                                     \
        return result;                                                                             \
    }
#define HW_SPECIAL(name, library, result)                                                          \
    HW_SPECIAL_FOR(float, name##f, __ocml_##library##_f32, result)                                 \
    HW_SPECIAL_FOR(float, name, __ocml_##library##_f32, result)                                    \
    HW_SPECIAL_FOR(double, name, __ocml_##library##_f64, result)
HW_SPECIAL(cyl_bessel_i1, i1, hw_port::odd(x, hips(::fabs(x))))
HW_SPECIAL(j1, j1, hw_port::signed_like(x, hips(x)))
HW_SPECIAL(sinpi, sinpi, hw_port::signed_like(x, hips(x)))
HW_SPECIAL(cospi, cospi, hw_port::signed_like<decltype(x)>(0, hips(x)))
HW_SPECIAL(normcdfinv, ncdfinv, hw_port::signed_like<decltype(x)>(0, hips(x)))
#undef HW_SPECIAL
#undef HW_SPECIAL_FOR

#define HW_OF_ORDER(name, kind)                                                                    \
    HW_DEVICE float name##f(int order, float x) HW_SECOND { return (float)hw_port::kind(order, x); } \
    HW_DEVICE float name(int order, float x) HW_SECOND { return (float)hw_port::kind(order, x); }  \
    HW_DEVICE double name(int order, double x) HW_SECOND { return hw_port::kind(order, x); }
HW_OF_ORDER(jn, first_kind)
HW_OF_ORDER(yn, second_kind)
#undef HW_OF_ORDER

#define HW_NORM(Real, name, root, sign)                                                            \
    HW_DEVICE Real name(int count, const Real *values) HW_SECOND {                                 \
        int scale;                                                                                 \
        Real result = root(hw_port::scaled_squares(count, values, scale));                         \
        return ldexp(result, sign scale);                                                          \
    }
HW_NORM(float, normf, sqrtf, +)
HW_NORM(float, rnormf, rsqrtf, -)
HW_NORM(double, norm, sqrt, +)
HW_NORM(double, rnorm, rsqrt, -)
#undef HW_NORM

HW_DEVICE void sincospif(float x, float *sine, float *cosine) HW_SECOND { *sine = sinpif(x), *cosine = cospif(x); }
HW_DEVICE void sincospi(float x, float *sine, float *cosine) HW_SECOND { sincospif(x, sine, cosine); }
HW_DEVICE void sincospi(double x, double *sine, double *cosine) HW_SECOND { *sine = sinpi(x), *cosine = cospi(x); }
// clang-format on

#endif
#endif
