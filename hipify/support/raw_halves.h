// CUDA's __half2_raw, whose members are integers. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_RAW_HALVES_H
#define HW_SUPPORT_RAW_HALVES_H
#include "base.h"
#if defined(__cplusplus) && (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__))
#include <hip/hip_fp16.h>

#ifdef __HIP__
struct alignas(4) hw_half2_raw {
    unsigned short x, y;
    hw_half2_raw() = default;
    __host__ __device__ constexpr hw_half2_raw(unsigned short low, unsigned short high)
        : x(low), y(high) {}
    HW_ANYWHERE hw_half2_raw(const __half2 &pair) { __builtin_memcpy((void *)this, &pair, 4); }
    HW_ANYWHERE hw_half2_raw(const __half2_raw &pair) { __builtin_memcpy((void *)this, &pair, 4); }
    HW_ANYWHERE operator __half2() const { return __half2(__half(raw_of(x)), __half(raw_of(y))); }

  private:
    static HW_ANYWHERE __half_raw raw_of(unsigned short bits) {
        __half_raw raw;
        raw.x = bits;
        return raw;
    }
};
#else
typedef __half2_raw hw_half2_raw;
#endif

#endif
#endif
