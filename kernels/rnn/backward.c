/* A backward call. Only the gradients of the states must go step by step, in the back end's
 * "rnn.unwind". Those of the inputs and weights are then products over all steps at once. */
#include "call.h"
#include "products.h"

typedef struct backward {
    rnn_call call;
    hw_rnn_backward_args args;
    hw_kernel unwind, product;
} backward;

typedef struct workspace {
    const backward *b;
    rnn_places all; /* the parameters, and the gradients of the states */
    float *input, *output_grad;
    float *input_grad, *parameters_grad; /* NULL if not wanted */
    float *between[2];                   /* the gradients of the layers' inputs, by turns */
    float *ones;                         /* [T N] */
    hw_rnn_grads grads;
} workspace;

static hw_status multiply(const workspace *w, hw_gemm_args product) {
    return hw_stream_run(w->b->call.stream, w->b->product, &product);
}

static hw_status weigh(const workspace *w, const hw_rnn_training *t, int64_t layer) {
    const hw_rnn_pass *p = &t->pass;
    const hw_rnn_grads *g = &t->grads;
    const rnn_call *call = &w->b->call;
    const int64_t gates = hw_rnn_gates(p->mode) * p->hidden;
    const struct {
        const float *grads, *inputs;
        int64_t outputs, width;
    } parts[] = {
        [HW_RNN_INPUT_WEIGHTS] = {g->input_gates, p->x, gates, p->inputs},
        [HW_RNN_HIDDEN_WEIGHTS] = {g->hidden_gates, t->tape.factors ?: t->tape.states, gates,
                                   p->outputs},
        [HW_RNN_PROJECTION] = {g->projected, t->tape.unprojected, p->outputs, p->hidden},
        [HW_RNN_INPUT_FACTOR_WEIGHTS] = {g->input_factors, p->x, p->outputs, p->inputs},
        [HW_RNN_HIDDEN_FACTOR_WEIGHTS] = {g->hidden_factors, t->tape.states, p->outputs,
                                          p->outputs},
    };
    for (int i = 0; i < HW_RNN_INPUT_BIAS; i++) {
        float *to = call_part(call, w->parameters_grad, layer, p->reverse, i);
        const hw_linear shape = {call->rows, parts[i].width, parts[i].outputs};
        if (to)
            HW_TRY(multiply(w, hw_linear_weight_grad(shape, to, parts[i].grads, parts[i].inputs)));
    }
    float *bias = call_part(call, w->parameters_grad, layer, p->reverse, HW_RNN_INPUT_BIAS);
    if (!bias)
        return HW_OK;
    HW_TRY(multiply(w, hw_dense_product(bias, w->ones, g->input_gates, 1, gates, call->rows)));
    if (p->mode == HW_RNN_GRU)
        return multiply(
            w, hw_dense_product(bias + gates, w->ones, g->hidden_gates, 1, gates, call->rows));
    const hw_context here = hw_stream_context(call->stream);
    return hw_copy(call->stream, here, bias + gates, here, bias, gates * sizeof *bias);
}

/* The second direction adds to what the first has written. */
static hw_status pass_down(const workspace *w, const hw_rnn_training *t, float *dx) {
    const hw_rnn_pass *p = &t->pass;
    hw_linear shape = {w->b->call.rows, p->inputs, hw_rnn_gates(p->mode) * p->hidden};
    HW_TRY(multiply(
        w, hw_linear_input_grad(shape, dx, t->grads.input_gates, p->input_weights, p->reverse)));
    if (p->mode != HW_RNN_MLSTM)
        return HW_OK;
    shape.outputs = p->outputs;
    return multiply(
        w, hw_linear_input_grad(shape, dx, t->grads.input_factors, p->input_factor_weights, true));
}

static hw_status run_layers(const workspace *w) {
    const rnn_call *call = &w->b->call;
    float *dy = w->output_grad;
    for (int64_t layer = call->net.rnn.layers - 1; layer >= 0; layer--) {
        const float *x = layer ? call_kept_input(call, layer) : w->input;
        float *dx = layer ? w->between[(layer - 1) % 2] : w->input_grad;
        for (int64_t direction = 0; direction < call->net.directions; direction++) {
            hw_rnn_training t = call_pass(call, &w->all, layer, direction, x, dy);
            t.grads = w->grads;
            HW_TRY(hw_stream_run(call->stream, w->b->unwind, &t));
            HW_TRY(dx ? pass_down(w, &t, dx) : HW_OK);
            HW_TRY(w->parameters_grad ? weigh(w, &t, layer) : HW_OK);
        }
        HW_TRY(layer ? call_drop(call, layer, dx) : HW_OK);
        dy = dx;
    }
    return HW_OK;
}

