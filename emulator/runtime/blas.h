// cuBLAS and hipBLAS through OpenBLAS. Their C interfaces are the same except for the numbers of
// enumerators, so one function serves both. blas.c has handles and transfers, blas_products.c GEMM
// in all its forms and gemv, and blas_vectors.c the routines that programs use around those.
#ifndef HW_EMULATOR_RUNTIME_BLAS_H
#define HW_EMULATOR_RUNTIME_BLAS_H

#include "emulator/runtime/runtime.h"

#include <complex.h>

enum { SUCCESS, NOT_INITIALIZED, AMD_NOT_SUPPORTED = 7 };

typedef enum { HALF, BFLOAT, FLOAT, DOUBLE, COMPLEX, DOUBLE_COMPLEX, INT8, INT32 } hw_element;

typedef struct {
    bool is_amd;
    void *stream;
    int pointer_mode, math_mode;
} hw_blas;

// Defines cublasNAME, cublasNAME_v2, hipblasNAME and hipblasNAME_v2.
#define BLAS(name, ...)                                                                            \
    int cublas##name(__VA_ARGS__);                                                                 \
    int cublas##name##_v2(__VA_ARGS__) __attribute__((alias("cublas" #name)));                     \
    int hipblas##name(__VA_ARGS__) __attribute__((alias("cublas" #name)));                         \
    int hipblas##name##_v2(__VA_ARGS__) __attribute__((alias("cublas" #name)));                    \
    int cublas##name(__VA_ARGS__)

#pragma GCC visibility push(hidden)

typedef struct {
    int device_was, threads;
} hw_blas_call;

// A routine runs at once, after the work of its handle's stream, and to the end of the block.
#define HW_BLAS_CALL(handle)                                                                       \
    __attribute__((cleanup(hw_end_blas))) hw_blas_call call = hw_begin_blas(handle)
hw_blas_call hw_begin_blas(const hw_blas *handle);
void hw_end_blas(const hw_blas_call *call);

// The library's status for a bad argument.
int hw_blas_invalid_value(bool is_amd);

// A function of OpenBLAS, which is loaded when it is first needed. Ends the program without it.
void *hw_cblas(const char *name);

// From cudaDataType, hipDataType or hipblasDatatype_t. Ends the program for another type.
hw_element hw_element_of(int type);
size_t hw_element_size(hw_element type);
double complex hw_read_element(hw_element type, const void *data, size_t index);
void hw_write_real(hw_element type, void *data, size_t index, double value);

// Ends the program with a fault that names `what`, unless the range is device memory.
void hw_blas_check(const char *what, const void *data, size_t size);
// Tells `verify` of results.
void hw_blas_wrote(hw_element type, void *data, size_t count);

#pragma GCC visibility pop

#endif
