// The emulated programs that one command starts, in turn or at once. Each connects to one socket.
#ifndef HW_VERIFY_CALLERS_H
#define HW_VERIFY_CALLERS_H

#include <glib.h>

typedef struct hw_callers hw_callers;

// NULL, with errno set, if there is no socket to be had.
hw_callers *hw_callers_new(void);
// For HW_CHANNEL_VARIABLE.
const char *hw_callers_name(const hw_callers *callers);
// Names the command's process, a child of this one, which the caller reaps.
void hw_callers_follow(hw_callers *callers, GPid command);

// The socket of a program that has a message; or -1 once the command has ended, or after
// `milliseconds` unless that is negative.
int hw_callers_next(hw_callers *callers, int milliseconds);

// Ends the programs that are still connected. One that starts later ends by itself.
void hw_callers_free(hw_callers *callers);

#endif
