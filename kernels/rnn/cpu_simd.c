/* One RNN pass on the cpu. Each thread owns some groups of LANES units for the whole pass: it packs
 * their weights, keeps them in its own cache, and meets the others only to share the new state.
 * When there are too few groups to go round, threads divide the batch as well. */
#include "../../runtime_shim/cpu.h"
#include "cpu.h"
#include "pass.h"
#include "strips.h"

enum {
    FEWEST_ROWS = 8,            /* in one thread's part of the batch */
    ROWS_AT_ONCE = 192,         /* of the input, whose products need no state */
    PRODUCTS_PER_THREAD = 16384 /* in one step; fewer do not pay for the barrier */
};

/* Activations, within 3 units in the last place */

INLINE vec expm1_vec(vec x) {
    const vec limit = splat(87), rounder = splat(0x1.8p23f);
    x = choose(x > limit, limit, choose(x < -limit, -limit, x));
    const vec shifted = x * 1.44269504f + rounder, n = shifted - rounder;
    const vec r = x - n * 0.693359375f + n * 2.12194440e-4f; /* ln 2, in two parts */
    vec series = r * (1.0f / 5040) + 1.0f / 720;
    series = (((series * r + 1.0f / 120) * r + 1.0f / 24) * r + 1.0f / 6) * r + 0.5f;
    const vec power = (vec)((((ivec)shifted + 127) & 0xff) << 23);
    return power * (series * r * r + r) + (power - 1.0f);
}

INLINE vec sigmoid_vec(vec x) {
    return 1.0f / (2.0f + expm1_vec(-x));
}

INLINE vec tanh_vec(vec x) {
    const vec grown = expm1_vec(x + x);
    return grown / (grown + 2.0f);
}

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
    int64_t block_steps;
    matrix input, hidden, projection, input_factor, hidden_factor;
    shared_rows state[2], factors, unprojected;
    vec *cells; /* [group][row] */
} plan;

static int64_t groups_in(int64_t units) {
    return (units + LANES - 1) / LANES;
}

/* Hands out consecutive pieces of memory. With no base, it only measures. */
typedef struct arena {
    vec *base;
    int64_t used;
} arena;

static vec *take(arena *a, int64_t vectors) {
    a->used += vectors;
    return a->base ? a->base + a->used - vectors : NULL;
}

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

typedef struct range {
    int64_t first, end;
} range;

typedef struct worker {
    const plan *plan;
    range hidden, outputs; /* the groups that it owns, of H and of P */
    range rows;            /* the sequences that it computes them for */
    int32_t row_part, row_parts;
    int64_t steps_done;
    int64_t time, block_row; /* of the current step */
} worker;

static range share_of(int64_t count, int32_t part, int32_t parts) {
    return part < parts ? (range){count * part / parts, count * (part + 1) / parts} : (range){0, 0};
}

/* The division of the batch that leaves the busiest thread least to do. Each part reads the weights
 * again, so a finer one must gain a tenth. */
static int32_t best_row_parts(const hw_rnn_pass *p, int32_t threads) {
    int32_t best = 1;
    double least = INFINITY;
    for (int32_t parts = 1; parts <= threads && (parts == 1 || p->batch / parts >= FEWEST_ROWS);
         parts++) {
        const int32_t unit_parts = threads / parts;
        const double load =
            ceil((double)groups_in(p->hidden) / unit_parts) * ceil((double)p->batch / parts);
        if (load < 0.9 * least)
            best = parts, least = load;
    }
    return best;
}

static worker assign(const plan *plan, int32_t rank, int32_t size) {
    const hw_rnn_pass *p = &plan->pass;
    const int32_t row_parts = best_row_parts(p, size), unit_parts = size / row_parts;
    return (worker){
        .plan = plan,
        .hidden = share_of(groups_in(p->hidden), rank / row_parts, unit_parts),
        .outputs = share_of(groups_in(p->outputs), rank / row_parts, unit_parts),
        .rows = share_of(p->batch, rank % row_parts, row_parts),
        .row_part = rank % row_parts,
        .row_parts = row_parts,
    };
}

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
    for (int64_t group = own.first + w->row_part; m->weights && group < own.end;
         group += w->row_parts)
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
    multiply(w, m, own, (const float *)in.data, in.stride * LANES, w->rows);
}

