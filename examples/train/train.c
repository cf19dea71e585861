/* Trains a small network on two interleaved spirals, once with each optimiser.
 *
 *     train-example [cpu|gpu]
 *
 * The model and its gradients are worked out on the host. The parameters and the optimiser's state
 * live on the chosen device, which unscales the gradients, takes their norm and makes each step. */
#include "kernels/multi_tensor.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HIDDEN = 32, POINTS = 96, STEPS = 600, TENSORS = 3 };
static const float loss_scale = 1024;
static const hw_context host = {HW_CPU, 0};

typedef struct model {
    float weights[HIDDEN][2], biases[HIDDEN], readout[HIDDEN];
} model;

static void check(hw_status status) {
    if (status != HW_OK) {
        fprintf(stderr, "train-example: %s\n", hw_last_error());
        exit(2);
    }
}

/* The model */

static float random_weight(uint32_t *seed) {
    *seed = *seed * 1664525 + 1013904223;
    return (float)(*seed >> 8) / (1 << 23) - 1;
}

static model initial_model(void) {
    model m;
    uint32_t seed = 1;
    for (int j = 0; j < HIDDEN; j++) {
        m.weights[j][0] = 2 * random_weight(&seed);
        m.weights[j][1] = 2 * random_weight(&seed);
        m.biases[j] = 2 * random_weight(&seed);
        m.readout[j] = 0.2f * random_weight(&seed);
    }
    return m;
}

/* Returns one point's logistic loss, and adds its share of the scaled gradient. */
static float learn_point(const model *m, int point, model *gradient) {
    const float label = point % 2 ? 1 : -1, along = 0.3f + (float)point / POINTS;
    const float x = label * along * cosf(5 * along), y = label * along * sinf(5 * along);
    float hidden[HIDDEN], score = 0;
    for (int j = 0; j < HIDDEN; j++) {
        hidden[j] = tanhf(m->weights[j][0] * x + m->weights[j][1] * y + m->biases[j]);
        score += m->readout[j] * hidden[j];
    }
    const float slope = -label / (1 + expf(label * score)) * loss_scale / POINTS;
    for (int j = 0; j < HIDDEN; j++) {
        const float inner = slope * m->readout[j] * (1 - hidden[j] * hidden[j]);
        gradient->weights[j][0] += inner * x;
        gradient->weights[j][1] += inner * y;
        gradient->biases[j] += inner;
        gradient->readout[j] += slope * hidden[j];
    }
    return log1pf(expf(-label * score));
}

static float loss_and_gradient(const model *m, model *gradient) {
    float loss = 0;
    memset(gradient, 0, sizeof *gradient);
    for (int point = 0; point < POINTS; point++)
        loss += learn_point(m, point, gradient) / POINTS;
    return loss;
}

/* The optimisers */

typedef struct on_device {
    model params, grads, first, second;
    float grad_norm, norms[TENSORS];
    int32_t overflow;
} on_device;

typedef struct trainer {
    hw_stream *stream;
    on_device *memory;
    hw_tensor_list params, grads, first, second;
    int64_t step;
} trainer;

static hw_status sgd(const trainer *t) {
    return hw_sgd(t->stream, &(hw_sgd_args){.size = sizeof(hw_sgd_args),
                                            .grads = t->grads,
                                            .params = t->params,
                                            .momenta = t->first,
                                            .lr = 0.3,
                                            .momentum = 0.95,
                                            .nesterov = true,
                                            .first_run = t->step == 1,
                                            .overflow = &t->memory->overflow});
}

static hw_status adamw(const trainer *t) {
    return hw_adam(t->stream, &(hw_adam_args){.size = sizeof(hw_adam_args),
                                              .grads = t->grads,
                                              .params = t->params,
                                              .exp_avgs = t->first,
                                              .exp_avg_sqs = t->second,
                                              .lr = 0.05,
                                              .beta1 = 0.9,
                                              .beta2 = 0.999,
                                              .eps = 1e-8,
                                              .weight_decay = 0.001,
                                              .decoupled_decay = true,
                                              .step = t->step});
}

static hw_status adagrad(const trainer *t) {
    return hw_adagrad(t->stream, &(hw_adagrad_args){.size = sizeof(hw_adagrad_args),
                                                    .grads = t->grads,
                                                    .params = t->params,
                                                    .sums = t->first,
                                                    .lr = 0.5,
                                                    .eps = 1e-8});
}

