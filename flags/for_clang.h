// What nvcc's options mean to clang, when it compiles HIP.
#ifndef HW_FLAGS_FOR_CLANG_H
#define HW_FLAGS_FOR_CLANG_H

#include "flags/arguments.h"

// nvcc keeps the host compiler's flags from device code. Whether this one would do harm there.
bool hw_is_host_only(const char *flag);

// Whether a value of -std is too old for hipCUB and rocThrust.
bool hw_is_before_cxx17(const char *standard);

// Adds the flags for a file with device code.
void hw_add_device_flags(GPtrArray *flags, const hw_nvcc_plan *plan);

// Appends a space and the word, in a form that a shell, CMake and clang's response files all read.
void hw_append_word(GString *out, const char *word);

// The argument for hipcc that gets `words` to clang unchanged, through scratch files whose names
// start with `path`. NULL with `error` set.
char *hw_past_hipcc(const GPtrArray *words, const char *path, GError **error);

#endif
