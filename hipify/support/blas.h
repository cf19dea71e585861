// Gives hipBLAS the types that cuBLAS has. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_BLAS_H
#define HW_SUPPORT_BLAS_H
#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && __has_include(<hipblas/hipblas.h>)

// In ROCm 6 these select hipDataType, hipblasComputeType_t, hipComplex and __half. ROCm 7 has no
// others but for __half. They must come before the first include of hipBLAS.
#ifndef HIPBLAS_V2
#define HIPBLAS_V2
#endif
#ifndef HIPBLAS_USE_HIP_HALF
#define HIPBLAS_USE_HIP_HALF
#endif
#ifndef ROCM_MATHLIBS_API_USE_HIP_COMPLEX
#define ROCM_MATHLIBS_API_USE_HIP_COMPLEX
#endif
#include <hipblas/hipblas.h>

#if hipblasVersionMajor >= 2
#ifdef __cplusplus
extern "C++" {
// cuBLAS still takes a data type for the compute type, as it did before CUDA 11.
inline hipblasComputeType_t hw_compute_type(hipblasComputeType_t type) {
    return type;
}
inline hipblasComputeType_t hw_compute_type(hipDataType type) {
    switch (type) {
    case HIP_R_16F:
        return HIPBLAS_COMPUTE_16F;
    case HIP_R_64F:
    case HIP_C_64F:
        return HIPBLAS_COMPUTE_64F;
    case HIP_R_32I:
        return HIPBLAS_COMPUTE_32I;
    default:
        return HIPBLAS_COMPUTE_32F;
    }
}
}
#else
#define hw_compute_type(type) (type)
#endif
#endif

#endif
#endif
