// CUDA's half-precision functions that HIP lacks or defines differently. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_HALF_H
#define HW_SUPPORT_HALF_H
#include "narrow.h"
#ifdef __HIP__
#include <hip/hip_fp16.h>

// There the x and y of a __half2 would compile, and be its raw bits.
#if HIP_VERSION_MAJOR < 6 && !defined(HW_SUPPORT_ROCM5_HALF_H)
#error "this port is for ROCm 6 and later: translate with --rocm 5.x for this one"
#endif

namespace hw_port {
template <> struct format<__half> {
    typedef __half2 pair;
    static HW_ANYWHERE float widen(__half a) { return __half2float(a); }
    static HW_ANYWHERE __half nearest(float a) { return __float2half(a); }
};
} // namespace hw_port

HW_NARROW_FUNCTIONS(__half, __half2, half)

// The same name averages integers, where HIP's overflows.
HW_DEVICE int hw_hadd(int a, int b) {
    return (a & b) + ((a ^ b) >> 1);
}
HW_ANYWHERE __half hw_hadd(__half a, __half b) {
    return hw_hadd_rn(a, b);
}

#ifndef __HIP_NO_HALF_OPERATORS__
HW_PAIR_OPERATORS(__half2)
HW_NARROW_OPERATOR(__half, <=, hw_hle)
HW_NARROW_OPERATOR(__half, >=, hw_hge)

// CUDA has half arithmetic on the host too.
#define HW_ON_HOST(op)                                                                             \
    template <class Half>                                                                          \
    __host__ hw_port::exactly<Half, __half> operator op(const Half &a, const Half &b) {            \
        return __float2half(__half2float(a) op __half2float(b));                                   \
    }                                                                                              \
    HW_FALLBACK __host__ inline __half &operator op## = (__half & a, const __half &b) {            \
        return a = a op b;                                                                         \
    }
HW_ON_HOST(+)
HW_ON_HOST(-)
HW_ON_HOST(*)
HW_ON_HOST(/)
#undef HW_ON_HOST
#endif

#elif defined(__HIP_PLATFORM_AMD__) && defined(__cplusplus)
#include <hip/hip_fp16.h>
#endif
#endif
