/* Calls the operation that a case names. Its settings and lists are named after the fields. */
#include "case.h"

#include <math.h>
#include <string.h>

#define NUMBER(field) .field = setting(r, #field)
#define LIST(field) .field = list(r, #field)
#define TENSOR(field) .field = tensor(r, #field)
#define POINTER(field) .field = tensor(r, #field).data
#define CALL(function, ...)                                                                        \
    function(on->stream, &(function##_args){sizeof(function##_args), __VA_ARGS__})

static hw_status scale(const bench *on, run *r) {
    return CALL(hw_scale, LIST(in), .out = list(r, setting(r, "in_place") ? "in" : "out"),
                NUMBER(scale), POINTER(overflow), NUMBER(chunk_size));
}

static hw_status axpby(const bench *on, run *r) {
    return CALL(hw_axpby, LIST(x), LIST(y), LIST(out), NUMBER(a), NUMBER(b), NUMBER(check),
                POINTER(overflow), NUMBER(chunk_size));
}

static hw_status l2norm(const bench *on, run *r) {
    return CALL(hw_l2norm, LIST(x), POINTER(inv_scale), POINTER(total), POINTER(per_tensor),
                POINTER(overflow), NUMBER(chunk_size));
}

#define OPTIMISER LIST(grads), LIST(params), NUMBER(lr), NUMBER(weight_decay), NUMBER(chunk_size)
#define AVERAGING                                                                                  \
    OPTIMISER, LIST(exp_avgs), NUMBER(beta1), NUMBER(beta2), NUMBER(eps), NUMBER(step),            \
        NUMBER(decoupled_decay), NUMBER(no_bias_correction), POINTER(overflow)
#define TWO_MOMENTS                                                                                \
    AVERAGING, LIST(exp_avg_sqs), LIST(masters), POINTER(device_lr), POINTER(device_step),         \
        POINTER(inv_scale), NUMBER(capturable)

static hw_status sgd(const bench *on, run *r) {
    return CALL(hw_sgd, OPTIMISER, LIST(momenta), LIST(copies), NUMBER(momentum), NUMBER(dampening),
                NUMBER(grad_scale), NUMBER(first_run), NUMBER(nesterov),
                NUMBER(decay_after_momentum), POINTER(overflow));
}

static hw_status adam(const bench *on, run *r) {
    return CALL(hw_adam, TWO_MOMENTS);
}

static hw_status adagrad(const bench *on, run *r) {
    return CALL(hw_adagrad, OPTIMISER, LIST(sums), NUMBER(eps), NUMBER(decoupled_decay));
}

static hw_status novograd(const bench *on, run *r) {
    return CALL(hw_novograd, AVERAGING, POINTER(norms), NUMBER(no_grad_averaging), NUMBER(max_norm),
                NUMBER(init_zero));
}

static hw_status lamb(const bench *on, run *r) {
    return CALL(hw_lamb, TWO_MOMENTS, NUMBER(max_grad_norm), POINTER(grad_norm),
                NUMBER(no_grad_averaging), NUMBER(always_adapt));
}

static hw_stream *stream_for(const bench *on, run *r) {
    return setting(r, "no_blas") ? test_stream(on->context, HW_STREAM_NO_BLAS) : on->stream;
}

static hw_status gemm(const bench *on, run *r) {
    const hw_gemm_args args = {
        sizeof args,         tensor(r, "c").dtype,
        NUMBER(transpose_a), NUMBER(transpose_b),
        NUMBER(m),           NUMBER(n),
        NUMBER(k),           NUMBER(alpha),
        NUMBER(beta),        POINTER(a),
        POINTER(b),          POINTER(c),
        NUMBER(lda),         NUMBER(ldb),
        NUMBER(ldc),
    };
    return hw_gemm(stream_for(on, r), &args);
}

static hw_status cholesky(const bench *on, run *r) {
    const hw_cholesky_args args = {
        sizeof args, tensor(r, "a").dtype, NUMBER(upper),  NUMBER(n),       NUMBER(batch),
        POINTER(a),  NUMBER(lda),          NUMBER(stride), POINTER(minors),
    };
    return (setting(r, "inverts") ? hw_potri : hw_potrf)(stream_for(on, r), &args);
}

static hw_status rnn_backward(hw_stream *stream, run *r, const hw_rnn_args *forward) {
    const bool in_place = setting(r, "in_place");
    const hw_rnn_backward_args args = {
        sizeof args,
        forward,
        TENSOR(output_grad),
        TENSOR(final_hidden_grad),
        TENSOR(final_cell_grad),
        TENSOR(input_grad),
        TENSOR(parameters_grad),
        .initial_hidden_grad = tensor(r, in_place ? "final_hidden_grad" : "initial_hidden_grad"),
        .initial_cell_grad = tensor(r, in_place ? "final_cell_grad" : "initial_cell_grad"),
    };
    HW_TRY(setting(r, "twice") ? hw_rnn_backward(stream, &args) : HW_OK);
    return hw_rnn_backward(stream, &args);
}

static hw_status rnn(const bench *on, run *r) {
    const hw_rnn network = {
        sizeof network,        NUMBER(mode),        NUMBER(layers),
        NUMBER(input_size),    NUMBER(hidden_size), NUMBER(projection_size),
        NUMBER(bidirectional), NUMBER(no_bias),
    };
    const bool in_place = setting(r, "in_place");
    hw_rnn_args args = {
        sizeof args,
        &network,
        NUMBER(steps),
        NUMBER(batch),
        TENSOR(parameters),
        TENSOR(input),
        TENSOR(output),
        TENSOR(initial_hidden),
        TENSOR(initial_cell),
        POINTER(lengths),
        NUMBER(dropout),
        NUMBER(seed),
        .final_hidden = tensor(r, in_place ? "initial_hidden" : "final_hidden"),
        .final_cell = tensor(r, in_place ? "initial_cell" : "final_cell"),
    };
    hw_stream *stream = stream_for(on, r);
    if (!setting(r, "trains"))
        return hw_rnn_forward(stream, &args);
    args.reserve = (hw_tensor){.dtype = HW_F32, .context = on->context};
    HW_TRY(hw_rnn_reserve_count(&network, args.steps, args.batch, &args.reserve.count));
    args.reserve.data = test_alloc(on->context, args.reserve.count * sizeof(float));
    HW_TRY(hw_fill(stream, args.reserve.data, 0xff, args.reserve.count * sizeof(float)));
    HW_TRY(hw_rnn_forward(stream, &args));
    return rnn_backward(stream, r, &args);
}

/* A user's own operation, as functor_plugin.cu is on a GPU: tensor t is clipped to (t + 1) times
 * the limit, and the flag tells whether anything was. */
static bool clip_span(const hw_span *span, const void *args) {
    const float limit = *(const float *)args * (float)(span->tensor + 1);
    bool clipped = false;
    for (int64_t i = 0; i < span->count; i++) {
        clipped |= fabsf(span->in[0][i]) > limit;
        span->out[1][i] = fminf(fmaxf(span->in[0][i], -limit), limit);
    }
    return clipped;
}

static hw_status clip_on_cpu(hw_stream *stream, const void *job) {
    return hw_job_apply_cpu(stream, job, clip_span);
}

hw_status register_cpu_functor(void) {
    HW_TRY(hw_kernel_register("test.clip", "cpu", HW_F32, clip_on_cpu));
    return hw_kernel_register("test.clip", "cpu", HW_F16, clip_on_cpu);
}

static hw_status clip(const bench *on, run *r) {
    const float limit = setting(r, "limit");
    const hw_job job = {
        sizeof job,     {list(r, "in"), list(r, "out")}, .reads = 1,        .writes = 2,
        .args = &limit, .args_size = sizeof limit,       POINTER(overflow), NUMBER(chunk_size),
    };
    return hw_job_dispatch(on->stream, &job, "test.clip");
}

hw_status call_operation(const bench *on, run *r, const char *operation) {
    static const struct {
        const char *name;
        hw_status (*call)(const bench *, run *);
    } operations[] = {
        {"scale", scale}, {"axpby", axpby},     {"l2norm", l2norm},     {"sgd", sgd},
        {"adam", adam},   {"adagrad", adagrad}, {"novograd", novograd}, {"lamb", lamb},
        {"gemm", gemm},   {"rnn", rnn},         {"clip", clip},         {"cholesky", cholesky},
    };
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        if (strcmp(operations[i].name, operation) == 0)
            return operations[i].call(on, r);
    fail("there is no operation %s", operation);
}
