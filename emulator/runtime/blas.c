// cuBLAS and hipBLAS through OpenBLAS, which is loaded when it is first needed: GEMM in all its
// forms, and the few other routines that programs use around it. Their C interfaces are the same
// but for the numbers of enumerators, which do not overlap, so one function serves both.
#include "emulator/runtime/halves.h"
#include "emulator/runtime/runtime.h"

#include <complex.h>
#include <dlfcn.h>
#include <string.h>

enum { SUCCESS, NOT_INITIALIZED };
enum { CBLAS_COLUMNS = 102, CBLAS_PLAIN = 111, CBLAS_CONJUGATE = 113 };

typedef enum { HALF, BFLOAT, FLOAT, DOUBLE, COMPLEX, DOUBLE_COMPLEX, INT8, INT32 } element;

static const size_t element_sizes[] = {2, 2, 4, 8, 8, 16, 1, 4};
static const hw_type element_tags[] = {HW_TYPE_HALF,  HW_TYPE_BFLOAT, HW_TYPE_FLOAT, HW_TYPE_DOUBLE,
                                       HW_TYPE_FLOAT, HW_TYPE_DOUBLE, HW_TYPE_INT8,  HW_TYPE_INT32};

typedef struct {
    int invalid_value; // 7 in cuBLAS, 3 in hipBLAS
    void *stream;
    int pointer_mode, math_mode;
} blas_handle;

typedef struct {
    char *data; // an array of pointers if the product is `indirect`
    element type;
    int leading;
    int64_t stride;
} matrix;

typedef struct {
    int a_operation, b_operation, m, n, k;
    const void *alpha, *beta;
    element scalar;
    matrix a, b, c;
    int count;
    bool indirect;
} product;

static void *cblas(const char *name) {
    static void *library;
    library = library ? library : dlopen("libopenblas.so.0", RTLD_NOW);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function)
        hw_fail(HW_STATUS_UNMODELLED, NULL, NULL, "cuBLAS and hipBLAS need OpenBLAS: %s",
                dlerror());
    return function;
}

// From cudaDataType and hipDataType, or from hipblasDatatype_t, which starts at 150.
static element element_of(int type) {
    static const int numbers[][2] = {{2, 150}, {14, 168}, {0, 151}, {1, 152},
                                     {4, 154}, {5, 155},  {3, 160}, {10, 162}};
    for (element e = 0; e < G_N_ELEMENTS(numbers); e++)
        if (type == numbers[e][0] || type == numbers[e][1])
            return e;
    hw_emu_stop_unmodelled("GEMM on this data type");
}

// The type of alpha and beta. cublasComputeType_t starts at 64, hipblasComputeType_t at 0.
static element scalar_of(int compute, element result, bool amd) {
    if (result == DOUBLE || result == COMPLEX || result == DOUBLE_COMPLEX || result == INT32)
        return result;
    bool in_halves =
        compute == 150 || (amd ? compute <= 1 : compute == 64 || compute == 65 || compute == 2);
    return in_halves ? HALF : FLOAT;
}

