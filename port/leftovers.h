// Which outputs of earlier runs a run may remove or replace. Several runs can share a folder.
#ifndef HW_PORT_LEFTOVERS_H
#define HW_PORT_LEFTOVERS_H

#include "port/pristine.h"

typedef struct {
    const hw_inputs *inputs;
    const char *folder; // the canonical output
    bool in_place;
    const hw_pristine *pristine; // or NULL
    hw_hash run;                 // as hw_run_key gives it
} hw_claim;

// Whether the output's source is gone, or lies in a folder that this run has gone through. Unless
// the run writes that output again, it is stale.
bool hw_is_leftover(const hw_claim *claim, const hw_entry *entry);

// The canonical source of the output, if that is still there and is for another run to port; else
// NULL. The caller frees it.
char *hw_source_of_other_run(const hw_claim *claim, const hw_entry *entry);

#endif
