#include "call.h"

#include "../internal.h"

hw_status call_check(const rnn_call *call, const hw_tensor *t, const char *name, int64_t count,
                     bool optional) {
    if (!given(t) && (optional || count == 0))
        return HW_OK;
    HW_REQUIRE(t->count == count, "%s has %ld elements, but the RNN needs %ld", name, t->count,
               count);
    if (check_tensor(call->stream, t) != HW_OK)
        return hw_fail(HW_ERROR_INVALID, "%s %s", name, hw_last_error());
    hw_kernel converter;
    return t->dtype == HW_F32
               ? HW_OK
               : hw_kernel_find("multi_tensor.scale", hw_stream_backend(call->stream), t->dtype,
                                &converter);
}

hw_status call_find(const rnn_call *call, const char *operation, hw_kernel *kernel) {
    return hw_kernel_find(operation, hw_stream_backend(call->stream), HW_F32, kernel);
}

static hw_status set_sizes(rnn_call *call, const hw_rnn *rnn, int64_t steps, int64_t batch) {
    const network *net = &call->net;
    const hw_rnn *r = &net->rnn;
    HW_TRY(network_read(&call->net, rnn));
    const double widths = r->input_size + 12.0 * r->hidden_size + 10.0 * net->outputs;
    HW_REQUIRE(steps >= 0 && batch >= 0, "steps or batch is negative");
    HW_REQUIRE((steps + 2.0) * r->layers * batch * widths <= most_elements,
               "the sequences are too large to address");
    const int64_t states = r->layers * net->directions * batch;
    call->rows = steps * batch;
    call->hidden_count = states * net->outputs;
    call->cell_count = net->has_cell ? states * r->hidden_size : 0;
    call->output_count = call->rows * net->directions * net->outputs;
    return HW_OK;
}

/* The reserve holds the inputs of the layers after the first, and then a tape for each pass.
 * Returns a tape's size, and lays it out if there is a `start`. */
static int64_t lay_out_tape(const rnn_call *call, float *start, hw_rnn_tape *tape) {
    const hw_rnn *r = &call->net.rnn;
    const int64_t factors = r->mode == HW_RNN_MLSTM ? call->net.outputs : 0;
    const struct {
        float **rows;
        int64_t width;
    } parts[] = {
        {&tape->states, call->net.outputs},
        {&tape->gates, hw_rnn_kept_gates(r->mode) * r->hidden_size},
        {&tape->cells, call->net.has_cell ? r->hidden_size : 0},
        {&tape->unprojected, r->projection_size ? r->hidden_size : 0},
        {&tape->input_factors, factors},
        {&tape->hidden_factors, factors},
        {&tape->factors, factors},
    };
    int64_t used = 0;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        *parts[i].rows = start && parts[i].width ? start + used : NULL;
        used += call->rows * parts[i].width;
    }
    return used;
}

static int64_t tape_offset(const rnn_call *call, int64_t pass) {
    hw_rnn_tape unused;
    return (call->net.rnn.layers - 1) * call->output_count +
           pass * lay_out_tape(call, NULL, &unused);
}

static int64_t reserve_count(const rnn_call *call) {
    return tape_offset(call, call->net.rnn.layers * call->net.directions);
}

float *call_kept_input(const rnn_call *call, int64_t layer) {
    return (float *)call->args.reserve.data + (layer - 1) * call->output_count;
}

hw_status hw_rnn_reserve_count(const hw_rnn *rnn, int64_t steps, int64_t batch, int64_t *count) {
    rnn_call call;
    HW_TRY(set_sizes(&call, rnn, steps, batch));
    HW_REQUIRE(count, "count is NULL");
    *count = reserve_count(&call);
    return HW_OK;
}

hw_status call_read(rnn_call *call, hw_stream *stream, const hw_rnn_args *args, bool is_backward) {
    const hw_rnn_args *a = &call->args;
    call->stream = stream;
    HW_TRY(hw_read_struct(&call->args, sizeof call->args, args));
    HW_TRY(set_sizes(call, a->rnn, a->steps, a->batch));
    HW_REQUIRE(stream, "the stream is NULL");
    HW_REQUIRE(a->dropout >= 0 && a->dropout <= 1, "dropout is %g, not from 0 to 1", a->dropout);
    HW_REQUIRE(!given(&a->reserve) || a->reserve.dtype == HW_F32, "reserve must be fp32");
    HW_TRY(
        call_check(call, &a->parameters, "parameters", network_parameter_count(&call->net), false));
    HW_TRY(call_check(call, &a->input, "input", call->rows * call->net.rnn.input_size, false));
    HW_TRY(call_check(call, &a->reserve, "reserve", reserve_count(call), !is_backward));
    return is_backward || a->dropout > 0 ? call_find(call, "rnn.mask", &call->mask) : HW_OK;
}

