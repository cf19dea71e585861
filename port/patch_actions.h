// The actions of `hipwright patch`. Each returns the exit status.
#ifndef HW_PORT_PATCH_ACTIONS_H
#define HW_PORT_PATCH_ACTIONS_H

#include "port/request.h"

typedef struct {
    const char *output;
    const char *patches; // NULL for those that the output was made with
    const char *name;
    GPtrArray *includes, *excludes; // globs
} hw_save_request;

int hw_save_patch(const hw_save_request *request, hw_log *log);

// Rewrites every patch for the sources as they are now.
int hw_refresh_patches(const hw_request *request, hw_log *log);

// Lays out each conflict as a file to edit, and rewrites the patches whose conflicts are settled.
int hw_resolve_patches(const hw_request *request, hw_log *log);

#endif
