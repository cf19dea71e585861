// cuBLAS's data and compute types on ROCm 5. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_ROCM5_BLAS_H
#define HW_SUPPORT_ROCM5_BLAS_H
#include "blas.h"
#if defined(__cplusplus) && defined(hipblasVersionMajor) && hipblasVersionMajor < 2

// ROCm 5 has one enumeration, with other numbers, for the types of data and of computation.
#include <hip/library_types.h>
extern "C++" {
enum hipblasComputeType_t {
    HIPBLAS_COMPUTE_16F = HIPBLAS_R_16F,
    HIPBLAS_COMPUTE_16F_PEDANTIC = HIPBLAS_R_16F + 256,
    HIPBLAS_COMPUTE_32F = HIPBLAS_R_32F,
    HIPBLAS_COMPUTE_32F_PEDANTIC = HIPBLAS_R_32F + 256,
    HIPBLAS_COMPUTE_32F_FAST_16F = HIPBLAS_R_32F + 512,
    HIPBLAS_COMPUTE_32F_FAST_16BF = HIPBLAS_R_32F + 768,
    HIPBLAS_COMPUTE_32F_FAST_TF32 = HIPBLAS_R_32F + 1024,
    HIPBLAS_COMPUTE_64F = HIPBLAS_R_64F,
    HIPBLAS_COMPUTE_64F_PEDANTIC = HIPBLAS_R_64F + 256,
    HIPBLAS_COMPUTE_32I = HIPBLAS_R_32I,
    HIPBLAS_COMPUTE_32I_PEDANTIC = HIPBLAS_R_32I + 256,
};

namespace hw_port {
struct old_blas_type {
    hipblasDatatype_t type;
    old_blas_type(hipblasDatatype_t given) : type(given) {}
    old_blas_type(hipblasComputeType_t given) : type((hipblasDatatype_t)(given & 255)) {}
    old_blas_type(hipDataType given) {
        // In the order of hipDataType's numbers.
        static const hipblasDatatype_t types[] = {
            HIPBLAS_R_32F, HIPBLAS_R_64F, HIPBLAS_R_16F, HIPBLAS_R_8I, HIPBLAS_C_32F, HIPBLAS_C_64F,
            HIPBLAS_C_16F, HIPBLAS_C_8I,  HIPBLAS_R_8U,  HIPBLAS_C_8U, HIPBLAS_R_32I, HIPBLAS_C_32I,
            HIPBLAS_R_32U, HIPBLAS_C_32U, HIPBLAS_R_16B, HIPBLAS_C_16B};
        type = (unsigned)given < 16 ? types[given] : (hipblasDatatype_t)255;
    }
    operator hipblasDatatype_t() const { return type; }
};
template <class Parameter> struct blas_argument {
    typedef Parameter type;
};
template <> struct blas_argument<hipblasDatatype_t> {
    typedef old_blas_type type;
};
template <class... Parameters> struct blas_call {
    hipblasStatus_t (*function)(Parameters...);
    hipblasStatus_t operator()(typename blas_argument<Parameters>::type... arguments) const {
        return function(arguments...);
    }
};
template <class... Parameters>
blas_call<Parameters...> with_old_types(hipblasStatus_t (*function)(Parameters...)) {
    return {function};
}
} // namespace hw_port
}
#define hw_compute_type(type) (type)
#define hw_gemm_ex hipblasGemmEx
#define hw_gemm_batched_ex hipblasGemmBatchedEx
#define hw_gemm_strided_batched_ex hipblasGemmStridedBatchedEx
#define hipblasGemmEx(...) hw_port::with_old_types(hipblasGemmEx)(__VA_ARGS__)
#define hipblasGemmBatchedEx(...) hw_port::with_old_types(hipblasGemmBatchedEx)(__VA_ARGS__)
#define hipblasGemmStridedBatchedEx(...)                                                           \
    hw_port::with_old_types(hipblasGemmStridedBatchedEx)(__VA_ARGS__)
#define hipblasAxpyEx(...) hw_port::with_old_types(hipblasAxpyEx)(__VA_ARGS__)
#define hipblasDotEx(...) hw_port::with_old_types(hipblasDotEx)(__VA_ARGS__)
#define hipblasNrm2Ex(...) hw_port::with_old_types(hipblasNrm2Ex)(__VA_ARGS__)
#define hipblasScalEx(...) hw_port::with_old_types(hipblasScalEx)(__VA_ARGS__)

#endif
#endif
