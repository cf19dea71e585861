// Compares a source with its port.
#ifndef HW_REPORTS_CHANGES_H
#define HW_REPORTS_CHANGES_H

#include "hipify/core/source.h"

typedef struct {
    const char *from, *to;
} hw_stretch;

// A line of the source beside what became of it, both without their ends. A side that has no line
// is all NULL.
typedef struct {
    size_t line; // in the source; 0 for a line that only the port has
    hw_stretch before, after;
} hw_line_pair;

// An array of hw_line_pair that has every line, except for support code that is embedded in the
// port. The source is one whose text was read.
GArray *hw_pair_lines(const hw_source *source);

bool hw_is_changed(const hw_line_pair *pair);

// The lines of the source that the port changes, and those that it adds.
unsigned hw_count_changed_lines(const hw_source *source);

// Appends to `removed` and `inserted` the stretches of whole words in which two lines differ.
void hw_compare_words(hw_stretch before, hw_stretch after, GArray *removed, GArray *inserted);

#endif
