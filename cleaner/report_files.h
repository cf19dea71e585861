// Reports are in no manifest, and are known by how they begin. A report replaces only a report,
// and is no part of a project.
#ifndef HW_CLEANER_REPORT_FILES_H
#define HW_CLEANER_REPORT_FILES_H

#include "base/log.h"

// Whether the file is a report that hipwright wrote, of any command and release.
bool hw_is_report(const char *path);

// Whether `path` is free for a report. False after a complaint.
bool hw_may_write_report(hw_log *log, const char *path);

// Writes a report where that holds, and makes its folder. False after a complaint.
bool hw_write_report(hw_log *log, const char *path, const char *text, size_t size, mode_t mode);

#endif
