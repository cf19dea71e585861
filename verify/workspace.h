// Copies of a project, one for each device, which its own build system builds for `verify`.
#ifndef HW_VERIFY_WORKSPACE_H
#define HW_VERIFY_WORKSPACE_H

#include "base/log.h"
#include "emulator/emulator.h"
#include "hipify/core/source.h"

// The caller sets `log` and zeroes the rest, which is owned.
typedef struct {
    hw_log *log;
    char *project; // canonical
    char *folder;  // in the cache; this process's alone while `lock` is open
    int lock;
    char *porting_flags;
    char *copies[HW_DEVICE_COUNT];
    char **environments[HW_DEVICE_COUNT]; // in which a copy is built and run
} hw_workspace;

// These return the exit status. The project is only read.
int hw_workspace_open(hw_workspace *workspace, const char *project, const hw_options *options);
int hw_workspace_build(hw_workspace *workspace, hw_device device, const char *command,
                       bool shows_output);

// Makes an owned text, which may be NULL, name the project's files in the place of their copies.
void hw_workspace_reword(const hw_workspace *workspace, char **text);

// Removes the copies.
void hw_workspace_clear(hw_workspace *workspace);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_workspace, hw_workspace_clear)

// A new array with a command for each emulated program in the copy for HW_CUDA, in a fixed order.
GPtrArray *hw_workspace_programs(const hw_workspace *workspace);

// The command that builds a project with CMake or make, or NULL if it uses neither.
const char *hw_usual_build(const char *project);

#endif
