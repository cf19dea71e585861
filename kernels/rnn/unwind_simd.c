/* The gradients of one pass's states on the cpu, from its last step to its first. */
#include "activations.h"
#include "strips.h"
#include "team.h"

/* Weights of `gates` stacked parts, each [terms, units], and a product for each part. Strips are
 * columns here. */
typedef struct matrix {
    const float *weights;
    int64_t gates, terms, units;
    vec *strips, *products; /* [gate][group] */
} matrix;

typedef struct plan {
    hw_rnn_pass pass;
    hw_rnn_tape tape;
    hw_rnn_grads grads;
    matrix hidden, projection, hidden_factor;
} plan;

static matrix lay_out_matrix(arena *a, const float *weights, int64_t gates, int64_t terms,
                             int64_t units, int64_t rows) {
    const int64_t strips = weights ? gates * groups_in(units) : 0;
    matrix m = {weights, gates, terms, units, NULL, NULL};
    m.strips = take(a, strips * strip_length(terms));
    m.products = take(a, strips * (rows + 1));
    return m;
}

static void lay_out(plan *w, arena *a) {
    const hw_rnn_pass *p = &w->pass;
    const int64_t n = p->batch;
    w->hidden =
        lay_out_matrix(a, p->hidden_weights, hw_rnn_gates(p->mode), p->hidden, p->outputs, n);
    w->projection = lay_out_matrix(a, p->projection, 1, p->outputs, p->hidden, n);
    w->hidden_factor = lay_out_matrix(a, p->hidden_factor_weights, 1, p->outputs, p->outputs, n);
}

typedef struct worker {
    const plan *plan;
    part own;
    int64_t time;
} worker;

#define FOR_OWN(w, groups, row, group)                                                             \
    for (int64_t row = (w)->own.rows.first; (row) < (w)->own.rows.end; (row)++)                    \
        for (int64_t group = (w)->own.groups.first; (group) < (w)->own.groups.end; (group)++)

/* The threads that have the same groups pack them between them, a few rows at a time. */
static void pack(const worker *w, const matrix *m, range own) {
    enum { AT_ONCE = 16 };
    const range terms = share_of(m->weights ? m->terms : 0, w->own.row_part, w->own.row_parts);
    for (int64_t gate = 0; gate < m->gates; gate++)
        for (int64_t top = terms.first; top < terms.end; top += AT_ONCE)
            for (int64_t group = own.first; group < own.end; group++) {
                vec *strip =
                    m->strips + (gate * groups_in(m->units) + group) * strip_length(m->terms);
                for (int64_t k = top; k < smaller(top + AT_ONCE, terms.end); k++)
                    strip[k] = load_group(m->weights, gate * m->terms + k, m->units, group);
            }
}

/* Multiplies the current step's rows of `grads`, once all threads have written them. */
static void multiply(const worker *w, const matrix *m, range own, const float *grads) {
    const int64_t batch = w->plan->pass.batch, width = m->gates * m->terms;
    const range rows = w->own.rows;
    const bool backwards = w->time % 2;
    hw_cpu_barrier();
    for (int64_t i = 0; i < m->gates; i++) {
        const int64_t gate = backwards ? m->gates - 1 - i : i, first = gate * groups_in(m->units);
        const product p = {
            m->products + rows.first,
            grads + (w->time * batch + rows.first) * width + gate * m->terms,
            m->strips,
            batch + 1,
            width,
            m->terms,
        };
        multiply_strips(&p, rows.end - rows.first, first + own.first, first + own.end, backwards);
    }
}

INLINE vec product_at(const worker *w, const matrix *m, int64_t row, int64_t group) {
    vec sum = splat(0);
    for (int64_t gate = 0; gate < m->gates; gate++)
        sum += m->products[(gate * groups_in(m->units) + group) * (w->plan->pass.batch + 1) + row];
    return sum;
}

/* As hw_rnn_emit_grad(). */
INLINE vec emit_grad(const hw_rnn_pass *p, hw_rnn_place at, int64_t row, int64_t group) {
    if (!at.live)
        return splat(0);
    const vec value =
        load_group(p->h, row, p->outputs, group) +
        load_some(p->y + at.row * p->y_stride + group * LANES, p->outputs - group * LANES);
    store_group(p->h, row, p->outputs, group, splat(0));
    return value;
}

/* As hw_rnn_cell_grad(). */
INLINE vec cell_grad(hw_rnn_mode mode, const vec *g, vec before, vec output, vec cell, vec *grads) {
    if (mode == HW_RNN_RELU || mode == HW_RNN_TANH) {
        if (mode == HW_RNN_TANH)
            grads[0] = output * (1 - g[0] * g[0]);
        else
            grads[0] = choose(g[0] <= splat(0), splat(0), output);
        return splat(0);
    }
    if (mode == HW_RNN_GRU) {
        grads[2] = output * (1 - g[1]) * (1 - g[2] * g[2]);
        grads[3] = grads[2] * g[0];
        grads[0] = grads[3] * g[3] * (1 - g[0]);
        grads[1] = output * (before - g[2]) * g[1] * (1 - g[1]);
        return output * g[1];
    }
    const vec squashed = tanh_vec(g[1] * before + g[0] * g[2]);
    cell += output * g[3] * (1 - squashed * squashed);
    grads[0] = cell * g[2] * g[0] * (1 - g[0]);
    grads[1] = cell * before * g[1] * (1 - g[1]);
    grads[2] = cell * g[0] * (1 - g[2] * g[2]);
    grads[3] = output * squashed * g[3] * (1 - g[3]);
    return cell * g[1];
}

