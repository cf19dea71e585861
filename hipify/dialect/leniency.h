// nvcc does not look at a kernel's calls while it compiles for the host, nor at the names in an
// unused template while it compiles for the device. clang does, unless it gets a flag for each. The
// second flag also lets every template see later declarations, so each is given only after a
// failure.
#ifndef HW_HIPIFY_DIALECT_LENIENCY_H
#define HW_HIPIFY_DIALECT_LENIENCY_H

#include <glib.h>
#include <stdbool.h>

// The attempts at one compilation. Starts as zeros.
typedef struct {
    unsigned flags;     // how many have been added
    char *first, *last; // what clang said of the failed ones
} hw_attempts;

void hw_attempts_clear(hw_attempts *attempts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_attempts, hw_attempts_clear)

// Records a failure. If one more flag may cure it, adds that to `flags` and returns true.
bool hw_relax(hw_attempts *attempts, const char *messages, GPtrArray *flags);

// The caller frees these. What to show if all attempts have failed;
char *hw_failure_of(const hw_attempts *attempts);
// and if the last has not, which flags hipcc needs, and a line about their risk, or "".
char *hw_leniency_advice(const hw_attempts *attempts);
char *hw_leniency_warning(const hw_attempts *attempts);

#endif
