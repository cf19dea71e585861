#include "emulator/runtime/blas.h"

enum { CBLAS_COLUMNS = 102, CBLAS_PLAIN = 111, CBLAS_CONJUGATE = 113 };

typedef struct {
    char *data; // an array of pointers if the product is `indirect`
    hw_element type;
    int leading;
    int64_t stride;
} matrix;

typedef struct {
    int a_operation, b_operation, m, n, k;
    const void *alpha, *beta;
    hw_element scalar;
    matrix a, b, c;
    int count;
    bool indirect;
} product;

// The type of alpha and beta. cublasComputeType_t starts at 64, hipblasComputeType_t at 0.
static hw_element scalar_of(int compute, hw_element result, bool amd) {
    if (result == DOUBLE || result == COMPLEX || result == DOUBLE_COMPLEX || result == INT32)
        return result;
    bool in_halves =
        compute == 150 || (amd ? compute <= 1 : compute == 64 || compute == 65 || compute == 2);
    return in_halves ? HALF : FLOAT;
}

static matrix member(const product *p, matrix whole, int index, int rows, int columns,
                     const char *name) {
    if (p->indirect)
        hw_blas_check("an array of matrices", whole.data, p->count * sizeof(char *));
    whole.data = p->indirect
                     ? ((char **)whole.data)[index]
                     : whole.data + index * whole.stride * (int64_t)hw_element_size(whole.type);
    hw_check_matrix(name, whole.type, whole.data, rows, columns, whole.leading);
    return whole;
}

typedef struct {
    int rows, columns;
} shape;

static shape stored_shape(int operation, int rows, int columns) {
    return operation == CBLAS_PLAIN ? (shape){rows, columns} : (shape){columns, rows};
}

static void call_gemm(const product *p, matrix a, matrix b, matrix c) {
    double complex alpha = hw_read_element(p->scalar, p->alpha, 0),
                   beta = hw_read_element(p->scalar, p->beta, 0);
#define GEMM(name, Scalar, alpha, beta)                                                            \
    ((void (*)(int, int, int, int, int, int, Scalar, void *, int, void *, int, Scalar, void *,     \
               int))hw_cblas(name))(CBLAS_COLUMNS, p->a_operation, p->b_operation, p->m, p->n,     \
                                    p->k, alpha, a.data, a.leading, b.data, b.leading, beta,       \
                                    c.data, c.leading)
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
                creal(hw_read_element(m.type, m.data, column * m.leading + row));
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
            hw_write_real(c.type, c.data, column * c.leading + row,
                          ((double *)wide[2].data)[column * p->m + row]);
    for (size_t i = 0; i < G_N_ELEMENTS(wide); i++)
        g_free(wide[i].data);
}

static int multiply(const hw_blas *handle, product p);

// A graph keeps the values of factors that lie on the host.
typedef struct {
    product p;
    bool is_amd;
    double complex factors[2];
} captured;

static void multiply_again(const hw_stream *stream, const void *data) {
    const captured *c = data;
    product p = c->p;
    hw_blas *own;
    hw_blas_create(&own, c->is_amd);
    own->stream = (void *)stream;
    p.alpha = p.alpha ?: &c->factors[0], p.beta = p.beta ?: &c->factors[1];
    multiply(own, p);
    hw_emu_handle_free(own);
}

static bool is_captured(const hw_blas *handle, product p) {
    captured c = {p, handle->is_amd, {0}};
    if (!handle->pointer_mode && hw_emu_capture_of(handle->stream).graph) {
        memcpy(&c.factors[0], g_steal_pointer(&c.p.alpha), hw_element_size(p.scalar));
        memcpy(&c.factors[1], g_steal_pointer(&c.p.beta), hw_element_size(p.scalar));
    }
    return hw_emu_capture(handle->stream, HW_KERNEL_NODE, multiply_again, &c, sizeof c);
}

static int multiply(const hw_blas *handle, product p) {
    if (!hw_emu_handle_is_live(handle))
        return NOT_INITIALIZED;
    if (p.alpha && p.beta && is_captured(handle, p))
        return SUCCESS;
    int offset = handle->is_amd ? 0 : CBLAS_PLAIN;
    p.a_operation += offset, p.b_operation += offset;
    shape a = stored_shape(p.a_operation, p.m, p.k), b = stored_shape(p.b_operation, p.k, p.n);
    if (MIN(p.a_operation, p.b_operation) < CBLAS_PLAIN ||
        MAX(p.a_operation, p.b_operation) > CBLAS_CONJUGATE || p.m < 0 || p.n < 0 || p.k < 0 ||
        p.count < 0 || p.a.leading < MAX(a.rows, 1) || p.b.leading < MAX(b.rows, 1) ||
        p.c.leading < MAX(p.m, 1) || !p.alpha || !p.beta)
        return hw_blas_invalid_value(handle->is_amd);
    bool native = p.a.type == p.c.type && p.b.type == p.c.type && p.c.type >= FLOAT &&
                  p.c.type <= DOUBLE_COMPLEX;
    if (!native && (p.c.type == COMPLEX || p.c.type == DOUBLE_COMPLEX || p.c.type == INT8))
        hw_emu_stop_unmodelled("GEMM on this mix of data types");
    HW_BLAS_CALL(handle);
    for (int i = 0; p.m && p.n && i < p.count; i++) {
        matrix c = member(&p, p.c, i, p.m, p.n, "C");
        (native ? call_gemm : multiply_widened)(&p, member(&p, p.a, i, a.rows, a.columns, "A"),
                                                member(&p, p.b, i, b.rows, b.columns, "B"), c);
        hw_wrote_matrix(c.type, c.data, p.m, p.n, c.leading);
    }
    return SUCCESS;
}

