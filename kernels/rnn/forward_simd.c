/* One RNN pass on the cpu, with or without a tape. */
#include "activations.h"
#include "strips.h"
#include "team.h"

enum { ROWS_AT_ONCE = 192 }; /* of the input, whose products need no state */

/* Layout */

/* A weight matrix of `gates` stacked parts, and its latest products. The strips of one group of
 * units are neighbours, so a thread's are one range. */
typedef struct matrix {
    const float *weights;
    int64_t gates, units, terms, product_rows;
    vec *strips, *products;
} matrix;

/* Rows of values that one phase writes and the next, in every thread, multiplies. */
typedef struct shared_rows {
    vec *data;
    int64_t stride; /* in vectors */
} shared_rows;

typedef struct plan {
    hw_rnn_pass pass;
    hw_rnn_tape tape;
    int64_t block_steps;
    matrix input, hidden, projection, input_factor, hidden_factor;
    shared_rows state[2], factors, unprojected;
    vec *cells; /* [group][row] */
} plan;

static matrix lay_out_matrix(arena *a, const float *weights, int64_t gates, int64_t units,
                             int64_t terms, int64_t product_rows) {
    const int64_t strips = weights ? gates * groups_in(units) : 0;
    matrix m = {weights, gates, units, terms, product_rows, NULL, NULL};
    m.strips = take(a, strips * strip_length(terms));
    m.products = take(a, strips * product_rows);
    return m;
}

static shared_rows lay_out_rows(arena *a, int64_t rows, int64_t units) {
    const int64_t stride = groups_in(units) + 1;
    return (shared_rows){take(a, rows * stride), stride};
}

static void lay_out(plan *w, arena *a) {
    const hw_rnn_pass *p = &w->pass;
    const int64_t gates = hw_rnn_gates(p->mode), n = p->batch;
    w->block_steps = smaller(p->steps, (ROWS_AT_ONCE + n - 1) / n);
    const int64_t block = w->block_steps * n;
    w->input = lay_out_matrix(a, p->input_weights, gates, p->hidden, p->inputs, block);
    w->hidden = lay_out_matrix(a, p->hidden_weights, gates, p->hidden, p->outputs, n);
    w->projection = lay_out_matrix(a, p->projection, 1, p->outputs, p->hidden, n);
    w->input_factor = lay_out_matrix(a, p->input_factor_weights, 1, p->outputs, p->inputs, block);
    w->hidden_factor = lay_out_matrix(a, p->hidden_factor_weights, 1, p->outputs, p->outputs, n);
    w->state[0] = lay_out_rows(a, n, p->outputs);
    w->state[1] = lay_out_rows(a, n, p->outputs);
    w->factors = lay_out_rows(a, n, p->outputs);
    w->unprojected = lay_out_rows(a, n, p->hidden);
    w->cells = take(a, groups_in(p->hidden) * n);
}

/* One thread's part */

typedef struct worker {
    const plan *plan;
    part own;
    int64_t steps_done;
    int64_t time, block_row; /* of the current step */
} worker;

INLINE vec *at(shared_rows rows, int64_t row, int64_t group) {
    return rows.data + row * rows.stride + group;
}

INLINE shared_rows old_state(const worker *w) {
    return w->plan->state[w->steps_done % 2];
}

INLINE vec product_at(const matrix *m, int64_t group, int gate, int64_t row) {
    return m->products[(group * m->gates + gate) * m->product_rows + row];
}

/* The threads that have the same groups pack them between them. */
static void pack(const worker *w, const matrix *m, range own) {
    for (int64_t group = own.first + w->own.row_part; m->weights && group < own.end;
         group += w->own.row_parts)
        for (int64_t gate = 0; gate < m->gates; gate++)
            pack_strip(m->strips + (group * m->gates + gate) * strip_length(m->terms),
                       m->weights + (gate * m->units + group * LANES) * m->terms,
                       m->units - group * LANES, m->terms);
}

static void multiply(const worker *w, const matrix *m, range own, const float *in,
                     int64_t in_stride, range rows) {
    const product p = {
        m->products + rows.first,
        in + rows.first * in_stride,
        m->strips,
        m->product_rows,
        in_stride,
        m->terms,
    };
    multiply_strips(&p, rows.end - rows.first, own.first * m->gates, own.end * m->gates,
                    w->steps_done % 2);
}

static void multiply_shared(const worker *w, const matrix *m, range own, shared_rows in) {
    multiply(w, m, own, (const float *)in.data, in.stride * LANES, w->own.rows);
}