INLINE void unwind_cell(const worker *w, hw_rnn_mode mode, int64_t row, int64_t group) {
    const plan *plan = w->plan;
    const hw_rnn_pass *p = &plan->pass;
    const hw_rnn_place at = hw_rnn_place_of(p, w->time, row);
    const int kept = hw_rnn_kept_gates(mode), count = hw_rnn_gates(mode);
    vec gates[4], grads[4] = {0};
    if (at.live) {
        const vec output = p->projection ? product_at(w, &plan->projection, row, group)
                                         : emit_grad(p, at, row, group);
        for (int k = 0; k < kept; k++)
            gates[k] = load_group(plan->tape.gates, at.row * kept + k, p->hidden, group);
        const vec before =
            load_group(plan->tape.cells ?: plan->tape.states, at.row, p->hidden, group);
        float *state = p->c ?: p->h;
        const vec cell = load_group(state, row, p->hidden, group);
        store_group(state, row, p->hidden, group,
                    cell_grad(mode, gates, before, output, cell, grads));
    }
    for (int k = 0; k < count; k++)
        store_group(plan->grads.input_gates, at.row * count + k, p->hidden, group, grads[k]);
    for (int k = 0; mode == HW_RNN_GRU && k < count; k++)
        store_group(plan->grads.hidden_gates, at.row * count + k, p->hidden, group,
                    grads[k + k / 2]);
}

/* Each loop is compiled for its own mode. */
static void unwind_cells(const worker *w) {
    switch (w->plan->pass.mode) {
    case HW_RNN_RELU:
        FOR_OWN(w, hidden, row, group) unwind_cell(w, HW_RNN_RELU, row, group);
        break;
    case HW_RNN_TANH:
        FOR_OWN(w, hidden, row, group) unwind_cell(w, HW_RNN_TANH, row, group);
        break;
    case HW_RNN_GRU:
        FOR_OWN(w, hidden, row, group) unwind_cell(w, HW_RNN_GRU, row, group);
        break;
    default:
        FOR_OWN(w, hidden, row, group) unwind_cell(w, HW_RNN_LSTM, row, group);
    }
}

static void unwind_projection(const worker *w) {
    const plan *plan = w->plan;
    const hw_rnn_pass *p = &plan->pass;
    FOR_OWN(w, outputs, row, group) {
        const hw_rnn_place at = hw_rnn_place_of(p, w->time, row);
        store_group(plan->grads.projected, at.row, p->outputs, group, emit_grad(p, at, row, group));
    }
    multiply(w, &plan->projection, w->own.hidden, plan->grads.projected);
}

static void unwind_factors(const worker *w) {
    const plan *plan = w->plan;
    const int64_t width = plan->pass.outputs;
    FOR_OWN(w, outputs, row, group) {
        const int64_t at = w->time * plan->pass.batch + row;
        const vec both = product_at(w, &plan->hidden, row, group);
        store_group(plan->grads.input_factors, at, width, group,
                    both * load_group(plan->tape.hidden_factors, at, width, group));
        store_group(plan->grads.hidden_factors, at, width, group,
                    both * load_group(plan->tape.input_factors, at, width, group));
    }
    multiply(w, &plan->hidden_factor, w->own.outputs, plan->grads.hidden_factors);
}

static void unwind_step(const worker *w) {
    const plan *plan = w->plan;
    const hw_rnn_pass *p = &plan->pass;
    if (p->projection)
        unwind_projection(w);
    unwind_cells(w);
    multiply(w, &plan->hidden, w->own.outputs, plan->grads.hidden_gates);
    if (p->mode == HW_RNN_MLSTM)
        unwind_factors(w);
    const matrix *last = p->mode == HW_RNN_MLSTM ? &plan->hidden_factor : &plan->hidden;
    FOR_OWN(w, outputs, row, group) {
        const vec direct = load_group(p->h, row, p->outputs, group);
        store_group(p->h, row, p->outputs, group, direct + product_at(w, last, row, group));
    }
}

static void work(void *data, int32_t rank, int32_t size) {
    const plan *plan = data;
    const hw_rnn_pass *p = &plan->pass;
    worker w = {plan, .own = part_of(p, rank, size)};
    pack(&w, &plan->hidden, w.own.outputs);
    pack(&w, &plan->projection, w.own.hidden);
    pack(&w, &plan->hidden_factor, w.own.outputs);
    for (int64_t i = 0; i < p->steps; i++) {
        w.time = p->reverse ? i : p->steps - 1 - i;
        unwind_step(&w);
    }
}

hw_status FOR_THIS_LEVEL(queue_rnn_unwind)(hw_stream *stream, const void *args) {
    const hw_rnn_training *training = args;
    plan laid_out = {.pass = training->pass, .tape = training->tape, .grads = training->grads};
    arena memory = {0};
    lay_out(&laid_out, &memory);
    HW_TRY(allocate_measured(stream, &memory));
    lay_out(&laid_out, &memory);
    return queue_team(stream, threads_for(&laid_out.pass), work, &laid_out, sizeof laid_out);
}
