// The little that must change in the text of a CUDA program before clang reads it as nvcc does.
// Every line keeps its number.
#ifndef HW_EMULATOR_DIALECT_H
#define HW_EMULATOR_DIALECT_H

#include "emulator/emulator.h"

// Adds to `command` the flags that make clang read changed copies of `source` and of the program's
// own headers: those in `program->repairs`, and else as hw_read_in_dialect gives them.
bool hw_add_dialect(GPtrArray *command, const hw_program *program, const char *source,
                    GError **error);

// A file's text with the changes that its spelling alone calls for, or NULL if it cannot be read.
char *hw_read_in_dialect(const char *path);

#endif
