/* What a back end provides for RNNs, as fp32 kernels:
 *
 *   Kernel        Argument          The quickest way to one
 *   rnn.pass      hw_rnn_pass       hw_rnn_pass_by_steps()
 *   rnn.record    hw_rnn_training   hw_rnn_record_by_steps()
 *   rnn.unwind    hw_rnn_training   hw_rnn_unwind_by_steps()
 *   rnn.mask      hw_rnn_mask       a loop over hw_rnn_mask_at()
 *   rnn.product   hw_gemm_args      optional, in the place of hw_gemm(): alpha is 1, beta 0 or 1,
 *                                   B is not transposed, and no size is 0
 *
 * The first is enough for a forward call with no reserve and no dropout. */
#ifndef HW_RNN_PASS_H
#define HW_RNN_PASS_H

#include "cell.h"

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

/* What "rnn.record" keeps of a pass, in [T, N] rows. Those that the mode does not need are NULL.
 * Past a sequence's length all but the gates are finite. */
typedef struct hw_rnn_tape {
    float *states;                                   /* rows of P: h before the step */
    float *gates;                                    /* of hw_rnn_kept_gates() times H */
    float *cells;                                    /* of H: c before the step */
    float *unprojected;                              /* of H */
    float *input_factors, *hidden_factors, *factors; /* of P: an mLSTM's two, and their product */
} hw_rnn_tape;

/* What "rnn.unwind" writes: the gradient of each matrix product's result, in [T, N] rows, and 0
 * past a sequence's length. */
typedef struct hw_rnn_grads {
    float *input_gates, *hidden_gates; /* rows of K H; the same memory, except in a GRU */
    float *projected;                  /* of P */
    float *input_factors, *hidden_factors;
} hw_rnn_grads;

/* For "rnn.unwind", the pass's y, h and c are gradients. It reads y, and turns h and c from those
 * of the final state into those of the initial one. */
typedef struct hw_rnn_training {
    hw_rnn_pass pass;
    hw_rnn_tape tape;
    hw_rnn_grads grads;
} hw_rnn_training;

typedef enum hw_rnn_stage {
    HW_RNN_STAGE_MULTIPLY, /* result = from_input * from_hidden, the mLSTM's factor */
    HW_RNN_STAGE_CELL,     /* applies the gates; emits, or with a projection stores in result */
    HW_RNN_STAGE_EMIT,     /* emits from_hidden, which has been projected */
    /* Their gradients. from_hidden is that of the first two's result. */
    HW_RNN_STAGE_MULTIPLY_GRAD,
    HW_RNN_STAGE_CELL_GRAD,
    HW_RNN_STAGE_EMIT_GRAD,
} hw_rnn_stage;

/* The work between two matrix products: hw_rnn_step_at() for each of [N, width]. */
typedef struct hw_rnn_step {
    hw_rnn_pass pass;
    hw_rnn_stage stage;
    int64_t time, width;
    const float *from_input, *from_hidden;
    float *result;
    hw_rnn_tape tape;
    hw_rnn_grads grads;
} hw_rnn_step;

/* These queue a pass as hw_gemm() calls and `step` kernels, whose argument is an hw_rnn_step. */
HW_API hw_status hw_rnn_pass_by_steps(hw_stream *stream, const hw_rnn_pass *pass, hw_kernel step);
HW_API hw_status hw_rnn_record_by_steps(hw_stream *stream, const hw_rnn_training *training,
                                        hw_kernel step);
HW_API hw_status hw_rnn_unwind_by_steps(hw_stream *stream, const hw_rnn_training *training,
                                        hw_kernel step);

/* One sequence at one step. */
typedef struct hw_rnn_place {
    int64_t row; /* of [T, N] */
    bool live;
} hw_rnn_place;

HW_INLINE hw_rnn_place hw_rnn_place_of(const hw_rnn_pass *p, int64_t time, int64_t sequence) {
    const hw_rnn_place place = {time * p->batch + sequence,
                                !p->lengths || time < p->lengths[sequence]};
    return place;
}

/* The forward stages. Each records if there is a tape. */

