/* Operations on many tensors at once. Link with -lhw_kernels -lhw_runtime.
 *
 * Each call checks all of its arguments, then queues its work on the stream. The lists of a call
 * must be equally long, with equal counts at each position; otherwise nothing is written. Each list
 * has one type, and any mix of types is allowed unless stated. Arithmetic is fp32.
 *
 * Pointers to scalars are to memory on the stream's device, and are read when the work runs.
 * `overflow` is optional; a kernel may set it to 1 and never clears it. `chunk_size` is the number
 * of elements in one piece of work, or 0 for the default. */
#ifndef HW_MULTI_TENSOR_H
#define HW_MULTI_TENSOR_H

#include "tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

/* out = scale * in. Sets `overflow` if `in` is not finite. */
typedef struct hw_scale_args {
    size_t size;
    hw_tensor_list in, out;
    double scale;
    int32_t *overflow;
    int64_t chunk_size;
} hw_scale_args;

HW_API hw_status hw_scale(hw_stream *stream, const hw_scale_args *args);

typedef enum hw_axpby_check { HW_CHECK_BOTH = 0, HW_CHECK_X = 1, HW_CHECK_Y = 2 } hw_axpby_check;

/* out = a x + b y. Sets `overflow` if an input that `check` names is not finite. */
typedef struct hw_axpby_args {
    size_t size;
    hw_tensor_list x, y, out;
    double a, b;
    int32_t *overflow;
    int64_t chunk_size;
    hw_axpby_check check;
} hw_axpby_args;

HW_API hw_status hw_axpby(hw_stream *stream, const hw_axpby_args *args);

/* Euclidean norms of x * inv_scale, which are the same from run to run and for any number of
 * threads. Sets `overflow` if a chunk's sum of squares is not finite. */
typedef struct hw_l2norm_args {
    size_t size;
    hw_tensor_list x;
    const float *inv_scale; /* optional */
    float *total;           /* optional: the norm of all the tensors together */
    float *per_tensor;      /* optional: one norm for each */
    int32_t *overflow;
    int64_t chunk_size;
} hw_l2norm_args;

HW_API hw_status hw_l2norm(hw_stream *stream, const hw_l2norm_args *args);

/* Does nothing if `overflow` is set. */
typedef struct hw_sgd_args {
    size_t size;
    hw_tensor_list grads, params;
    hw_tensor_list momenta; /* not used if momentum is 0 */
    hw_tensor_list copies;  /* optional: receives the new params, usually in a narrower type */
    double lr, momentum, dampening, weight_decay;
    double grad_scale; /* multiplies the gradients; 0 stands for 1 */
    int32_t *overflow;
    int64_t chunk_size;
    bool first_run; /* the momenta are set, not read */
    bool nesterov;
    bool decay_after_momentum;
} hw_sgd_args;

HW_API hw_status hw_sgd(hw_stream *stream, const hw_sgd_args *args);

/* A capturable step takes its lr and step from the device, so that a captured graph can be
 * replayed, and does nothing if `overflow` is set. Any other step ignores `overflow`. */
typedef struct hw_adam_args {
    size_t size;
    hw_tensor_list grads, params;
    hw_tensor_list exp_avgs, exp_avg_sqs; /* fp32 */
    hw_tensor_list masters; /* optional, fp32: updated in place of params, and rounded into them */
    double lr, beta1, beta2, eps, weight_decay;
    int64_t step; /* from 1 */
    const float *device_lr;
    const int32_t *device_step;
    const float *inv_scale; /* optional: multiplies the gradients, which are written back */
    int32_t *overflow;
    int64_t chunk_size;
    bool decoupled_decay; /* AdamW */
    bool no_bias_correction;
    bool capturable;
} hw_adam_args;

HW_API hw_status hw_adam(hw_stream *stream, const hw_adam_args *args);

typedef struct hw_adagrad_args {
    size_t size;
    hw_tensor_list grads, params, sums;
    double lr, eps, weight_decay;
    int64_t chunk_size;
    bool decoupled_decay;
} hw_adagrad_args;

