// What `translate` and `check` are asked to do.
#ifndef HW_PORT_REQUEST_H
#define HW_PORT_REQUEST_H

#include "base/log.h"
#include "hipify/core/source.h"

typedef enum {
    HW_TO_STDOUT,
    HW_TO_FOLDER,
    HW_IN_PLACE,
    HW_NOWHERE,
    HW_TO_COMPILER, // which reads each port under its source's name, so that no include changes
} hw_destination;

typedef struct {
    GPtrArray *sources;      // files and folders; all the arrays own their strings
    GPtrArray *tops;         // folders from which the places of named files count
    GPtrArray *include_dirs; // -I
    GPtrArray *includes;     // globs
    GPtrArray *excludes;
    GPtrArray *maps;            // files of names to add or override
    GPtrArray *reports;         // files to write the findings to
    char *patches;              // the folder of a patch series, or NULL; owned
    char *depfile;              // owned, or NULL
    bool torch_layout;          // name the outputs as ROCm's PyTorch does
    bool torch_v2;              // for a PyTorch whose own hipify is version 2
    const struct hw_peer *peer; // the ways of the tool that hipwright stands in for, or NULL
    hw_destination destination;
    char *output;        // for HW_TO_FOLDER; owned
    const char *project; // the project file that was read, or NULL
    bool is_editable;    // keep in the output what `patch save` compares with
    bool force;
    bool compile; // give the ports to hipcc
    bool quiet;   // no progress line and no summary
    hw_options options;
} hw_request;

// A request with no sources and the default options.
void hw_request_init(hw_request *request);
void hw_request_clear(hw_request *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_request, hw_request_clear)

// Sets the option that the command line spells --NAME. Returns NULL, or what the value should be.
const char *hw_request_set(hw_request *request, const char *name, const char *value);

// The same for a command line. Returns HW_PROCEED, or the exit status after a complaint.
int hw_request_take(hw_request *request, const char *name, const char *value, hw_log *log);

#define HW_PROJECT_FILE "hipwright.json"

// Reads a project file into the request; its paths count from its folder. False after a complaint.
bool hw_read_settings(hw_request *request, const char *path, hw_log *log);

// The same for one that must say what to translate.
bool hw_read_project(hw_request *request, const char *path, hw_log *log);

#endif