HW_INLINE float hw_rnn_factor(const hw_rnn_pass *p, const hw_rnn_tape *tape, hw_rnn_place at,
                              int64_t column, float from_input, float from_hidden) {
    const float x = at.live ? from_input : 0;
    if (tape->states) {
        const int64_t i = at.row * p->outputs + column;
        tape->input_factors[i] = x;
        tape->hidden_factors[i] = from_hidden;
        tape->factors[i] = x * from_hidden;
    }
    return x * from_hidden;
}

/* `state` is the unit's c, which moves on, or else its h. */
HW_INLINE float hw_rnn_advance(const hw_rnn_pass *p, const hw_rnn_tape *tape, hw_rnn_place at,
                               int64_t unit, const float *x, const float *h, float *state) {
    hw_rnn_unit u = {{0, 0, 0, 0}, *state};
    const float value = hw_rnn_cell(p->mode, x, h, &u);
    if (p->c && at.live)
        *state = hw_rnn_new_cell(&u);
    if (!tape->states)
        return value;
    const int kept = hw_rnn_kept_gates(p->mode);
    for (int k = 0; k < 4; k++)
        if (k < kept)
            tape->gates[(at.row * kept + k) * p->hidden + unit] = u.gates[k];
    if (p->c)
        tape->cells[at.row * p->hidden + unit] = u.before;
    if (p->projection)
        tape->unprojected[at.row * p->hidden + unit] = at.live ? value : 0;
    return value;
}

HW_INLINE void hw_rnn_emit(const hw_rnn_pass *p, const hw_rnn_tape *tape, hw_rnn_place at,
                           int64_t column, float value, float *state) {
    if (tape->states)
        tape->states[at.row * p->outputs + column] = *state;
    p->y[at.row * p->y_stride + column] = at.live ? value : 0;
    if (at.live)
        *state = value;
}

/* The backward stages. A state's gradient stays where it is past a sequence's length. */

HW_INLINE hw_rnn_unit hw_rnn_recall(const hw_rnn_pass *p, const hw_rnn_tape *tape, int64_t row,
                                    int64_t unit) {
    const int kept = hw_rnn_kept_gates(p->mode);
    hw_rnn_unit u = {{0, 0, 0, 0}, (p->c ? tape->cells : tape->states)[row * p->hidden + unit]};
    for (int k = 0; k < 4; k++)
        if (k < kept)
            u.gates[k] = tape->gates[(row * kept + k) * p->hidden + unit];
    return u;
}

HW_INLINE float hw_rnn_emit_grad(const hw_rnn_pass *p, const hw_rnn_grads *grads, hw_rnn_place at,
                                 int64_t column, float from_output, float *state) {
    const float value = at.live ? *state + from_output : 0;
    if (at.live)
        *state = 0;
    if (p->projection)
        grads->projected[at.row * p->outputs + column] = value;
    return value;
}

/* Sets `gates` to the gradients of the recurrent product. */
HW_INLINE void hw_rnn_advance_grad(const hw_rnn_pass *p, const hw_rnn_grads *grads, hw_rnn_place at,
                                   int64_t unit, const hw_rnn_unit *u, float output, float *state,
                                   float *gates) {
    const int count = hw_rnn_gates(p->mode);
    gates[0] = gates[1] = gates[2] = gates[3] = 0;
    if (at.live)
        *state = hw_rnn_cell_grad(p->mode, u, output, *state, gates);
    for (int k = 0; k < 4; k++)
        if (k < count)
            grads->input_gates[(at.row * count + k) * p->hidden + unit] = gates[k];
    if (p->mode != HW_RNN_GRU)
        return;
    gates[2] = gates[3];
    for (int k = 0; k < 3; k++)
        grads->hidden_gates[(at.row * 3 + k) * p->hidden + unit] = gates[k];
}

/* Returns the gradient of the hidden factor. */
HW_INLINE float hw_rnn_factor_grad(const hw_rnn_tape *tape, const hw_rnn_grads *grads, int64_t i,
                                   float product) {
    grads->input_factors[i] = product * tape->hidden_factors[i];
    return grads->hidden_factors[i] = product * tape->input_factors[i];
}