HW_API hw_status hw_adagrad(hw_stream *stream, const hw_adagrad_args *args);

/* Sets `overflow` if a gradient's norm is not finite, and updates regardless. */
typedef struct hw_novograd_args {
    size_t size;
    hw_tensor_list grads, params, exp_avgs;
    float *norms; /* the running norm of each gradient; step 1 sets them, and does not read them */
    double lr, beta1, beta2, eps, weight_decay;
    int64_t step; /* from 1 */
    int32_t *overflow;
    int64_t chunk_size;
    bool decoupled_decay; /* also divides by the norm after averaging, not before */
    bool no_bias_correction;
    bool no_grad_averaging; /* a gradient's weight in the average is 1, not 1 - beta1 */
    bool max_norm;          /* the largest magnitude, not the Euclidean norm */
    bool init_zero;         /* the running norms start from 0, not from the first gradient's */
} hw_novograd_args;

HW_API hw_status hw_novograd(hw_stream *stream, const hw_novograd_args *args);

/* The gradients are overwritten with the update. Sets `overflow` if the norm of a parameter or of
 * an update is not finite. Only a capturable step, which is as Adam's, stops once it is set. */
typedef struct hw_lamb_args {
    size_t size;
    hw_tensor_list grads, params, exp_avgs, exp_avg_sqs;
    hw_tensor_list masters; /* optional, as Adam's */
    double lr, beta1, beta2, eps, weight_decay;
    double max_grad_norm;   /* 0 for no clipping */
    const float *grad_norm; /* needed for clipping: the norm of all gradients, once unscaled */
    int64_t step;           /* from 1 */
    const float *device_lr;
    const int32_t *device_step;
    const float *inv_scale; /* optional: multiplies the gradients */
    int32_t *overflow;
    int64_t chunk_size;
    bool decoupled_decay;
    bool no_bias_correction;
    bool no_grad_averaging;
    bool always_adapt; /* apply the trust ratio even with no weight decay, as NVLAMB does */
    bool capturable;
} hw_lamb_args;

HW_API hw_status hw_lamb(hw_stream *stream, const hw_lamb_args *args);

/* The harness, for operations of your own. Its GPU side is multi_tensor/apply.cuh. */

enum { HW_MAX_LISTS = 6 };

typedef struct hw_job {
    size_t size;
    hw_tensor_list lists[HW_MAX_LISTS];
    uint32_t reads, writes; /* bit k stands for list k; list 0 must be in one of them */
    const void *args;       /* for the functor; copied */
    size_t args_size;
    int32_t *overflow;
    int64_t chunk_size;
    bool skip_on_overflow;
} hw_job;

/* Checks the job, then runs `kernel` on the stream. Its argument is an hw_job with chunk_size
 * filled in, and with the lists that take no part emptied. */
HW_API hw_status hw_job_run(hw_stream *stream, const hw_job *job, hw_kernel kernel);

/* The same with the registry's kernel for the first list's type. The back end must have the
 * operation for the other lists' types too. */
HW_API hw_status hw_job_dispatch(hw_stream *stream, const hw_job *job, const char *operation);

/* Some consecutive elements of one tensor from each list, as fp32. in[k] and out[k] may be the same
 * memory. A list that is not read gives zeros, and what is put in one that is not written is lost.
 */
typedef struct hw_span {
    const float *in[HW_MAX_LISTS];
    float *out[HW_MAX_LISTS];
    int64_t count;
    int64_t tensor; /* its position in the lists */
} hw_span;

/* Fills `out` for each list that is written, and returns true to set the overflow flag. It is
 * called from several threads at once. */
typedef bool (*hw_span_functor)(const hw_span *span, const void *args);

/* Checks the job, and queues `functor` over all of its elements on a cpu stream. */
HW_API hw_status hw_job_apply_cpu(hw_stream *stream, const hw_job *job, hw_span_functor functor);

#ifdef __cplusplus
}
#endif
#endif
