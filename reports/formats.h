// The formats of a report. Each turns finished results into UTF-8, the same for the same results.
// docs/reports.md describes them, and cleaner/report_files.c knows each by how it begins.
#ifndef HW_REPORTS_FORMATS_H
#define HW_REPORTS_FORMATS_H

#include "reports/results.h"

typedef struct {
    const char *suffix;
    void (*write)(GString *out, const hw_results *results);
} hw_report_format;

// The format that a file name asks for, or NULL.
const hw_report_format *hw_report_format_of(const char *name);

void hw_write_json(GString *out, const hw_results *results);
void hw_write_sarif(GString *out, const hw_results *results);
void hw_write_html(GString *out, const hw_results *results);

#endif
