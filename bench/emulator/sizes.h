// The three jobs, and their timing. Each program prints "job rate" lines, in millions a second:
// of elements, or of multiply-adds for the product.
#ifndef HW_BENCH_EMULATOR_SIZES_H
#define HW_BENCH_EMULATOR_SIZES_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ELEMENTS = 1 << 22, BLOCK = 256, SIDE = 256, TILE = 16, ROUNDS = 7 };

static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline void fill(float *a, float *b) {
    for (int i = 0; i < ELEMENTS; i++)
        a[i] = 2, b[i] = 3;
}

// Prints the best rate of a statement, which must leave `expected` in `result`.
#define MEASURE(job, work, result, expected, ...)                                                  \
    do {                                                                                           \
        double best = 1e9;                                                                         \
        for (int round = 0; round < ROUNDS; round++) {                                             \
            double start = now();                                                                  \
            __VA_ARGS__;                                                                           \
            double seconds = now() - start;                                                        \
            best = seconds < best ? seconds : best;                                                \
        }                                                                                          \
        if ((result) != (expected))                                                                \
            exit(fprintf(stderr, "%s gave a wrong result\n", job));                                \
        printf("%s %g\n", job, (work) / best / 1e6);                                               \
    } while (0)

#define MEASURE_ADD(out, ...) MEASURE("add", ELEMENTS, (out)[ELEMENTS - 1], 5, __VA_ARGS__)
#define MEASURE_REDUCTION(out, ...) MEASURE("reduction", ELEMENTS, (out)[7], 2 * BLOCK, __VA_ARGS__)
#define MEASURE_PRODUCT(out, ...)                                                                  \
    MEASURE("product", SIDE * SIDE * SIDE, (out)[7], 6 * SIDE, __VA_ARGS__)

#endif
