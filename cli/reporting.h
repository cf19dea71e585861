// --report: the findings of a run, in files.
#ifndef HW_CLI_REPORTING_H
#define HW_CLI_REPORTING_H

#include "cli/inputs.h"

// Before any work: checks the names of the request's reports, and has the tally keep the notices
// that they need. False after a complaint.
bool hw_prepare_reports(const hw_request *request, hw_tally *tally);

// Prints a note that the run has passed over `file`, or a part of it, which reports then list too.
void hw_note_left_out(hw_tally *tally, const char *file, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

// Writes each report that the request names, once per run and with no output folder open. Failures
// are counted in the tally.
void hw_write_reports(const hw_inputs *inputs);

// Whether the file is a report that hipwright wrote. Such a file is no part of a project.
bool hw_is_report(const char *path);

#endif
