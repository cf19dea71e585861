// One call of a compiler: what it builds for, and how it runs other tools.
#ifndef HW_NVCC_DRIVER_H
#define HW_NVCC_DRIVER_H

#include "base/cache.h"
#include "flags/arguments.h"
#include "hipify/core/torch_names.h"
#include "nvcc/settings.h"
#include "nvcc/toolkit.h"

typedef struct {
    const hw_nvcc_plan *plan;
    hw_log *log;
    // In a call of the build's own compiler: that, and its flags without any input or output.
    const GPtrArray *host_line;

    // Set by hw_driver_open:
    hw_build_target target;
    hw_settings *settings;
    hw_options porting;
    bool has_torch; // the include folders hold the headers of a PyTorch
    hw_torch torch; // of one for ROCm
    char *toolkit;

    const char *scratch; // a folder that goes when the work ends
    char **messages;     // if set, gets what a tool says on standard error; the caller frees it
    const char *const *environment; // of the tools, or NULL for this process's
} hw_driver;

// The functions that return an int give an exit status, and say in the log what went wrong.

// Finds out what the environment, the project file and the plan ask for.
int hw_driver_open(hw_driver *driver);
void hw_driver_clear(hw_driver *driver);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_driver, hw_driver_clear)

// Calls `work` with a scratch folder.
int hw_driver_work(hw_driver *driver, int (*work)(const hw_driver *, const void *data),
                   const void *data);

// Gives a warning about the command line, or leaves it to the summary of the build.
void hw_driver_warn(const hw_driver *driver, int code, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Shows a step as nvcc does, for -v and -dryrun.
void hw_driver_show(const hw_driver *driver, const char *label, const GPtrArray *words);

// Runs a command on the standard streams, or with none if it `is_probe`, whose failure is no error.
// A dry run carries out nothing but probes.
int hw_driver_run(const hw_driver *driver, const GPtrArray *command, bool is_probe);

// AMD's names of the GPUs to compile for; at least one.
const GPtrArray *hw_driver_gpus(const hw_driver *driver);

// Runs hipcc for the target's GPUs. hipcc reads only `seen`, which must suit a shell except for a
// source's name; its clang gets `passed` too, exactly as they are.
int hw_driver_hipcc(const hw_driver *driver, const GPtrArray *seen, const GPtrArray *passed,
                    bool is_probe);

// A new command that starts with g++, or with what -ccbin names.
GPtrArray *hw_driver_host_compiler(const hw_driver *driver);

// A new path that ends in `name`, in a folder of its own within the scratch folder.
char *hw_driver_scratch(const hw_driver *driver, const char *name);

// hw_write_product and hw_copy_product, unless the run is dry.
int hw_driver_write(const hw_driver *driver, const char *output, const char *contents, size_t size);
int hw_driver_deliver(const hw_driver *driver, const char *output, const char *product);

#endif
