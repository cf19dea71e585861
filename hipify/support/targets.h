// The macros of <nv/target>, which choose code for the host or the device. Written by hipwright;
// MIT licence.
#ifndef HW_SUPPORT_TARGETS_H
#define HW_SUPPORT_TARGETS_H
#include "queries.h"

// Each target is 0 or 1.
#define NV_ANY_TARGET 1
#define NV_NO_TARGET 0
#ifdef __HIP_DEVICE_COMPILE__
#define NV_IS_HOST 0
#define NV_IS_DEVICE 1
#else
#define NV_IS_HOST 1
#define NV_IS_DEVICE 0
#endif
#if NV_IS_DEVICE && HW_CUDA_ARCH >= 350
#define NV_PROVIDES_SM_35 1
#else
#define NV_PROVIDES_SM_35 0
#endif
#if NV_IS_DEVICE && HW_CUDA_ARCH >= 500
#define NV_PROVIDES_SM_50 1
#else
#define NV_PROVIDES_SM_50 0
#endif
#if NV_IS_DEVICE && HW_CUDA_ARCH >= 530
#define NV_PROVIDES_SM_53 1
#else
#define NV_PROVIDES_SM_53 0
#endif
#if NV_IS_DEVICE && HW_CUDA_ARCH >= 600
#define NV_PROVIDES_SM_60 1
#else
#define NV_PROVIDES_SM_60 0
#endif
#if NV_IS_DEVICE && HW_CUDA_ARCH >= 610
#define NV_PROVIDES_SM_61 1
#else
#define NV_PROVIDES_SM_61 0
#endif
#if NV_IS_DEVICE && HW_CUDA_ARCH >= 700
#define NV_PROVIDES_SM_70 1
#else
#define NV_PROVIDES_SM_70 0
#endif
#if NV_IS_DEVICE && HW_CUDA_ARCH >= 750
#define NV_PROVIDES_SM_75 1
#else
#define NV_PROVIDES_SM_75 0
#endif
#if NV_IS_DEVICE && HW_CUDA_ARCH >= 800
#define NV_PROVIDES_SM_80 1
#else
#define NV_PROVIDES_SM_80 0
#endif
#if NV_IS_DEVICE && HW_CUDA_ARCH >= 860
#define NV_PROVIDES_SM_86 1
#else
#define NV_PROVIDES_SM_86 0
#endif
#if NV_IS_DEVICE && HW_CUDA_ARCH >= 890
#define NV_PROVIDES_SM_89 1
#else
#define NV_PROVIDES_SM_89 0
#endif
#if NV_IS_DEVICE && HW_CUDA_ARCH >= 900
#define NV_PROVIDES_SM_90 1
#else
#define NV_PROVIDES_SM_90 0
#endif
#if NV_IS_DEVICE && HW_CUDA_ARCH >= 1000
#define NV_PROVIDES_SM_100 1
#else
#define NV_PROVIDES_SM_100 0
#endif
#if NV_IS_DEVICE && HW_CUDA_ARCH >= 1200
#define NV_PROVIDES_SM_120 1
#else
#define NV_PROVIDES_SM_120 0
#endif

// The code for a target stands in parentheses.
// clang-format off
#define HW_BARE(...) __VA_ARGS__
#define HW_TARGET_0(taken, other) other
#define HW_TARGET_1(taken, other) taken
#define HW_TARGET(target, taken, other) HW_TARGET_##target(taken, other)
#define HW_BLOCK(code) { HW_BARE code }
#define HW_IF_TARGET(target, taken, other, ...) HW_BLOCK(HW_TARGET(target, taken, other))
#define NV_IF_TARGET(...) HW_IF_TARGET(__VA_ARGS__, (), ())
#define NV_IF_ELSE_TARGET NV_IF_TARGET
#define HW_DISPATCH(a, A, b, B, c, C, d, D, e, E, f, F, ...)                                       \
    HW_BLOCK(HW_TARGET(a, A, HW_TARGET(b, B, HW_TARGET(c, C, HW_TARGET(d, D, HW_TARGET(e, E, HW_TARGET(f, F, ())))))))
#define NV_DISPATCH_TARGET(...) HW_DISPATCH(__VA_ARGS__, 0, (), 0, (), 0, (), 0, (), 0, (), 0, ())
// clang-format on

#endif