HW_INLINE void hw_rnn_cell_at(const hw_rnn_step *s, hw_rnn_place at, int64_t row, int64_t unit) {
    const hw_rnn_pass *p = &s->pass;
    const int gates = hw_rnn_gates(p->mode);
    float x[4] = {0}, h[4] = {0};
    for (int k = 0; k < 4; k++) {
        const int64_t column = k * p->hidden + unit, i = row * gates * p->hidden + column;
        if (k < gates) {
            x[k] = s->from_input[i] + (p->input_bias ? p->input_bias[column] : 0);
            h[k] = s->from_hidden[i] + (p->hidden_bias ? p->hidden_bias[column] : 0);
        }
    }
    const int64_t i = row * p->hidden + unit;
    const float value = hw_rnn_advance(p, &s->tape, at, unit, x, h, &(p->c ? p->c : p->h)[i]);
    if (p->projection)
        s->result[i] = value;
    else
        hw_rnn_emit(p, &s->tape, at, unit, value, &p->h[i]);
}

HW_INLINE void hw_rnn_cell_grad_at(const hw_rnn_step *s, hw_rnn_place at, int64_t i, int64_t unit) {
    const hw_rnn_pass *p = &s->pass;
    const hw_rnn_unit u = hw_rnn_recall(p, &s->tape, at.row, unit);
    const float output =
        p->projection
            ? s->from_hidden[i]
            : hw_rnn_emit_grad(p, &s->grads, at, unit, p->y[at.row * p->y_stride + unit], &p->h[i]);
    float gates[4];
    hw_rnn_advance_grad(p, &s->grads, at, unit, &u, output, &(p->c ? p->c : p->h)[i], gates);
}

HW_INLINE void hw_rnn_step_at(const hw_rnn_step *s, int64_t row, int64_t column) {
    const hw_rnn_pass *p = &s->pass;
    const hw_rnn_place at = hw_rnn_place_of(p, s->time, row);
    const int64_t i = row * s->width + column;
    switch (s->stage) {
    case HW_RNN_STAGE_MULTIPLY:
        s->result[i] = hw_rnn_factor(p, &s->tape, at, column, s->from_input[i], s->from_hidden[i]);
        break;
    case HW_RNN_STAGE_CELL:
        hw_rnn_cell_at(s, at, row, column);
        break;
    case HW_RNN_STAGE_EMIT:
        hw_rnn_emit(p, &s->tape, at, column, s->from_hidden[i], &p->h[i]);
        break;
    case HW_RNN_STAGE_MULTIPLY_GRAD:
        hw_rnn_factor_grad(&s->tape, &s->grads, at.row * s->width + column, s->from_hidden[i]);
        break;
    case HW_RNN_STAGE_CELL_GRAD:
        hw_rnn_cell_grad_at(s, at, i, column);
        break;
    case HW_RNN_STAGE_EMIT_GRAD:
        hw_rnn_emit_grad(p, &s->grads, at, column, p->y[at.row * p->y_stride + column], &p->h[i]);
    }
}

/* out = scale * in over [rows, width], but 0 where an element is dropped or past its sequence's
 * length. The two may be the same memory, and with no `in` all elements are 1. */
typedef struct hw_rnn_mask {
    const float *in;
    float *out;
    int64_t rows, width, batch;
    const int64_t *lengths; /* optional */
    uint64_t key;
    uint32_t threshold; /* of 2^24 */
    float scale;
} hw_rnn_mask;

/* Number `index` of the SplitMix64 sequence that starts from `seed`, counting from 0. */
HW_INLINE uint64_t hw_rnn_random(uint64_t seed, uint64_t index) {
    uint64_t z = seed + (index + 1) * 0x9e3779b97f4a7c15U;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

HW_INLINE void hw_rnn_mask_at(const hw_rnn_mask *m, int64_t row, int64_t column) {
    const int64_t i = row * m->width + column;
    const bool live = !m->lengths || row / m->batch < m->lengths[row % m->batch];
    const bool kept = live && hw_rnn_random(m->key, i) >> 40 >= m->threshold;
    m->out[i] = !kept ? 0 : m->in ? m->scale * m->in[i] : m->scale;
}

#ifdef __cplusplus
}
#endif
#endif
