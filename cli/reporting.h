// --report: the findings of a run, in files.
#ifndef HW_CLI_REPORTING_H
#define HW_CLI_REPORTING_H

#include "cli/inputs.h"

// Writes each report that the request names. Failures are counted in the tally.
void hw_write_reports(const hw_inputs *inputs);

#endif
