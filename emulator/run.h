// Starts and ends emulated programs.
#ifndef HW_EMULATOR_RUN_H
#define HW_EMULATOR_RUN_H

#include "emulator/emulator.h"

// Descriptors for the program, or -1 for the usual: the standard streams, and no channel.
typedef struct {
    int input, output, channel;
    const char *channel_name; // of a socket to connect to, in place of `channel`
} hw_streams;

// Returns 0 with `error` set if it cannot start. The process does not outlive this one.
GPid hw_emulated_start(const char *executable, const hw_run_options *options, hw_streams streams,
                       GError **error);

// Waits for it, and returns its status as hw_emulator_run does. After `timeout` seconds, unless
// that is 0, it is asked where it is, and ended.
int hw_emulated_finish(GPid process, double timeout);

#endif
