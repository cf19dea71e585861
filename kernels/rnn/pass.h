/* What a back end provides for RNNs: the fp32 kernel "rnn.pass", whose argument is an hw_rnn_pass.
 * The quickest way to one is hw_rnn_pass_by_steps() over a kernel that calls hw_rnn_step_at(). */
#ifndef HW_RNN_PASS_H
#define HW_RNN_PASS_H

#include "../rnn.h"

#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One direction of one layer. No size is 0, and a part that the network lacks is NULL. */
typedef struct hw_rnn_pass {
    size_t size;
    hw_rnn_mode mode;
    bool reverse;
    int64_t steps, batch, inputs, hidden, outputs; /* T, N, this layer's inputs, H, P */
    const float *input_weights, *hidden_weights, *projection;
    const float *input_factor_weights, *hidden_factor_weights;
    const float *input_bias, *hidden_bias;
    const int64_t *lengths;
    const float *x; /* [T, N, inputs] */
    float *y;       /* [T, N] rows of P, y_stride apart */
    int64_t y_stride;
    float *h, *c; /* the state, [N, P] and [N, H]: initial on entry, final on return */
} hw_rnn_pass;

HW_INLINE int hw_rnn_gates(hw_rnn_mode mode) {
    return mode == HW_RNN_LSTM || mode == HW_RNN_MLSTM ? 4 : mode == HW_RNN_GRU ? 3 : 1;
}

typedef enum hw_rnn_stage {
    HW_RNN_STAGE_MULTIPLY, /* result = from_input * from_hidden, the mLSTM's factor */
    HW_RNN_STAGE_CELL,     /* applies the gates; emits, or with a projection stores in result */
    HW_RNN_STAGE_EMIT,     /* emits from_hidden, which has been projected */
} hw_rnn_stage;

/* The work between two matrix products: hw_rnn_step_at() for each of [N, width]. */
typedef struct hw_rnn_step {
    hw_rnn_pass pass;
    hw_rnn_stage stage;
    int64_t time, width;
    const float *from_input, *from_hidden;
    float *result;
} hw_rnn_step;

/* Queues a pass as hw_gemm() calls and `step` kernels, whose argument is an hw_rnn_step. */
HW_API hw_status hw_rnn_pass_by_steps(hw_stream *stream, const hw_rnn_pass *pass, hw_kernel step);

HW_INLINE float hw_sigmoid(float x) {
    return 1 / (1 + expf(-x));
}

HW_INLINE float hw_rnn_cell_at(const hw_rnn_step *s, int64_t row, int64_t unit, bool live) {
    const hw_rnn_pass *p = &s->pass;
    const int gates = hw_rnn_gates(p->mode);
    float x[4] = {0}, h[4] = {0};
    for (int k = 0; k < 4; k++) {
        const int64_t column = k * p->hidden + unit, at = row * gates * p->hidden + column;
        if (k < gates) {
            x[k] = s->from_input[at] + (p->input_bias ? p->input_bias[column] : 0);
            h[k] = s->from_hidden[at] + (p->hidden_bias ? p->hidden_bias[column] : 0);
        }
    }
    const int64_t at = row * p->hidden + unit;
    if (p->mode == HW_RNN_RELU)
        return x[0] + h[0] < 0 ? 0 : x[0] + h[0];
    if (p->mode == HW_RNN_TANH)
        return tanhf(x[0] + h[0]);
    if (p->mode == HW_RNN_GRU) {
        const float candidate = tanhf(x[2] + hw_sigmoid(x[0] + h[0]) * h[2]);
        return candidate + hw_sigmoid(x[1] + h[1]) * (p->h[at] - candidate);
    }
    const float c =
        hw_sigmoid(x[1] + h[1]) * p->c[at] + hw_sigmoid(x[0] + h[0]) * tanhf(x[2] + h[2]);
    if (live)
        p->c[at] = c;
    return hw_sigmoid(x[3] + h[3]) * tanhf(c);
}

HW_INLINE void hw_rnn_step_at(const hw_rnn_step *s, int64_t row, int64_t column) {
    const hw_rnn_pass *p = &s->pass;
    const int64_t at = row * s->width + column;
    if (s->stage == HW_RNN_STAGE_MULTIPLY) {
        s->result[at] = s->from_input[at] * s->from_hidden[at];
        return;
    }
    const bool live = !p->lengths || s->time < p->lengths[row];
    const bool is_cell = s->stage == HW_RNN_STAGE_CELL;
    const float value = is_cell ? hw_rnn_cell_at(s, row, column, live) : s->from_hidden[at];
    if (is_cell && p->projection) {
        s->result[at] = value;
        return;
    }
    p->y[(s->time * p->batch + row) * p->y_stride + column] = live ? value : 0;
    if (live)
        p->h[at] = value;
}

#ifdef __cplusplus
}
#endif
#endif
