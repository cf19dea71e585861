/* RNN passes for any back end that has a GEMM and an element-wise kernel. */
#include "../../runtime_shim/backend.h"
#include "pass.h"
#include "products.h"

/* The input's products need no state, so they are taken this many rows at a time. */
enum { ROWS_AT_ONCE = 8192 };

typedef struct stepper {
    hw_stream *stream;
    const hw_rnn_pass *pass;
    const hw_rnn_training *training;
    hw_kernel kernel;
    int64_t gate_width;
    float *input_gates, *input_factors; /* for a block of steps */
    float *products, *between;          /* for one step: a product, and a kernel's result */
} stepper;

/* out[rows, columns] = in[rows, terms] weights' */
static hw_status multiply(const stepper *s, float *out, const float *in, const float *weights,
                          int64_t rows, int64_t columns, int64_t terms) {
    const hw_gemm_args product =
        hw_linear_output((hw_linear){rows, terms, columns}, out, in, weights);
    return hw_gemm(s->stream, &product);
}

static hw_status run_stage(const stepper *s, hw_rnn_stage stage, int64_t time, int64_t width,
                           const float *from_input) {
    const hw_rnn_step step = {*s->pass,          stage,       time,       width,
                              from_input,        s->products, s->between, s->training->tape,
                              s->training->grads};
    return s->kernel(s->stream, &step);
}

/* `row` is where the step begins within its block. */
static hw_status run_step(const stepper *s, int64_t time, int64_t row) {
    const hw_rnn_pass *p = s->pass;
    const float *recurrent = p->h;
    if (p->mode == HW_RNN_MLSTM) {
        HW_TRY(multiply(s, s->products, p->h, p->hidden_factor_weights, p->batch, p->outputs,
                        p->outputs));
        HW_TRY(run_stage(s, HW_RNN_STAGE_MULTIPLY, time, p->outputs,
                         s->input_factors + row * p->outputs));
        recurrent = s->between;
    }
    HW_TRY(multiply(s, s->products, recurrent, p->hidden_weights, p->batch, s->gate_width,
                    p->outputs));
    HW_TRY(run_stage(s, HW_RNN_STAGE_CELL, time, p->hidden, s->input_gates + row * s->gate_width));
    if (!p->projection)
        return HW_OK;
    HW_TRY(multiply(s, s->products, s->between, p->projection, p->batch, p->outputs, p->hidden));
    return run_stage(s, HW_RNN_STAGE_EMIT, time, p->outputs, NULL);
}

static hw_status run_block(const stepper *s, int64_t first, int64_t steps) {
    const hw_rnn_pass *p = s->pass;
    const float *x = p->x + first * p->batch * p->inputs;
    const int64_t rows = steps * p->batch;
    HW_TRY(multiply(s, s->input_gates, x, p->input_weights, rows, s->gate_width, p->inputs));
    if (p->mode == HW_RNN_MLSTM)
        HW_TRY(
            multiply(s, s->input_factors, x, p->input_factor_weights, rows, p->outputs, p->inputs));
    for (int64_t i = 0; i < steps; i++) {
        const int64_t offset = p->reverse ? steps - 1 - i : i;
        HW_TRY(run_step(s, first + offset, offset * p->batch));
    }
    return HW_OK;
}

static hw_status take_floats(hw_stream *stream, int64_t count, float **memory) {
    return hw_stream_scratch(stream, count * sizeof **memory, (void **)memory);
}

hw_status hw_rnn_record_by_steps(hw_stream *stream, const hw_rnn_training *training,
                                 hw_kernel step) {
    const hw_rnn_pass *pass = &training->pass;
    stepper s = {stream, pass, training, step,
                 .gate_width = hw_rnn_gates(pass->mode) * pass->hidden};
    const int64_t most = (ROWS_AT_ONCE + pass->batch - 1) / pass->batch;
    const int64_t block = pass->steps < most ? pass->steps : most;
    const int64_t widest = s.gate_width > pass->outputs ? s.gate_width : pass->outputs;
    HW_TRY(take_floats(stream, block * pass->batch * s.gate_width, &s.input_gates));
    HW_TRY(take_floats(stream, pass->batch * widest, &s.products));
    HW_TRY(take_floats(stream, pass->batch * widest, &s.between));
    if (pass->mode == HW_RNN_MLSTM)
        HW_TRY(take_floats(stream, block * pass->batch * pass->outputs, &s.input_factors));
    for (int64_t done = 0; done < pass->steps; done += block) {
        const int64_t steps = pass->steps - done < block ? pass->steps - done : block;
        HW_TRY(run_block(&s, pass->reverse ? pass->steps - done - steps : done, steps));
    }
    return HW_OK;
}

hw_status hw_rnn_pass_by_steps(hw_stream *stream, const hw_rnn_pass *pass, hw_kernel step) {
    return hw_rnn_record_by_steps(stream, &(hw_rnn_training){.pass = *pass}, step);
}

/* Takes one step's rows of `grads` back through weights of [outputs, inputs]. */
static hw_status pass_back(const stepper *s, int64_t time, const float *grads, const float *weights,
                           int64_t outputs, int64_t inputs, float *to) {
    const hw_linear layer = {s->pass->batch, inputs, outputs};
    const hw_gemm_args product = hw_linear_input_grad(
        layer, to, grads + time * layer.rows * outputs, weights, to == s->pass->h);
    return hw_gemm(s->stream, &product);
}

static hw_status unwind_step(const stepper *s, int64_t time) {
    const hw_rnn_pass *p = s->pass;
    const hw_rnn_grads *g = &s->training->grads;
    if (p->projection) {
        HW_TRY(run_stage(s, HW_RNN_STAGE_EMIT_GRAD, time, p->outputs, NULL));
        HW_TRY(pass_back(s, time, g->projected, p->projection, p->outputs, p->hidden, s->products));
    }
    HW_TRY(run_stage(s, HW_RNN_STAGE_CELL_GRAD, time, p->hidden, NULL));
    HW_TRY(pass_back(s, time, g->hidden_gates, p->hidden_weights, s->gate_width, p->outputs,
                     p->mode == HW_RNN_MLSTM ? s->products : p->h));
    if (p->mode != HW_RNN_MLSTM)
        return HW_OK;
    HW_TRY(run_stage(s, HW_RNN_STAGE_MULTIPLY_GRAD, time, p->outputs, NULL));
    return pass_back(s, time, g->hidden_factors, p->hidden_factor_weights, p->outputs, p->outputs,
                     p->h);
}

hw_status hw_rnn_unwind_by_steps(hw_stream *stream, const hw_rnn_training *training,
                                 hw_kernel step) {
    const hw_rnn_pass *p = &training->pass;
    stepper s = {stream, p, training, step, .gate_width = hw_rnn_gates(p->mode) * p->hidden};
    HW_TRY(take_floats(stream, p->batch * (p->hidden + p->outputs), &s.products));
    for (int64_t i = 0; i < p->steps; i++)
        HW_TRY(unwind_step(&s, p->reverse ? i : p->steps - 1 - i));
    return HW_OK;
}
