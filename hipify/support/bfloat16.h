// CUDA's bfloat16 functions that HIP lacks or defines differently. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_BFLOAT16_H
#define HW_SUPPORT_BFLOAT16_H
#include "half.h"
#include "host_bfloat16.h"
#if defined(__HIP_PLATFORM_AMD__) && defined(__cplusplus) && !defined(HW_OWN_BFLOAT16)
#include <hip/hip_bf16.h>
#define HW_HAS_HIP_BFLOAT16
#endif
#ifdef __HIP__

#ifndef HW_OWN_BFLOAT16
namespace hw_port {
template <> struct format<__hip_bfloat16> {
    typedef __hip_bfloat162 pair;
    static HW_ANYWHERE float widen(__hip_bfloat16 a) { return __bfloat162float(a); }
    static HW_ANYWHERE __hip_bfloat16 nearest(float a) { return __float2bfloat16(a); }
};
} // namespace hw_port

// Clang calls these to round on the host, and the library of gcc 12 and older lacks them. The
// result is the low half of a float, since returning a __bf16 could call the function itself.
#if !defined(__HIP_DEVICE_COMPILE__) && defined(__x86_64__) && __clang_major__ >= 17
#define HW_ROUNDS_TO_BFLOAT16 extern "C" __attribute__((used, visibility("hidden"))) inline float
HW_ROUNDS_TO_BFLOAT16 __truncsfbf2(float a) {
    unsigned word = hw_port::bits<unsigned>(a);
    return hw_port::bits<float>(a != a ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16);
}
// The float in between is rounded to odd.
HW_ROUNDS_TO_BFLOAT16 __truncdfbf2(double a) {
    float near = (float)a;
    unsigned word = hw_port::bits<unsigned>(near) - (__builtin_fabs(near) > __builtin_fabs(a));
    return __truncsfbf2(hw_port::bits<float>(word | (near != a)));
}
#undef HW_ROUNDS_TO_BFLOAT16
#endif
#endif

HW_NARROW_FUNCTIONS(__hip_bfloat16, __hip_bfloat162, bfloat16)
#if !defined(HW_OWN_BFLOAT16) && !defined(__CUDA_NO_BFLOAT162_OPERATORS__)
HW_PAIR_OPERATORS(__hip_bfloat162)
#endif

// clang-format off
HW_ANYWHERE __hip_bfloat16 hw_hadd(__hip_bfloat16 a, __hip_bfloat16 b) { return hw_hadd_rn(a, b); }
HW_ANYWHERE __hip_bfloat162 hw_make_bfloat162(__hip_bfloat16 x, __hip_bfloat16 y) { return hw_port::join(x, y); }
HW_ANYWHERE __hip_bfloat162 hw_floats2bfloat162_rn(float x, float y) { return hw_port::join(hw_float2bfloat16_rn(x), hw_float2bfloat16_rn(y)); }
HW_ANYWHERE __hip_bfloat162 hw_float2bfloat162_rn(float a) { return hw_floats2bfloat162_rn(a, a); }
HW_FALLBACK HW_DEVICE __hip_bfloat16 __ldg(const __hip_bfloat16 *from) { return *from; }
HW_FALLBACK HW_DEVICE __hip_bfloat162 __ldg(const __hip_bfloat162 *from) { return *from; }

// In some releases HIP's convert the value where CUDA's keep the bits.
HW_ANYWHERE short hw_bfloat16_as_short(__hip_bfloat16 a) { return hw_port::bits<short>(a); }
HW_ANYWHERE unsigned short hw_bfloat16_as_ushort(__hip_bfloat16 a) { return hw_port::bits<short>(a); }
HW_ANYWHERE __hip_bfloat16 hw_short_as_bfloat16(short a) { return hw_port::bits<__hip_bfloat16>(a); }
HW_ANYWHERE __hip_bfloat16 hw_ushort_as_bfloat16(unsigned short a) { return hw_port::bits<__hip_bfloat16>(a); }
// clang-format on

#endif
#endif
