// What `run` and `verify` share: the options that describe a program.
#ifndef HW_CLI_PROGRAM_OPTIONS_H
#define HW_CLI_PROGRAM_OPTIONS_H

#include "verify/program.h"

#include <getopt.h>

// The values of a command's own long options start here.
enum { HW_OWN_OPTION = 512 };

typedef struct {
    const char *help;             // the common options are printed where it has %s
    const struct option *options; // ends with zeros
    // Takes one of those, or 'o' or 'c'. Returns NULL, or a complaint.
    const char *(*take)(void *state, int option, const char *value);
    void *state;
} hw_emulating_command;

// Returns HW_PROCEED, or the exit status after the help or a complaint.
int hw_emulation_parse(hw_emulation *emulation, int argc, char **argv,
                       const hw_emulating_command *command);

// Whether a file is compiled, as opposed to linked.
bool hw_is_unit_name(const char *path);

// Reads a number that is not negative.
bool hw_parse_amount(const char *text, double *amount);

#endif