static double complex read_element(element type, const void *data, size_t index) {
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

static void write_real(element type, void *data, size_t index, double value) {
    if (type == HALF || type == BFLOAT)
        ((uint16_t *)data)[index] = type == HALF ? hw_to_half(value) : hw_to_bfloat(value);
    else if (type == FLOAT)
        ((float *)data)[index] = (float)value;
    else if (type == DOUBLE)
        ((double *)data)[index] = value;
    else
        ((int32_t *)data)[index] = (int32_t)(int64_t)value;
}

static void check_extent(const char *what, const void *data, size_t size) {
    if (size && !hw_region_holding(data, size))
        hw_fail(HW_STATUS_FAULT, NULL, NULL,
                "out-of-bounds access in a BLAS call: %s needs %zu bytes of device memory at %p",
                what, size, data);
}

static matrix member(const product *p, matrix whole, int index, int rows, int columns,
                     const char *name) {
    if (p->indirect)
        check_extent("an array of matrices", whole.data, p->count * sizeof(char *));
    whole.data = p->indirect
                     ? ((char **)whole.data)[index]
                     : whole.data + index * whole.stride * (int64_t)element_sizes[whole.type];
    if (rows && columns)
        check_extent(name, whole.data,
                     ((size_t)(columns - 1) * whole.leading + rows) * element_sizes[whole.type]);
    return whole;
}

typedef struct {
    int rows, columns;
} shape;

static shape stored_shape(int operation, int rows, int columns) {
    return operation == CBLAS_PLAIN ? (shape){rows, columns} : (shape){columns, rows};
}

static void call_gemm(const product *p, matrix a, matrix b, matrix c) {
    double complex alpha = read_element(p->scalar, p->alpha, 0),
                   beta = read_element(p->scalar, p->beta, 0);
#define GEMM(name, Scalar, alpha, beta)                                                            \
    ((void (*)(int, int, int, int, int, int, Scalar, void *, int, void *, int, Scalar, void *,     \
               int))cblas(name))(CBLAS_COLUMNS, p->a_operation, p->b_operation, p->m, p->n, p->k,  \
                                 alpha, a.data, a.leading, b.data, b.leading, beta, c.data,        \
                                 c.leading)
    if (c.type == FLOAT)
        GEMM("cblas_sgemm", float, (float)creal(alpha), (float)creal(beta));
    else if (c.type == DOUBLE)
        GEMM("cblas_dgemm", double, creal(alpha), creal(beta));
    else
        GEMM(c.type == COMPLEX ? "cblas_cgemm" : "cblas_zgemm", const void *, p->alpha, p->beta);
}

static matrix widened(matrix m, shape size) {
    double *wide = g_new(double, (size_t)size.rows *size.columns + 1);
    for (size_t column = 0; column < (size_t)size.columns; column++)
        for (size_t row = 0; row < (size_t)size.rows; row++)
            wide[column * size.rows + row] =
                creal(read_element(m.type, m.data, column * m.leading + row));
    return (matrix){(char *)wide, DOUBLE, MAX(size.rows, 1), 0};
}

// Types that OpenBLAS lacks go through doubles, and are rounded once.
static void multiply_widened(const product *p, matrix a, matrix b, matrix c) {
    matrix wide[] = {widened(a, stored_shape(p->a_operation, p->m, p->k)),
                     widened(b, stored_shape(p->b_operation, p->k, p->n)),
                     widened(c, (shape){p->m, p->n})};
    call_gemm(p, wide[0], wide[1], wide[2]);
    for (size_t column = 0; column < (size_t)p->n; column++)
        for (size_t row = 0; row < (size_t)p->m; row++)
            write_real(c.type, c.data, column * c.leading + row,
                       ((double *)wide[2].data)[column * p->m + row]);
    for (size_t i = 0; i < G_N_ELEMENTS(wide); i++)
        g_free(wide[i].data);
}

static void note_written(element type, void *data, size_t count) {
    hw_set_tags(data, count * element_sizes[type], element_tags[type]);
    hw_note_library_write(data);
}

static int multiply(const blas_handle *handle, product p) {
    if (!hw_emu_handle_is_live(handle))
        return NOT_INITIALIZED;
    int offset = handle->invalid_value == 7 ? CBLAS_PLAIN : 0;
    p.a_operation += offset, p.b_operation += offset;
    shape a = stored_shape(p.a_operation, p.m, p.k), b = stored_shape(p.b_operation, p.k, p.n);
    if (MIN(p.a_operation, p.b_operation) < CBLAS_PLAIN ||
        MAX(p.a_operation, p.b_operation) > CBLAS_CONJUGATE || p.m < 0 || p.n < 0 || p.k < 0 ||
        p.count < 0 || p.a.leading < MAX(a.rows, 1) || p.b.leading < MAX(b.rows, 1) ||
        p.c.leading < MAX(p.m, 1) || !p.alpha || !p.beta)
        return handle->invalid_value;
    bool native = p.a.type == p.c.type && p.b.type == p.c.type && p.c.type >= FLOAT &&
                  p.c.type <= DOUBLE_COMPLEX;
    if (!native && (p.c.type == COMPLEX || p.c.type == DOUBLE_COMPLEX || p.c.type == INT8))
        hw_emu_stop_unmodelled("GEMM on this mix of data types");
    for (int i = 0; p.m && p.n && i < p.count; i++) {
        matrix c = member(&p, p.c, i, p.m, p.n, "C");
        (native ? call_gemm : multiply_widened)(&p, member(&p, p.a, i, a.rows, a.columns, "A"),
                                                member(&p, p.b, i, b.rows, b.columns, "B"), c);
        for (size_t column = 0; column < (size_t)p.n; column++)
            note_written(c.type, c.data + column * c.leading * element_sizes[c.type], p.m);
    }
    return SUCCESS;
}

// Defines cublasNAME, cublasNAME_v2, hipblasNAME and hipblasNAME_v2.
#define BLAS(name, ...)                                                                            \
    int cublas##name(__VA_ARGS__);                                                                 \
    int cublas##name##_v2(__VA_ARGS__) __attribute__((alias("cublas" #name)));                     \
    int hipblas##name(__VA_ARGS__) __attribute__((alias("cublas" #name)));                         \
    int hipblas##name##_v2(__VA_ARGS__) __attribute__((alias("cublas" #name)));                    \
    int cublas##name(__VA_ARGS__)

#define PRODUCT_HEAD const blas_handle *h, int ta, int tb, int m, int n, int k, const void *alpha

#define TYPED_GEMM(letter, type)                                                                   \
    BLAS(letter##gemmStridedBatched, PRODUCT_HEAD, void *a, int lda, int64_t sa, void *b, int ldb, \
         int64_t sb, const void *beta, void *c, int ldc, int64_t sc, int count) {                  \
        return multiply(h, (product){ta,                                                           \
                                     tb,                                                           \
                                     m,                                                            \
                                     n,                                                            \
                                     k,                                                            \
                                     alpha,                                                        \
                                     beta,                                                         \
                                     type,                                                         \
                                     {a, type, lda, sa},                                           \
                                     {b, type, ldb, sb},                                           \
                                     {c, type, ldc, sc},                                           \
                                     count,                                                        \
                                     false});                                                      \
    }                                                                                              \
    BLAS(letter##gemm, PRODUCT_HEAD, void *a, int lda, void *b, int ldb, const void *beta,         \
         void *c, int ldc) {                                                                       \
        return cublas##letter##gemmStridedBatched(h, ta, tb, m, n, k, alpha, a, lda, 0, b, ldb, 0, \
                                                  beta, c, ldc, 0, 1);                             \
    }                                                                                              \
    BLAS(letter##gemmBatched, PRODUCT_HEAD, void *a, int lda, void *b, int ldb, const void *beta,  \
         void *c, int ldc, int count) {                                                            \
        return multiply(h, (product){ta,                                                           \
                                     tb,                                                           \
                                     m,                                                            \
                                     n,                                                            \
                                     k,                                                            \
                                     alpha,                                                        \
                                     beta,                                                         \
                                     type,                                                         \
                                     {a, type, lda, 0},                                            \
                                     {b, type, ldb, 0},                                            \
                                     {c, type, ldc, 0},                                            \
                                     count,                                                        \
                                     true});                                                       \
    }