/* With the whole batch, a thread's rows are consecutive from one step to the next. */
static void multiply_inputs(const worker *w, const matrix *m, range own, const float *x,
                            int64_t steps) {
    const int64_t batch = w->plan->pass.batch;
    if (w->row_parts == 1) {
        multiply(w, m, own, x, m->terms, (range){0, steps * batch});
        return;
    }
    for (int64_t top = 0; top < steps * batch; top += batch)
        multiply(w, m, own, x, m->terms, (range){top + w->rows.first, top + w->rows.end});
}

INLINE bool is_live(const worker *w, int64_t row) {
    const int64_t *lengths = w->plan->pass.lengths;
    return !lengths || w->time < lengths[row];
}

INLINE void emit(const worker *w, int64_t row, int64_t group, vec value) {
    const hw_rnn_pass *p = &w->plan->pass;
    const bool live = is_live(w, row);
    *at(w->plan->state[(w->steps_done + 1) % 2], row, group) =
        live ? value : *at(old_state(w), row, group);
    store_some(p->y + (w->time * p->batch + row) * p->y_stride + group * LANES,
               live ? value : splat(0), p->outputs - group * LANES);
}

/* x and h are the gates' two halves, with their biases. */
INLINE vec cell(const worker *w, hw_rnn_mode mode, int64_t row, int64_t group, const vec *x,
                const vec *h) {
    if (mode == HW_RNN_RELU)
        return choose(x[0] + h[0] < splat(0), splat(0), x[0] + h[0]);
    if (mode == HW_RNN_TANH)
        return tanh_vec(x[0] + h[0]);
    if (mode == HW_RNN_GRU) {
        const vec candidate = tanh_vec(x[2] + sigmoid_vec(x[0] + h[0]) * h[2]);
        return candidate + sigmoid_vec(x[1] + h[1]) * (*at(old_state(w), row, group) - candidate);
    }
    vec *kept = &w->plan->cells[group * w->plan->pass.batch + row];
    const vec c =
        sigmoid_vec(x[1] + h[1]) * *kept + sigmoid_vec(x[0] + h[0]) * tanh_vec(x[2] + h[2]);
    if (is_live(w, row))
        *kept = c;
    return sigmoid_vec(x[3] + h[3]) * tanh_vec(c);
}

INLINE vec bias_at(const float *bias, int64_t units, int64_t group, int gate) {
    return bias ? load_some(bias + gate * units + group * LANES, units - group * LANES) : splat(0);
}

