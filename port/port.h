// The porting library: a tree in, a tree out.
#ifndef HW_PORT_PORT_H
#define HW_PORT_PORT_H

#include "cleaner/outcomes.h"
#include "patches/queue.h"
#include "port/inputs.h"

// What came of a request. It borrows the request and the log.
typedef struct {
    const hw_request *request;
    hw_log *log;
    hw_queue *queue;   // NULL without patches
    char *output;      // the canonical output folder, or NULL
    hw_inputs *inputs; // NULL if the run could not start, or if the last one stands for it
    bool has_totals;   // false if it could not start
    unsigned sources, ported;
    hw_outcomes outcomes;
} hw_port_run;

// Carries out a request, except for its reports and its depfile. The findings go to the log, which
// then gives the exit status. To port files into a folder:
//
//     g_auto(hw_request) request;
//     hw_request_init(&request);
//     hw_request_set(&request, "source", file);       // for each file
//     hw_request_set(&request, "include-dir", dir);   // for each -I
//     hw_request_set(&request, "output", folder);
//     g_auto(hw_port_run) run = hw_port(&request, log);
//
// Each file lands at its path below the deepest folder that holds them all, and the ports need no
// -I for the local headers, which come along.
hw_port_run hw_port(const hw_request *request, hw_log *log);
void hw_port_run_clear(hw_port_run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_port_run, hw_port_run_clear)

// The first half of that: finds, patches and ports the sources in memory. `output` is the canonical
// output folder; it and `queue` may be NULL.
hw_inputs *hw_translate(const hw_request *request, const char *output, hw_queue *queue,
                        hw_log *log);

// Add the findings of one source, or of all, to the log.
void hw_log_source_findings(hw_log *log, const hw_input *input);
void hw_log_findings(const hw_inputs *inputs);

#endif