TYPED_GEMM(H, HALF)
TYPED_GEMM(S, FLOAT)
TYPED_GEMM(D, DOUBLE)
TYPED_GEMM(C, COMPLEX)
TYPED_GEMM(Z, DOUBLE_COMPLEX)

static int multiply_mixed(const blas_handle *handle, product p, int compute) {
    if (hw_emu_handle_is_live(handle))
        p.scalar = scalar_of(compute, p.c.type, handle->invalid_value != 7);
    return multiply(handle, p);
}

#define MIXED_PRODUCT(sa, sb, sc, count, indirect)                                                 \
    (product) {                                                                                    \
        ta, tb, m, n, k, alpha, beta, FLOAT, {a, element_of(a_type), lda, sa},                     \
            {b, element_of(b_type), ldb, sb}, {c, element_of(c_type), ldc, sc}, count, indirect    \
    }

#define MIXED_MATRICES                                                                             \
    void *a, int a_type, int lda, void *b, int b_type, int ldb, const void *beta, void *c,         \
        int c_type, int ldc

BLAS(GemmEx, PRODUCT_HEAD, MIXED_MATRICES, int compute) {
    return multiply_mixed(h, MIXED_PRODUCT(0, 0, 0, 1, false), compute);
}

BLAS(SgemmEx, PRODUCT_HEAD, MIXED_MATRICES) {
    return multiply(h, MIXED_PRODUCT(0, 0, 0, 1, false));
}