static hw_status novograd(const trainer *t) {
    return hw_novograd(t->stream, &(hw_novograd_args){.size = sizeof(hw_novograd_args),
                                                      .grads = t->grads,
                                                      .params = t->params,
                                                      .exp_avgs = t->first,
                                                      .norms = t->memory->norms,
                                                      .lr = 0.2,
                                                      .beta1 = 0.9,
                                                      .beta2 = 0.98,
                                                      .eps = 1e-8,
                                                      .step = t->step});
}

static hw_status lamb(const trainer *t) {
    return hw_lamb(t->stream, &(hw_lamb_args){.size = sizeof(hw_lamb_args),
                                              .grads = t->grads,
                                              .params = t->params,
                                              .exp_avgs = t->first,
                                              .exp_avg_sqs = t->second,
                                              .lr = 0.01,
                                              .beta1 = 0.9,
                                              .beta2 = 0.999,
                                              .eps = 1e-6,
                                              .weight_decay = 0.001,
                                              .decoupled_decay = true,
                                              .max_grad_norm = 1,
                                              .grad_norm = &t->memory->grad_norm,
                                              .step = t->step});
}

/* Training */

static hw_tensor_list describe(hw_tensor *tensors, model *m, hw_context device) {
    tensors[0] = (hw_tensor){m->weights, sizeof m->weights / sizeof(float), HW_F32, device};
    tensors[1] = (hw_tensor){m->biases, HIDDEN, HW_F32, device};
    tensors[2] = (hw_tensor){m->readout, HIDDEN, HW_F32, device};
    return (hw_tensor_list){tensors, TENSORS};
}

/* Returns the loss after training. */
static float train(trainer *t, hw_status (*optimiser)(const trainer *)) {
    const hw_context device = hw_stream_context(t->stream);
    model m = initial_model(), gradient;
    check(hw_fill(t->stream, t->memory, 0, sizeof *t->memory));
    check(hw_copy(t->stream, device, &t->memory->params, host, &m, sizeof m));
    for (t->step = 1; t->step <= STEPS; t->step++) {
        loss_and_gradient(&m, &gradient);
        check(hw_copy(t->stream, device, &t->memory->grads, host, &gradient, sizeof gradient));
        check(hw_scale(t->stream, &(hw_scale_args){.size = sizeof(hw_scale_args),
                                                   .in = t->grads,
                                                   .out = t->grads,
                                                   .scale = 1 / loss_scale,
                                                   .overflow = &t->memory->overflow}));
        check(hw_l2norm(t->stream, &(hw_l2norm_args){.size = sizeof(hw_l2norm_args),
                                                     .x = t->grads,
                                                     .total = &t->memory->grad_norm}));
        check(optimiser(t));
        check(hw_copy(t->stream, host, &m, device, &t->memory->params, sizeof m));
        check(hw_stream_synchronize(t->stream));
    }
    return loss_and_gradient(&m, &gradient);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        hw_status (*step)(const trainer *);
    } optimisers[] = {
        {"SGD", sgd},           {"AdamW", adamw}, {"Adagrad", adagrad},
        {"NovoGrad", novograd}, {"LAMB", lamb},
    };
    const hw_context device = {argc > 1 && strcmp(argv[1], "gpu") == 0 ? HW_GPU : HW_CPU, 0};
    trainer t;
    hw_tensor tensors[4][TENSORS];
    check(hw_stream_create(device, 0, &t.stream));
    check(hw_alloc(device, sizeof *t.memory, (void **)&t.memory));
    t.params = describe(tensors[0], &t.memory->params, device);
    t.grads = describe(tensors[1], &t.memory->grads, device);
    t.first = describe(tensors[2], &t.memory->first, device);
    t.second = describe(tensors[3], &t.memory->second, device);

    model untrained = initial_model(), gradient;
    printf("%-9s loss %.4f on %s\n", "Untrained", loss_and_gradient(&untrained, &gradient),
           hw_context_name(device).text);
    for (size_t i = 0; i < sizeof optimisers / sizeof *optimisers; i++)
        printf("%-9s loss %.4f\n", optimisers[i].name, train(&t, optimisers[i].step));
    check(hw_stream_destroy(t.stream));
    check(hw_free(device, t.memory));
    return 0;
}
