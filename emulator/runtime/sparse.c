// cuSPARSE and hipSPARSE for real CSR matrices: products with a vector, triangular solves and
// ILU(0). The enumerators that these take have the same numbers in both.
#include "emulator/runtime/blas.h"

#define SPARSE(name, ...) BOTH(cusparse##name, hipsparse##name, __VA_ARGS__)
#define UNUSED G_GNUC_UNUSED

enum { INVALID_VALUE = 3, ZERO_PIVOT = 9, INDEX_64 = 3 };

typedef struct {
    int64_t rows, columns, count;
    void *starts, *indices, *values;
    int start_type, index_type, base;
    hw_element type;
    int attributes[2]; // whether the upper triangle counts, and whether the diagonal is 1
} matrix;

typedef struct {
    int64_t size;
    void *values;
    hw_element type;
} vector;

static int create(void **object, const void *value, size_t size) {
    return object ? (*object = memcpy(hw_emu_handle_new(size), value, size), SUCCESS)
                  : INVALID_VALUE;
}

static int check_handle(const void *object) {
    return hw_emu_handle_is_live(object) ? SUCCESS : NOT_INITIALIZED;
}

// clang-format off
#define PLAIN_OBJECT(make, destroy) \
    SPARSE(make, void **object) { return create(object, &(matrix){0}, sizeof(matrix)); } \
    DESTROYER(destroy)
#define DESTROYER(name) SPARSE(name, void *object) { return hw_emu_handle_free(object) ? SUCCESS : NOT_INITIALIZED; }
PLAIN_OBJECT(Create, Destroy)
PLAIN_OBJECT(CreateMatDescr, DestroyMatDescr)
PLAIN_OBJECT(CreateCsrilu02Info, DestroyCsrilu02Info)
PLAIN_OBJECT(SpSV_createDescr, SpSV_destroyDescr)
DESTROYER(DestroySpMat)
DESTROYER(DestroyDnVec)
SPARSE(SetStream, hw_blas *h, void *stream) { return check_handle(h) ?: (h->stream = stream, SUCCESS); }
SPARSE(SetPointerMode, hw_blas *h) { return check_handle(h); }
SPARSE(SetMatIndexBase, matrix *m, int base) { return check_handle(m) ?: (m->base = base, SUCCESS); }
SPARSE(SetMatType, matrix *m, int type) { return check_handle(m) ?: type ? INVALID_VALUE : SUCCESS; }
SPARSE(CreateDnVec, void **v, int64_t size, void *values, int type) { return create(v, &(vector){size, values, hw_element_of(type)}, sizeof(vector)); }
SPARSE(DnVecSetValues, vector *v, void *values) { return check_handle(v) ?: (v->values = values, SUCCESS); }
SPARSE(SpMatSetAttribute, matrix *m, unsigned which, const int *value) { return check_handle(m) ?: which > 1 ? INVALID_VALUE : (m->attributes[which] = *value, SUCCESS); }
#define OPERANDS const hw_blas *h, int operation, const void *alpha, const matrix *a, const vector *x
#define UNUSED_OPERANDS const hw_blas *h, int operation UNUSED, const void *alpha UNUSED, const matrix *a UNUSED, const vector *x UNUSED
SPARSE(SpMV_bufferSize, UNUSED_OPERANDS, void *beta UNUSED, void *y UNUSED, int type UNUSED, int algorithm UNUSED, size_t *room) { return *room = 4, check_handle(h); }
SPARSE(SpSV_bufferSize, UNUSED_OPERANDS, void *y UNUSED, int type UNUSED, int algorithm UNUSED, void *state UNUSED, size_t *room) { return *room = 4, check_handle(h); }
SPARSE(SpSV_analysis, const hw_blas *h) { return check_handle(h); }
// clang-format on

SPARSE(CreateCsr, void **m, int64_t rows, int64_t columns, int64_t count, void *starts,
       void *indices, void *values, int start_type, int index_type, int base, int type) {
    if (hw_element_of(type) == COMPLEX || hw_element_of(type) == DOUBLE_COMPLEX)
        hw_emu_stop_unmodelled("a complex sparse matrix");
    return create(m,
                  &(matrix){rows,
                            columns,
                            count,
                            starts,
                            indices,
                            values,
                            start_type,
                            index_type,
                            base,
                            hw_element_of(type),
                            {0}},
                  sizeof(matrix));
}

static int64_t start_of(const matrix *m, int64_t row) {
    return (m->start_type == INDEX_64 ? ((int64_t *)m->starts)[row] : ((int *)m->starts)[row]) -
           m->base;
}

static int64_t column_at(const matrix *m, int64_t at) {
    return (m->index_type == INDEX_64 ? ((int64_t *)m->indices)[at] : ((int *)m->indices)[at]) -
           m->base;
}

static double value_at(hw_element type, const void *values, int64_t at) {
    return creal(hw_read_element(type, values, at));
}

#define EACH_ENTRY(at, m, row)                                                                     \
    for (int64_t at = start_of(m, row); (at) < start_of(m, (row) + 1); (at)++)

static void check_matrix(const matrix *m) {
    hw_blas_check("the rows' starts", m->starts,
                  (m->rows + 1) * (m->start_type == INDEX_64 ? 8 : 4));
    hw_blas_check("the columns", m->indices, m->count * (m->index_type == INDEX_64 ? 8 : 4));
    hw_blas_check("the values", m->values, m->count * hw_element_size(m->type));
    for (int64_t row = 0; row < m->rows; row++)
        EACH_ENTRY (at, m, row)
            if (at < 0 || at >= m->count || (uint64_t)column_at(m, at) >= (uint64_t)m->columns)
                hw_fail(HW_STATUS_FAULT, NULL, NULL,
                        "row %ld of a sparse matrix has an index out of bounds", row);
}

