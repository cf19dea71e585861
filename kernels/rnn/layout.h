/* A network's sizes, and the layout of its flat parameters. */
#pragma once

#include "../../runtime_shim/backend.h"
#include "pass.h"

typedef struct network {
    hw_rnn rnn;
    int64_t directions, outputs; /* D and P */
    bool has_cell;
} network;

/* Checks a caller's description. The sizes that pass are too small to overflow any offset. */
hw_status network_read(network *net, const hw_rnn *rnn);

int64_t network_inputs(const network *net, int64_t layer);
int64_t network_part_count(const network *net, int64_t layer, hw_rnn_part part);
int64_t network_part_offset(const network *net, int64_t layer, int64_t direction, hw_rnn_part part);
int64_t network_parameter_count(const network *net);

/* No tensor or buffer may have more elements. */
static const double most_elements = 0x1p56;
