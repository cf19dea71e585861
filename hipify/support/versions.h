// The libraries report the numbers that CUDART_VERSION, CUFFT_VERSION and the rest have in a port.
// Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_VERSIONS_H
#define HW_SUPPORT_VERSIONS_H
#include "sides.h"
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>

static inline HW_ON_BOTH_SIDES hipError_t hw_get_cuda_version(int *version) {
    return version ? (*version = 13000, hipSuccess) : hipErrorInvalidValue;
}
#define hw_cuda_version() ((size_t)13000)
#define hw_blas_version() ((size_t)130100)
#define hw_dnn_version() ((size_t)91900)

// clang-format off
#define HW_ANSWER(version, number, success) __extension__({ *(version) = number; success; })
#define hw_blas_get_version(handle, version) HW_ANSWER(((void)(handle), version), 130100, HIPBLAS_STATUS_SUCCESS)
#define hw_fft_get_version(version) HW_ANSWER(version, 12000, HIPFFT_SUCCESS)
#define hw_random_get_version(version) HW_ANSWER(version, 10400, HIPRAND_STATUS_SUCCESS)
#define hw_solver_get_version(version) HW_ANSWER(version, 12004, HIPSOLVER_STATUS_SUCCESS)
#define hw_sparse_get_version(handle, version) HW_ANSWER(((void)(handle), version), 12603, HIPSPARSE_STATUS_SUCCESS)

// Many programs have macros that are named like CUDA's three parts, so these exist only in the call.
#define HW_VERSION_PART(part, value, major, minor, patch, success)                                 \
    __extension__({                                                                                \
        enum { MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL };                                        \
        const int hw_parts[] = {major, minor, patch};                                              \
        *(value) = hw_parts[part];                                                                 \
        success;                                                                                   \
    })
#define hw_blas_get_property(part, value) HW_VERSION_PART(part, value, 13, 1, 0, HIPBLAS_STATUS_SUCCESS)
#define hw_dnn_get_property(part, value) HW_VERSION_PART(part, value, 9, 19, 0, miopenStatusSuccess)
#define hw_fft_get_property(part, value) HW_VERSION_PART(part, value, 12, 0, 0, HIPFFT_SUCCESS)
#define hw_random_get_property(part, value) HW_VERSION_PART(part, value, 10, 4, 0, HIPRAND_STATUS_SUCCESS)
#define hw_solver_get_property(part, value) HW_VERSION_PART(part, value, 12, 0, 4, HIPSOLVER_STATUS_SUCCESS)
#define hw_sparse_get_property(part, value) HW_VERSION_PART(part, value, 12, 6, 3, HIPSPARSE_STATUS_SUCCESS)
// clang-format on

#endif
#endif
