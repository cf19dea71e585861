// nvcc does not look at a kernel's calls while it compiles for the host, nor at the names in an
// unused template while it compiles for the device. clang does. After a failure it gets a flag for
// the first, and then copies of the files in which such templates are empty. Its flag for parsing
// templates late would not do: that lets each of them call an overload that is declared after it.
#ifndef HW_FLAGS_LENIENCY_H
#define HW_FLAGS_LENIENCY_H

#include <glib.h>
#include <stdbool.h>

// The attempts at one compilation. Starts as zeros, but for the first two, which are not owned.
typedef struct {
    const char *folder;  // where clang runs, if not here
    GHashTable *overlay; // from an absolute path to the file that clang reads in its place, or NULL
    GHashTable *texts;   // from an absolute path to its GString, once there has been a failure
    unsigned failures;
    char *first, *last; // what clang said of them
    char *faulty;       // the first error in a template that was emptied
} hw_attempts;

void hw_attempts_clear(hw_attempts *attempts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_attempts, hw_attempts_clear)

// Records a failure. If another attempt may do better, adds to `flags` for it and returns true.
bool hw_relax(hw_attempts *attempts, const char *messages, GPtrArray *flags);

// The caller frees these. What to show if all attempts have failed; and if the last has not, what
// it takes for hipcc alone.
char *hw_failure_of(const hw_attempts *attempts);
char *hw_leniency_advice(const hw_attempts *attempts);

#endif
