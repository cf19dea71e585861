/* Turns each public operation into jobs over the rules in rules.h. */
#include "../internal.h"
#include "rules.h"

#define NAMES(...) ((const char *const[HW_MAX_LISTS]){__VA_ARGS__})
#define RULE(rule) .args = &(rule), .args_size = sizeof(rule)

static hw_status run(hw_stream *stream, hw_job job, const char *operation,
                     const char *const *names) {
    bound_job bound = {.job = job};
    HW_TRY(job_bind(stream, &bound, operation, names));
    return hw_stream_run(stream, bound.kernel, &bound.job);
}

static bool given(hw_tensor_list list) {
    return list.length != 0;
}

static hw_status require_fp32(hw_tensor_list list, const char *name) {
    HW_REQUIRE(list.length <= 0 || !list.tensors || list.tensors->dtype == HW_F32,
               "%s must be fp32, not %s", name, hw_dtype_name(list.tensors->dtype));
    return HW_OK;
}

static hw_decay decay(double weight_decay, bool decoupled) {
    return decoupled ? (hw_decay){.in_update = weight_decay}
                     : (hw_decay){.in_gradient = weight_decay};
}

static hw_status check_betas(double beta1, double beta2) {
    HW_REQUIRE(beta1 >= 0 && beta1 < 1 && beta2 >= 0 && beta2 < 1,
               "the betas, %g and %g, must be at least 0 and less than 1", beta1, beta2);
    return HW_OK;
}

static hw_status check_schedule(bool capturable, int64_t step, const float *device_lr,
                                const int32_t *device_step) {
    HW_REQUIRE(capturable == !!device_lr && capturable == !!device_step,
               "device_lr and device_step go with capturable: set all three or none");
    HW_REQUIRE(capturable || step >= 1, "step is %ld; it counts from 1", step);
    return HW_OK;
}

/* Adam's and LAMB's arguments name these fields alike. */
#define MOMENTS(a, weight)                                                                         \
    {                                                                                              \
        .beta1 = (a).beta1,                                                                        \
        .grad_weight = (weight),                                                                   \
        .beta2 = (a).beta2,                                                                        \
        .square_weight = 1 - (a).beta2,                                                            \
        .eps = (a).eps,                                                                            \
        .decay = decay((a).weight_decay, (a).decoupled_decay),                                     \
        .log_beta1 = (a).no_bias_correction ? -INFINITY : log((a).beta1),                          \
        .log_beta2 = (a).no_bias_correction ? -INFINITY : log((a).beta2),                          \
        .step = (a).step,                                                                          \
        .device_step = (a).device_step,                                                            \
        .inv_scale = (a).inv_scale,                                                                \
    }

hw_status hw_scale(hw_stream *stream, const hw_scale_args *args) {
    hw_scale_args a;
    HW_TRY(hw_read_struct(&a, sizeof a, args));
    const hw_scale_rule rule = {a.scale};
    const hw_job job = {
        .lists = {a.in, a.out},
        .reads = 0x1,
        .writes = 0x2,
        RULE(rule),
        .overflow = a.overflow,
        .chunk_size = a.chunk_size,
    };
    return run(stream, job, "multi_tensor.scale", NAMES("in", "out"));
}

hw_status hw_axpby(hw_stream *stream, const hw_axpby_args *args) {
    hw_axpby_args a;
    HW_TRY(hw_read_struct(&a, sizeof a, args));
    HW_REQUIRE((unsigned)a.check <= HW_CHECK_Y, "%d is not an hw_axpby_check", a.check);
    const hw_axpby_rule rule = {a.a, a.b, a.check != HW_CHECK_Y, a.check != HW_CHECK_X};
    const hw_job job = {
        .lists = {a.x, a.y, a.out},
        .reads = 0x3,
        .writes = 0x4,
        RULE(rule),
        .overflow = a.overflow,
        .chunk_size = a.chunk_size,
    };
    return run(stream, job, "multi_tensor.axpby", NAMES("x", "y", "out"));
}

static hw_status bind_norm(hw_stream *stream, bound_job *bound, hw_tensor_list list,
                           const char *name, const hw_norm_rule *rule, int32_t *overflow,
                           int64_t chunk_size) {
    bound->job = (hw_job){
        .lists = {list},
        .reads = 0x1,
        RULE(*rule),
        .overflow = overflow,
        .chunk_size = chunk_size,
    };
    return job_bind(stream, bound, "multi_tensor.norm", NAMES(name));
}

