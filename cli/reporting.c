#include "cli/reporting.h"

void hw_write_reports(const hw_inputs *inputs G_GNUC_UNUSED) {}