BLAS(GemmBatchedEx, PRODUCT_HEAD, MIXED_MATRICES, int count, int compute) {
    return multiply_mixed(h, MIXED_PRODUCT(0, 0, 0, count, true), compute);
}

BLAS(GemmStridedBatchedEx, PRODUCT_HEAD, void *a, int a_type, int lda, int64_t sa, void *b,
     int b_type, int ldb, int64_t sb, const void *beta, void *c, int c_type, int ldc, int64_t sc,
     int count, int compute) {
    return multiply_mixed(h, MIXED_PRODUCT(sa, sb, sc, count, false), compute);
}

// y = alpha * op(A) * x + beta * y, as the row y' = alpha * x' * op(A)' + beta * y'.
static int multiply_vector(const blas_handle *h, element type, int operation, int m, int n,
                           const void *alpha, matrix a, matrix x, const void *beta, matrix y) {
    if (x.leading < 0 || y.leading < 0)
        hw_emu_stop_unmodelled("gemv with a negative increment");
    int plain = operation < CBLAS_PLAIN ? 0 : CBLAS_PLAIN;
    shape size = operation == plain ? (shape){m, n} : (shape){n, m};
    return multiply(h, (product){plain, plain + (operation == plain), 1, size.rows, size.columns,
                                 alpha, beta, type, x, a, y, 1, false});
}

static int check_vectors(const blas_handle *h, element type, int n, const void *x, int x_step,
                         const void *y, int y_step) {
    if (!hw_emu_handle_is_live(h))
        return NOT_INITIALIZED;
    if (n > 0) {
        check_extent("x", x, ((size_t)(n - 1) * ABS(x_step) + 1) * element_sizes[type]);
        check_extent("y", y, ((size_t)(n - 1) * ABS(y_step) + 1) * element_sizes[type]);
    }
    return SUCCESS;
}

static int wrote_vector(element type, void *y, int n, int step) {
    for (size_t i = 0; hw_observing && n > 0 && i < (size_t)n; i++)
        note_written(type, (char *)y + i * ABS(step) * element_sizes[type], 1);
    return SUCCESS;
}

