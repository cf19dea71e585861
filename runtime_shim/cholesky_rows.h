/* The portable Cholesky factor and inverse, as phases. The rows of one phase may run at once.
 * This has no guard: it is included for each type, with REAL, ROOT and FOR_TYPE(name) defined. */

/* Element (i, j) of the triangle that is given has j <= i. */
#define AT(i, j) a[(i) * (c->upper ? 1 : c->lda) + (j) * (c->upper ? c->lda : 1)]

/* Column j loses the products of those before it, and is then scaled. The diagonal's roots come
 * last, so that no row changes what another still reads. */
HW_ROW_FUNCTION void FOR_TYPE(factor_row)(const hw_cholesky_args *c, int64_t entry, int64_t phase,
                                          int64_t i) {
    REAL *a = (REAL *)c->a + entry * c->stride;
    const int64_t j = phase / 2;
    if (j == c->n) {
        AT(i, i) = ROOT(AT(i, i));
    } else if (phase % 2 == 0 && i >= j) {
        REAL sum = 0;
        for (int64_t k = 0; k < j; k++)
            sum += AT(i, k) * AT(j, k);
        AT(i, j) -= sum;
    } else if (phase % 2 == 1 && i > j) {
        AT(i, j) /= ROOT(AT(j, j));
        AT(j, i) = 0;
    } else if (i == j && (j == 0 || c->minors[entry] == 0)) {
        c->minors[entry] = AT(j, j) > 0 ? 0 : (int32_t)(j + 1);
    }
}

/* The factor's inverse goes into the other triangle, transposed and without its diagonal. Its
 * product with itself replaces the factor, and is then mirrored. */
HW_ROW_FUNCTION void FOR_TYPE(invert_row)(const hw_cholesky_args *c, int64_t entry, int64_t phase,
                                          int64_t i) {
    REAL *a = (REAL *)c->a + entry * c->stride;
    const REAL diagonal = 1 / AT(i, i);
    if (phase == 0 && i == 0) {
        int64_t k = 0;
        while (k < c->n && AT(k, k) != 0)
            k++;
        c->minors[entry] = k < c->n ? (int32_t)(k + 1) : 0;
    }
    for (int64_t j = i + 1; phase == 0 && j < c->n; j++) {
        REAL sum = AT(j, i) * diagonal;
        for (int64_t k = i + 1; k < j; k++)
            sum += AT(j, k) * AT(i, k);
        AT(i, j) = -sum / AT(j, j);
    }
    for (int64_t j = 0; phase == 1 && j <= i; j++) {
        REAL sum = diagonal * (j < i ? AT(j, i) : diagonal);
        for (int64_t k = i + 1; k < c->n; k++)
            sum += AT(i, k) * AT(j, k);
        AT(i, j) = sum;
    }
    for (int64_t j = 0; phase == 2 && j < i; j++)
        AT(j, i) = AT(i, j);
}

#undef AT
#undef REAL
#undef ROOT
#undef FOR_TYPE
