/* The three products of a layer y = x W', on dense fp32 matrices. */
#pragma once

#include "../../runtime_shim/runtime.h"

/* The layer has `rows` inputs of `inputs` elements, and W is [outputs, inputs]. */
typedef struct hw_linear {
    int64_t rows, inputs, outputs;
} hw_linear;

static inline hw_gemm_args hw_dense_product(float *c, const float *a, const float *b, int64_t m,
                                            int64_t n, int64_t k) {
    const hw_gemm_args g = {sizeof g, HW_F32, false, false, m, n, k, 1, 0, a, b, c, k, n, n};
    return g;
}

static inline hw_gemm_args hw_linear_output(hw_linear l, float *y, const float *x, const float *w) {
    hw_gemm_args g = hw_dense_product(y, x, w, l.rows, l.outputs, l.inputs);
    g.transpose_b = true, g.ldb = l.inputs;
    return g;
}

static inline hw_gemm_args hw_linear_input_grad(hw_linear l, float *dx, const float *dy,
                                                const float *w, bool adds) {
    hw_gemm_args g = hw_dense_product(dx, dy, w, l.rows, l.inputs, l.outputs);
    g.beta = adds;
    return g;
}

static inline hw_gemm_args hw_linear_weight_grad(hw_linear l, float *dw, const float *dy,
                                                 const float *x) {
    hw_gemm_args g = hw_dense_product(dw, dy, x, l.outputs, l.inputs, l.rows);
    g.transpose_a = true, g.lda = l.outputs;
    return g;
}