hw_status hw_l2norm(hw_stream *stream, const hw_l2norm_args *args) {
    hw_l2norm_args a;
    HW_TRY(hw_read_struct(&a, sizeof a, args));
    const hw_norm_rule rule = {a.inv_scale, a.total, a.per_tensor, .take = 1};
    bound_job norm;
    HW_TRY(bind_norm(stream, &norm, a.x, "x", &rule, a.overflow, a.chunk_size));
    return hw_stream_run(stream, norm.kernel, &norm.job);
}

hw_status hw_sgd(hw_stream *stream, const hw_sgd_args *args) {
    hw_sgd_args a;
    HW_TRY(hw_read_struct(&a, sizeof a, args));
    const bool keeps_momenta = a.momentum != 0;
    const bool reads_momenta = keeps_momenta && !a.first_run;
    const hw_sgd_rule rule = {
        .lr = a.lr,
        .grad_scale = a.grad_scale != 0 ? a.grad_scale : 1,
        .momentum = a.momentum,
        .grad_weight = reads_momenta ? 1 - a.dampening : 1,
        .decay = decay(a.weight_decay, a.decay_after_momentum),
        .nesterov = a.nesterov,
    };
    const hw_job job = {
        .lists = {a.grads, a.params, a.momenta, a.copies},
        .reads = 0x3 | reads_momenta << 2,
        .writes = 0x2 | keeps_momenta << 2 | given(a.copies) << 3,
        RULE(rule),
        .overflow = a.overflow,
        .chunk_size = a.chunk_size,
        .skip_on_overflow = true,
    };
    return run(stream, job, "multi_tensor.sgd", NAMES("grads", "params", "momenta", "copies"));
}

hw_status hw_adam(hw_stream *stream, const hw_adam_args *args) {
    hw_adam_args a;
    HW_TRY(hw_read_struct(&a, sizeof a, args));
    HW_TRY(check_betas(a.beta1, a.beta2));
    HW_TRY(check_schedule(a.capturable, a.step, a.device_lr, a.device_step));
    HW_TRY(require_fp32(a.exp_avgs, "exp_avgs"));
    HW_TRY(require_fp32(a.exp_avg_sqs, "exp_avg_sqs"));
    HW_TRY(require_fp32(a.masters, "masters"));
    const bool mastered = given(a.masters);
    const hw_adam_rule rule = {MOMENTS(a, 1 - a.beta1), a.device_lr, a.lr};
    const hw_job job = {
        .lists = {a.grads, mastered ? a.masters : a.params, a.exp_avgs, a.exp_avg_sqs, a.params},
        .reads = 0xf,
        .writes = (a.inv_scale != NULL) | 0xe | mastered << 4,
        RULE(rule),
        .overflow = a.overflow,
        .chunk_size = a.chunk_size,
        .skip_on_overflow = a.capturable,
    };
    return run(
        stream, job, "multi_tensor.adam",
        NAMES("grads", mastered ? "masters" : "params", "exp_avgs", "exp_avg_sqs", "params"));
}

hw_status hw_adagrad(hw_stream *stream, const hw_adagrad_args *args) {
    hw_adagrad_args a;
    HW_TRY(hw_read_struct(&a, sizeof a, args));
    const hw_adagrad_rule rule = {a.lr, a.eps, decay(a.weight_decay, a.decoupled_decay)};
    const hw_job job = {
        .lists = {a.grads, a.params, a.sums},
        .reads = 0x7,
        .writes = 0x6,
        RULE(rule),
        .chunk_size = a.chunk_size,
    };
    return run(stream, job, "multi_tensor.adagrad", NAMES("grads", "params", "sums"));
}

/* Operations of several jobs bind them all before the first runs, and hold the stream throughout.
 */
static hw_status run_all(hw_stream *stream, const bound_job *jobs, size_t count) {
    for (size_t i = 0; i < count; i++)
        HW_TRY(hw_stream_run(stream, jobs[i].kernel, &jobs[i].job));
    return HW_OK;
}

