// Gives hipBLAS the types that cuBLAS has. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_BLAS_H
#define HW_SUPPORT_BLAS_H
#if (defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)) && __has_include(<hipblas/hipblas.h>)

// In ROCm 6 these select hipDataType, hipblasComputeType_t, hipComplex and __half. ROCm 7 has no
// others except __half. They must come before the first include of hipBLAS.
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
#include <stdlib.h>

#if hipblasVersionMajor >= 2
// hipBLAS refuses the compute types that allow or forbid shortcuts. The plain one serves for all.
static inline hipblasComputeType_t hw_compute_type(hipblasComputeType_t type) {
    switch (type) {
    case HIPBLAS_COMPUTE_16F_PEDANTIC:
        return HIPBLAS_COMPUTE_16F;
    case HIPBLAS_COMPUTE_32F_PEDANTIC:
    case HIPBLAS_COMPUTE_32F_FAST_16F:
    case HIPBLAS_COMPUTE_32F_FAST_16BF:
    case HIPBLAS_COMPUTE_32F_FAST_TF32:
        return HIPBLAS_COMPUTE_32F;
    case HIPBLAS_COMPUTE_64F_PEDANTIC:
        return HIPBLAS_COMPUTE_64F;
    case HIPBLAS_COMPUTE_32I_PEDANTIC:
        return HIPBLAS_COMPUTE_32I;
    default:
        return type;
    }
}