static hw_status convert(hw_stream *stream, const hw_tensor *to, const hw_tensor *from) {
    if (to->count == 0 || to->data == from->data)
        return HW_OK;
    if (to->dtype == from->dtype)
        return hw_copy(stream, to->context, to->data, from->context, from->data,
                       to->count * hw_dtype_size(to->dtype));
    const hw_scale_args copy = {.size = sizeof copy, .in = {from, 1}, .out = {to, 1}, .scale = 1};
    return hw_scale(stream, &copy);
}

hw_status call_floats(const rnn_call *call, int64_t count, float **memory) {
    *memory = NULL;
    return count ? hw_stream_scratch(call->stream, count * sizeof **memory, (void **)memory)
                 : HW_OK;
}

hw_status call_place(const rnn_call *call, const hw_tensor *t, int64_t count, float **place) {
    *place = t->data;
    return given(t) && t->dtype == HW_F32 ? HW_OK : call_floats(call, count, place);
}

hw_status call_load(const rnn_call *call, float *place, const hw_tensor *from, int64_t count) {
    const hw_tensor to = {place, count, HW_F32, hw_stream_context(call->stream)};
    return given(from) ? convert(call->stream, &to, from)
                       : hw_fill(call->stream, place, 0, count * sizeof *place);
}

hw_status call_store(const rnn_call *call, const hw_tensor *to, float *place) {
    const hw_tensor from = {place, to->count, HW_F32, hw_stream_context(call->stream)};
    return convert(call->stream, to, &from);
}

hw_status call_fetch(const rnn_call *call, const hw_tensor *t, int64_t count, float **place) {
    HW_TRY(call_place(call, t, count, place));
    return call_load(call, *place, t, count);
}

float *call_part(const rnn_call *call, float *parameters, int64_t layer, int64_t direction,
                 hw_rnn_part part) {
    if (network_part_count(&call->net, layer, part) == 0)
        return NULL;
    return parameters + network_part_offset(&call->net, layer, direction, part);
}

hw_rnn_training call_pass(const rnn_call *call, const rnn_places *all, int64_t layer,
                          int64_t direction, const float *x, float *y) {
    const network *net = &call->net;
    const int64_t index = layer * net->directions + direction, state_row = index * call->args.batch;
#define PART(name) call_part(call, all->parameters, layer, direction, HW_RNN_##name)
    const hw_rnn_pass pass = {
        .size = sizeof pass,
        .mode = net->rnn.mode,
        .reverse = direction == 1,
        .steps = call->args.steps,
        .batch = call->args.batch,
        .inputs = network_inputs(net, layer),
        .hidden = net->rnn.hidden_size,
        .outputs = net->outputs,
        .input_weights = PART(INPUT_WEIGHTS),
        .hidden_weights = PART(HIDDEN_WEIGHTS),
        .projection = PART(PROJECTION),
        .input_factor_weights = PART(INPUT_FACTOR_WEIGHTS),
        .hidden_factor_weights = PART(HIDDEN_FACTOR_WEIGHTS),
        .input_bias = PART(INPUT_BIAS),
        .hidden_bias = PART(HIDDEN_BIAS),
        .lengths = call->args.lengths,
        .x = x,
        .y = y + direction * net->outputs,
        .y_stride = net->directions * net->outputs,
        .h = all->hidden + state_row * net->outputs,
        .c = net->has_cell ? all->cell + state_row * net->rnn.hidden_size : NULL,
    };
#undef PART
    hw_rnn_training training = {.pass = pass};
    if (given(&call->args.reserve))
        lay_out_tape(call, (float *)call->args.reserve.data + tape_offset(call, index),
                     &training.tape);
    return training;
}

hw_status call_drop(const rnn_call *call, int64_t layer, float *values) {
    const double share = call->args.dropout;
    const hw_rnn_mask mask = {
        .in = values,
        .out = values,
        .rows = call->rows,
        .width = network_inputs(&call->net, layer),
        .key = hw_rnn_random(call->args.seed, layer),
        .threshold = lround(share * 0x1p24),
        .scale = share < 1 ? 1 / (1 - share) : 0,
    };
    return share > 0 ? hw_stream_run(call->stream, call->mask, &mask) : HW_OK;
}