static hw_status queue_novograd(hw_stream *stream, const void *args) {
    const hw_novograd_args *a = args;
    const hw_norm_rule blend = {
        .per_tensor = a->norms,
        .keep = a->step == 1 ? 0 : a->beta2,
        .take = a->step == 1 && !a->init_zero ? 1 : 1 - a->beta2,
        .maximum = a->max_norm,
    };
    const hw_novograd_rule rule = {
        .norms = a->norms,
        .lr = a->lr,
        .beta1 = a->beta1,
        .grad_weight = a->no_grad_averaging ? 1 : 1 - a->beta1,
        .eps = a->eps,
        .unbias_average = a->no_bias_correction ? 1 : 1 / (1 - pow(a->beta1, a->step)),
        .unbias_norm = a->no_bias_correction ? 1 : 1 / sqrt(1 - pow(a->beta2, a->step)),
        .decay = decay(a->weight_decay, a->decoupled_decay),
        .divide_late = a->decoupled_decay,
    };
    bound_job jobs[2];
    jobs[1].job = (hw_job){
        .lists = {a->grads, a->params, a->exp_avgs},
        .reads = 0x7,
        .writes = 0x6,
        RULE(rule),
        .chunk_size = a->chunk_size,
    };
    HW_TRY(bind_norm(stream, &jobs[0], a->grads, "grads", &blend, a->overflow, a->chunk_size));
    HW_TRY(
        job_bind(stream, &jobs[1], "multi_tensor.novograd", NAMES("grads", "params", "exp_avgs")));
    return run_all(stream, jobs, 2);
}

hw_status hw_novograd(hw_stream *stream, const hw_novograd_args *args) {
    hw_novograd_args a;
    HW_TRY(hw_read_struct(&a, sizeof a, args));
    HW_TRY(check_betas(a.beta1, a.beta2));
    HW_TRY(check_schedule(false, a.step, NULL, NULL));
    HW_REQUIRE(a.norms || !given(a.grads), "norms is NULL");
    return hw_stream_run(stream, queue_novograd, &a);
}

static hw_status queue_lamb(hw_stream *stream, const void *args) {
    const hw_lamb_args *a = args;
    const bool mastered = given(a->masters);
    const hw_tensor_list weights = mastered ? a->masters : a->params;
    const char *weights_name = mastered ? "masters" : "params";
    const hw_lamb_direction_rule direction = {
        .moments = MOMENTS(*a, a->no_grad_averaging ? 1 : 1 - a->beta1),
        .grad_norm = a->max_grad_norm > 0 ? a->grad_norm : NULL,
        .max_grad_norm = a->max_grad_norm,
    };
    hw_norm_rule of_weights = {.take = 1}, of_updates = {.take = 1};
    hw_lamb_step_rule step = {
        .device_lr = a->device_lr,
        .lr = a->lr,
        .adapt = a->always_adapt || a->weight_decay != 0,
    };
    bound_job jobs[4];
    jobs[1].job = (hw_job){
        .lists = {a->grads, weights, a->exp_avgs, a->exp_avg_sqs},
        .reads = 0xf,
        .writes = 0xd,
        RULE(direction),
        .overflow = a->overflow,
        .chunk_size = a->chunk_size,
        .skip_on_overflow = a->capturable,
    };
    jobs[3].job = (hw_job){
        .lists = {a->grads, weights, a->params},
        .reads = 0x3,
        .writes = 0x2 | mastered << 2,
        RULE(step),
        .overflow = a->overflow,
        .chunk_size = a->chunk_size,
        .skip_on_overflow = a->capturable,
    };
    HW_TRY(bind_norm(stream, &jobs[0], weights, weights_name, &of_weights, a->overflow,
                     a->chunk_size));
    HW_TRY(job_bind(stream, &jobs[1], "multi_tensor.lamb_direction",
                    NAMES("grads", weights_name, "exp_avgs", "exp_avg_sqs")));
    HW_TRY(bind_norm(stream, &jobs[2], a->grads, "grads", &of_updates, a->overflow, a->chunk_size));
    HW_TRY(job_bind(stream, &jobs[3], "multi_tensor.lamb_step",
                    NAMES("grads", weights_name, "params")));

    float *norms;
    HW_TRY(hw_stream_scratch(stream, 2 * weights.length * sizeof *norms, (void **)&norms));
    step.param_norms = of_weights.per_tensor = norms;
    step.update_norms = of_updates.per_tensor = norms + weights.length;
    return run_all(stream, jobs, 4);
}

hw_status hw_lamb(hw_stream *stream, const hw_lamb_args *args) {
    hw_lamb_args a;
    HW_TRY(hw_read_struct(&a, sizeof a, args));
    HW_TRY(check_betas(a.beta1, a.beta2));
    HW_TRY(check_schedule(a.capturable, a.step, a.device_lr, a.device_step));
    HW_TRY(require_fp32(a.masters, "masters"));
    HW_REQUIRE(a.grad_norm || a.max_grad_norm <= 0, "max_grad_norm needs grad_norm");
    return hw_stream_run(stream, queue_lamb, &a);
}
