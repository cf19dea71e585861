// Compares a source with its port. A port keeps every line's number and only adds lines at the top,
// so lines pair up by counting.
#ifndef HW_HIPIFY_REPORTS_CHANGES_H
#define HW_HIPIFY_REPORTS_CHANGES_H

#include "hipify/source.h"

typedef struct {
    const char *from, *to;
} hw_span;

// Lines without their ends, as hw_span. The first `added` of `after` have no partner; line i of
// `before` became line `added + i`.
typedef struct {
    GArray *before, *after;
    guint added;
} hw_lines;

// The source is one whose text was read.
hw_lines hw_pair_lines(const hw_source *source);
void hw_lines_clear(hw_lines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_lines, hw_lines_clear)

bool hw_same_span(hw_span a, hw_span b);

// The lines of the source that the port changes, and those that it adds.
unsigned hw_count_changed_lines(const hw_source *source);

// Appends to `removed` and `inserted` the stretches of whole words in which two lines differ.
void hw_compare_words(hw_span before, hw_span after, GArray *removed, GArray *inserted);

#endif
