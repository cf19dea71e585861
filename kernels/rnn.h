/* Recurrent networks, forward and backward. Link with -lhw_kernels -lhw_runtime.
 *
 * Below, T is the number of steps, N the batch, L the layers, D the directions, H the hidden size,
 * P the projection size or else H, and K the gates. Matrices are row-major. */
#ifndef HW_RNN_H
#define HW_RNN_H

#include "tensor.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hw_rnn_mode {
    HW_RNN_RELU = 1,
    HW_RNN_TANH = 2,
    HW_RNN_LSTM = 3,  /* gates i, f, g, o */
    HW_RNN_GRU = 4,   /* gates r, z, n; r multiplies n's recurrent term, with its bias */
    HW_RNN_MLSTM = 5, /* an LSTM whose gates see (Mx x) * (Mh h) in place of h */
} hw_rnn_mode;

typedef struct hw_rnn {
    size_t size;
    hw_rnn_mode mode;
    int32_t layers;
    int64_t input_size, hidden_size;
    int64_t projection_size; /* 0 for none; LSTM and mLSTM only */
    bool bidirectional;
    bool no_bias;
} hw_rnn;

/* The parameters are one flat vector, the same on every device: all weights, then all biases. Each
 * half goes by layer, then by direction, then in this order. Layers after the first have D P
 * inputs. */
typedef enum hw_rnn_part {
    HW_RNN_INPUT_WEIGHTS = 0,         /* [K H, inputs] */
    HW_RNN_HIDDEN_WEIGHTS = 1,        /* [K H, P] */
    HW_RNN_PROJECTION = 2,            /* [P, H], with a projection */
    HW_RNN_INPUT_FACTOR_WEIGHTS = 3,  /* Mx [P, inputs], in an mLSTM */
    HW_RNN_HIDDEN_FACTOR_WEIGHTS = 4, /* Mh [P, P], in an mLSTM */
    HW_RNN_INPUT_BIAS = 5,            /* [K H] */
    HW_RNN_HIDDEN_BIAS = 6,           /* [K H] */
} hw_rnn_part;

HW_API hw_status hw_rnn_parameter_count(const hw_rnn *rnn, int64_t *count);

/* Where a part lies in the vector, in elements. A part that the network lacks has a count of 0. */
HW_API hw_status hw_rnn_locate(const hw_rnn *rnn, int32_t layer, int32_t direction,
                               hw_rnn_part part, int64_t *offset, int64_t *count);

/* Tensors may be of any type; arithmetic, and all that passes between steps and layers, is fp32.
 * Leave an optional tensor zeroed to do without it. A final state may be the same tensor as the
 * initial one; nothing else may overlap. */
typedef struct hw_rnn_args {
    size_t size;
    const hw_rnn *rnn;
    int64_t steps, batch;
    hw_tensor parameters;
    hw_tensor input;                        /* [T, N, input_size] */
    hw_tensor output;                       /* [T, N, D P], the forward half first */
    hw_tensor initial_hidden, final_hidden; /* optional, [L D, N, P]; zero at first by default */
    hw_tensor initial_cell, final_cell;     /* likewise, [L D, N, H]; LSTM and mLSTM only */

    /* Optional, [N], on the device. From its length on, a sequence's input is ignored, its output
     * is 0 and its state does not change, so a reverse pass starts at its last real step. */
    const int64_t *lengths;

    /* The share of each layer's outputs, but the last one's, that the next layer sees as 0. The
     * rest are divided by 1 - dropout. Which ones depends only on the seed and the sizes. */
    double dropout;
    uint64_t seed;

    /* Optional, fp32, of hw_rnn_reserve_count() elements: receives what hw_rnn_backward() needs. */
    hw_tensor reserve;
} hw_rnn_args;

HW_API hw_status hw_rnn_forward(hw_stream *stream, const hw_rnn_args *args);

HW_API hw_status hw_rnn_reserve_count(const hw_rnn *rnn, int64_t steps, int64_t batch,
                                      int64_t *count);

/* Each gradient is optional, and has the shape of the tensor that it is named after. One of an
 * initial state may be the same tensor as that of the final one; nothing else may overlap. */
typedef struct hw_rnn_backward_args {
    size_t size;
    /* The call that filled the reserve. Its parameters, input, lengths and reserve must be as it
     * left them, and stay so. Its output and states are not looked at. */
    const hw_rnn_args *forward;
    hw_tensor output_grad, final_hidden_grad, final_cell_grad;    /* read; zero by default */
    hw_tensor input_grad, initial_hidden_grad, initial_cell_grad; /* overwritten */
    hw_tensor parameters_grad;                                    /* overwritten */
} hw_rnn_backward_args;

HW_API hw_status hw_rnn_backward(hw_stream *stream, const hw_rnn_backward_args *args);

#ifdef __cplusplus
}
#endif
#endif
