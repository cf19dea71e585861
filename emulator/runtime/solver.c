// cuSOLVER's and hipSOLVER's dense routines, and those of the BLAS libraries that are LAPACK's.
#include "emulator/runtime/blas.h"

enum { INVALID_VALUE = 3 };

#define SOLVER(name, ...) BOTH(cusolverDn##name, hipsolverDn##name, __VA_ARGS__)
#define UNUSED G_GNUC_UNUSED

int cusolverDnCreate(hw_blas **handle) {
    return hw_blas_create(handle, false);
}
int hipsolverDnCreate(hw_blas **handle) {
    return hw_blas_create(handle, true);
}
SOLVER(Destroy, void *handle) {
    return hw_emu_handle_free(handle) ? SUCCESS : NOT_INITIALIZED;
}
SOLVER(SetStream, hw_blas *h, void *stream) {
    return hw_emu_handle_is_live(h) ? (h->stream = stream, SUCCESS) : NOT_INITIALIZED;
}
int hipsolverSetStream(hw_blas *h, void *stream) __attribute__((alias("cusolverDnSetStream")));

// LAPACK iterates until its results are accurate, whatever these settings ask for.
SOLVER(CreateSyevjInfo, hw_blas **settings) {
    return hw_blas_create(settings, false);
}
SOLVER(DestroySyevjInfo, void *settings) {
    return cusolverDnDestroy(settings);
}
SOLVER(XsyevjSetTolerance, void *settings) {
    return hw_emu_handle_is_live(settings) ? SUCCESS : INVALID_VALUE;
}
SOLVER(XsyevjSetMaxSweeps, void *settings) {
    return cusolverDnXsyevjSetTolerance(settings);
}

typedef struct {
    hw_element type;
    void *data;
    int rows, columns, leading;
} matrix;

static bool is_bad(matrix m) {
    return m.rows < 0 || m.columns < 0 || m.leading < MAX(m.rows, 1);
}

static void check(const char *name, matrix m) {
    hw_check_matrix(name, m.type, m.data, m.rows, m.columns, m.leading);
}

static void wrote(matrix m) {
    hw_wrote_matrix(m.type, m.data, m.rows, m.columns, m.leading);
}

static void set_integers(int *to, const int *values, int count) {
    hw_blas_check("an array of integers", to, count * sizeof *to);
    memcpy(to, values, count * sizeof *to);
    hw_blas_wrote(INT32, to, count);
}

static matrix member(matrix all, int index) {
    hw_blas_check("an array of matrices", all.data, (index + 1) * sizeof(void *));
    all.data = ((void **)all.data)[index];
    return all;
}

#define BEGIN(h, a, invalid)                                                                       \
    if (!hw_emu_handle_is_live(h) || is_bad(a))                                                    \
        return is_bad(a) ? (invalid) : NOT_INITIALIZED;                                            \
    HW_BLAS_CALL(h)

// A `count` of -1 stands for one matrix, and any other for an array of pointers to so many.
#define EACH_MEMBER(i, count) for (int i = 0; (i) < ABS(count); (i)++)

static matrix checked(const char *name, matrix m, int count, int index) {
    m = count < 0 ? m : member(m, index);
    check(name, m);
    return m;
}

static int cholesky(const hw_blas *h, const char *routine, int triangle, matrix all, int *infos,
                    int count) {
    BEGIN(h, all, INVALID_VALUE);
    EACH_MEMBER (i, count) {
        matrix a = checked("A", all, count, i);
        int info;
        hw_lapack(a.type, routine)(hw_triangle_letter(triangle), &a.rows, a.data, &a.leading, &info,
                                   1L);
        wrote(a);
        set_integers(infos + i, &info, 1);
    }
    return SUCCESS;
}

static int factor(const hw_blas *h, matrix all, int *pivots, int *infos, int count, int invalid) {
    BEGIN(h, all, invalid);
    if (!pivots)
        hw_emu_stop_unmodelled("an LU factorization without pivots");
    int each = MIN(all.rows, all.columns), info;
    g_autofree int *own = g_new0(int, each + 1);
    EACH_MEMBER (i, count) {
        matrix a = checked("A", all, count, i);
        hw_lapack(a.type, "getrf")(&a.rows, &a.columns, a.data, &a.leading, own, &info);
        wrote(a);
        set_integers(pivots + (size_t)i * each, own, each);
        set_integers(infos + i, &info, 1);
    }
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not see g_autofree
    return SUCCESS;
}

