#include "emulator/runtime/blas.h"

#include "emulator/runtime/halves.h"

#include <dlfcn.h>

int hw_blas_invalid_value(bool is_amd) {
    return is_amd ? 3 : 7;
}

size_t hw_element_size(hw_element type) {
    return (const size_t[]){2, 2, 4, 8, 8, 16, 1, 4}[type];
}

void *hw_cblas(const char *name) {
    static void *library;
    library = library ? library : dlopen("libopenblas.so.0", RTLD_NOW);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        hw_fail(HW_STATUS_UNMODELLED, NULL, NULL, "the vendors' libraries need OpenBLAS: %s",
                dlerror());
    return function;
}

// OpenBLAS's own threads could not read device memory.
hw_blas_call hw_begin_blas(const hw_blas *handle) {
    hw_note_library_call();
    if (hw_emu_handle_is_live(handle) && hw_emu_capture_of(handle->stream).graph)
        hw_emu_stop_unmodelled("a library's routine other than GEMM, in a graph,");
    if (hw_emu_handle_is_live(handle))
        hw_emu_complete(hw_emu_enqueue(handle->stream, (hw_work){0}));
    hw_blas_call call = {hw_open_device(), ((int (*)(void))hw_cblas("openblas_get_num_threads"))()};
    ((void (*)(int))hw_cblas("openblas_set_num_threads"))(1);
    return call;
}

void hw_end_blas(const hw_blas_call *call) {
    ((void (*)(int))hw_cblas("openblas_set_num_threads"))(call->threads);
    hw_close_device(&call->device_was);
}

// hipblasDatatype_t starts at 150.
hw_element hw_element_of(int type) {
    static const int numbers[][2] = {{2, 150}, {14, 168}, {0, 151}, {1, 152},
                                     {4, 154}, {5, 155},  {3, 160}, {10, 162}};
    for (hw_element e = 0; e < G_N_ELEMENTS(numbers); e++)
        if (type == numbers[e][0] || type == numbers[e][1])
            return e;
    hw_emu_stop_unmodelled("GEMM on this data type");
}

double complex hw_read_element(hw_element type, const void *data, size_t index) {
    switch (type) {
    case HALF:
        return hw_from_half(((const uint16_t *)data)[index]);
    case BFLOAT:
        return hw_from_bfloat(((const uint16_t *)data)[index]);
    case FLOAT:
        return ((const float *)data)[index];
    case DOUBLE:
        return ((const double *)data)[index];
    case COMPLEX:
        return ((const float complex *)data)[index];
    case DOUBLE_COMPLEX:
        return ((const double complex *)data)[index];
    case INT8:
        return ((const int8_t *)data)[index];
    default:
        return ((const int32_t *)data)[index];
    }
}

void hw_write_real(hw_element type, void *data, size_t index, double value) {
    if (type == HALF || type == BFLOAT)
        ((uint16_t *)data)[index] = type == HALF ? hw_to_half(value) : hw_to_bfloat(value);
    else if (type == FLOAT)
        ((float *)data)[index] = (float)value;
    else if (type == DOUBLE)
        ((double *)data)[index] = value;
    else
        ((int32_t *)data)[index] = (int32_t)(int64_t)value;
}

void hw_blas_check(const char *what, const void *data, size_t size) {
    if (size && !hw_region_holding(data, size))
        hw_fail(HW_STATUS_FAULT, NULL, NULL,
                "out-of-bounds access in a BLAS call: %s needs %zu bytes of device memory at %p",
                what, size, data);
}

void hw_blas_wrote(hw_element type, void *data, size_t count) {
    static const hw_type element_tags[] = {HW_TYPE_HALF,   HW_TYPE_BFLOAT, HW_TYPE_FLOAT,
                                           HW_TYPE_DOUBLE, HW_TYPE_FLOAT,  HW_TYPE_DOUBLE,
                                           HW_TYPE_INT8,   HW_TYPE_INT32};
    hw_set_tags(data, count * hw_element_size(type), element_tags[type]);
    hw_credit_library(data, count * hw_element_size(type));
    hw_note_library_write(data);
}

void hw_check_matrix(const char *what, hw_element type, const void *data, size_t rows,
                     size_t columns, size_t leading) {
    if (rows && columns)
        hw_blas_check(what, data, ((columns - 1) * leading + rows) * hw_element_size(type));
}

void hw_wrote_matrix(hw_element type, void *data, size_t rows, size_t columns, size_t leading) {
    for (size_t column = 0; rows && column < columns; column++)
        hw_blas_wrote(type, (char *)data + column * leading * hw_element_size(type), rows);
}

