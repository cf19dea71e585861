#include "layout.h"

hw_status network_read(network *net, const hw_rnn *rnn) {
    hw_rnn *r = &net->rnn;
    HW_TRY(hw_read_struct(r, sizeof *r, rnn));
    net->directions = r->bidirectional ? 2 : 1;
    net->outputs = r->projection_size ? r->projection_size : r->hidden_size;
    net->has_cell = r->mode == HW_RNN_LSTM || r->mode == HW_RNN_MLSTM;
    HW_REQUIRE(r->mode >= HW_RNN_RELU && r->mode <= HW_RNN_MLSTM, "%d is not an hw_rnn_mode",
               r->mode);
    HW_REQUIRE(r->layers > 0 && r->input_size > 0 && r->hidden_size > 0 && r->projection_size >= 0,
               "an RNN's layers, input_size and hidden_size must be positive");
    HW_REQUIRE(net->has_cell || !r->projection_size, "only an LSTM or mLSTM can have a projection");
    const double rows = 5.0 * r->hidden_size + net->outputs;
    const double columns = r->input_size + 3.0 * net->outputs + 2;
    HW_REQUIRE(2.0 * r->layers * rows * columns <= most_elements,
               "the RNN is too large to address");
    return HW_OK;
}

int64_t network_inputs(const network *net, int64_t layer) {
    return layer == 0 ? net->rnn.input_size : net->directions * net->outputs;
}

int64_t network_part_count(const network *net, int64_t layer, hw_rnn_part part) {
    const hw_rnn *r = &net->rnn;
    const int64_t gate_rows = hw_rnn_gates(r->mode) * r->hidden_size;
    const int64_t factor_rows = r->mode == HW_RNN_MLSTM ? net->outputs : 0;
    switch (part) {
    case HW_RNN_INPUT_WEIGHTS:
        return gate_rows * network_inputs(net, layer);
    case HW_RNN_HIDDEN_WEIGHTS:
        return gate_rows * net->outputs;
    case HW_RNN_PROJECTION:
        return r->projection_size * r->hidden_size;
    case HW_RNN_INPUT_FACTOR_WEIGHTS:
        return factor_rows * network_inputs(net, layer);
    case HW_RNN_HIDDEN_FACTOR_WEIGHTS:
        return factor_rows * net->outputs;
    default:
        return r->no_bias ? 0 : gate_rows;
    }
}

static int64_t count_parts(const network *net, int64_t layer, int first, int end) {
    int64_t count = 0;
    for (int part = first; part < end; part++)
        count += network_part_count(net, layer, part);
    return count;
}

/* Parts `first` to `end` of all the layers before `layer`; those after layer 0 are alike. */
static int64_t count_layers(const network *net, int64_t layer, int first, int end) {
    if (layer == 0)
        return 0;
    return net->directions *
           (count_parts(net, 0, first, end) + (layer - 1) * count_parts(net, 1, first, end));
}

enum { WEIGHTS = HW_RNN_INPUT_WEIGHTS, BIASES = HW_RNN_INPUT_BIAS, END = HW_RNN_HIDDEN_BIAS + 1 };

int64_t network_part_offset(const network *net, int64_t layer, int64_t direction,
                            hw_rnn_part part) {
    const int first = (int)part < BIASES ? WEIGHTS : BIASES,
              end = (int)part < BIASES ? BIASES : END;
    return count_layers(net, net->rnn.layers, WEIGHTS, first) +
           count_layers(net, layer, first, end) + direction * count_parts(net, layer, first, end) +
           count_parts(net, layer, first, part);
}

int64_t network_parameter_count(const network *net) {
    return count_layers(net, net->rnn.layers, WEIGHTS, END);
}

hw_status hw_rnn_parameter_count(const hw_rnn *rnn, int64_t *count) {
    network net;
    HW_TRY(network_read(&net, rnn));
    HW_REQUIRE(count, "count is NULL");
    *count = network_parameter_count(&net);
    return HW_OK;
}

hw_status hw_rnn_locate(const hw_rnn *rnn, int32_t layer, int32_t direction, hw_rnn_part part,
                        int64_t *offset, int64_t *count) {
    network net;
    HW_TRY(network_read(&net, rnn));
    HW_REQUIRE(offset && count, "offset or count is NULL");
    HW_REQUIRE(layer >= 0 && layer < net.rnn.layers && direction >= 0 &&
                   direction < net.directions && (unsigned)part < END,
               "the RNN has no layer %d, direction %d, part %d", layer, direction, part);
    *offset = network_part_offset(&net, layer, direction, part);
    *count = network_part_count(&net, layer, part);
    return HW_OK;
}
