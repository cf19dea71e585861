// Keeps what clang has compiled, for as long as it would compile the same.
#ifndef HW_EMULATOR_COMPILE_CACHE_H
#define HW_EMULATOR_COMPILE_CACHE_H

#include "base/cache.h"

// Runs clang's `command`, which ends with its source file, unless it ran before on the same files.
char *hw_cache_compile(const GPtrArray *command, const char *suffix, GError **error);

#endif
