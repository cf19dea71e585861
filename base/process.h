// Starts and ends every process: compilers, builds and emulated programs.
#ifndef HW_BASE_PROCESS_H
#define HW_BASE_PROCESS_H

#include "base/errors.h"
#include "base/texts.h"

// How a command runs. With zeros it has no input, and shares this process's two other streams.
typedef struct {
    const char *folder;             // to run in, or NULL
    const char *const *environment; // or NULL for this process's
    bool inherits_all;              // standard input too, and descriptors such as make's jobserver
    bool takes_interrupts;          // Ctrl-C ends it, and this process goes on
    bool is_silent;                 // what is not captured goes nowhere
    char **output, **messages;      // if set, capture standard output and error; the caller frees
    int *signal;                    // if set, gets the signal that ended it, or 0
} hw_launch;

// Runs a command, whose first word is looked for in the PATH, to its end. Returns its exit status,
// 128 plus the signal that ended it, or -1 with `error` set if it cannot start.
int hw_process_run(const GPtrArray *command, hw_launch launch, GError **error);

// Runs a compiler or linker with "-o output" added. Its messages go into `error` if it fails, else
// to `messages` if that is given.
bool hw_run_tool(const GPtrArray *command, const char *output, char **messages, GError **error);

// A program that runs beside this one, does not outlive it, and leaves no core dump.
typedef struct {
    const char *executable;
    const char *const *arguments; // ends with NULL; the first is the name that the program sees
    const char *folder;
    const char *const *environment;
    int input, output;       // descriptors, or -1 for this process's; `output` takes both streams
    int extra, extra_number; // one more descriptor or -1, and the number that it gets there
} hw_child;

// Returns 0 with `error` set if it cannot start.
GPid hw_process_start(const hw_child *child, GError **error);

void hw_process_kill(GPid process);

enum { HW_TIMED_OUT = -2 };

// Waits for it, and returns its status as hw_process_run does. After `timeout` seconds, unless that
// is 0, it gets SIGXCPU, and a second to say where it is before it is killed.
int hw_process_wait(GPid process, double timeout);

#endif
