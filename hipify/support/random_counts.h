// cuRAND's tables of Poisson's distribution. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_RANDOM_COUNTS_H
#define HW_SUPPORT_RANDOM_COUNTS_H
#include "random_engines.h"
#ifdef HW_RANDOM
#include <stdlib.h>

// Cell i stands for the count first + i. In a square histogram it has the ith of equal parts of the
// unit interval, and beyond its limit gives the count of cell `other`. In a cumulative table its
// limit is the distribution function.
typedef struct hw_count_cell {
    double limit;
    unsigned other;
} hw_count_cell;

typedef enum { HW_NO_CELLS, HW_SQUARE_CELLS, HW_CUMULATIVE_CELLS } hw_count_method;

// A table without cells stands for the normal approximation.
typedef struct hw_count_table {
    double mean;
    hw_count_method method;
    unsigned first, length;
    hw_count_cell *cells;
} hw_count_table, *hw_count_distribution;

HW_RANDOM unsigned hw_normal_count(double deviate, double mean) {
    return (unsigned)(sqrt(mean) * deviate + mean + 0.5);
}

HW_RANDOM unsigned hw_table_count(const hw_count_table *table, double unit) {
    unsigned low = 0, high = table->length - 1;
    if (table->method == HW_SQUARE_CELLS) {
        unsigned i = unit < 1 ? (unsigned)(table->length * unit) : high;
        return table->first + (unit < table->cells[i].limit ? i : table->cells[i].other);
    }
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (unit > table->cells[middle].limit)
            low = middle + 1;
        else
            high = middle;
    }
    return table->first + low;
}

static inline int hw_is_poisson_mean(double mean) {
    return mean > 0 && mean <= 400000;
}

static inline double hw_poisson_logarithm(double mean, unsigned count) {
    return count * log(mean) - mean - lgamma(count + 1.0);
}

// A table has every count whose probability a double can tell from 0, which is above 2^-1075.
static inline int hw_is_in_count_table(double mean, unsigned count) {
    return hw_poisson_logarithm(mean, count) > -1075 * 0.6931471805599453;
}

// Turns probabilities into Marsaglia's square histogram. Sweeps go upwards, and the last cell that
// has more than its part fills each that has less. A cell is done once it has an `other`.
static inline void hw_square_cells(hw_count_cell *cells, unsigned length) {
    const double part = 1.0 / length;
    for (unsigned giver = length - 1, i = 0, idle = 0; idle <= length;
         i = (i + 1) % length, idle++) {
        while (giver && (cells[giver].other < length || cells[giver].limit < part))
            giver--;
        if (cells[i].other == length && cells[i].limit < part && cells[giver].limit >= part) {
            cells[giver].limit -= part - cells[i].limit;
            cells[i].other = giver, idle = 0;
        }
    }
    for (unsigned i = 0; i < length; i++)
        if (cells[i].other < length)
            cells[i].limit += i * part;
        else
            cells[i].limit = (i + 1) * part, cells[i].other = i;
}

// Fills in a table, whose cells the caller frees. Returns 0 if there is no memory for them.
static inline int hw_make_count_table(hw_count_table *table, double mean, hw_count_method method) {
    hw_count_table made = {mean, method, (unsigned)mean, 0, NULL};
    if (method != HW_NO_CELLS) {
        while (made.first && hw_is_in_count_table(mean, made.first - 1))
            made.first--;
        while (hw_is_in_count_table(mean, made.first + made.length))
            made.length++;
        if (!(made.cells = (hw_count_cell *)calloc(made.length, sizeof *made.cells)))
            return 0;
    }
    for (unsigned i = 0; i < made.length; i++) {
        made.cells[i].limit = exp(hw_poisson_logarithm(mean, made.first + i));
        made.cells[i].other = made.length;
        if (i && method == HW_CUMULATIVE_CELLS)
            made.cells[i].limit += made.cells[i - 1].limit;
    }
    if (method == HW_SQUARE_CELLS)
        hw_square_cells(made.cells, made.length);
    *table = made;
    return 1;
}

#endif
#endif
