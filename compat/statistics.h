// The counts of -print-stats, under the labels that AMD's tools give them.
#ifndef HW_COMPAT_STATISTICS_H
#define HW_COMPAT_STATISTICS_H

#include "hipify/core/source.h"

typedef struct hw_statistics hw_statistics;

hw_statistics *hw_statistics_new(void);
void hw_statistics_free(hw_statistics *statistics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_statistics, hw_statistics_free)

// Counts the toolkit's names and headers in a file that has been ported.
void hw_statistics_add(hw_statistics *statistics, const hw_source *source);

// Appends them as text, or as rows with a semicolon between label and number.
void hw_statistics_format(GString *out, const hw_statistics *statistics, const char *file,
                          bool as_table);

#endif
