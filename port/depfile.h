// --depfile: what a run depends on, as a rule for Make and Ninja.
#ifndef HW_PORT_DEPFILE_H
#define HW_PORT_DEPFILE_H

#include "patches/queue.h"
#include "port/inputs.h"

// Writes the request's depfile, if it names one. Outputs that do not change keep their times, so
// the rule's target is the depfile itself: its time is now, or long ago if the log shows that the
// run has failed. `queue` may be NULL.
void hw_write_depfile(const hw_inputs *inputs, const hw_queue *queue);

// A depfile that lies among the sources is none of them.
void hw_hide_depfile(hw_inputs *inputs);

#endif
