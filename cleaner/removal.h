// Undoes what hipwright generated in whole trees.
#ifndef HW_CLEANER_REMOVAL_H
#define HW_CLEANER_REMOVAL_H

#include "cleaner/outcomes.h"

// Cleans the outputs in and below each folder of a list that ends with NULL, and its part of any
// output that starts above it. Files that are kept are named in the log, and a dry run gives what
// it would do as results.
hw_outcomes hw_clean(const char *const *folders, hw_output_options options, hw_log *log);

#endif
