// From the files that `run` and `verify` are given to a program that the emulator can build.
#ifndef HW_VERIFY_PROGRAM_H
#define HW_VERIFY_PROGRAM_H

#include "emulator/lenient_build.h"
#include "port/request.h"

typedef struct {
    GPtrArray *sources, *folders; // all arrays own their strings
    GPtrArray *compile_flags, *link_inputs;
    GPtrArray *arguments; // the program's name, what follows --, and NULL
    bool takes_folders;   // set by the command
    bool all_are_gpu;     // -x cu: C and C++ files hold device code too
    hw_request porting;   // the translator's options
    hw_run_options run;
    hw_log *log;
} hw_emulation;

void hw_emulation_init(hw_emulation *emulation, hw_log *log);
void hw_emulation_clear(hw_emulation *emulation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_emulation, hw_emulation_clear)

// Fills an initialized `program` with `sources` and the flags. For the wave devices the sources
// are translated first, except .hip files, and unless they `are_hip`. Returns the exit status;
// `program` can be built unless that is HW_EXIT_TROUBLE.
int hw_emulation_prepare(const hw_emulation *emulation, const GPtrArray *sources, bool are_hip,
                         hw_program *program);

#endif