static int check_operands(const matrix *a, bool is_transposed, const vector *x, const vector *y) {
    if (check_handle(a) || check_handle(x) || check_handle(y) ||
        x->size != (is_transposed ? a->rows : a->columns) ||
        y->size != (is_transposed ? a->columns : a->rows))
        return INVALID_VALUE;
    check_matrix(a);
    hw_blas_check("x", x->values, x->size * hw_element_size(x->type));
    hw_blas_check("y", y->values, y->size * hw_element_size(y->type));
    return SUCCESS;
}

static void store(const vector *y, const double *values) {
    for (int64_t i = 0; i < y->size; i++)
        hw_write_real(y->type, y->values, i, values[i]);
    hw_blas_wrote(y->type, y->values, y->size);
}

SPARSE(SpMV, OPERANDS, const void *beta, const vector *y, int type) {
    HW_BLAS_CALL(h);
    if (check_handle(h) || check_operands(a, operation, x, y))
        return check_handle(h) ?: INVALID_VALUE;
    double factor = value_at(hw_element_of(type), alpha, 0),
           kept = value_at(hw_element_of(type), beta, 0);
    g_autofree double *sums = g_new0(double, y->size + 1);
    for (int64_t i = 0; kept != 0 && i < y->size; i++)
        sums[i] = kept * value_at(y->type, y->values, i);
    for (int64_t row = 0; row < a->rows; row++)
        EACH_ENTRY (at, a, row)
            sums[operation ? column_at(a, at) : row] +=
                factor * value_at(a->type, a->values, at) *
                value_at(x->type, x->values, operation ? row : column_at(a, at));
    store(y, sums);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not see g_autofree
    return SUCCESS;
}

// The place of an entry, or -1.
static int64_t find(const matrix *m, int64_t row, int64_t column) {
    EACH_ENTRY (at, m, row)
        if (column_at(m, at) == column)
            return at;
    return -1;
}

SPARSE(SpSV_solve, OPERANDS, const vector *y, int type) {
    HW_BLAS_CALL(h);
    if (check_handle(h) || check_operands(a, operation, x, y))
        return check_handle(h) ?: INVALID_VALUE;
    g_autofree double *sums = g_new0(double, y->size + 1);
    for (int64_t i = 0; i < y->size; i++)
        sums[i] = value_at(hw_element_of(type), alpha, 0) * value_at(x->type, x->values, i);
    for (int64_t i = 0; i < a->rows; i++) {
        int64_t row = a->attributes[0] != !!operation ? a->rows - 1 - i : i,
                place = find(a, row, row);
        double diagonal = a->attributes[1] ? 1
                          : place < 0      ? 0
                                           : value_at(a->type, a->values, place);
        sums[row] /= operation ? diagonal : 1;
        // NOLINTBEGIN(clang-analyzer-security.ArrayBound): check_matrix has seen the columns
        EACH_ENTRY (at, a, row) {
            int64_t column = column_at(a, at);
            if (a->attributes[0] ? column > row : column < row)
                sums[operation ? column : row] -=
                    value_at(a->type, a->values, at) * sums[operation ? row : column];
        }
        // NOLINTEND(clang-analyzer-security.ArrayBound)
        sums[row] /= operation ? 1 : diagonal;
    }
    store(y, sums);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not see g_autofree
    return SUCCESS;
}

// `info` keeps the first row with no pivot in its count of rows, plus 1.
static int factor(const hw_blas *h, matrix m, matrix *info, bool only_looks) {
    HW_BLAS_CALL(h);
    check_matrix(&m);
    info->rows = 0;
    for (int64_t row = 0; row < m.rows && !info->rows; row++) {
        for (int64_t at = start_of(&m, row);
             !only_looks && at < start_of(&m, row + 1) && column_at(&m, at) < row; at++) {
            int64_t k = column_at(&m, at), place;
            double ratio =
                value_at(m.type, m.values, at) / value_at(m.type, m.values, find(&m, k, k));
            hw_write_real(m.type, m.values, at, ratio);
            for (int64_t later = at + 1; later < start_of(&m, row + 1); later++)
                if ((place = find(&m, k, column_at(&m, later))) >= 0)
                    hw_write_real(m.type, m.values, later,
                                  value_at(m.type, m.values, later) -
                                      ratio * value_at(m.type, m.values, place));
        }
        int64_t pivot = find(&m, row, row);
        if (pivot < 0 || (!only_looks && value_at(m.type, m.values, pivot) == 0))
            info->rows = row + m.base + 1;
    }
    if (!only_looks)
        hw_blas_wrote(m.type, m.values, m.count);
    return check_handle(h);
}

SPARSE(Xcsrilu02_zeroPivot, const hw_blas *h, const matrix *info, int *row) {
    HW_BLAS_CALL(h);
    *row = (int)info->rows - 1;
    return info->rows ? ZERO_PIVOT : SUCCESS;
}

// clang-format off
#define ILU_HEAD const hw_blas *h, int rows, int count, const matrix *how, void *values, void *starts, void *indices, matrix *info
#define ILU_MATRIX(type) (matrix){rows, rows, count, starts, indices, values, 0, 0, how->base, type, {0}}
#define ILU(letter, type) \
    SPARSE(letter##csrilu02_bufferSize, ILU_HEAD, int *room) { return *room = 4, factor(h, ILU_MATRIX(type), info, true); } \
    SPARSE(letter##csrilu02_analysis, ILU_HEAD) { return factor(h, ILU_MATRIX(type), info, true); } \
    SPARSE(letter##csrilu02, ILU_HEAD) { return factor(h, ILU_MATRIX(type), info, false); }
ILU(S, FLOAT)
ILU(D, DOUBLE)
// clang-format on
