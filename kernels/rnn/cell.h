/* The arithmetic of one unit at one step, and its gradient. */
#ifndef HW_RNN_CELL_H
#define HW_RNN_CELL_H

#include "../rnn.h"

#include <math.h>

HW_INLINE int hw_rnn_gates(hw_rnn_mode mode) {
    return mode == HW_RNN_LSTM || mode == HW_RNN_MLSTM ? 4 : mode == HW_RNN_GRU ? 3 : 1;
}

/* How many of an hw_rnn_unit's gates are in use. */
HW_INLINE int hw_rnn_kept_gates(hw_rnn_mode mode) {
    return mode == HW_RNN_GRU ? 4 : hw_rnn_gates(mode);
}

/* What the gradient needs to know of a step. */
typedef struct hw_rnn_unit {
    float gates[4]; /* after their activations; a GRU's fourth is the recurrent term of its third */
    float before;   /* the state that the step started from: c, or in a GRU h */
} hw_rnn_unit;

HW_INLINE float hw_sigmoid(float x) {
    return 1 / (1 + expf(-x));
}

HW_INLINE float hw_rnn_new_cell(const hw_rnn_unit *u) {
    return u->gates[1] * u->before + u->gates[0] * u->gates[2];
}

/* Sets the gates from their two halves, which have their biases, and returns the output. */
HW_INLINE float hw_rnn_cell(hw_rnn_mode mode, const float *x, const float *h, hw_rnn_unit *u) {
    float *gates = u->gates;
    if (mode == HW_RNN_RELU)
        return gates[0] = x[0] + h[0] < 0 ? 0 : x[0] + h[0];
    if (mode == HW_RNN_TANH)
        return gates[0] = tanhf(x[0] + h[0]);
    gates[0] = hw_sigmoid(x[0] + h[0]);
    gates[1] = hw_sigmoid(x[1] + h[1]);
    if (mode == HW_RNN_GRU) {
        gates[2] = tanhf(x[2] + gates[0] * h[2]);
        gates[3] = h[2];
        return gates[2] + gates[1] * (u->before - gates[2]);
    }
    gates[2] = tanhf(x[2] + h[2]);
    gates[3] = hw_sigmoid(x[3] + h[3]);
    return gates[3] * tanhf(hw_rnn_new_cell(u));
}

/* Sets the gradients of the gates before their activations, from those of the output and of the
 * new cell. Returns that of `before`, as far as it does not pass through the weights. */
HW_INLINE float hw_rnn_cell_grad(hw_rnn_mode mode, const hw_rnn_unit *u, float output, float cell,
                                 float *grads) {
    const float *g = u->gates;
    if (mode == HW_RNN_RELU || mode == HW_RNN_TANH) {
        grads[0] = mode == HW_RNN_TANH ? output * (1 - g[0] * g[0]) : g[0] <= 0 ? 0 : output;
        return 0;
    }
    if (mode == HW_RNN_GRU) {
        grads[2] = output * (1 - g[1]) * (1 - g[2] * g[2]);
        grads[3] = grads[2] * g[0];
        grads[0] = grads[3] * g[3] * (1 - g[0]);
        grads[1] = output * (u->before - g[2]) * g[1] * (1 - g[1]);
        return output * g[1];
    }
    const float squashed = tanhf(hw_rnn_new_cell(u));
    cell += output * g[3] * (1 - squashed * squashed);
    grads[0] = cell * g[2] * g[0] * (1 - g[0]);
    grads[1] = cell * u->before * g[1] * (1 - g[1]);
    grads[2] = cell * g[0] * (1 - g[2] * g[2]);
    grads[3] = output * squashed * g[3] * (1 - g[3]);
    return cell * g[1];
}

#endif
