// What the stand-ins for hipify-perl, hipify-clang and hipify_cli.py share.
#ifndef HW_CLI_PEERS_PEER_H
#define HW_CLI_PEERS_PEER_H

#include "cli/inputs.h"

#include <getopt.h>

// Where a tool's ways with its inputs differ from ours.
typedef struct hw_peer {
    bool ports_hip;            // .hip files are translated too
    const char *backup_suffix; // a file with this added to its name is read in its stead; or NULL
    // Whether a file of a folder is ported, in its own right or as a header of one that is. NULL
    // leaves that to the request's globs.
    bool (*selects)(const struct hw_peer *peer, const hw_input *input, bool is_included);
    // Gets the text of PyTorch's layout's mapping file, if that is made. May be NULL.
    GString *mapping;
} hw_peer;

// The options of ours that every stand-in takes too, for a table of getopt's.
enum { HW_OWN_OPTION = 1000 };
#define HW_OWN_OPTIONS                                                                             \
    {"warp", required_argument, NULL, HW_OWN_OPTION},                                              \
        {"rocm", required_argument, NULL, HW_OWN_OPTION}, {                                        \
        "map", required_argument, NULL, HW_OWN_OPTION                                              \
    }

// These print a complaint under the name `tool`, and return the exit status.
int hw_peer_misuse(const char *tool, const char *format, ...) G_GNUC_PRINTF(2, 3);
int hw_peer_bad_option(const char *tool, int result, char **argv);

// Sets one of our options. Returns HW_PROCEED, or the exit status after a complaint.
int hw_peer_set(const char *tool, hw_request *request, const char *name, const char *value);

// Those tools succeed where they leave something for the compiler to reject, and builds count on
// it. This makes warnings of such errors. An error that could give wrong answers stays one.
void hw_soften_findings(const hw_inputs *inputs);

// Whether a command line of `translate` is one of hipify_cli.py's.
bool hw_has_hipify_cli_flags(char **argv);

#endif
