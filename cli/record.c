#include "cli/commands.h"

#include "verify/recording.h"

#include <getopt.h>

static const char help[] =
    "Usage: hipwright record -o FILE -- COMMAND...\n"
    "\n"
    "Runs a command, and writes the launches, copies and results of the CUDA or HIP programs that "
    "it\n"
    "starts to a trace for 'hipwright compare'. They may run on a GPU or on the emulator. Exits "
    "with\n"
    "1 if the command fails or no launch is seen.\n"
    "\n"
    "Options:\n"
    "  -o, --output FILE  the trace\n"
    "\n"
    "Examples:\n"
    "  hipwright record -o nvidia.trace -- ./solver 64\n"
    "  hipwright record -o emulator.trace -- hipwright run --device wave64 solver.cu -- 64\n";

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

int hw_record_command(int argc, char **argv, hw_log *log) {
    const char *output = NULL;
    optind = 0;
    for (int c; (c = getopt_long(argc, argv, "+:o:h", options, NULL)) != -1; output = optarg) {
        if (c == '?' || c == ':')
            return hw_bad_option(log, c, argv);
        if (c == 'h')
            return hw_result(log, "%s", help);
    }
    if (!output || optind == argc)
        return hw_misuse(log, "give the trace and the command, such as: -o a.trace -- ./a");
    return hw_record((const char *const *)argv + optind, output, log);
}
