// A parallel loop.
#ifndef HW_BASE_PARALLEL_H
#define HW_BASE_PARALLEL_H

#include <glib.h>

// Calls work(item, context) for every item on up to `jobs` threads, and returns when all are done.
void hw_parallel_for(GPtrArray *items, int jobs, GFunc work, void *context);

// The same, with each thread taking `run` neighbours at a time.
void hw_parallel_for_runs(GPtrArray *items, int jobs, guint run, GFunc work, void *context);

#endif
