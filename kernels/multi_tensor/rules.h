/* The arithmetic of the multi-tensor operations, written once for every back end.
 *
 * A back end registers "multi_tensor.NAME" for each row of HW_RULES, and "multi_tensor.norm". Each
 * kernel takes an hw_job whose `args` is the hw_NAME_rule. For each tensor it calls
 * hw_NAME_prepare() on a copy of the rule; then hw_NAME_update() on each element, with x[k] loaded
 * from list k if the job reads it, and stored if the job writes it. A true result sets the flag. */
#ifndef HW_MULTI_TENSOR_RULES_H
#define HW_MULTI_TENSOR_RULES_H

#include "../multi_tensor.h"

#include <float.h>
#include <math.h>

/* name, number of lists, and those that a job may read and may write */
#define HW_RULES(X)                                                                                \
    X(scale, 2, 0x01, 0x02)          /* in, out */                                                 \
    X(axpby, 3, 0x03, 0x04)          /* x, y, out */                                               \
    X(sgd, 4, 0x07, 0x0e)            /* grad, param, momentum, copy */                             \
    X(adam, 5, 0x0f, 0x1f)           /* grad, param, exp_avg, exp_avg_sq, copy */                  \
    X(adagrad, 3, 0x07, 0x06)        /* grad, param, sum */                                        \
    X(novograd, 3, 0x07, 0x06)       /* grad, param, exp_avg */                                    \
    X(lamb_direction, 4, 0x0f, 0x0d) /* grad, param, exp_avg, exp_avg_sq */                        \
    X(lamb_step, 3, 0x03, 0x06)      /* update, param, copy */

HW_INLINE bool hw_not_finite(float x) {
    return !(fabsf(x) <= FLT_MAX);
}

HW_INLINE int64_t hw_chunks_in(int64_t count, int64_t chunk_size) {
    return count / chunk_size + (count % chunk_size != 0);
}

/* scale */

typedef struct hw_scale_rule {
    float scale;
} hw_scale_rule;

HW_INLINE void hw_scale_prepare(hw_scale_rule *r, int64_t tensor) {
    (void)r, (void)tensor;
}

HW_INLINE bool hw_scale_update(const hw_scale_rule *r, float *x) {
    x[1] = r->scale * x[0];
    return hw_not_finite(x[0]);
}

/* axpby */

typedef struct hw_axpby_rule {
    float a, b;
    int32_t check_x, check_y;
} hw_axpby_rule;

HW_INLINE void hw_axpby_prepare(hw_axpby_rule *r, int64_t tensor) {
    (void)r, (void)tensor;
}

HW_INLINE bool hw_axpby_update(const hw_axpby_rule *r, float *x) {
    x[2] = r->a * x[0] + r->b * x[1];
    return (r->check_x & hw_not_finite(x[0])) | (r->check_y & hw_not_finite(x[1]));
}

/* Weight decay is added to the gradient or to the update; the other coefficient is 0. */
typedef struct hw_decay {
    float in_gradient, in_update;
} hw_decay;

/* sgd */

typedef struct hw_sgd_rule {
    float lr, grad_scale, momentum;
    float grad_weight; /* in the momentum */
    hw_decay decay;
    int32_t nesterov;
} hw_sgd_rule;

HW_INLINE void hw_sgd_prepare(hw_sgd_rule *r, int64_t tensor) {
    (void)r, (void)tensor;
}

HW_INLINE bool hw_sgd_update(const hw_sgd_rule *r, float *x) {
    const float grad = r->grad_scale * x[0] + r->decay.in_gradient * x[1];
    x[2] = r->momentum * x[2] + r->grad_weight * grad;
    const float direction = r->nesterov ? grad + r->momentum * x[2] : x[2];
    x[3] = x[1] -= r->lr * (direction + r->decay.in_update * x[1]);
    return false;
}

/* An exponential average's bias after `step` steps is 1 - beta^step. Going through the logarithm,
 * which the host takes in double, keeps it exact when beta is close to 1. With no correction the
 * logarithm is -infinity. */
HW_INLINE float hw_bias(float log_beta, float step) {
    return -expm1f(log_beta * step);
}

/* The two moments that Adam and LAMB keep. */
typedef struct hw_moments {
    float beta1, grad_weight, beta2, square_weight, eps;
    hw_decay decay;
    float log_beta1, log_beta2, step;
    const int32_t *device_step;
    const float *inv_scale;
    float grad_scale, unbias1, unbias2; /* set by hw_moments_prepare */
} hw_moments;

HW_INLINE void hw_moments_prepare(hw_moments *r) {
    const float step = r->device_step ? fmaxf((float)*r->device_step, 1) : r->step;
    r->grad_scale = r->inv_scale ? *r->inv_scale : 1;
    r->unbias1 = 1 / hw_bias(r->log_beta1, step);
    r->unbias2 = 1 / hw_bias(r->log_beta2, step);
}

/* Unscales x[0], advances the moments in x[2] and x[3], and returns the update for x[1]. */
HW_INLINE float hw_moments_update(const hw_moments *r, float *x) {
    x[0] *= r->grad_scale;
    const float grad = x[0] + r->decay.in_gradient * x[1];
    x[2] = r->beta1 * x[2] + r->grad_weight * grad;
    x[3] = r->beta2 * x[3] + r->square_weight * grad * grad;
    return x[2] * r->unbias1 / (sqrtf(x[3] * r->unbias2) + r->eps) + r->decay.in_update * x[1];
}

