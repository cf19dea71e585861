/* Checks a forward call, brings its tensors to fp32, and runs a pass per layer and direction. */
#include "../internal.h"
#include "layout.h"

typedef struct forward {
    hw_rnn_args args;
    network net;
    int64_t hidden_count, cell_count, output_count;
    hw_kernel pass_kernel;
} forward;

static bool given(const hw_tensor *t) {
    return t->data || t->count;
}

static hw_status check_argument(const hw_stream *stream, const hw_tensor *t, const char *name,
                                int64_t count, bool optional) {
    if (!given(t) && (optional || count == 0))
        return HW_OK;
    HW_REQUIRE(t->count == count, "%s has %ld elements, but the RNN needs %ld", name, t->count,
               count);
    if (check_tensor(stream, t) != HW_OK)
        return hw_fail(HW_ERROR_INVALID, "%s %s", name, hw_last_error());
    hw_kernel converter;
    return t->dtype == HW_F32 ? HW_OK
                              : hw_kernel_find("multi_tensor.scale", hw_stream_backend(stream),
                                               t->dtype, &converter);
}

static hw_status check(const hw_stream *stream, forward *f) {
    const hw_rnn_args *a = &f->args;
    const network *net = &f->net;
    const hw_rnn *r = &net->rnn;
    const double widths = r->input_size + 4.0 * r->hidden_size + 2.0 * net->outputs;
    HW_REQUIRE(stream, "the stream is NULL");
    HW_REQUIRE(a->steps >= 0 && a->batch >= 0, "steps or batch is negative");
    HW_REQUIRE((a->steps + 2.0 * r->layers) * a->batch * widths <= most_elements,
               "the sequences are too large to address");
    const int64_t states = r->layers * net->directions * a->batch;
    f->hidden_count = states * net->outputs;
    f->cell_count = net->has_cell ? states * r->hidden_size : 0;
    f->output_count = a->steps * a->batch * net->directions * net->outputs;
    HW_TRY(
        check_argument(stream, &a->parameters, "parameters", network_parameter_count(net), false));
    HW_TRY(check_argument(stream, &a->input, "input", a->steps * a->batch * r->input_size, false));
    HW_TRY(check_argument(stream, &a->output, "output", f->output_count, false));
    HW_TRY(check_argument(stream, &a->initial_hidden, "initial_hidden", f->hidden_count, true));
    HW_TRY(check_argument(stream, &a->final_hidden, "final_hidden", f->hidden_count, true));
    HW_TRY(check_argument(stream, &a->initial_cell, "initial_cell", f->cell_count, true));
    HW_TRY(check_argument(stream, &a->final_cell, "final_cell", f->cell_count, true));
    return hw_kernel_find("rnn.pass", hw_stream_backend(stream), HW_F32, &f->pass_kernel);
}

/* Does nothing if `to` is left out, or is `from` itself. */
static hw_status convert(hw_stream *stream, const hw_tensor *to, const hw_tensor *from) {
    if (to->count == 0 || to->data == from->data)
        return HW_OK;
    if (to->dtype == from->dtype)
        return hw_copy(stream, to->context, to->data, from->context, from->data,
                       to->count * hw_dtype_size(to->dtype));
    const hw_scale_args copy = {.size = sizeof copy, .in = {from, 1}, .out = {to, 1}, .scale = 1};
    return hw_scale(stream, &copy);
}

/* The caller's tensor if it is there and fp32, and otherwise scratch memory. */
static hw_status fp32_place(hw_stream *stream, const hw_tensor *t, int64_t count,
                            hw_tensor *place) {
    const bool usable = t && given(t) && t->dtype == HW_F32;
    *place = (hw_tensor){usable ? t->data : NULL, count, HW_F32, hw_stream_context(stream)};
    if (usable || count == 0)
        return HW_OK;
    return hw_stream_scratch(stream, count * sizeof(float), &place->data);
}

static hw_status initialise(hw_stream *stream, const hw_tensor *state, const hw_tensor *initial) {
    return given(initial) ? convert(stream, state, initial)
                          : hw_fill(stream, state->data, 0, state->count * sizeof(float));
}

typedef struct workspace {
    hw_tensor parameters, input, output, hidden, cell;
    hw_tensor spare; /* layers write to it and to the output by turns */
} workspace;

