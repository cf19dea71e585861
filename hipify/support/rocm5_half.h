// The x and y of a __half2, which ROCm 5 has as raw bits. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_ROCM5_HALF_H
#define HW_SUPPORT_ROCM5_HALF_H
#include "narrow.h"
#ifdef __HIP__
#include <hip/hip_fp16.h>

template <class Other> HW_ANYWHERE Other &&hw_halves(Other &&other) {
    return static_cast<Other &&>(other);
}
#if HIP_VERSION_MAJOR < 6
HW_ANYWHERE hw_port::halves<__half> &hw_halves(__half2 &pair) {
    return (hw_port::halves<__half> &)pair;
}
HW_ANYWHERE const hw_port::halves<__half> &hw_halves(const __half2 &pair) {
    return (const hw_port::halves<__half> &)pair;
}
#endif

#else
#define hw_halves(pair) (pair)
#endif
#endif
