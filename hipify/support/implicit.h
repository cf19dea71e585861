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
    HW_EXTREMES(Integer, Integer, Integer, hw::lesser, hw::greater)                                \
    HW_EXTREMES(unsigned Integer, unsigned Integer, unsigned Integer, hw::lesser, hw::greater)     \
    HW_EXTREMES(unsigned Integer, Integer, unsigned Integer, hw::lesser, hw::greater)              \
    HW_EXTREMES(unsigned Integer, unsigned Integer, Integer, hw::lesser, hw::greater)
HW_INTEGERS(int)
HW_INTEGERS(long)
HW_INTEGERS(long long)
HW_EXTREMES(float, float, float, __builtin_fminf, __builtin_fmaxf)
HW_EXTREMES(double, double, double, __builtin_fmin, __builtin_fmax)
HW_EXTREMES(double, float, double, __builtin_fmin, __builtin_fmax)
HW_EXTREMES(double, double, float, __builtin_fmin, __builtin_fmax)
#undef HW_INTEGERS
#undef HW_EXTREMES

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
#undef HW_ON_HOST

#endif
#endif
