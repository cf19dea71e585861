// Counts and explains what became of the files in output folders.
#ifndef HW_CLEANER_OUTCOMES_H
#define HW_CLEANER_OUTCOMES_H

#include "base/log.h"
#include "cleaner/output.h"

typedef struct {
    unsigned of[HW_FAILED + 1];
} hw_outcomes;

// Counts what became of `path` in `folder`, and names it in the log if it was kept or failed.
void hw_note_outcome(hw_outcomes *outcomes, hw_log *log, const char *folder, const char *path,
                     hw_outcome outcome, const GError *error);

#endif
