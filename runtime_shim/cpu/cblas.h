/* The cpu back end's BLAS: entries of its hw_backend table. The system's CBLAS is loaded on first
 * use; with none, cblas_open returns HW_ERROR_UNSUPPORTED. */
#pragma once

#include "../backend.h"

hw_status cblas_open(void *stream, void **handle);
hw_status cblas_close(void *handle);
hw_status cblas_multiply(void *stream, void *handle, const hw_gemm_args *args);
