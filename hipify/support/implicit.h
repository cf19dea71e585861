// What nvcc gives every file: min, max and some math on the host too. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_IMPLICIT_H
#define HW_SUPPORT_IMPLICIT_H
#include "base.h"
#ifdef __HIP__
#include <math.h>

// On the host HIP has only min(int, int), which would cut off wider arguments without a word.
#define HW_EXTREMES(Result, Left, Right, least, most)                                              \
    HW_FALLBACK HW_ANYWHERE Result(min)(Left a, Right b) {                                         \
        return least((Result)a, (Result)b);                                                        \
    }                                                                                              \
    HW_FALLBACK HW_ANYWHERE Result(max)(Left a, Right b) {                                         \
        return most((Result)a, (Result)b);                                                         \
    }
#define HW_INTEGERS(Integer)                                                                       \
    HW_EXTREMES(Integer, Integer, Integer, hw_port::lesser, hw_port::greater)                      \
    HW_EXTREMES(unsigned Integer, unsigned Integer, unsigned Integer, hw_port::lesser,             \
                hw_port::greater)                                                                  \
    HW_EXTREMES(unsigned Integer, Integer, unsigned Integer, hw_port::lesser, hw_port::greater)    \
    HW_EXTREMES(unsigned Integer, unsigned Integer, Integer, hw_port::lesser, hw_port::greater)
HW_INTEGERS(int)
HW_INTEGERS(long)
HW_INTEGERS(long long)
HW_EXTREMES(float, float, float, __builtin_fminf, __builtin_fmaxf)
HW_EXTREMES(double, double, double, __builtin_fmin, __builtin_fmax)
HW_EXTREMES(double, float, double, __builtin_fmin, __builtin_fmax)
HW_EXTREMES(double, double, float, __builtin_fmin, __builtin_fmax)
#undef HW_INTEGERS
#undef HW_EXTREMES

HW_FALLBACK HW_ANYWHERE void(sincos)(float x, float *sine, float *cosine) {
    sincosf(x, sine, cosine);
}
HW_FALLBACK HW_DEVICE void(sincospi)(float x, float *sine, float *cosine) {
    sincospif(x, sine, cosine);
}

namespace hw_port {
inline double sine_of_turns(double half_turns) {
    double nearest = rint(half_turns), sine = sin(M_PI * (half_turns - nearest));
    return !sine ? copysign(0, half_turns) : fmod(nearest, 2) ? -sine : sine;
}

// Solves rising(x) = y by bisection. The error functions are constant beyond 28.
template <class Function> double inverse(Function rising, double y) {
    if (!(y > rising(-28) && y < rising(28)))
        return y == rising(28) ? INFINITY : y == rising(-28) ? -INFINITY : NAN;
    double low = -28, high = 28, middle = 0;
    for (; low < middle && middle < high && rising(middle) != y; middle = (low + high) / 2)
        (rising(middle) < y ? low : high) = middle;
    return middle;
}
inline double erfc_inverse(double y) {
    return -inverse([](double x) { return erfc(-x); }, y);
}
inline double erf_inverse(double y) {
    return fabs(y) > 0.5 ? copysign(erfc_inverse(1 - fabs(y)), y)
                         : inverse([](double x) { return erf(x); }, y);
}
} // namespace hw_port

#define HW_ON_HOST(name, result)                                                                   \
    HW_FALLBACK __host__ inline double(name)(double x) {                                           \
        return result;                                                                             \
    }                                                                                              \
    HW_FALLBACK __host__ inline float(name##f)(float x) {                                          \
        return result;                                                                             \
    }
HW_ON_HOST(rsqrt, 1 / sqrt((double)x))
HW_ON_HOST(rcbrt, 1 / cbrt((double)x))
HW_ON_HOST(normcdf, erfc(-x *M_SQRT1_2) / 2)
HW_ON_HOST(sinpi, hw_port::sine_of_turns(x))
HW_ON_HOST(cospi, hw_port::sine_of_turns(0.5 - fabs(fmod(x, 2))) + 0.0)
HW_ON_HOST(erfinv, hw_port::erf_inverse(x))
HW_ON_HOST(erfcinv, hw_port::erfc_inverse(x))
HW_ON_HOST(normcdfinv, -M_SQRT2 *hw_port::erfc_inverse(2.0 * x))
#undef HW_ON_HOST

#endif
#endif
