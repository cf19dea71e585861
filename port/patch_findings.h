// What patches do to the findings of a run.
#ifndef HW_PORT_PATCH_FINDINGS_H
#define HW_PORT_PATCH_FINDINGS_H

#include "patches/queue.h"
#include "port/inputs.h"

// Both need the sources' ports as the translator left them.

// Reports on the patches of a stage that have been applied: conflicts, changes that are no longer
// needed, and renames that were followed.
void hw_report_steps(hw_inputs *inputs, const hw_queue *queue, hw_stage stage);

// Drops the findings that have been dealt with in `patched`, the source's final port.
void hw_drop_settled_findings(hw_source *source, hw_span patched);

// A source's port before patching, and the lines that the translator has put before its first.
hw_span hw_port_of(const hw_source *source);
size_t hw_prologue_lines(const hw_source *source);

#endif