/* With the whole batch, a thread's rows are consecutive from one step to the next. */
static void multiply_inputs(const worker *w, const matrix *m, range own, const float *x,
                            int64_t steps) {
    const int64_t batch = w->plan->pass.batch;
    if (w->own.row_parts == 1) {
        multiply(w, m, own, x, m->terms, (range){0, steps * batch});
        return;
    }
    for (int64_t top = 0; top < steps * batch; top += batch)
        multiply(w, m, own, x, m->terms, (range){top + w->own.rows.first, top + w->own.rows.end});
}

INLINE bool is_live(const worker *w, int64_t row) {
    const int64_t *lengths = w->plan->pass.lengths;
    return !lengths || w->time < lengths[row];
}

INLINE int64_t tape_row(const worker *w, int64_t row) {
    return w->time * w->plan->pass.batch + row;
}

INLINE void emit(const worker *w, int64_t row, int64_t group, vec value) {
    const hw_rnn_pass *p = &w->plan->pass;
    const bool live = is_live(w, row);
    const vec before = *at(old_state(w), row, group);
    *at(w->plan->state[(w->steps_done + 1) % 2], row, group) = live ? value : before;
    store_some(p->y + tape_row(w, row) * p->y_stride + group * LANES, live ? value : splat(0),
               p->outputs - group * LANES);
    if (w->plan->tape.states)
        store_group(w->plan->tape.states, tape_row(w, row), p->outputs, group, before);
}

/* As hw_rnn_cell(). */
INLINE vec cell(const worker *w, hw_rnn_mode mode, int64_t row, int64_t group, const vec *x,
                const vec *h, vec *gates) {
    if (mode == HW_RNN_RELU)
        return gates[0] = choose(x[0] + h[0] < splat(0), splat(0), x[0] + h[0]);
    if (mode == HW_RNN_TANH)
        return gates[0] = tanh_vec(x[0] + h[0]);
    gates[0] = sigmoid_vec(x[0] + h[0]);
    gates[1] = sigmoid_vec(x[1] + h[1]);
    if (mode == HW_RNN_GRU) {
        gates[2] = tanh_vec(x[2] + gates[0] * h[2]);
        gates[3] = h[2];
        return gates[2] + gates[1] * (*at(old_state(w), row, group) - gates[2]);
    }
    gates[2] = tanh_vec(x[2] + h[2]);
    gates[3] = sigmoid_vec(x[3] + h[3]);
    const plan *plan = w->plan;
    vec *kept = &plan->cells[group * plan->pass.batch + row];
    if (plan->tape.states)
        store_group(plan->tape.cells, tape_row(w, row), plan->pass.hidden, group, *kept);
    const vec c = gates[1] * *kept + gates[0] * gates[2];
    if (is_live(w, row))
        *kept = c;
    return gates[3] * tanh_vec(c);
}

INLINE vec bias_at(const float *bias, int64_t units, int64_t group, int gate) {
    return bias ? load_group(bias, gate, units, group) : splat(0);
}

INLINE void run_cell(const worker *w, hw_rnn_mode mode, int64_t row, int64_t group) {
    const plan *plan = w->plan;
    const hw_rnn_pass *p = &plan->pass;
    const int kept = hw_rnn_kept_gates(mode);
    vec x[4], h[4], gates[4];
    for (int k = 0; k < hw_rnn_gates(mode); k++) {
        x[k] = product_at(&plan->input, group, k, w->block_row + row) +
               bias_at(p->input_bias, p->hidden, group, k);
        h[k] =
            product_at(&plan->hidden, group, k, row) + bias_at(p->hidden_bias, p->hidden, group, k);
    }
    const vec value = cell(w, mode, row, group, x, h, gates);
    for (int k = 0; plan->tape.states && k < kept; k++)
        store_group(plan->tape.gates, tape_row(w, row) * kept + k, p->hidden, group, gates[k]);
    if (!p->projection) {
        emit(w, row, group, value);
        return;
    }
    *at(plan->unprojected, row, group) = value;
    if (plan->tape.states)
        store_group(plan->tape.unprojected, tape_row(w, row), p->hidden, group,
                    is_live(w, row) ? value : splat(0));
}

INLINE void run_cells_as(const worker *w, hw_rnn_mode mode) {
    for (int64_t row = w->own.rows.first; row < w->own.rows.end; row++)
        for (int64_t group = w->own.hidden.first; group < w->own.hidden.end; group++)
            run_cell(w, mode, row, group);
}

/* Each call is compiled for its own mode. */
static void run_cells(const worker *w) {
    switch (w->plan->pass.mode) {
    case HW_RNN_RELU:
        run_cells_as(w, HW_RNN_RELU);
        break;
    case HW_RNN_TANH:
        run_cells_as(w, HW_RNN_TANH);
        break;
    case HW_RNN_GRU:
        run_cells_as(w, HW_RNN_GRU);
        break;
    default:
        run_cells_as(w, HW_RNN_LSTM);
    }
}