#ifdef __cplusplus
// cuBLAS still takes a data type for the compute type, as it did before CUDA 11.
extern "C++" inline hipblasComputeType_t hw_compute_type(hipDataType type) {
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
#endif

// hipBLAS multiplies bytes only into integers. For a result in floats they are widened on the host
// first. A complex number has two parts.
static inline hipError_t hw_widen_bytes(float **wide, const void *bytes, int parts, int rows,
                                        int columns, int leading, hipStream_t stream) {
    size_t count = rows > 0 && columns > 0 ? ((size_t)(columns - 1) * leading + rows) * parts : 0;
    float *staged = (float *)malloc(count * (sizeof(float) + 1) + 1);
    if (!staged)
        return hipErrorOutOfMemory;
    signed char *narrow = (signed char *)(staged + count);
    hipError_t error = hipMemcpyWithStream(narrow, bytes, count, hipMemcpyDefault, stream);
    for (size_t i = 0; error == hipSuccess && i < count; i++)
        staged[i] = narrow[i];
    if (error == hipSuccess)
        error = hipMalloc((void **)wide, (count + 1) * sizeof(float));
    if (error == hipSuccess)
        error = hipMemcpyWithStream(*wide, staged, count * sizeof(float), hipMemcpyDefault, stream);
    free(staged);
    return error;
}

// How many parts the operands' elements have if they must be widened, else 0.
static inline int hw_parts_to_widen(hipDataType a, hipDataType b, hipDataType c) {
    if (a == HIP_C_8I && b == a && c == HIP_C_32F)
        return 2;
    return a == HIP_R_8I && b == a && c == HIP_R_32F;
}

static inline hipblasStatus_t
hw_gemm_ex(hipblasHandle_t handle, hipblasOperation_t a_op, hipblasOperation_t b_op, int m, int n,
           int k, const void *alpha, const void *a, hipDataType a_type, int lda, const void *b,
           hipDataType b_type, int ldb, const void *beta, void *c, hipDataType c_type, int ldc,
           hipblasComputeType_t compute, hipblasGemmAlgo_t algorithm) {
    int parts = hw_parts_to_widen(a_type, b_type, c_type);
    if (!parts || lda < 1 || ldb < 1)
        return hipblasGemmEx(handle, a_op, b_op, m, n, k, alpha, a, a_type, lda, b, b_type, ldb,
                             beta, c, c_type, ldc, compute, algorithm);
    int turns_a = a_op != HIPBLAS_OP_N, turns_b = b_op != HIPBLAS_OP_N;
    float *x = NULL, *y = NULL;
    hipStream_t stream;
    hipblasStatus_t status = hipblasGetStream(handle, &stream);
    if (status != HIPBLAS_STATUS_SUCCESS)
        return status;
    if (hw_widen_bytes(&x, a, parts, turns_a ? k : m, turns_a ? m : k, lda, stream) != hipSuccess ||
        hw_widen_bytes(&y, b, parts, turns_b ? n : k, turns_b ? k : n, ldb, stream) != hipSuccess)
        status = HIPBLAS_STATUS_EXECUTION_FAILED;
    else
        status = hipblasGemmEx(handle, a_op, b_op, m, n, k, alpha, x, c_type, lda, y, c_type, ldb,
                               beta, c, c_type, ldc, compute, algorithm);
    (void)hipStreamSynchronize(stream), (void)hipFree(x), (void)hipFree(y);
    return status;
}

static inline hipblasStatus_t
hw_gemm_strided_batched_ex(hipblasHandle_t handle, hipblasOperation_t a_op, hipblasOperation_t b_op,
                           int m, int n, int k, const void *alpha, const void *a,
                           hipDataType a_type, int lda, long long a_step, const void *b,
                           hipDataType b_type, int ldb, long long b_step, const void *beta, void *c,
                           hipDataType c_type, int ldc, long long c_step, int count,
                           hipblasComputeType_t compute, hipblasGemmAlgo_t algorithm) {
    int parts = hw_parts_to_widen(a_type, b_type, c_type);
    if (!parts || count < 0)
        return hipblasGemmStridedBatchedEx(handle, a_op, b_op, m, n, k, alpha, a, a_type, lda,
                                           a_step, b, b_type, ldb, b_step, beta, c, c_type, ldc,
                                           c_step, count, compute, algorithm);
    hipblasStatus_t status = HIPBLAS_STATUS_SUCCESS;
    for (long long i = 0; i < count && status == HIPBLAS_STATUS_SUCCESS; i++)
        status =
            hw_gemm_ex(handle, a_op, b_op, m, n, k, alpha, (const char *)a + i * a_step * parts,
                       a_type, lda, (const char *)b + i * b_step * parts, b_type, ldb, beta,
                       (float *)c + i * c_step * parts, c_type, ldc, compute, algorithm);
    return status;
}

static inline hipblasStatus_t
hw_gemm_batched_ex(hipblasHandle_t handle, hipblasOperation_t a_op, hipblasOperation_t b_op, int m,
                   int n, int k, const void *alpha, const void **a, hipDataType a_type, int lda,
                   const void **b, hipDataType b_type, int ldb, const void *beta, void **c,
                   hipDataType c_type, int ldc, int count, hipblasComputeType_t compute,
                   hipblasGemmAlgo_t algorithm) {
    if (!hw_parts_to_widen(a_type, b_type, c_type) || count < 0)
        return hipblasGemmBatchedEx(handle, a_op, b_op, m, n, k, alpha, a, a_type, lda, b, b_type,
                                    ldb, beta, c, c_type, ldc, count, compute, algorithm);
    hipStream_t stream;
    hipblasStatus_t status = hipblasGetStream(handle, &stream);
    for (int i = 0; i < count && status == HIPBLAS_STATUS_SUCCESS; i++) {
        void *x, *y, *z;
        if (hipMemcpyWithStream(&x, a + i, sizeof x, hipMemcpyDefault, stream) != hipSuccess ||
            hipMemcpyWithStream(&y, b + i, sizeof y, hipMemcpyDefault, stream) != hipSuccess ||
            hipMemcpyWithStream(&z, c + i, sizeof z, hipMemcpyDefault, stream) != hipSuccess)
            return HIPBLAS_STATUS_EXECUTION_FAILED;
        status = hw_gemm_ex(handle, a_op, b_op, m, n, k, alpha, x, a_type, lda, y, b_type, ldb,
                            beta, z, c_type, ldc, compute, algorithm);
    }
    return status;
}
#endif

// cublasSgemmEx and cublasCgemmEx.
#define hw_float_gemm_ex(...) hw_gemm_ex(__VA_ARGS__, HIPBLAS_COMPUTE_32F, HIPBLAS_GEMM_DEFAULT)

#if hipblasVersionMajor * 100 + hipblasVersionMinor >= 201
// hipBLAS refuses cuBLAS's math modes, and its default is as exact as any of them asks. Each
// handle's mode is kept here for the program to read back, in a list that only grows.
typedef struct hw_math_mode {
    hipblasHandle_t handle;
    int mode;
    struct hw_math_mode *next;
} hw_math_mode;
extern hw_math_mode *hw_math_modes;
__attribute__((weak)) hw_math_mode *hw_math_modes = NULL;

static inline hw_math_mode *hw_math_mode_of(hipblasHandle_t handle) {
    hw_math_mode *entry = __atomic_load_n(&hw_math_modes, __ATOMIC_ACQUIRE);
    while (entry && entry->handle != handle)
        entry = entry->next;
    return entry;
}

static inline hipblasStatus_t hw_set_math_mode(hipblasHandle_t handle, hipblasMath_t mode) {
    hipblasStatus_t status = hipblasSetMathMode(handle, HIPBLAS_DEFAULT_MATH);
    hw_math_mode *entry = hw_math_mode_of(handle);
    if (status != HIPBLAS_STATUS_SUCCESS)
        return status;
    if (!entry) {
        if (!(entry = (hw_math_mode *)calloc(1, sizeof *entry)))
            return HIPBLAS_STATUS_ALLOC_FAILED;
        entry->handle = handle;
        while (!__atomic_compare_exchange_n(&hw_math_modes, &entry->next, entry, 0,
                                            __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
        }
    }
    entry->mode = mode;
    return status;
}

static inline hipblasStatus_t hw_get_math_mode(hipblasHandle_t handle, hipblasMath_t *mode) {
    hipblasStatus_t status = hipblasGetMathMode(handle, mode);
    if (status == HIPBLAS_STATUS_SUCCESS && hw_math_mode_of(handle))
        *mode = (hipblasMath_t)hw_math_mode_of(handle)->mode;
    return status;
}

// The next handle may get the same address.
static inline hipblasStatus_t hw_blas_destroy(hipblasHandle_t handle) {
    if (hw_math_mode_of(handle))
        hw_math_mode_of(handle)->mode = HIPBLAS_DEFAULT_MATH;
    return hipblasDestroy(handle);
}
#else
#define hw_blas_destroy hipblasDestroy
#endif

#endif
#endif