#define PRODUCT_HEAD const hw_blas *h, int ta, int tb, int m, int n, int k, const void *alpha

// clang-format off
#define TYPED_PRODUCT(type, sa, sb, sc, count, indirect)                                           \
    (product){ta, tb, m, n, k, alpha, beta, type,                                                  \
              {a, type, lda, sa}, {b, type, ldb, sb}, {c, type, ldc, sc}, count, indirect}
// clang-format on

#define TYPED_MATRICES void *a, int lda, void *b, int ldb, const void *beta, void *c, int ldc

#define TYPED_GEMM(letter, type)                                                                   \
    BLAS(letter##gemm, PRODUCT_HEAD, TYPED_MATRICES) {                                             \
        return multiply(h, TYPED_PRODUCT(type, 0, 0, 0, 1, false));                                \
    }                                                                                              \
    BLAS(letter##gemmBatched, PRODUCT_HEAD, TYPED_MATRICES, int count) {                           \
        return multiply(h, TYPED_PRODUCT(type, 0, 0, 0, count, true));                             \
    }                                                                                              \
    BLAS(letter##gemmStridedBatched, PRODUCT_HEAD, void *a, int lda, int64_t sa, void *b, int ldb, \
         int64_t sb, const void *beta, void *c, int ldc, int64_t sc, int count) {                  \
        return multiply(h, TYPED_PRODUCT(type, sa, sb, sc, count, false));                         \
    }

TYPED_GEMM(H, HALF)
TYPED_GEMM(S, FLOAT)
TYPED_GEMM(D, DOUBLE)
TYPED_GEMM(C, COMPLEX)
TYPED_GEMM(Z, DOUBLE_COMPLEX)

// hipBLAS has one plain compute type for each mix of types that it takes, and two for halves.
// ROCm 5 names a data type instead, from 150 on.
static bool amd_takes(const product *p, int compute) {
    enum { IN_HALF = 0, IN_FLOAT = 2, IN_DOUBLE = 7, IN_INT32 = 9, DATA_TYPES = 150 };
    hw_element from = p->a.type, to = p->c.type;
    if (from != p->b.type || (from == INT8) != (to == INT32))
        return false;
    if (compute >= DATA_TYPES)
        return true;
    if (from == INT8)
        return compute == IN_INT32;
    if (from != to)
        return from <= BFLOAT && to == FLOAT && compute == IN_FLOAT;
    return compute == (to == DOUBLE || to == DOUBLE_COMPLEX ? IN_DOUBLE : IN_FLOAT) ||
           (to == HALF && compute == IN_HALF);
}

static int multiply_mixed(const hw_blas *handle, product p, int compute) {
    if (!hw_emu_handle_is_live(handle))
        return NOT_INITIALIZED;
    if (handle->is_amd && !amd_takes(&p, compute))
        return AMD_NOT_SUPPORTED;
    p.scalar = scalar_of(compute, p.c.type, handle->is_amd);
    return multiply(handle, p);
}

#define MIXED_PRODUCT(sa, sb, sc, count, indirect)                                                 \
    (product) {                                                                                    \
        ta, tb, m, n, k, alpha, beta, FLOAT, {a, hw_element_of(a_type), lda, sa},                  \
            {b, hw_element_of(b_type), ldb, sb}, {c, hw_element_of(c_type), ldc, sc}, count,       \
            indirect                                                                               \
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
static int multiply_vector(const hw_blas *h, hw_element type, int operation, int m, int n,
                           const void *alpha, matrix a, matrix x, const void *beta, matrix y) {
    if (x.leading < 0 || y.leading < 0)
        hw_emu_stop_unmodelled("gemv with a negative increment");
    int plain = operation < CBLAS_PLAIN ? 0 : CBLAS_PLAIN;
    shape size = operation == plain ? (shape){m, n} : (shape){n, m};
    return multiply(h, (product){plain, plain + (operation == plain), 1, size.rows, size.columns,
                                 alpha, beta, type, x, a, y, 1, false});
}

#define GEMV(letter, type)                                                                         \
    BLAS(letter##gemv, const hw_blas *h, int operation, int m, int n, const void *alpha, void *a,  \
         int lda, void *x, int sx, const void *beta, void *y, int sy) {                            \
        return multiply_vector(h, type, operation, m, n, alpha, (matrix){a, type, lda, 0},         \
                               (matrix){x, type, sx, 0}, beta, (matrix){y, type, sy, 0});          \
    }

GEMV(S, FLOAT)
GEMV(D, DOUBLE)
