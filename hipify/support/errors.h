// CUDA's last error, which outlasts later calls that succeed. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_ERRORS_H
#define HW_SUPPORT_ERRORS_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime_api.h>

// Before ROCm 7 every call overwrites the last error. hw_keep_error puts it aside first.
#ifdef __cplusplus
extern "C++" inline hipError_t *hw_kept_error() {
#else
static inline hipError_t *hw_kept_error(void) {
#endif
    static __thread hipError_t kept;
    return &kept;
}

static inline hipError_t hw_peek_at_last_error(void) {
    hipError_t error = hipPeekAtLastError();
    return error != hipSuccess && error != hipErrorNotReady ? error : *hw_kept_error();
}

static inline void hw_keep_error(void) {
    *hw_kept_error() = hw_peek_at_last_error();
}

static inline hipError_t hw_get_last_error(void) {
    hipError_t error = hw_peek_at_last_error();
    (void)hipGetLastError();
    *hw_kept_error() = hipSuccess;
    return error;
}

#endif
#endif
