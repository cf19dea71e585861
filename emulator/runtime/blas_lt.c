// cuBLASLt's and hipBLASLt's products, with their epilogues. They are computed in doubles.
#include "emulator/runtime/blas.h"

#include <math.h>

#define LT(name, ...) BOTH(cublasLt##name, hipblasLt##name, __VA_ARGS__)
#define UNUSED G_GNUC_UNUSED

// These fit the room that cuBLASLt's descriptors have on the stack.
typedef struct {
    int type, is_by_rows, batch;
    int64_t rows, columns, leading, stride;
} layout;

typedef struct {
    int scale_type, a_operation, b_operation, epilogue, bias_type, pointer_mode, ignored;
    void *bias, *aux;
    int64_t aux_leading, aux_stride;
} settings;

// The bits of an epilogue, which are the same for both.
enum {
    RELU = 2,
    BIAS = 4,
    RELU_GRAD = 8,
    BIAS_GRAD = 16,
    GELU = 32,
    GELU_GRAD = 64,
    AUX = 128,
    A_SUMS = 256,
    B_SUMS = 512
};

typedef struct {
    int numbers[2]; // cuBLASLt's and hipBLASLt's
    size_t offset, size;
} attribute;

#define FIELD(type, name) offsetof(type, name), sizeof(((type *)0)->name)

static const attribute of_layouts[] = {
    {{0, 2}, FIELD(layout, type)},    {{1, 3}, FIELD(layout, is_by_rows)},
    {{2, 4}, FIELD(layout, rows)},    {{3, 5}, FIELD(layout, columns)},
    {{4, 6}, FIELD(layout, leading)}, {{5, 0}, FIELD(layout, batch)},
    {{6, 1}, FIELD(layout, stride)},  {{0}, 0, 0}};
static const attribute of_settings[] = {
    {{1, -1}, FIELD(settings, scale_type)},   {{2, 13}, FIELD(settings, pointer_mode)},
    {{3, 0}, FIELD(settings, a_operation)},   {{4, 1}, FIELD(settings, b_operation)},
    {{7, 2}, FIELD(settings, epilogue)},      {{8, 3}, FIELD(settings, bias)},
    {{26, 4}, FIELD(settings, bias_type)},    {{11, 10}, FIELD(settings, aux)},
    {{12, 11}, FIELD(settings, aux_leading)}, {{13, 12}, FIELD(settings, aux_stride)},
    {{15, -1}, FIELD(settings, ignored)},     {{0}, 0, 0}};

static int set(const attribute *table, bool is_amd, void *object, int number, const void *value,
               size_t size) {
    while (table->size && table->numbers[is_amd] != number)
        table++;
    if (!table->size)
        hw_emu_stop_unmodelled("this attribute of cuBLASLt's or hipBLASLt's");
    if (!object || !value || size < table->size)
        return hw_blas_invalid_value(is_amd);
    memcpy((char *)object + table->offset, value, table->size);
    return SUCCESS;
}

int cublasLtMatrixLayoutInit_internal(layout *l, size_t room UNUSED, int type, uint64_t rows,
                                      uint64_t columns, int64_t leading) {
    *l = (layout){type, false, 1, (int64_t)rows, (int64_t)columns, leading, 0};
    return SUCCESS;
}

int cublasLtMatmulDescInit_internal(settings *s, size_t room UNUSED, int compute UNUSED,
                                    int scale_type) {
    *s = (settings){.scale_type = scale_type, .bias_type = -1};
    return SUCCESS;
}

// clang-format off
#define SETTERS(name, table) \
    int cublasLt##name##SetAttribute(void *object, int number, void *value, size_t size) { return set(table, false, object, number, value, size); } \
    int hipblasLt##name##SetAttribute(void *object, int number, void *value, size_t size) { return set(table, true, object, number, value, size); }
