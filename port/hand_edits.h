// Finds the hand edits in an output folder.
#ifndef HW_PORT_HAND_EDITS_H
#define HW_PORT_HAND_EDITS_H

#include "patches/files.h"
#include "port/patch_actions.h"
#include "port/pristine.h"

// It owns its versions' paths and bytes. An absent version has no path.
typedef struct {
    hw_version before, after;
} hw_hand_edit;

typedef struct {
    const hw_save_request *request;
    const char *real; // of the output
    hw_manifest *manifest;
    hw_pristine *pristine;
    hw_log *log;
} hw_edited_output;

// The hw_hand_edit of each file that the request takes. Problems are counted in the log.
GPtrArray *hw_find_hand_edits(const hw_edited_output *output);

// The generated files, as far as the pristine copy has them.
hw_files *hw_pristine_files(const hw_edited_output *output);

#endif
