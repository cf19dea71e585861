// nvcc does not look up the names in a template that is never used, nor the calls in a kernel while
// it compiles for the host. clang does, but for two flags. One of them also lets a template see
// later declarations, so they are given only in a second attempt.
#ifndef HW_CLI_LENIENCY_H
#define HW_CLI_LENIENCY_H

#include <stdbool.h>

#define HW_LENIENT_FLAGS "-fdelayed-template-parsing", "-fgpu-defer-diag"
#define HW_LENIENCY_ADVICE "give hipcc -fdelayed-template-parsing -fgpu-defer-diag"

// Whether the flags may cure what clang has complained of.
bool hw_calls_for_leniency(const char *messages);

// What to show of two failed attempts. The caller frees it.
char *hw_join_attempts(const char *strict, const char *lenient);

#endif
