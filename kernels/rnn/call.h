/* What a forward and a backward call have in common: sizes, checks, and the places of tensors. */
#pragma once

#include "layout.h"

typedef struct rnn_call {
    hw_stream *stream;
    hw_rnn_args args;
    network net;
    int64_t rows; /* T N */
    int64_t hidden_count, cell_count, output_count;
    hw_kernel mask;
} rnn_call;

static inline bool given(const hw_tensor *t) {
    return t->data || t->count;
}

/* Checks all but the output and the states. */
hw_status call_read(rnn_call *call, hw_stream *stream, const hw_rnn_args *args, bool is_backward);

hw_status call_check(const rnn_call *call, const hw_tensor *t, const char *name, int64_t count,
                     bool optional);
hw_status call_find(const rnn_call *call, const char *operation, hw_kernel *kernel);

/* Scratch memory, or NULL for no elements. */
hw_status call_floats(const rnn_call *call, int64_t count, float **memory);

/* The caller's tensor if it is there and fp32, and otherwise scratch memory. */
hw_status call_place(const rnn_call *call, const hw_tensor *t, int64_t count, float **place);

/* Fills `place` from a tensor, or with zeros if that is left out. */
hw_status call_load(const rnn_call *call, float *place, const hw_tensor *from, int64_t count);

/* Does nothing if the tensor is left out, or is `place` itself. */
hw_status call_store(const rnn_call *call, const hw_tensor *to, float *place);

/* The two in one, for a tensor that is only read. */
hw_status call_fetch(const rnn_call *call, const hw_tensor *t, int64_t count, float **place);

/* The fp32 tensors of all layers and directions, or their gradients. */
typedef struct rnn_places {
    float *parameters, *hidden, *cell;
} rnn_places;

/* NULL if the network lacks the part. */
float *call_part(const rnn_call *call, float *parameters, int64_t layer, int64_t direction,
                 hw_rnn_part part);

/* `y` has both directions. The tape is empty if there is no reserve. */
hw_rnn_training call_pass(const rnn_call *call, const rnn_places *all, int64_t layer,
                          int64_t direction, const float *x, float *y);

/* Where the reserve keeps the input of a layer after the first. */
float *call_kept_input(const rnn_call *call, int64_t layer);

/* Applies dropout to the input of a layer after the first, or to its gradient. */
hw_status call_drop(const rnn_call *call, int64_t layer, float *values);
