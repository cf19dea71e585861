// Takes a patch that another tool has made into a queue.
#ifndef HW_PATCHES_IMPORT_H
#define HW_PATCHES_IMPORT_H

#include "patches/queue.h"

typedef struct {
    const char *file, *folder;
    const char *title; // NULL for the file's own
    hw_stage stage;
    unsigned strip;
} hw_import;

// Puts the patch at the end of the series, and returns the exit status.
int hw_import_patch(const hw_import *import, hw_log *log);

#endif
