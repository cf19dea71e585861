/* An RNN pass for any back end that has a GEMM, and a kernel for what lies between the products. */
#include "../../runtime_shim/backend.h"
#include "pass.h"

/* The input's products are taken this many rows at a time. */
enum { ROWS_AT_ONCE = 8192 };

/* out[rows, columns] = in[rows, terms] weights' */
static hw_status multiply(hw_stream *stream, float *out, const float *in, const float *weights,
                          int64_t rows, int64_t columns, int64_t terms) {
    const hw_gemm_args product = {
        .size = sizeof product,
        .dtype = HW_F32,
        .transpose_b = true,
        .m = rows,
        .n = columns,
        .k = terms,
        .alpha = 1,
        .a = in,
        .b = weights,
        .c = out,
        .lda = terms,
        .ldb = terms,
        .ldc = columns,
    };
    return hw_gemm(stream, &product);
}

static hw_status take_floats(hw_stream *stream, int64_t count, float **memory) {
    return hw_stream_scratch(stream, count * sizeof **memory, (void **)memory);
}

static int64_t gate_width(const hw_rnn_pass *pass) {
    return hw_rnn_gates(pass->mode) * pass->hidden;
}

hw_status hw_rnn_pass_by_blocks(hw_stream *stream, const hw_rnn_pass *pass, hw_kernel block,
                                const void *data) {
    const hw_rnn_pass *p = pass;
    const int64_t most = (ROWS_AT_ONCE + p->batch - 1) / p->batch;
    const int64_t length = p->steps < most ? p->steps : most;
    float *gates, *factors = NULL;
    HW_TRY(take_floats(stream, length * p->batch * gate_width(p), &gates));
    if (p->mode == HW_RNN_MLSTM)
        HW_TRY(take_floats(stream, length * p->batch * p->outputs, &factors));
    for (int64_t done = 0; done < p->steps; done += length) {
        const int64_t steps = p->steps - done < length ? p->steps - done : length;
        const int64_t first = p->reverse ? p->steps - done - steps : done, rows = steps * p->batch;
        const float *x = p->x + first * p->batch * p->inputs;
        HW_TRY(multiply(stream, gates, x, p->input_weights, rows, gate_width(p), p->inputs));
        if (factors)
            HW_TRY(
                multiply(stream, factors, x, p->input_factor_weights, rows, p->outputs, p->inputs));
        HW_TRY(block(stream, &(hw_rnn_block){p, first, steps, gates, factors, data}));
    }
    return HW_OK;
}

typedef struct stepper {
    hw_stream *stream;
    const hw_rnn_pass *pass;
    hw_kernel kernel;
    float *products, *between; /* for one step: a product, and a kernel's result */
} stepper;

static hw_status multiply_batch(const stepper *s, const float *in, const float *weights,
                                int64_t columns, int64_t terms) {
    return multiply(s->stream, s->products, in, weights, s->pass->batch, columns, terms);
}

static hw_status run_stage(const stepper *s, hw_rnn_stage stage, int64_t time, int64_t width,
                           const float *from_input) {
    const hw_rnn_step step = {stage, time, width, from_input, s->products, s->between, *s->pass};
    return s->kernel(s->stream, &step);
}

static hw_status run_step(const hw_rnn_block *block, int64_t offset) {
    const stepper *s = block->data;
    const hw_rnn_pass *p = s->pass;
    const int64_t time = block->first + offset, row = offset * p->batch;
    const float *recurrent = p->h;
    if (block->input_factors) {
        HW_TRY(multiply_batch(s, p->h, p->hidden_factor_weights, p->outputs, p->outputs));
        HW_TRY(run_stage(s, HW_RNN_STAGE_MULTIPLY, time, p->outputs,
                         block->input_factors + row * p->outputs));
        recurrent = s->between;
    }
    HW_TRY(multiply_batch(s, recurrent, p->hidden_weights, gate_width(p), p->outputs));
    HW_TRY(
        run_stage(s, HW_RNN_STAGE_CELL, time, p->hidden, block->input_gates + row * gate_width(p)));
    if (!p->projection)
        return HW_OK;
    HW_TRY(multiply_batch(s, s->between, p->projection, p->outputs, p->hidden));
    return run_stage(s, HW_RNN_STAGE_EMIT, time, p->outputs, NULL);
}

static hw_status run_steps(hw_stream *stream, const void *args) {
    (void)stream;
    const hw_rnn_block *block = args;
    for (int64_t i = 0; i < block->steps; i++)
        HW_TRY(run_step(block, block->pass->reverse ? block->steps - 1 - i : i));
    return HW_OK;
}

hw_status hw_rnn_pass_by_steps(hw_stream *stream, const hw_rnn_pass *pass, hw_kernel step) {
    stepper s = {.stream = stream, .pass = pass, .kernel = step};
    const int64_t widest = gate_width(pass) > pass->outputs ? gate_width(pass) : pass->outputs;
    HW_TRY(take_floats(stream, pass->batch * widest, &s.products));
    HW_TRY(take_floats(stream, pass->batch * widest, &s.between));
    return hw_rnn_pass_by_blocks(stream, pass, run_steps, &s);
}
