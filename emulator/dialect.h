// The little that must change in the text of a CUDA program before clang reads it as nvcc does.
#ifndef HW_EMULATOR_DIALECT_H
#define HW_EMULATOR_DIALECT_H

#include "emulator/emulator.h"

// Adds to `command` the flags that make clang read changed copies of `source` and of the headers
// that it includes from its own folder and from the -I folders of `program`.
bool hw_add_dialect(GPtrArray *command, const hw_program *program, const char *source,
                    GError **error);

#endif
