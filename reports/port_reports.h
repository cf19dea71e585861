// What is said of a port: the files of --report, and the line that sums a run up.
#ifndef HW_REPORTS_PORT_REPORTS_H
#define HW_REPORTS_PORT_REPORTS_H

#include "port/port.h"

// Before any work: checks the names of the request's reports. False after a complaint.
bool hw_check_reports(const hw_request *request, hw_log *log);

// Writes each report that the request names. A run that could not start replaces the reports of
// the last one too.
void hw_write_reports(const hw_port_run *run);

// Adds the summary to the run's log, unless the request is quiet or the port goes to a stream.
void hw_summarize(const hw_port_run *run);

#endif
