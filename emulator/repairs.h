// What nvcc accepts, clang rejects, and only a compiler can find. Clang's errors say where it is.
#ifndef HW_EMULATOR_REPAIRS_H
#define HW_EMULATOR_REPAIRS_H

#include "emulator/emulator.h"

// An empty table for hw_program.repairs.
GHashTable *hw_repairs_new(void);

// Changes the files that clang's `messages` complain of, in the table alone and keeping every
// line's number. False if none of the errors can be repaired.
bool hw_repair(GHashTable *repairs, const char *messages);

#endif