static const float *part(const forward *f, const workspace *w, int64_t layer, int64_t direction,
                         hw_rnn_part which) {
    if (network_part_count(&f->net, layer, which) == 0)
        return NULL;
    return (const float *)w->parameters.data +
           network_part_offset(&f->net, layer, direction, which);
}

static hw_status run_pass(hw_stream *stream, const forward *f, const workspace *w, int64_t layer,
                          int64_t direction) {
    const network *net = &f->net;
    const bool into_output = (net->rnn.layers - layer) % 2 == 1;
    const hw_tensor *to = into_output ? &w->output : &w->spare;
    const hw_tensor *from = layer == 0 ? &w->input : into_output ? &w->spare : &w->output;
    const int64_t state_row = (layer * net->directions + direction) * f->args.batch;
    const hw_rnn_pass pass = {
        .size = sizeof pass,
        .mode = net->rnn.mode,
        .reverse = direction == 1,
        .steps = f->args.steps,
        .batch = f->args.batch,
        .inputs = network_inputs(net, layer),
        .hidden = net->rnn.hidden_size,
        .outputs = net->outputs,
        .input_weights = part(f, w, layer, direction, HW_RNN_INPUT_WEIGHTS),
        .hidden_weights = part(f, w, layer, direction, HW_RNN_HIDDEN_WEIGHTS),
        .projection = part(f, w, layer, direction, HW_RNN_PROJECTION),
        .input_factor_weights = part(f, w, layer, direction, HW_RNN_INPUT_FACTOR_WEIGHTS),
        .hidden_factor_weights = part(f, w, layer, direction, HW_RNN_HIDDEN_FACTOR_WEIGHTS),
        .input_bias = part(f, w, layer, direction, HW_RNN_INPUT_BIAS),
        .hidden_bias = part(f, w, layer, direction, HW_RNN_HIDDEN_BIAS),
        .lengths = f->args.lengths,
        .x = from->data,
        .y = (float *)to->data + direction * net->outputs,
        .y_stride = net->directions * net->outputs,
        .h = (float *)w->hidden.data + state_row * net->outputs,
        .c = net->has_cell ? (float *)w->cell.data + state_row * net->rnn.hidden_size : NULL,
    };
    return hw_stream_run(stream, f->pass_kernel, &pass);
}

static hw_status prepare(hw_stream *stream, const forward *f, workspace *w) {
    const hw_rnn_args *a = &f->args;
    HW_TRY(fp32_place(stream, &a->parameters, a->parameters.count, &w->parameters));
    HW_TRY(fp32_place(stream, &a->input, a->input.count, &w->input));
    HW_TRY(fp32_place(stream, &a->output, f->output_count, &w->output));
    HW_TRY(fp32_place(stream, &a->final_hidden, f->hidden_count, &w->hidden));
    HW_TRY(fp32_place(stream, &a->final_cell, f->cell_count, &w->cell));
    HW_TRY(fp32_place(stream, NULL, f->net.rnn.layers > 1 ? f->output_count : 0, &w->spare));
    HW_TRY(convert(stream, &w->parameters, &a->parameters));
    HW_TRY(convert(stream, &w->input, &a->input));
    HW_TRY(initialise(stream, &w->hidden, &a->initial_hidden));
    return initialise(stream, &w->cell, &a->initial_cell);
}

static hw_status queue_forward(hw_stream *stream, const void *args) {
    const forward *f = args;
    workspace w;
    HW_TRY(prepare(stream, f, &w));
    for (int64_t layer = 0; layer < f->net.rnn.layers && f->output_count > 0; layer++)
        for (int64_t direction = 0; direction < f->net.directions; direction++)
            HW_TRY(run_pass(stream, f, &w, layer, direction));
    HW_TRY(convert(stream, &f->args.output, &w.output));
    HW_TRY(convert(stream, &f->args.final_hidden, &w.hidden));
    return convert(stream, &f->args.final_cell, &w.cell);
}

hw_status hw_rnn_forward(hw_stream *stream, const hw_rnn_args *args) {
    forward f;
    HW_TRY(hw_read_struct(&f.args, sizeof f.args, args));
    HW_TRY(network_read(&f.net, f.args.rnn));
    HW_TRY(check(stream, &f));
    return hw_stream_run(stream, queue_forward, &f);
}