SETTERS(MatrixLayout, of_layouts)
SETTERS(MatmulDesc, of_settings)
int cublasLtCreate(hw_blas **handle) { return hw_blas_create(handle, false); }
int hipblasLtCreate(hw_blas **handle) { return hw_blas_create(handle, true); }
int cublasLtMatmulPreferenceInit_internal(void *preference) { return preference ? SUCCESS : NOT_INITIALIZED; }
LT(MatmulPreferenceCreate, hw_blas **preference) { return hw_blas_create(preference, false); }
LT(MatmulPreferenceSetAttribute, void *preference) { return preference ? SUCCESS : NOT_INITIALIZED; }
LT(MatrixLayoutCreate, layout **l, int type, uint64_t rows, uint64_t columns, int64_t leading) { return cublasLtMatrixLayoutInit_internal(*l = hw_emu_handle_new(sizeof **l), 0, type, rows, columns, leading); }
LT(MatmulDescCreate, settings **s, int compute, int scale_type) { return cublasLtMatmulDescInit_internal(*s = hw_emu_handle_new(sizeof **s), 0, compute, scale_type); }
LT(Destroy, void *object) { return hw_emu_handle_free(object) ? SUCCESS : NOT_INITIALIZED; }
LT(MatrixLayoutDestroy, void *object) { return cublasLtDestroy(object); }
LT(MatmulDescDestroy, void *object) { return cublasLtDestroy(object); }
LT(MatmulPreferenceDestroy, void *object) { return cublasLtDestroy(object); }
// clang-format on

// One algorithm, all zeros, which needs no workspace.
LT(MatmulAlgoGetHeuristic, const hw_blas *h, void *s UNUSED, void *a UNUSED, void *b UNUSED,
   void *c UNUSED, void *d UNUSED, void *preference UNUSED, int wanted, void *results, int *count) {
    if (!hw_emu_handle_is_live(h))
        return NOT_INITIALIZED;
    if ((*count = wanted > 0))
        memset(results, 0, h->is_amd ? 56 : 96);
    return SUCCESS;
}

typedef struct {
    layout l; // as it is stored, column-major
    bool is_transposed;
    char *data;
} operand;

static operand operand_of(const char *name, const layout *given, int operation, const void *data,
                          int index) {
    operand o = {*given, (*hw_operation_letter(operation) != 'N') != given->is_by_rows,
                 (char *)data};
    if (given->is_by_rows > 1)
        hw_emu_stop_unmodelled("a matrix in tiles");
    if (given->is_by_rows)
        o.l.rows = given->columns, o.l.columns = given->rows;
    o.data += index * o.l.stride * hw_element_size(hw_element_of(o.l.type));
    hw_check_matrix(name, hw_element_of(o.l.type), o.data, o.l.rows, o.l.columns, o.l.leading);
    return o;
}

static int64_t rows_of(operand o) {
    return o.is_transposed ? o.l.columns : o.l.rows;
}

static int64_t columns_of(operand o) {
    return o.is_transposed ? o.l.rows : o.l.columns;
}

static size_t place_in(operand o, int64_t row, int64_t column) {
    return o.is_transposed ? row * o.l.leading + column : column * o.l.leading + row;
}

// Column-major and dense.
static double *widened(operand o) {
    double *wide = g_new0(double, rows_of(o) * columns_of(o) + 1);
    for (int64_t i = 0; i < rows_of(o) * columns_of(o); i++)
        wide[i] = creal(hw_read_element(hw_element_of(o.l.type), o.data,
                                        place_in(o, i % rows_of(o), i / rows_of(o))));
    return wide;
}

static void narrow(operand o, const double *wide) {
    hw_element type = hw_element_of(o.l.type);
    for (int64_t i = 0; i < rows_of(o) * columns_of(o); i++)
        hw_write_real(type, o.data, place_in(o, i % rows_of(o), i / rows_of(o)), wide[i]);
    hw_wrote_matrix(type, o.data, o.l.rows, o.l.columns, o.l.leading);
}

static operand bias_of(const settings *s, const layout *d, int64_t length) {
    layout l = {s->bias_type < 0 ? d->type : s->bias_type, false, 1, length, 1, length, 0};
    return operand_of("the bias", &l, 0, s->bias, 0);
}

