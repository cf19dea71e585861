// What is said of a port: the files of --report, and the line that sums a run up.
#ifndef HW_REPORTS_PORT_REPORTS_H
#define HW_REPORTS_PORT_REPORTS_H

#include "port/port.h"

// Before any work: checks the names of reports. False after a complaint.
bool hw_check_reports(const GPtrArray *reports, hw_log *log);

typedef struct {
    const GPtrArray *reports; // to write
    const GPtrArray *sources; // as the user named them
    const hw_options *options;
    const GPtrArray *inputs; // hw_input, or NULL
    bool is_compiled;
} hw_report_subject;

// Writes reports on the inputs, and on the log's findings about whole files.
void hw_report_on(const hw_report_subject *subject, hw_log *log);

// Writes each report that the request names. A run that could not start replaces the reports of
// the last one too.
void hw_write_reports(const hw_port_run *run);

// Adds the summary to the run's log, unless the request is quiet or the port goes to a stream.
void hw_summarize(const hw_port_run *run);

#endif