// With the factors of LU if there are `pivots`, and otherwise with Cholesky's.
static int solve(const hw_blas *h, const char *letter, matrix a, const int *pivots, matrix b,
                 int *status) {
    BEGIN(h, is_bad(b) ? b : a, INVALID_VALUE);
    int info;
    check("A", a), check("B", b);
    if (pivots)
        hw_lapack(a.type, "getrs")(letter, &a.rows, &b.columns, a.data, &a.leading, pivots, b.data,
                                   &b.leading, &info, 1L);
    else
        hw_lapack(a.type, "potrs")(letter, &a.rows, &b.columns, a.data, &a.leading, b.data,
                                   &b.leading, &info, 1L);
    wrote(b);
    set_integers(status, &info, 1);
    return SUCCESS;
}

// The matrices follow each other.
static int diagonalize(const hw_blas *h, int job, int triangle, matrix a, char *values, int *infos,
                       int count) {
    BEGIN(h, a, INVALID_VALUE);
    hw_element real = a.type == FLOAT || a.type == COMPLEX ? FLOAT : DOUBLE;
    const char *what = job == 1 || job == 202 ? "V" : "N", *part = hw_triangle_letter(triangle);
    int room = 3 * a.rows + 1, info;
    g_autofree double complex *work = g_new(double complex, 2L * room);
    for (int i = 0; i < count; i++, values += a.rows * hw_element_size(real)) {
        check("A", a), check("W", (matrix){real, values, a.rows, 1, a.rows});
        if (a.type == real)
            hw_lapack(a.type, "syev")(what, part, &a.rows, a.data, &a.leading, values, work, &room,
                                      &info, 1L, 1L);
        else
            hw_lapack(a.type, "heev")(what, part, &a.rows, a.data, &a.leading, values, work, &room,
                                      work + room, &info, 1L, 1L);
        wrote(a), hw_blas_wrote(real, values, a.rows);
        set_integers(infos + i, &info, 1);
        a.data = (char *)a.data + (size_t)a.leading * a.columns * hw_element_size(a.type);
    }
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not see g_autofree
    return SUCCESS;
}

static int least_squares(const hw_blas *h, int operation, matrix as, matrix cs, int *status,
                         int *infos, int count) {
    BEGIN(h, is_bad(cs) ? cs : as, hw_blas_invalid_value(h->is_amd));
    int room = as.rows + as.columns + cs.columns + 1, info;
    g_autofree double complex *work = g_new(double complex, room);
    EACH_MEMBER (i, count) {
        matrix a = checked("A", as, count, i), c = checked("C", cs, count, i);
        hw_lapack(a.type, "gels")(hw_operation_letter(operation), &a.rows, &a.columns, &c.columns,
                                  a.data, &a.leading, c.data, &c.leading, work, &room, &info, 1L);
        wrote(a), wrote(c);
        if (infos)
            set_integers(infos + i, &info, 1);
    }
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it does not see g_autofree
    return *status = SUCCESS;
}

static int solve_triangles(const hw_blas *h, const int how[4], const void *alpha, void *data,
                           int leading, matrix bs, int count) {
    bool is_left = how[0] == 0 || how[0] == 141, is_unit = how[3] == 1 || how[3] == 132;
    int size = is_left ? bs.rows : bs.columns;
    matrix as = {bs.type, data, size, size, leading};
    BEGIN(h, is_bad(bs) ? bs : as, hw_blas_invalid_value(h->is_amd));
    EACH_MEMBER (i, count) {
        matrix a = checked("A", as, count, i), b = checked("B", bs, count, i);
        hw_lapack(a.type, "trsm")(is_left ? "L" : "R", hw_triangle_letter(how[1]),
                                  hw_operation_letter(how[2]), is_unit ? "U" : "N", &b.rows,
                                  &b.columns, alpha, a.data, &a.leading, b.data, &b.leading, 1L, 1L,
                                  1L, 1L);
        wrote(b);
    }
    return SUCCESS;
}

static int small_room(int *room) {
    return room ? (*room = 1, SUCCESS) : INVALID_VALUE;
}

