// cuBLAS and hipBLAS through OpenBLAS. Their C interfaces are the same except for the numbers of
// enumerators, so one function serves both. blas.c has handles and transfers, blas_products.c GEMM
// in all its forms and gemv, and blas_vectors.c the routines that programs use around those. The
// models of the other libraries share its helpers.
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

// Defines one function for a library of each vendor's.
#define BOTH(cuda, hip, ...)                                                                       \
    int cuda(__VA_ARGS__);                                                                         \
    int hip(__VA_ARGS__) __attribute__((alias(#cuda)));                                            \
    int cuda(__VA_ARGS__)

// Calls `X(letter, element)` for each type that LAPACK has.
#define EACH_LAPACK_TYPE(X) X(S, FLOAT) X(D, DOUBLE) X(C, COMPLEX) X(Z, DOUBLE_COMPLEX)

#pragma GCC visibility push(hidden)

typedef struct {
    int device_was, threads;
} hw_blas_call;

// A routine runs at once, after the work of its handle's stream, and to the end of the block.
#define HW_BLAS_CALL(handle)                                                                       \
    __attribute__((cleanup(hw_end_blas))) hw_blas_call call = hw_begin_blas(handle)
hw_blas_call hw_begin_blas(const hw_blas *handle);
void hw_end_blas(const hw_blas_call *call);

// Any library's handle is an hw_blas.
int hw_blas_create(hw_blas **handle, bool is_amd);

// The library's status for a bad argument.
int hw_blas_invalid_value(bool is_amd);

// A function of OpenBLAS, which is loaded when it is first needed. Ends the program without it.
void *hw_cblas(const char *name);

// Such as "dpotrf_" for "potrf". Its arguments are pointers, and then the lengths of its letters.
typedef void hw_fortran(const void *, ...);
hw_fortran *hw_lapack(hw_element type, const char *name);

// The letter for an enumerator of cuBLAS's, which count from 0, or of hipBLAS's.
const char *hw_operation_letter(int operation);
const char *hw_triangle_letter(int fill_mode);

// From cudaDataType, hipDataType or hipblasDatatype_t. Ends the program for another type.
hw_element hw_element_of(int type);
size_t hw_element_size(hw_element type);
double complex hw_read_element(hw_element type, const void *data, size_t index);
void hw_write_real(hw_element type, void *data, size_t index, double value);

// Ends the program with a fault that names `what`, unless the range is device memory.
void hw_blas_check(const char *what, const void *data, size_t size);
// Tells `verify` of results.
void hw_blas_wrote(hw_element type, void *data, size_t count);
// The same two for a column-major matrix.
void hw_check_matrix(const char *what, hw_element type, const void *data, size_t rows,
                     size_t columns, size_t leading);
void hw_wrote_matrix(hw_element type, void *data, size_t rows, size_t columns, size_t leading);

#pragma GCC visibility pop

#endif
