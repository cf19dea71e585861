/* What a back end's "potrf" and "potri" kernels compute: hw_cholesky_row() for each matrix, each
 * phase in turn, and each row. */
#ifndef HW_CHOLESKY_H
#define HW_CHOLESKY_H

#include "runtime.h"

#include <math.h>

#if defined(__CUDACC__) || defined(__HIP__)
#define HW_ROW_FUNCTION static __host__ __device__ inline
#else
#define HW_ROW_FUNCTION static inline __attribute__((always_inline))
#endif

#define REAL float
#define ROOT sqrtf
#define FOR_TYPE(name) hw_##name##_f32
#include "cholesky_rows.h"

#define REAL double
#define ROOT sqrt
#define FOR_TYPE(name) hw_##name##_f64
#include "cholesky_rows.h"

HW_ROW_FUNCTION int64_t hw_cholesky_phases(const hw_cholesky_args *c, bool inverts) {
    return inverts ? 3 : 2 * c->n + 1;
}

HW_ROW_FUNCTION void hw_cholesky_row(const hw_cholesky_args *c, bool inverts, int64_t entry,
                                     int64_t phase, int64_t row) {
    if (c->dtype == HW_F32 && inverts)
        hw_invert_row_f32(c, entry, phase, row);
    else if (c->dtype == HW_F32)
        hw_factor_row_f32(c, entry, phase, row);
    else if (inverts)
        hw_invert_row_f64(c, entry, phase, row);
    else
        hw_factor_row_f64(c, entry, phase, row);
}

#endif
