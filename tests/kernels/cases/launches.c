// One forward pass of size 128, in the mode and with the steps given.
#include "kernels/rnn.h"

#include <stdlib.h>

static const hw_context gpu = {HW_GPU, 0};

static hw_tensor floats(int64_t count) {
    hw_tensor t = {NULL, count, HW_F32, gpu};
    if (hw_alloc(gpu, 4 * count, &t.data))
        exit(1);
    return t;
}

int main(int count, char **words) {
    hw_rnn net = {.size = sizeof net, .mode = atoi(words[1]), .layers = 1, .input_size = 128, .hidden_size = 128};
    int64_t steps = atoi(words[2]), parameters;
    hw_stream *stream;
    if (hw_stream_create(gpu, 0, &stream) || hw_rnn_parameter_count(&net, &parameters))
        return 1;
    hw_rnn_args args = {.size = sizeof args, .rnn = &net, .steps = steps, .batch = 1,
                        .parameters = floats(parameters), .input = floats(128 * steps), .output = floats(128 * steps)};
    return hw_rnn_forward(stream, &args) || hw_stream_synchronize(stream);
}
