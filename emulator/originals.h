// Has clang read a CUDA program's files as hipify/dialect/original.h changes them. The files
// themselves stay as they are.
#ifndef HW_EMULATOR_ORIGINALS_H
#define HW_EMULATOR_ORIGINALS_H

#include "emulator/emulator.h"

// Adds to `command` the flags that make clang read changed copies of `source` and of the program's
// own headers: those in `program->repairs`, and else adapted ones.
bool hw_remap_originals(GPtrArray *command, const hw_program *program, const char *source,
                        GError **error);

// Changes, in the table, the files that clang's `messages` complain of. False if none of the errors
// can be repaired.
bool hw_repair(GHashTable *repairs, const char *messages);

#endif
