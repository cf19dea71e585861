/* Checks a forward call, brings its tensors to fp32, and runs a pass per layer and direction. */
#include "call.h"

typedef struct forward {
    rnn_call call;
    hw_kernel kernel; /* "rnn.pass" reads only the first member of an hw_rnn_training */
} forward;

static hw_status run_layers(const forward *f, const rnn_places *all, const float *x,
                            float *output) {
    const rnn_call *call = &f->call;
    const int64_t layers = call->net.rnn.layers;
    const bool records = given(&call->args.reserve);
    float *spare; /* with no reserve, layers write to it and to the output by turns */
    HW_TRY(call_floats(call, layers > 1 && !records ? call->output_count : 0, &spare));
    for (int64_t layer = 0; layer < layers; layer++) {
        const bool is_last = layer == layers - 1;
        float *y = records && !is_last    ? call_kept_input(call, layer + 1)
                   : (layers - layer) % 2 ? output
                                          : spare;
        for (int64_t direction = 0; direction < call->net.directions; direction++) {
            const hw_rnn_training pass = call_pass(call, all, layer, direction, x, y);
            HW_TRY(hw_stream_run(call->stream, f->kernel, &pass));
        }
        HW_TRY(is_last ? HW_OK : call_drop(call, layer + 1, y));
        x = y;
    }
    return HW_OK;
}

static hw_status queue_forward(hw_stream *stream, const void *args) {
    (void)stream;
    const forward *f = args;
    const rnn_call *call = &f->call;
    const hw_rnn_args *a = &call->args;
    rnn_places all;
    float *input, *output;
    HW_TRY(call_place(call, &a->output, call->output_count, &output));
    HW_TRY(call_place(call, &a->final_hidden, call->hidden_count, &all.hidden));
    HW_TRY(call_place(call, &a->final_cell, call->cell_count, &all.cell));
    HW_TRY(call_fetch(call, &a->parameters, a->parameters.count, &all.parameters));
    HW_TRY(call_fetch(call, &a->input, a->input.count, &input));
    HW_TRY(call_load(call, all.hidden, &a->initial_hidden, call->hidden_count));
    HW_TRY(call_load(call, all.cell, &a->initial_cell, call->cell_count));
    HW_TRY(call->rows ? run_layers(f, &all, input, output) : HW_OK);
    HW_TRY(call_store(call, &a->output, output));
    HW_TRY(call_store(call, &a->final_hidden, all.hidden));
    return call_store(call, &a->final_cell, all.cell);
}

hw_status hw_rnn_forward(hw_stream *stream, const hw_rnn_args *args) {
    forward f;
    const rnn_call *call = &f.call;
    const hw_rnn_args *a = &call->args;
    HW_TRY(call_read(&f.call, stream, args, false));
    HW_TRY(call_check(call, &a->output, "output", call->output_count, false));
    HW_TRY(call_check(call, &a->initial_hidden, "initial_hidden", call->hidden_count, true));
    HW_TRY(call_check(call, &a->final_hidden, "final_hidden", call->hidden_count, true));
    HW_TRY(call_check(call, &a->initial_cell, "initial_cell", call->cell_count, true));
    HW_TRY(call_check(call, &a->final_cell, "final_cell", call->cell_count, true));
    HW_TRY(call_find(call, given(&a->reserve) ? "rnn.record" : "rnn.pass", &f.kernel));
    return hw_stream_run(stream, queue_forward, &f);
}
