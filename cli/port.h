// Carries out a request, for `translate`, `check` and the commands that need a port.
#ifndef HW_CLI_PORT_H
#define HW_CLI_PORT_H

#include "cli/inputs.h"

// Prints the findings to standard error, and returns the exit status. To port files into a folder:
//
//     g_auto(hw_request) request;
//     hw_request_init(&request);
//     hw_request_set(&request, "source", file);       // for each file
//     hw_request_set(&request, "include-dir", dir);   // for each -I
//     hw_request_set(&request, "output", folder);
//     int status = hw_port(&request);
//
// Each file lands at its path below the deepest folder that holds them all, and the ports need no
// -I for the local headers, which come along.
int hw_port(const hw_request *request);

struct hw_queue;

// The first half of that: finds, patches and ports the sources in memory. `output` is the canonical
// output folder; it and `queue` may be NULL.
hw_inputs *hw_translate(const hw_request *request, const char *output, struct hw_queue *queue,
                        hw_tally *tally);

// Prints the sources' findings, and counts them.
void hw_show_findings(const hw_inputs *inputs);

#endif