// clang-format off
#define SQUARE(type) ((matrix){type, a, n, n, lda})
#define CHOLESKY(name, routine, type) \
    SOLVER(name##_bufferSize, void *h UNUSED, int part UNUSED, int n UNUSED, void *a UNUSED, int lda UNUSED, int *room) { return small_room(room); } \
    SOLVER(name, hw_blas *h, int part, int n, void *a, int lda, void *work UNUSED, int room UNUSED, int *info) { return cholesky(h, routine, part, SQUARE(type), info, -1); }
#define ROUTINES(letter, type) \
    CHOLESKY(letter##potrf, "potrf", type) \
    CHOLESKY(letter##potri, "potri", type) \
    SOLVER(letter##potrfBatched, hw_blas *h, int part, int n, void *a, int lda, int *infos, int count) { return cholesky(h, "potrf", part, SQUARE(type), infos, MAX(count, 0)); } \
    SOLVER(letter##potrs, hw_blas *h, int part, int n, int sides, void *a, int lda, void *b, int ldb, int *info) { return solve(h, hw_triangle_letter(part), SQUARE(type), NULL, (matrix){type, b, n, sides, ldb}, info); } \
    SOLVER(letter##getrf_bufferSize, void *h UNUSED, int m UNUSED, int n UNUSED, void *a UNUSED, int lda UNUSED, int *room) { return small_room(room); } \
    SOLVER(letter##getrf, hw_blas *h, int m, int n, void *a, int lda, void *work UNUSED, int *pivots, int *info) { return factor(h, (matrix){type, a, m, n, lda}, pivots, info, -1, INVALID_VALUE); } \
    SOLVER(letter##getrs, hw_blas *h, int op, int n, int sides, void *a, int lda, int *pivots, void *b, int ldb, int *info) { return solve(h, hw_operation_letter(op), SQUARE(type), pivots, (matrix){type, b, n, sides, ldb}, info); } \
    BLAS(letter##getrfBatched, hw_blas *h, int n, void *a, int lda, int *pivots, int *infos, int count) { return factor(h, SQUARE(type), pivots, infos, MAX(count, 0), hw_blas_invalid_value(h && h->is_amd)); } \
    BLAS(letter##gelsBatched, hw_blas *h, int op, int m, int n, int sides, void *a, int lda, void *c, int ldc, int *status, int *infos, int count) { return least_squares(h, op, (matrix){type, a, m, n, lda}, (matrix){type, c, MAX(m, n), sides, ldc}, status, infos, MAX(count, 0)); } \
    BLAS(letter##trsmBatched, hw_blas *h, int side, int part, int op, int unit, int m, int n, void *alpha, void *a, int lda, void *b, int ldb, int count) { return solve_triangles(h, (int[]){side, part, op, unit}, alpha, a, lda, (matrix){type, b, m, n, ldb}, MAX(count, 0)); } \
    BLAS(letter##trsm, hw_blas *h, int side, int part, int op, int unit, int m, int n, void *alpha, void *a, int lda, void *b, int ldb) { return solve_triangles(h, (int[]){side, part, op, unit}, alpha, a, lda, (matrix){type, b, m, n, ldb}, -1); }
EACH_LAPACK_TYPE(ROUTINES)

#define EIGEN_ROOM(name) SOLVER(name##_bufferSize, void *h UNUSED, int job UNUSED, int part UNUSED, int n UNUSED, void *a UNUSED, int lda UNUSED, void *w UNUSED, int *room) { return small_room(room); }
#define EIGEN_HEAD hw_blas *h, int job, int part, int n, void *a, int lda, void *w, void *work UNUSED, int room UNUSED, int *info
#define EIGEN(name, type) \
    EIGEN_ROOM(name##d) EIGEN_ROOM(name##j) EIGEN_ROOM(name##jBatched) \
    SOLVER(name##d, EIGEN_HEAD) { return diagonalize(h, job, part, SQUARE(type), w, info, 1); } \
    SOLVER(name##j, EIGEN_HEAD) { return diagonalize(h, job, part, SQUARE(type), w, info, 1); } \
    SOLVER(name##jBatched, EIGEN_HEAD, void *settings UNUSED, int count) { return diagonalize(h, job, part, SQUARE(type), w, info, count); }
EIGEN(Ssyev, FLOAT) EIGEN(Dsyev, DOUBLE) EIGEN(Cheev, COMPLEX) EIGEN(Zheev, DOUBLE_COMPLEX)
    // clang-format on