#define VECTOR_ROUTINES(letter, lower, Real, type)                                                 \
    BLAS(letter##gemv, const blas_handle *h, int operation, int m, int n, const Real *alpha,       \
         void *a, int lda, void *x, int sx, const Real *beta, void *y, int sy) {                   \
        return multiply_vector(h, type, operation, m, n, alpha, (matrix){a, type, lda, 0},         \
                               (matrix){x, type, sx, 0}, beta, (matrix){y, type, sy, 0});          \
    }                                                                                              \
    BLAS(letter##axpy, const blas_handle *h, int n, const Real *alpha, Real *x, int sx, Real *y,   \
         int sy) {                                                                                 \
        if (check_vectors(h, type, n, x, sx, y, sy))                                               \
            return NOT_INITIALIZED;                                                                \
        ((void (*)(int, Real, Real *, int, Real *, int))cblas("cblas_" #lower "axpy"))(            \
            n, *alpha, x, sx, y, sy);                                                              \
        return wrote_vector(type, y, n, sy);                                                       \
    }                                                                                              \
    BLAS(letter##copy, const blas_handle *h, int n, Real *x, int sx, Real *y, int sy) {            \
        if (check_vectors(h, type, n, x, sx, y, sy))                                               \
            return NOT_INITIALIZED;                                                                \
        ((void (*)(int, Real *, int, Real *, int))cblas("cblas_" #lower "copy"))(n, x, sx, y, sy); \
        return wrote_vector(type, y, n, sy);                                                       \
    }                                                                                              \
    BLAS(letter##scal, const blas_handle *h, int n, const Real *alpha, Real *x, int sx) {          \
        if (check_vectors(h, type, n, x, sx, x, sx))                                               \
            return NOT_INITIALIZED;                                                                \
        ((void (*)(int, Real, Real *, int))cblas("cblas_" #lower "scal"))(n, *alpha, x, sx);       \
        return wrote_vector(type, x, n, sx);                                                       \
    }                                                                                              \
    BLAS(letter##dot, const blas_handle *h, int n, Real *x, int sx, Real *y, int sy,               \
         Real *result) {                                                                           \
        if (check_vectors(h, type, n, x, sx, y, sy))                                               \
            return NOT_INITIALIZED;                                                                \
        *result = ((Real (*)(int, Real *, int, Real *, int))cblas("cblas_" #lower "dot"))(         \
            n, x, sx, y, sy);                                                                      \
        return wrote_vector(type, result, 1, 1);                                                   \
    }                                                                                              \
    BLAS(letter##nrm2, const blas_handle *h, int n, Real *x, int sx, Real *result) {               \
        if (check_vectors(h, type, n, x, sx, x, sx))                                               \
            return NOT_INITIALIZED;                                                                \
        *result = ((Real (*)(int, Real *, int))cblas("cblas_" #lower "nrm2"))(n, x, sx);           \
        return wrote_vector(type, result, 1, 1);                                                   \
    }

VECTOR_ROUTINES(S, s, float, FLOAT)
VECTOR_ROUTINES(D, d, double, DOUBLE)

BLAS(DotEx, const blas_handle *h, int n, void *x, int x_type, int sx, void *y, int y_type, int sy,
     void *result, int result_type, int G_GNUC_UNUSED execution_type) {
    element from = element_of(x_type), to = element_of(result_type);
    if (x_type != y_type || from == COMPLEX || from == DOUBLE_COMPLEX || sx < 0 || sy < 0)
        hw_emu_stop_unmodelled("DotEx on these types or steps");
    if (check_vectors(h, from, n, x, sx, y, sy))
        return NOT_INITIALIZED;
    double sum = 0;
    for (size_t i = 0; (int)i < n; i++)
        sum += creal(read_element(from, x, i * sx) * read_element(from, y, i * sy));
    write_real(to, result, 0, sum);
    return wrote_vector(to, result, 1, 1);
}

static int create(blas_handle **handle, int invalid_value) {
    if (handle)
        (*handle = hw_emu_handle_new(sizeof **handle))->invalid_value = invalid_value;
    return handle ? SUCCESS : invalid_value;
}

int cublasCreate_v2(blas_handle **handle) {
    return create(handle, 7);
}

int hipblasCreate(blas_handle **handle) {
    return create(handle, 3);
}

BLAS(Destroy, blas_handle *h) {
    return hw_emu_handle_free(h) ? SUCCESS : NOT_INITIALIZED;
}

BLAS(SetWorkspace, blas_handle *h) {
    return hw_emu_handle_is_live(h) ? SUCCESS : NOT_INITIALIZED;
}

BLAS(SetAtomicsMode, blas_handle *h) {
    return cublasSetWorkspace(h);
}

// Device memory can be read here, so the pointer mode changes nothing.
#define SETTING(name, Type, field)                                                                 \
    BLAS(Set##name, blas_handle *h, Type value) {                                                  \
        return hw_emu_handle_is_live(h) ? (h->field = value, SUCCESS) : NOT_INITIALIZED;           \
    }                                                                                              \
    BLAS(Get##name, blas_handle *h, Type *value) {                                                 \
        return hw_emu_handle_is_live(h) ? (*value = h->field, SUCCESS) : NOT_INITIALIZED;          \
    }

SETTING(Stream, void *, stream)
SETTING(PointerMode, int, pointer_mode)
SETTING(MathMode, int, math_mode)

static int copy_matrix(int rows, int columns, size_t size, void *from, int from_leading, void *to,
                       int to_leading, int failure) {
    return rows < 0 || columns < 0 ||
                   hw_emu_memory_copy((hw_rows){to, to_leading * size, false},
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
