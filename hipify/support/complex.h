// Complex quotients and lengths. HIP's overflow for large and small numbers, where CUDA's scale
// them first. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_COMPLEX_H
#define HW_SUPPORT_COMPLEX_H
#include "sides.h"
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif
#include <hip/hip_complex.h>

#define HW_COMPLEX_FUNCTIONS(Complex, Real, f)                                                     \
    static inline HW_ON_BOTH_SIDES Complex hw_cdiv##f(Complex top, Complex bottom) {               \
        Real scale = 1 / (__builtin_fabs##f(bottom.x) + __builtin_fabs##f(bottom.y));              \
        Real a = top.x * scale, b = top.y * scale, c = bottom.x * scale, d = bottom.y * scale;     \
        Real inverse = 1 / (c * c + d * d);                                                        \
        return make_##Complex((a * c + b * d) * inverse, (b * c - a * d) * inverse);               \
    }                                                                                              \
    static inline HW_ON_BOTH_SIDES Real hw_cabs##f(Complex z) {                                    \
        Real x = __builtin_fabs##f(z.x), y = __builtin_fabs##f(z.y);                               \
        Real longer = x > y ? x : y, ratio = (x > y ? y : x) / longer;                             \
        return longer == 0 || __builtin_isinf(x) || __builtin_isinf(y)                             \
                   ? x + y                                                                         \
                   : longer * __builtin_sqrt##f(1 + ratio * ratio);                                \
    }
HW_COMPLEX_FUNCTIONS(hipFloatComplex, float, f)
HW_COMPLEX_FUNCTIONS(hipDoubleComplex, double, )
#undef HW_COMPLEX_FUNCTIONS

#endif
#endif
