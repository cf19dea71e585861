// Compares two pieces of device memory, element by element as their tags divide them.
#ifndef HW_VERIFY_VALUES_H
#define HW_VERIFY_VALUES_H

#include "verify/verify.h"

typedef struct {
    uint8_t *bytes, *tags; // owned
    size_t size;
    uint64_t address;
} hw_snapshot;

void hw_snapshot_clear(hw_snapshot *snapshot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_snapshot, hw_snapshot_clear)

typedef struct {
    hw_tolerance tolerance;
    bool guesses_floats; // bytes of no known type may be floats that the host derived from results
    bool skips_integers;
    size_t varying_from, varying_to; // the bytes in which integers were seen to vary
} hw_rules;

typedef struct {
    bool found;
    // The first:
    size_t offset, size;
    const char *type;
    char original[48], other[48];
    // All of them:
    double spread; // the largest finite distance of two floating-point values
    bool in_integers;
    size_t integers_from, integers_to;
} hw_differences;

// Both have the same size. Adds to `coverage`.
hw_differences hw_compare(const hw_snapshot *original, const hw_snapshot *other,
                          const hw_rules *rules, hw_coverage *coverage);

// Whether they hold the same values in some order.
bool hw_are_permutations(const hw_snapshot *original, const hw_snapshot *other,
                         const hw_rules *rules);

#endif
