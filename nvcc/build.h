// Runs a project's own build so that it builds for AMD.
#ifndef HW_NVCC_BUILD_H
#define HW_NVCC_BUILD_H

#include "nvcc/toolkit.h"

typedef struct {
    const GPtrArray *command;
    const GPtrArray *gpus;    // to build for; with none, those that `cc` would take
    const GPtrArray *reports; // files to write the findings to
    hw_build_target target;
    const hw_run_options *run; // for `run`, which exits as its command does; else NULL
    bool is_quiet;             // no summary
} hw_build_request;

// Returns the exit status: that of a finding if the command fails.
int hw_build(const hw_build_request *request, hw_log *log);

#endif
