#include "emulator/runtime/blas.h"

static int check_vectors(const hw_blas *h, hw_element type, int n, const void *x, int x_step,
                         const void *y, int y_step) {
    if (!hw_emu_handle_is_live(h))
        return NOT_INITIALIZED;
    if (n > 0) {
        hw_blas_check("x", x, ((size_t)(n - 1) * ABS(x_step) + 1) * hw_element_size(type));
        hw_blas_check("y", y, ((size_t)(n - 1) * ABS(y_step) + 1) * hw_element_size(type));
    }
    return SUCCESS;
}

static int wrote_vector(hw_element type, void *y, int n, int step) {
    for (size_t i = 0; hw_observing && n > 0 && i < (size_t)n; i++)
        hw_blas_wrote(type, (char *)y + i * ABS(step) * hw_element_size(type), 1);
    return SUCCESS;
}

#define VECTOR_ROUTINES(letter, lower, Real, type)                                                 \
    BLAS(letter##axpy, const hw_blas *h, int n, const Real *alpha, Real *x, int sx, Real *y,       \
         int sy) {                                                                                 \
        if (check_vectors(h, type, n, x, sx, y, sy))                                               \
            return NOT_INITIALIZED;                                                                \
        HW_BLAS_CALL(h);                                                                           \
        ((void (*)(int, Real, Real *, int, Real *, int))hw_cblas("cblas_" #lower "axpy"))(         \
            n, *alpha, x, sx, y, sy);                                                              \
        return wrote_vector(type, y, n, sy);                                                       \
    }                                                                                              \
    BLAS(letter##copy, const hw_blas *h, int n, Real *x, int sx, Real *y, int sy) {                \
        if (check_vectors(h, type, n, x, sx, y, sy))                                               \
            return NOT_INITIALIZED;                                                                \
        HW_BLAS_CALL(h);                                                                           \
        ((void (*)(int, Real *, int, Real *, int))hw_cblas("cblas_" #lower "copy"))(n, x, sx, y,   \
                                                                                    sy);           \
        return wrote_vector(type, y, n, sy);                                                       \
    }                                                                                              \
    BLAS(letter##scal, const hw_blas *h, int n, const Real *alpha, Real *x, int sx) {              \
        if (check_vectors(h, type, n, x, sx, x, sx))                                               \
            return NOT_INITIALIZED;                                                                \
        HW_BLAS_CALL(h);                                                                           \
        ((void (*)(int, Real, Real *, int))hw_cblas("cblas_" #lower "scal"))(n, *alpha, x, sx);    \
        return wrote_vector(type, x, n, sx);                                                       \
    }                                                                                              \
    BLAS(letter##dot, const hw_blas *h, int n, Real *x, int sx, Real *y, int sy, Real *result) {   \
        if (check_vectors(h, type, n, x, sx, y, sy))                                               \
            return NOT_INITIALIZED;                                                                \
        HW_BLAS_CALL(h);                                                                           \
        *result = ((Real (*)(int, Real *, int, Real *, int))hw_cblas("cblas_" #lower "dot"))(      \
            n, x, sx, y, sy);                                                                      \
        return wrote_vector(type, result, 1, 1);                                                   \
    }                                                                                              \
    BLAS(letter##nrm2, const hw_blas *h, int n, Real *x, int sx, Real *result) {                   \
        if (check_vectors(h, type, n, x, sx, x, sx))                                               \
            return NOT_INITIALIZED;                                                                \
        HW_BLAS_CALL(h);                                                                           \
        *result = ((Real (*)(int, Real *, int))hw_cblas("cblas_" #lower "nrm2"))(n, x, sx);        \
        return wrote_vector(type, result, 1, 1);                                                   \
    }

VECTOR_ROUTINES(S, s, float, FLOAT)
VECTOR_ROUTINES(D, d, double, DOUBLE)

BLAS(DotEx, const hw_blas *h, int n, void *x, int x_type, int sx, void *y, int y_type, int sy,
     void *result, int result_type, int G_GNUC_UNUSED execution_type) {
    hw_element from = hw_element_of(x_type), to = hw_element_of(result_type);
    if (x_type != y_type || from == COMPLEX || from == DOUBLE_COMPLEX || sx < 0 || sy < 0)
        hw_emu_stop_unmodelled("DotEx on these types or steps");
    if (check_vectors(h, from, n, x, sx, y, sy))
        return NOT_INITIALIZED;
    HW_BLAS_CALL(h);
    double sum = 0;
    for (size_t i = 0; (int)i < n; i++)
        sum += creal(hw_read_element(from, x, i * sx) * hw_read_element(from, y, i * sy));
    hw_write_real(to, result, 0, sum);
    return wrote_vector(to, result, 1, 1);
}

static double element_at(hw_element type, const void *data, int operation, size_t leading,
                         size_t row, size_t column) {
    bool is_plain = *hw_operation_letter(operation) == 'N';
    return creal(
        hw_read_element(type, data, is_plain ? column * leading + row : row * leading + column));
}

static void check_operand(const char *name, hw_element type, const void *data, int operation, int m,
                          int n, int leading) {
    bool is_plain = *hw_operation_letter(operation) == 'N';
    hw_check_matrix(name, type, data, is_plain ? m : n, is_plain ? n : m, leading);
}

#define ELEMENTWISE(letter, Real, type)                                                            \
    BLAS(letter##geam, const hw_blas *h, int ta, int tb, int m, int n, const Real *alpha,          \
         const Real *a, int lda, const Real *beta, const Real *b, int ldb, void *c, int ldc) {     \
        if (!hw_emu_handle_is_live(h) || m < 0 || n < 0 || ldc < m)                                \
            return hw_emu_handle_is_live(h) ? hw_blas_invalid_value(h->is_amd) : NOT_INITIALIZED;  \
        HW_BLAS_CALL(h);                                                                           \
        check_operand("A", type, a, ta, *alpha != 0 ? m : 0, n, lda);                              \
        check_operand("B", type, b, tb, *beta != 0 ? m : 0, n, ldb);                               \
        hw_check_matrix("C", type, c, m, n, ldc);                                                  \
        for (size_t j = 0; j < (size_t)n; j++)                                                     \
            for (size_t i = 0; i < (size_t)m; i++)                                                 \
                hw_write_real(type, c, j * ldc + i,                                                \
                              (*alpha != 0 ? *alpha * element_at(type, a, ta, lda, i, j) : 0) +    \
                                  (*beta != 0 ? *beta * element_at(type, b, tb, ldb, i, j) : 0));  \
        return hw_wrote_matrix(type, c, m, n, ldc), SUCCESS;                                       \
    }                                                                                              \
    BLAS(letter##dgmm, const hw_blas *h, int side, int m, int n, const Real *a, int lda, Real *x,  \
         int step, void *c, int ldc) {                                                             \
        bool is_left = side == 0 || side == 141;                                                   \
        if (step < 0)                                                                              \
            hw_emu_stop_unmodelled("dgmm with a negative step");                                   \
        if (check_vectors(h, type, is_left ? m : n, x, step, x, step))                             \
            return NOT_INITIALIZED;                                                                \
        HW_BLAS_CALL(h);                                                                           \
        hw_check_matrix("A", type, a, m, n, lda), hw_check_matrix("C", type, c, m, n, ldc);        \
        for (size_t j = 0; j < (size_t)n; j++)                                                     \
            for (size_t i = 0; i < (size_t)m; i++)                                                 \
                hw_write_real(type, c, j * ldc + i, a[j * lda + i] * x[(is_left ? i : j) * step]); \
        return hw_wrote_matrix(type, c, m, n, ldc), SUCCESS;                                       \
    }

ELEMENTWISE(S, float, FLOAT)
ELEMENTWISE(D, double, DOUBLE)