static hw_status make_room(const rnn_call *call, workspace *w) {
    const hw_rnn *r = &call->net.rnn;
    const int64_t gates = call->rows * hw_rnn_gates(r->mode) * r->hidden_size;
    const int64_t factors = r->mode == HW_RNN_MLSTM ? call->rows * call->net.outputs : 0;
    hw_rnn_grads *g = &w->grads;
    HW_TRY(call_floats(call, gates, &g->input_gates));
    g->hidden_gates = g->input_gates;
    HW_TRY(r->mode == HW_RNN_GRU ? call_floats(call, gates, &g->hidden_gates) : HW_OK);
    HW_TRY(call_floats(call, call->rows * r->projection_size, &g->projected));
    HW_TRY(call_floats(call, factors, &g->input_factors));
    HW_TRY(call_floats(call, factors, &g->hidden_factors));
    for (int i = 0; i < 2; i++)
        HW_TRY(call_floats(call, r->layers > i + 1 ? call->output_count : 0, &w->between[i]));
    return HW_OK;
}

/* What lies past a sequence's length may be NaN, which a gradient of 0 would not cancel. */
static hw_status prepare_weighing(const rnn_call *call, workspace *w) {
    const hw_rnn_args *a = &call->args;
    HW_TRY(call_floats(call, call->rows, &w->ones));
    const hw_rnn_mask ones = {.out = w->ones, .rows = call->rows, .width = 1, .scale = 1};
    HW_TRY(hw_stream_run(call->stream, call->mask, &ones));
    HW_TRY(call_fetch(call, &a->input, a->input.count, &w->input));
    if (!a->lengths)
        return HW_OK;
    hw_rnn_mask live = {w->input, NULL,       call->rows, call->net.rnn.input_size,
                        a->batch, a->lengths, .scale = 1};
    HW_TRY(call_floats(call, a->input.count, &live.out));
    w->input = live.out;
    return hw_stream_run(call->stream, call->mask, &live);
}

static hw_status queue_backward(hw_stream *stream, const void *args) {
    const backward *b = args;
    const rnn_call *call = &b->call;
    const hw_rnn_backward_args *a = &b->args;
    const hw_tensor *parameters = &call->args.parameters;
    workspace w = {.b = b};
    HW_TRY(make_room(call, &w));
    HW_TRY(call_place(call, &a->input_grad, a->input_grad.count, &w.input_grad));
    HW_TRY(call_place(call, &a->parameters_grad, a->parameters_grad.count, &w.parameters_grad));
    HW_TRY(call_place(call, &a->initial_hidden_grad, call->hidden_count, &w.all.hidden));
    HW_TRY(call_place(call, &a->initial_cell_grad, call->cell_count, &w.all.cell));
    HW_TRY(call_fetch(call, parameters, parameters->count, &w.all.parameters));
    HW_TRY(call_fetch(call, &a->output_grad, call->output_count, &w.output_grad));
    HW_TRY(call_load(call, w.all.hidden, &a->final_hidden_grad, call->hidden_count));
    HW_TRY(call_load(call, w.all.cell, &a->final_cell_grad, call->cell_count));
    if (call->rows) {
        HW_TRY(w.parameters_grad ? prepare_weighing(call, &w) : HW_OK);
        HW_TRY(run_layers(&w));
    } else {
        HW_TRY(hw_fill(stream, w.parameters_grad, 0, a->parameters_grad.count * sizeof(float)));
    }
    HW_TRY(call_store(call, &a->input_grad, w.input_grad));
    HW_TRY(call_store(call, &a->parameters_grad, w.parameters_grad));
    HW_TRY(call_store(call, &a->initial_hidden_grad, w.all.hidden));
    return call_store(call, &a->initial_cell_grad, w.all.cell);
}

static hw_status by_gemm(hw_stream *stream, const void *product) {
    return hw_gemm(stream, product);
}

hw_status hw_rnn_backward(hw_stream *stream, const hw_rnn_backward_args *args) {
    backward b;
    const rnn_call *call = &b.call;
    HW_TRY(hw_read_struct(&b.args, sizeof b.args, args));
    HW_REQUIRE(b.args.forward, "forward is NULL");
    HW_TRY(call_read(&b.call, stream, b.args.forward, true));
#define CHECK(name, count) HW_TRY(call_check(call, &b.args.name, #name, count, true))
    CHECK(output_grad, call->output_count);
    CHECK(final_hidden_grad, call->hidden_count);
    CHECK(final_cell_grad, call->cell_count);
    CHECK(input_grad, call->args.input.count);
    CHECK(initial_hidden_grad, call->hidden_count);
    CHECK(initial_cell_grad, call->cell_count);
    CHECK(parameters_grad, call->args.parameters.count);
    HW_TRY(call_find(call, "rnn.unwind", &b.unwind));
    if (call_find(call, "rnn.product", &b.product) != HW_OK)
        b.product = by_gemm;
    return hw_stream_run(stream, queue_backward, &b);
}