static void run_factor(const worker *w, int64_t row, int64_t group) {
    const plan *plan = w->plan;
    const vec h = product_at(&plan->hidden_factor, group, 0, row);
    const vec x =
        is_live(w, row) ? product_at(&plan->input_factor, group, 0, w->block_row + row) : splat(0);
    *at(plan->factors, row, group) = x * h;
    if (!plan->tape.states)
        return;
    store_group(plan->tape.input_factors, tape_row(w, row), plan->pass.outputs, group, x);
    store_group(plan->tape.hidden_factors, tape_row(w, row), plan->pass.outputs, group, h);
    store_group(plan->tape.factors, tape_row(w, row), plan->pass.outputs, group, x * h);
}

static void run_factors(const worker *w) {
    multiply_shared(w, &w->plan->hidden_factor, w->own.outputs, old_state(w));
    for (int64_t row = w->own.rows.first; row < w->own.rows.end; row++)
        for (int64_t group = w->own.outputs.first; group < w->own.outputs.end; group++)
            run_factor(w, row, group);
}

static void run_projection(const worker *w) {
    const plan *plan = w->plan;
    multiply_shared(w, &plan->projection, w->own.outputs, plan->unprojected);
    for (int64_t group = w->own.outputs.first; group < w->own.outputs.end; group++)
        for (int64_t row = w->own.rows.first; row < w->own.rows.end; row++)
            emit(w, row, group, product_at(&plan->projection, group, 0, row));
}

static void run_step(worker *w) {
    const plan *plan = w->plan;
    const bool has_factors = plan->pass.mode == HW_RNN_MLSTM;
    if (has_factors) {
        run_factors(w);
        hw_cpu_barrier();
    }
    multiply_shared(w, &plan->hidden, w->own.hidden, has_factors ? plan->factors : old_state(w));
    run_cells(w);
    hw_cpu_barrier();
    if (plan->pass.projection) {
        run_projection(w);
        hw_cpu_barrier();
    }
    w->steps_done++;
}

static void run_block(worker *w) {
    const plan *plan = w->plan;
    const hw_rnn_pass *p = &plan->pass;
    const int64_t steps = smaller(p->steps - w->steps_done, plan->block_steps);
    const int64_t first = p->reverse ? p->steps - w->steps_done - steps : w->steps_done;
    const float *x = p->x + first * p->batch * p->inputs;
    multiply_inputs(w, &plan->input, w->own.hidden, x, steps);
    if (p->mode == HW_RNN_MLSTM)
        multiply_inputs(w, &plan->input_factor, w->own.outputs, x, steps);
    for (int64_t i = 0; i < steps; i++) {
        const int64_t offset = p->reverse ? steps - 1 - i : i;
        w->time = first + offset;
        w->block_row = offset * p->batch;
        run_step(w);
    }
}

static void move_state(vec *ours, float *theirs, int64_t count, bool inwards) {
    if (inwards)
        *ours = load_some(theirs, count);
    else
        store_some(theirs, *ours, count);
}

static void exchange_states(const worker *w, bool inwards) {
    const hw_rnn_pass *p = &w->plan->pass;
    for (int64_t row = w->own.rows.first; row < w->own.rows.end; row++) {
        for (int64_t group = w->own.outputs.first; group < w->own.outputs.end; group++)
            move_state(at(old_state(w), row, group), p->h + row * p->outputs + group * LANES,
                       p->outputs - group * LANES, inwards);
        for (int64_t group = w->own.hidden.first; p->c && group < w->own.hidden.end; group++)
            move_state(&w->plan->cells[group * p->batch + row],
                       p->c + row * p->hidden + group * LANES, p->hidden - group * LANES, inwards);
    }
}

static void work(void *data, int32_t rank, int32_t size) {
    const plan *plan = data;
    worker w = {plan, .own = part_of(&plan->pass, rank, size)};
    pack(&w, &plan->input, w.own.hidden);
    pack(&w, &plan->hidden, w.own.hidden);
    pack(&w, &plan->projection, w.own.outputs);
    pack(&w, &plan->input_factor, w.own.outputs);
    pack(&w, &plan->hidden_factor, w.own.outputs);
    exchange_states(&w, true);
    hw_cpu_barrier();
    while (w.steps_done < plan->pass.steps)
        run_block(&w);
    exchange_states(&w, false);
}

hw_status FOR_THIS_LEVEL(queue_rnn_record)(hw_stream *stream, const void *args) {
    const hw_rnn_training *training = args;
    plan laid_out = {.pass = training->pass, .tape = training->tape};
    arena memory = {0};
    lay_out(&laid_out, &memory);
    HW_TRY(allocate_measured(stream, &memory));
    lay_out(&laid_out, &memory);
    return queue_team(stream, threads_for(&laid_out.pass), work, &laid_out, sizeof laid_out);
}
