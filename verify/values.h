// Compares two pieces of device memory, element by element as their tags divide them.
#ifndef HW_VERIFY_VALUES_H
#define HW_VERIFY_VALUES_H

#include "emulator/device/abi.h"
#include "verify/checkpoint.h"
#include "verify/verify.h"

// One that differs by more than any value may, whatever it was computed from.
typedef struct {
    size_t offset; // in the snapshots
    hw_type type;
    uint8_t size;
    bool varies;      // in some trial
    bool is_seen;     // some trial gave the port's value
    bool is_in_noise; // other rounding moves it as far, and as far as its own size
    bool is_settled;
    long double lowest, highest; // of the original and its trials
} hw_doubt;

typedef struct {
    hw_tolerance tolerance;
    bool is_copy;       // to the host, so that what came from there counts too
    bool has_no_trials; // the whole tolerance holds for a value that is not a whole number
    bool is_untyped;    // bytes may be floating-point numbers
} hw_rules;

// Both have the same size. Adds to `coverage`, in which doubts count as compared, and returns
// those.
GArray *hw_compare(const hw_snapshot *original, const hw_snapshot *other, const hw_rules *rules,
                   hw_coverage *coverage);

static inline bool hw_is_real(hw_type type) {
    return type >= HW_TYPE_HALF;
}

// The element that starts at `offset`, as a doubt with nothing but its place and type.
hw_doubt hw_element_at(const hw_snapshot *original, const hw_snapshot *other, size_t offset);

// The length of a run of numbers of one type, from `offset` on, that are the same on both sides. It
// need not be the longest.
size_t hw_equal_values_at(const hw_snapshot *original, const hw_snapshot *other, size_t offset);

long double hw_value_of(const hw_snapshot *side, const hw_doubt *element);

// Whether two values of a type agree, whatever they were computed from.
bool hw_are_close(const hw_rules *rules, hw_type type, long double x, long double y);

// For messages. The caller frees the first.
char *hw_describe_value(const hw_snapshot *side, const hw_doubt *element);
const char *hw_name_of_type(hw_type type);

#endif
