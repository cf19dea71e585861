// Turns the GPU bitcode of one source file into an x86-64 object for the emulator's runtime.
#ifndef HW_EMULATOR_IR_RETARGET_H
#define HW_EMULATOR_IR_RETARGET_H

#include <glib.h>
#include <stdbool.h>

// Lists end with NULL.
typedef struct {
    const char *bitcode;
    const char *key; // the text that the file's host code carries as its GPU binary
    unsigned lanes;
    bool amd;
    unsigned isa_version;                // of an AMD GPU
    bool observed;                       // report every access, for races and types
    const char *const *vendor_libraries; // bitcode of the vendor's device libraries
    const char *const *models;           // bitcode of emulator/device, except for the hooks
    const char *hooks;
    const char *const *library_folders; // code from these is not the program's own
} hw_retarget_job;

// Writes the object to `output`. May run in several threads at once.
bool hw_retarget(const hw_retarget_job *job, const char *output, GError **error);

#endif
