/* How threads divide a pass. Each owns some groups of LANES units throughout: it packs their
 * weights, keeps them in its own cache, and meets the others only to share the new state. When
 * there are too few groups to go round, threads divide the batch as well. */
#pragma once

#include "../../runtime_shim/cpu.h"
#include "cpu.h"
#include "pass.h"

enum {
    FEWEST_ROWS = 8,            /* in one thread's part of the batch */
    PRODUCTS_PER_THREAD = 16384 /* in one step; fewer do not pay for the barrier */
};

static inline int64_t groups_in(int64_t units) {
    return (units + LANES - 1) / LANES;
}

/* Hands out consecutive pieces of memory. With no base, it only measures. */
typedef struct arena {
    vec *base;
    int64_t used;
} arena;

static inline vec *take(arena *a, int64_t vectors) {
    a->used += vectors;
    return a->base ? a->base + a->used - vectors : NULL;
}

static inline hw_status allocate_measured(hw_stream *stream, arena *a) {
    const size_t bytes = a->used * sizeof(vec);
    a->used = 0;
    return hw_stream_scratch(stream, bytes, (void **)&a->base);
}

typedef struct range {
    int64_t first, end;
} range;

static inline range share_of(int64_t count, int32_t part, int32_t parts) {
    return part < parts ? (range){count * part / parts, count * (part + 1) / parts} : (range){0, 0};
}

/* The division of the batch that leaves the busiest thread least to do. Each part reads the weights
 * again, so a finer one must gain a tenth. */
static inline int32_t best_row_parts(const hw_rnn_pass *p, int32_t threads) {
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

typedef struct part {
    range hidden, outputs; /* the groups that a thread owns, of H and of P */
    range rows;            /* the sequences that it computes them for */
    int32_t row_part, row_parts;
} part;

static inline part part_of(const hw_rnn_pass *p, int32_t rank, int32_t size) {
    const int32_t row_parts = best_row_parts(p, size), unit_parts = size / row_parts;
    return (part){
        .hidden = share_of(groups_in(p->hidden), rank / row_parts, unit_parts),
        .outputs = share_of(groups_in(p->outputs), rank / row_parts, unit_parts),
        .rows = share_of(p->batch, rank % row_parts, row_parts),
        .row_part = rank % row_parts,
        .row_parts = row_parts,
    };
}

static inline int32_t threads_for(const hw_rnn_pass *p) {
    const double products = (double)p->batch * hw_rnn_gates(p->mode) * p->hidden * p->outputs;
    const int64_t pieces = groups_in(p->hidden) * ((p->batch + FEWEST_ROWS - 1) / FEWEST_ROWS);
    return fmin(fmin(pieces, products / PRODUCTS_PER_THREAD), INT32_MAX);
}

/* One group of a row of `width` floats. */
INLINE vec load_group(const float *rows, int64_t row, int64_t width, int64_t group) {
    return load_some(rows + row * width + group * LANES, width - group * LANES);
}

INLINE void store_group(float *rows, int64_t row, int64_t width, int64_t group, vec value) {
    store_some(rows + row * width + group * LANES, value, width - group * LANES);
}