static void write_sums(const settings *s, const layout *d, const double *wide, int64_t rows,
                       int64_t columns, bool of_rows) {
    g_autofree double *sums = g_new0(double, rows + columns + 1);
    for (int64_t i = 0; i < rows * columns; i++)
        sums[of_rows ? i % rows : i / rows] += wide[i];
    narrow(bias_of(s, d, of_rows ? rows : columns), sums);
}

static double gelu(double x, bool is_slope) {
    double factor = sqrt(2 / G_PI), t = tanh(factor * (x + 0.044715 * x * x * x));
    return is_slope ? (1 + t + x * (1 - t * t) * factor * (1 + 3 * 0.044715 * x * x)) / 2
                    : x * (1 + t) / 2;
}

static void finish(const settings *s, const layout *d, int index, double *wide, int64_t m,
                   int64_t n) {
    int how = s->epilogue;
    if (how >= 2 * B_SUMS || (how & AUX && !(how & (GELU | GELU_GRAD))))
        hw_emu_stop_unmodelled("this epilogue of a product");
    layout kept = {d->type, false, 1, m, n, s->aux_leading, s->aux_stride};
    g_autofree double *bias = how & BIAS ? widened(bias_of(s, d, m)) : NULL;
    g_autofree double *inputs =
        how & GELU_GRAD ? widened(operand_of("the auxiliary matrix", &kept, 0, s->aux, index))
                        : NULL;
    for (int64_t i = 0; bias && i < m * n; i++)
        wide[i] += bias[i % m];
    if (how & AUX && how & GELU)
        narrow(operand_of("the auxiliary matrix", &kept, 0, s->aux, index), wide);
    for (int64_t i = 0; i < m * n; i++)
        wide[i] = inputs       ? wide[i] * gelu(inputs[i], true)
                  : how & GELU ? gelu(wide[i], false)
                  : how & RELU ? fmax(wide[i], 0)
                               : wide[i];
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not see g_autofree
    if (how & BIAS_GRAD)
        write_sums(s, d, wide, m, n, true);
}

LT(Matmul, const hw_blas *h, const settings *s, const void *alpha, const void *a, const layout *la,
   const void *b, const layout *lb, const void *beta, const void *c, const layout *lc, void *d,
   const layout *ld, void *algorithm UNUSED, void *workspace UNUSED, size_t room UNUSED,
   void *stream) {
    if (!hw_emu_handle_is_live(h))
        return NOT_INITIALIZED;
    if (s->pointer_mode > 1)
        hw_emu_stop_unmodelled("a product with a vector of factors");
    hw_emu_complete(hw_emu_capture_refuse(stream)
                        ? (hw_emu_stop_unmodelled("this product in a graph"), 0)
                        : hw_emu_enqueue(stream, (hw_work){0}));
    HW_BLAS_CALL(NULL);
    double factors[] = {creal(hw_read_element(hw_element_of(s->scale_type), alpha, 0)),
                        creal(hw_read_element(hw_element_of(s->scale_type), beta, 0))};
    for (int i = 0; i < ld->batch; i++) {
        operand x = operand_of("A", la, s->a_operation, a, i),
                y = operand_of("B", lb, s->b_operation, b, i), z = operand_of("D", ld, 0, d, i);
        int m = rows_of(z), n = columns_of(z), k = columns_of(x);
        if (rows_of(x) != m || rows_of(y) != k || columns_of(y) != n)
            return hw_blas_invalid_value(h->is_amd);
        g_autofree double *left = widened(x), *right = widened(y);
        g_autofree double *sums = factors[1] != 0 ? widened(operand_of("C", lc, 0, c, i))
                                                  : g_new0(double, (size_t)m *n + 1);
        hw_lapack(DOUBLE, "gemm")("N", "N", &m, &n, &k, &factors[0], left, &(int){MAX(m, 1)}, right,
                                  &(int){MAX(k, 1)}, &factors[1], sums, &(int){MAX(m, 1)}, 1L, 1L);
        if (s->epilogue & (A_SUMS | B_SUMS))
            s->epilogue &A_SUMS ? write_sums(s, ld, left, m, k, true)
                                : write_sums(s, ld, right, k, n, false);
        finish(s, ld, i, sums, m, n);
        narrow(z, sums);
    }
    return SUCCESS;
}