INLINE void run_cells_as(const worker *w, hw_rnn_mode mode) {
    const plan *plan = w->plan;
    const hw_rnn_pass *p = &plan->pass;
    const int gates = hw_rnn_gates(mode);
    for (int64_t group = w->hidden.first; group < w->hidden.end; group++) {
        vec input_bias[4], hidden_bias[4], x[4], h[4];
        for (int k = 0; k < gates; k++) {
            input_bias[k] = bias_at(p->input_bias, p->hidden, group, k);
            hidden_bias[k] = bias_at(p->hidden_bias, p->hidden, group, k);
        }
        for (int64_t row = w->rows.first; row < w->rows.end; row++) {
            for (int k = 0; k < gates; k++) {
                x[k] = product_at(&plan->input, group, k, w->block_row + row) + input_bias[k];
                h[k] = product_at(&plan->hidden, group, k, row) + hidden_bias[k];
            }
            const vec value = cell(w, mode, row, group, x, h);
            if (p->projection)
                *at(plan->unprojected, row, group) = value;
            else
                emit(w, row, group, value);
        }
    }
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

static void run_factors(const worker *w) {
    const plan *plan = w->plan;
    multiply_shared(w, &plan->hidden_factor, w->outputs, old_state(w));
    for (int64_t group = w->outputs.first; group < w->outputs.end; group++)
        for (int64_t row = w->rows.first; row < w->rows.end; row++)
            *at(plan->factors, row, group) =
                product_at(&plan->input_factor, group, 0, w->block_row + row) *
                product_at(&plan->hidden_factor, group, 0, row);
}

static void run_projection(const worker *w) {
    const plan *plan = w->plan;
    multiply_shared(w, &plan->projection, w->outputs, plan->unprojected);
    for (int64_t group = w->outputs.first; group < w->outputs.end; group++)
        for (int64_t row = w->rows.first; row < w->rows.end; row++)
            emit(w, row, group, product_at(&plan->projection, group, 0, row));
}

static void run_step(worker *w) {
    const plan *plan = w->plan;
    const bool has_factors = plan->pass.mode == HW_RNN_MLSTM;
    if (has_factors) {
        run_factors(w);
        hw_cpu_barrier();
    }
    multiply_shared(w, &plan->hidden, w->hidden, has_factors ? plan->factors : old_state(w));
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
    multiply_inputs(w, &plan->input, w->hidden, x, steps);
    if (p->mode == HW_RNN_MLSTM)
        multiply_inputs(w, &plan->input_factor, w->outputs, x, steps);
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
    for (int64_t row = w->rows.first; row < w->rows.end; row++) {
        for (int64_t group = w->outputs.first; group < w->outputs.end; group++)
            move_state(at(old_state(w), row, group), p->h + row * p->outputs + group * LANES,
                       p->outputs - group * LANES, inwards);
        for (int64_t group = w->hidden.first; p->c && group < w->hidden.end; group++)
            move_state(&w->plan->cells[group * p->batch + row],
                       p->c + row * p->hidden + group * LANES, p->hidden - group * LANES, inwards);
    }
}

static void work(void *data, int32_t rank, int32_t size) {
    const plan *plan = data;
    worker w = assign(plan, rank, size);
    pack(&w, &plan->input, w.hidden);
    pack(&w, &plan->hidden, w.hidden);
    pack(&w, &plan->projection, w.outputs);
    pack(&w, &plan->input_factor, w.outputs);
    pack(&w, &plan->hidden_factor, w.outputs);
    exchange_states(&w, true);
    hw_cpu_barrier();
    while (w.steps_done < plan->pass.steps)
        run_block(&w);
    exchange_states(&w, false);
}

static void run_pass(void *data) {
    const plan *plan = data;
    const matrix *m = &plan->hidden;
    const double products = (double)plan->pass.batch * m->gates * m->units * m->terms;
    const int64_t pieces =
        groups_in(m->units) * ((plan->pass.batch + FEWEST_ROWS - 1) / FEWEST_ROWS);
    const double threads = fmin(pieces, products / PRODUCTS_PER_THREAD);
    hw_cpu_parallel(fmin(threads, INT32_MAX), work, data);
    free(data);
}

hw_status FOR_THIS_LEVEL(queue_rnn_pass)(hw_stream *stream, const void *pass) {
    plan laid_out = {.pass = *(const hw_rnn_pass *)pass};
    arena memory = {0};
    lay_out(&laid_out, &memory);
    HW_TRY(hw_stream_scratch(stream, memory.used * sizeof(vec), (void **)&memory.base));
    memory.used = 0;
    lay_out(&laid_out, &memory);
    plan *queued = malloc(sizeof *queued);
    if (!queued)
        return hw_fail(HW_ERROR_NO_MEMORY, "out of host memory");
    *queued = laid_out;
    const hw_status status = hw_cpu_enqueue(stream, run_pass, queued);
    if (status != HW_OK)
        free(queued);
    return status;
}
