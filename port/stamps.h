// Lets a large run be skipped when nothing that it looked at has changed. The cache folder keeps,
// for each output, the times, size and inode of every such path, and what the run had to say.
#ifndef HW_PORT_STAMPS_H
#define HW_PORT_STAMPS_H

#include "port/inputs.h"

#include <time.h>

typedef struct {
    unsigned sources, ported, errors, warnings, files;
    char *messages; // owned
} hw_stamped_run;

// Whether the request's result depends on files alone, and is nothing but the output and messages.
bool hw_can_stamp(const hw_request *request);

// Fills in the result of the last run, if it would be this one's too.
bool hw_recall(const hw_request *request, hw_stamped_run *result);

// The time on the file systems' clock. After a change of its own, such as making the output
// folder, a run waits for the next tick, so that it can tell that change from later ones.
struct timespec hw_start_of_run(const hw_request *request, bool has_made_change);

// Records a run that wrote `outputs` (paths in the output folder). Does nothing if the run is
// small, if an input has changed since `start`, or if the cache cannot be written.
void hw_stamp(const hw_inputs *inputs, const GPtrArray *outputs, struct timespec start,
              const hw_stamped_run *result);

#endif
