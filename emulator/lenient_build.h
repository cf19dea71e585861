// Builds a program for the emulator, overlooking the errors that nvcc overlooks.
#ifndef HW_EMULATOR_LENIENT_BUILD_H
#define HW_EMULATOR_LENIENT_BUILD_H

#include "base/log.h"
#include "emulator/emulator.h"

// Sets `product` as hw_emulator_build returns it, if need be after adding the flags of leniency.h
// to `program`; `overlay` is as there. If it `advises`, it says what hipcc will need for a port.
// Returns the exit status.
int hw_build_emulated(hw_program *program, GHashTable *overlay, bool advises, char **product,
                      hw_log *log);

// Adds a failure to build to the log, and returns the exit status for it.
int hw_build_failure(const hw_program *program, const GError *error, hw_log *log);

#endif