hw_fortran *hw_lapack(hw_element type, const char *name) {
    g_autofree char *symbol = g_strdup_printf("%c%s_", "sdcz"[type - FLOAT], name);
    return (hw_fortran *)hw_cblas(symbol);
}

const char *hw_operation_letter(int operation) {
    return operation == 0 || operation == 111   ? "N"
           : operation == 1 || operation == 112 ? "T"
                                                : "C";
}

const char *hw_triangle_letter(int fill_mode) {
    return fill_mode == 0 || fill_mode == 122 ? "L" : "U";
}

int hw_blas_create(hw_blas **handle, bool is_amd) {
    if (handle)
        (*handle = hw_emu_handle_new(sizeof **handle))->is_amd = is_amd;
    return handle ? SUCCESS : hw_blas_invalid_value(is_amd);
}

int cublasCreate_v2(hw_blas **handle) {
    return hw_blas_create(handle, false);
}

int hipblasCreate(hw_blas **handle) {
    return hw_blas_create(handle, true);
}

BLAS(Destroy, hw_blas *h) {
    return hw_emu_handle_free(h) ? SUCCESS : NOT_INITIALIZED;
}

BLAS(SetWorkspace, hw_blas *h) {
    return hw_emu_handle_is_live(h) ? SUCCESS : NOT_INITIALIZED;
}

BLAS(SetAtomicsMode, hw_blas *h) {
    return cublasSetWorkspace(h);
}

// A call can read both kinds of memory, so the pointer mode changes nothing.
#define SETTING(name, Type, field)                                                                 \
    BLAS(Set##name, hw_blas *h, Type value) {                                                      \
        return hw_emu_handle_is_live(h) ? (h->field = value, SUCCESS) : NOT_INITIALIZED;           \
    }                                                                                              \
    BLAS(Get##name, hw_blas *h, Type *value) {                                                     \
        return hw_emu_handle_is_live(h) ? (*value = h->field, SUCCESS) : NOT_INITIALIZED;          \
    }

SETTING(Stream, void *, stream)
SETTING(PointerMode, int, pointer_mode)

// hipBLAS takes its default and a mode of its own, and none of cuBLAS's.
BLAS(SetMathMode, hw_blas *h, int mode) {
    if (!hw_emu_handle_is_live(h))
        return NOT_INITIALIZED;
    return h->is_amd && mode > 1 ? AMD_NOT_SUPPORTED : (h->math_mode = mode, SUCCESS);
}

BLAS(GetMathMode, hw_blas *h, int *mode) {
    return hw_emu_handle_is_live(h) ? (*mode = h->math_mode, SUCCESS) : NOT_INITIALIZED;
}

static int copy_matrix(int rows, int columns, size_t size, void *from, int from_leading, void *to,
                       int to_leading, int failure) {
    return rows < 0 || columns < 0 ||
                   hw_emu_memory_copy(NULL, false, (hw_rows){to, to_leading * size, false},
                                      (hw_rows){from, from_leading * size, false}, rows * size,
                                      columns)
               ? failure
               : SUCCESS;
}

#define TRANSFERS(prefix, direction, failure)                                                      \
    int prefix##direction##Matrix(int rows, int columns, int size, void *from, int from_leading,   \
                                  void *to, int to_leading) {                                      \
        return copy_matrix(rows, columns, size, from, from_leading, to, to_leading, failure);      \
    }                                                                                              \
    int prefix##direction##Vector(int n, int size, void *from, int from_step, void *to,            \
                                  int to_step) {                                                   \
        return copy_matrix(1, n, size, from, from_step, to, to_step, failure);                     \
    }

TRANSFERS(cublas, Set, 11)
TRANSFERS(cublas, Get, 11)
TRANSFERS(hipblas, Set, 4)
TRANSFERS(hipblas, Get, 4)

const char *cublasGetStatusString(int status) {
    return status == SUCCESS ? "success"
           : status == NOT_INITIALIZED
               ? "the library was not initialized"
               : "an unsupported value or parameter was passed to the function";
}

const char *cublasGetStatusName(int status) {
    return status == SUCCESS           ? "CUBLAS_STATUS_SUCCESS"
           : status == NOT_INITIALIZED ? "CUBLAS_STATUS_NOT_INITIALIZED"
                                       : "CUBLAS_STATUS_INVALID_VALUE";
}

const char *hipblasStatusToString(int status) {
    return status == SUCCESS           ? "HIPBLAS_STATUS_SUCCESS"
           : status == NOT_INITIALIZED ? "HIPBLAS_STATUS_NOT_INITIALIZED"
                                       : "HIPBLAS_STATUS_INVALID_VALUE";
}
