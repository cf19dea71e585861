// ROCm's headers for numbers of 8, 6 and 4 bits, which clash with each other, and with an earlier
// `using namespace hipcub`. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_SMALL_FLOATS_H
#define HW_SUPPORT_SMALL_FLOATS_H
#include "fp8.h"
#if defined(__HIP__) && __has_include(<hip/hip_fp4.h>)
#include <hip/hip_fp4.h>
// Both headers define these.
#define half_to_f16 hw_half_to_f16
#define half2_to_f16x2 hw_half2_to_f16x2
#define hipbf16_to_bf16 hw_hipbf16_to_bf16
#define hipbf162_to_bf16x2 hw_hipbf162_to_bf16x2
#include <hip/hip_fp6.h>
#undef half_to_f16
#undef half2_to_f16x2
#undef hipbf16_to_bf16
#undef hipbf162_to_bf16x2
#endif
#endif
