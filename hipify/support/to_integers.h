// Math functions that give integers, with CUDA's results for NaN and for numbers that do not fit.
// Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_TO_INTEGERS_H
#define HW_SUPPORT_TO_INTEGERS_H
#include "base.h"
#include "preferred.h"
#ifdef __HIP__
#include <cmath>

namespace hw_port {
template <class Real> HW_DEVICE long long saturated(Real whole) {
    const long long most = __LONG_LONG_MAX__;
    return whole >= (Real)most ? most : whole >= (Real)(-most - 1) ? (long long)whole : -most - 1;
}
template <class Real> HW_DEVICE int exponent_of(Real x) {
    Real exponent = ::logb(x);
    return exponent > 2048 ? __INT_MAX__ : exponent > -2048 ? (int)exponent : -__INT_MAX__ - 1;
}
} // namespace hw_port

// These win against HIP's.
// clang-format off
#define HW_TO_INTEGER(Result, name, of_float, of_double)                                           \
    HW_DEVICE Result name##f(float x) HW_SECOND { return of_float; }                               \
    HW_DEVICE Result name(float x) HW_SECOND { return of_float; }                                  \
    HW_DEVICE Result name(double x) HW_SECOND { return of_double; }                                \
    namespace std { using ::name; using ::name##f; }
// clang-format on
#define HW_ROUNDING(name)                                                                          \
    HW_TO_INTEGER(long, l##name, hw_port::saturated(name##f(x)), hw_port::saturated(name(x)))      \
    HW_TO_INTEGER(long long, ll##name, hw_port::saturated(name##f(x)), hw_port::saturated(name(x)))
HW_ROUNDING(rint)
HW_ROUNDING(round)
HW_TO_INTEGER(int, ilogb, hw_port::exponent_of(x), hw_port::exponent_of(x))
#undef HW_ROUNDING
#undef HW_TO_INTEGER

#endif
#endif
