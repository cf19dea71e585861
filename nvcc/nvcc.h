// Stands in for nvcc.
#ifndef HW_NVCC_NVCC_H
#define HW_NVCC_NVCC_H

#include "base/log.h"

// Takes a whole command line of nvcc's, and returns the exit status.
int hw_as_nvcc(int argc, char **argv, hw_log *log);

// Takes the command line of a C or C++ compiler after argv[0], and runs it on the ports.
int hw_as_host_compiler(int argc, char **argv, hw_log *log);

// Serves one call of nvrtcCompileProgram, over the standard streams. Returns its result.
#define HW_NVRTC_COMMAND "--compile-at-run-time"
int hw_as_nvrtc(hw_log *log);

#endif
