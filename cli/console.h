// Prints a log as it grows: results on standard output, and all else on standard error.
#ifndef HW_CLI_CONSOLE_H
#define HW_CLI_CONSOLE_H

#include "base/log.h"

extern const hw_listener hw_console;

// Takes the progress line off the screen, as each notice does.
void hw_erase_progress(void);

// Keeps files from getting the numbers of closed standard streams, and with them their text.
void hw_reserve_streams(void);

#endif
