// Runs a command, and writes the trace of the GPU programs that it starts.
#ifndef HW_VERIFY_RECORDING_H
#define HW_VERIFY_RECORDING_H

#include "base/log.h"

// `command` ends with NULL. Returns the exit status.
int hw_record(const char *const *command, const char *output, hw_log *log);

#endif
