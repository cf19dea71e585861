// What `run` and `verify` share: their options, and building a program for one device.
#ifndef HW_CLI_EMULATING_H
#define HW_CLI_EMULATING_H

#include "cli/request.h"
#include "emulator/emulator.h"

#include <getopt.h>

typedef struct {
    GPtrArray *sources, *folders; // all arrays own their strings
    GPtrArray *compile_flags, *link_inputs;
    GPtrArray *arguments; // the program's name, what follows --, and NULL
    bool takes_folders;   // set by the command
    bool all_are_gpu;     // -x cu: C and C++ files hold device code too
    hw_request porting;   // the translator's options
    hw_run_options run;
} hw_emulation;

void hw_emulation_init(hw_emulation *emulation);
void hw_emulation_clear(hw_emulation *emulation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_emulation, hw_emulation_clear)

// The values of a command's own long options start here.
enum { HW_OWN_OPTION = 512 };

typedef struct {
    const char *help;             // the common options are printed where it has %s
    const struct option *options; // ends with zeros
    // Takes one of those, or 'o' or 'c'. Returns NULL, or a complaint.
    const char *(*take)(void *state, int option, const char *value);
    void *state;
} hw_emulating_command;

// Returns HW_PROCEED, or the exit status after printing the help or a complaint.
int hw_emulation_parse(hw_emulation *emulation, int argc, char **argv,
                       const hw_emulating_command *command);

// Whether a file is compiled, as opposed to linked.
bool hw_is_unit_name(const char *path);

// Fills an initialized `program` with `sources` and the flags. For the wave devices the sources
// are translated first, but for .hip files, and unless they `are_hip`. Returns the exit status,
// after printing what went wrong; `program` can be built unless that is HW_EXIT_TROUBLE.
int hw_emulation_prepare(const hw_emulation *emulation, const GPtrArray *sources, bool are_hip,
                         hw_program *program);

// Sets `product` as hw_emulator_build returns it, if need be after adding the flags of leniency.h
// to `program`. If it `advises`, it says which of them hipcc will need for a port. Returns the exit
// status, after printing what went wrong.
int hw_build_emulated(hw_program *program, bool advises, char **product);

// Prints a failure to build, and returns the exit status for it.
int hw_build_failure(const hw_program *program, const GError *error);

// Reads a number that is not negative.
bool hw_parse_amount(const char *text, double *amount);

#endif