/* adam */

typedef struct hw_adam_rule {
    hw_moments moments;
    const float *device_lr;
    float lr;
} hw_adam_rule;

HW_INLINE void hw_adam_prepare(hw_adam_rule *r, int64_t tensor) {
    (void)tensor;
    hw_moments_prepare(&r->moments);
    if (r->device_lr)
        r->lr = *r->device_lr;
}

HW_INLINE bool hw_adam_update(const hw_adam_rule *r, float *x) {
    const float update = hw_moments_update(&r->moments, x);
    x[4] = x[1] -= r->lr * update;
    return false;
}

/* adagrad */

typedef struct hw_adagrad_rule {
    float lr, eps;
    hw_decay decay;
} hw_adagrad_rule;

HW_INLINE void hw_adagrad_prepare(hw_adagrad_rule *r, int64_t tensor) {
    (void)r, (void)tensor;
}

HW_INLINE bool hw_adagrad_update(const hw_adagrad_rule *r, float *x) {
    const float grad = x[0] + r->decay.in_gradient * x[1];
    x[2] += grad * grad;
    x[1] -= r->lr * (grad / (sqrtf(x[2]) + r->eps) + r->decay.in_update * x[1]);
    return false;
}

/* novograd */

typedef struct hw_novograd_rule {
    const float *norms;
    float lr, beta1, grad_weight, eps;
    float unbias_average, unbias_norm;
    hw_decay decay;
    int32_t divide_late;
    float grad_divisor, average_divisor; /* set by hw_novograd_prepare */
} hw_novograd_rule;

HW_INLINE void hw_novograd_prepare(hw_novograd_rule *r, int64_t tensor) {
    const float divisor = r->norms[tensor] * r->unbias_norm + r->eps;
    r->grad_divisor = r->divide_late ? 1 : divisor;
    r->average_divisor = r->divide_late ? divisor : 1;
}

HW_INLINE bool hw_novograd_update(const hw_novograd_rule *r, float *x) {
    const float grad = x[0] / r->grad_divisor + r->decay.in_gradient * x[1];
    x[2] = r->beta1 * x[2] + r->grad_weight * grad;
    x[1] -= r->lr * (x[2] * r->unbias_average / r->average_divisor + r->decay.in_update * x[1]);
    return false;
}

/* lamb: the direction, then the norms of it and of the parameter, then the step */

typedef struct hw_lamb_direction_rule {
    hw_moments moments;
    const float *grad_norm;
    float max_grad_norm;
} hw_lamb_direction_rule;

HW_INLINE void hw_lamb_direction_prepare(hw_lamb_direction_rule *r, int64_t tensor) {
    (void)tensor;
    hw_moments_prepare(&r->moments);
    if (r->grad_norm && *r->grad_norm > r->max_grad_norm)
        r->moments.grad_scale *= r->max_grad_norm / *r->grad_norm;
}

HW_INLINE bool hw_lamb_direction_update(const hw_lamb_direction_rule *r, float *x) {
    x[0] = hw_moments_update(&r->moments, x);
    return false;
}

typedef struct hw_lamb_step_rule {
    const float *param_norms, *update_norms, *device_lr;
    float lr;
    int32_t adapt;
} hw_lamb_step_rule;

HW_INLINE void hw_lamb_step_prepare(hw_lamb_step_rule *r, int64_t tensor) {
    if (r->device_lr)
        r->lr = *r->device_lr;
    if (r->adapt && r->param_norms[tensor] != 0 && r->update_norms[tensor] != 0)
        r->lr *= r->param_norms[tensor] / r->update_norms[tensor];
}

HW_INLINE bool hw_lamb_step_update(const hw_lamb_step_rule *r, float *x) {
    x[2] = x[1] -= r->lr * x[0];
    return false;
}

/* norm: a kernel folds the terms of each chunk of list 0 in fp32, starting from 0, and the chunks
 * in double, in an order that does not vary. It gives each tensor's result to hw_norm_finish(), and
 * stores the root of the results' sum in `total`. */

typedef struct hw_norm_rule {
    const float *inv_scale;
    float *total, *per_tensor;
    float keep, take; /* weights of the norm already in per_tensor, and of the new one */
    int32_t maximum;
} hw_norm_rule;

HW_INLINE float hw_norm_term(bool maximum, float x) {
    return maximum ? fabsf(x) : x * x;
}

/* Works for float and double. Unlike fmax, it keeps a NaN. */
#define HW_NORM_FOLD(maximum, a, b)                                                                \
    (!(maximum) ? (a) + (b) : (((a) > (b)) | ((a) != (a))) ? (a) : (b))

HW_INLINE bool hw_norm_finish(const hw_norm_rule *r, int64_t tensor, double folded) {
    if (r->per_tensor) {
        const double old = r->keep != 0 ? r->per_tensor[tensor] : 0;
        r->per_tensor[tensor] = (float)(r->maximum ? r->keep * old + r->take * folded
                                                   : sqrt(r->keep * old * old + r->take * folded));
    }
    return !(folded <= DBL_MAX);
}

#endif
