// The formats of a report. Each turns finished results into UTF-8, the same for the same results.
// docs/reports.md describes them.
#ifndef HW_HIPIFY_REPORTS_FORMATS_H
#define HW_HIPIFY_REPORTS_FORMATS_H

#include "hipify/reports/results.h"

typedef struct {
    const char *suffix;
    const char *signature; // near the start of every such report, blanks aside
    void (*write)(GString *out, const hw_results *results);
} hw_report_format;

// The format that a file name asks for, or NULL.
const hw_report_format *hw_report_format_of(const char *name);

// Whether `text` is a report of that format, from any release.
bool hw_is_report_text(const hw_report_format *format, const char *text, size_t size);

void hw_write_json(GString *out, const hw_results *results);
void hw_write_sarif(GString *out, const hw_results *results);
void hw_write_html(GString *out, const hw_results *results);

#endif
