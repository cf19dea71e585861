// What the stand-ins for hipify-perl, hipify-clang and hipify_cli.py share.
#ifndef HW_COMPAT_STAND_INS_H
#define HW_COMPAT_STAND_INS_H

#include "port/peer.h"

#include <getopt.h>

// The options of ours that every stand-in takes too, for a table of getopt's.
enum { HW_OWN_OPTION = 1000 };
#define HW_OWN_OPTIONS                                                                             \
    {"warp", required_argument, NULL, HW_OWN_OPTION},                                              \
        {"rocm", required_argument, NULL, HW_OWN_OPTION}, {                                        \
        "map", required_argument, NULL, HW_OWN_OPTION                                              \
    }

// Whether a command line of `translate` is one of hipify_cli.py's.
bool hw_has_hipify_cli_flags(char **argv);

// The program under each tool's name. These take its whole command line, and return the exit
// status.
int hw_as_hipify_perl(int argc, char **argv, hw_log *log);
int hw_as_hipify_clang(int argc, char **argv, hw_log *log);
int hw_as_hipify_cli(int argc, char **argv, hw_log *log);

#endif
