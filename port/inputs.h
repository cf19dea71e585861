// The files of a run: finding them, reading them, and giving each its place in the output.
#ifndef HW_PORT_INPUTS_H
#define HW_PORT_INPUTS_H

#include "base/log.h"
#include "cleaner/generated.h"
#include "hipify/core/edits.h"
#include "hipify/core/overlay.h"
#include "hipify/hipify.h"
#include "port/request.h"

// Where local headers from outside the sources go, at the top of an output.
#define HW_OUTSIDE_FOLDER "hipwright_outside"

// A source folder, or the folder that holds the files named on the command line.
typedef struct {
    char *name;    // as the user wrote it
    char *real;    // canonical
    bool is_whole; // everything in it was asked for
} hw_root;

typedef struct {
    char *name;          // for messages
    char *real;          // canonical, except for the last part of a link
    char *folder;        // where its quoted includes are looked for
    char *link;          // what a link holds in the output
    const hw_root *root; // NULL for a header from outside
    char *place;         // below the root, or below HW_OUTSIDE_FOLDER
    hw_file_kind kind;
    mode_t mode;
    mode_t withheld; // the permissions that nothing made of it may give, if that has its group
    hw_owner owner;
    size_t size;
    bool is_wanted;     // gets an output and has its findings shown; else it is only consulted
    bool is_edited;     // was ported in place and changed since
    hw_source *source;  // NULL for what is only copied
    hw_source *outline; // of a .hip file, which is scanned only for its includes
    bool is_unwritten;  // wanted, but serves as it is and where it is
    GString *made;      // the contents of an output that comes from no one file; owned
    GBytes *patched;    // what patches have made of it, in place of the file on disk; or NULL
} hw_input;

typedef enum { HW_BESIDE_INCLUDER, HW_IN_INCLUDE_DIR, HW_GUESSED } hw_how_found;

// An include of one of the program's own files.
typedef struct {
    hw_input *includer, *header;
    hw_include *include;
    hw_how_found how;
    bool is_broken; // its spelling would not reach the header's place in the output
} hw_connection;

typedef struct {
    const hw_request *request;
    const char *output; // the canonical output folder, or NULL
    hw_log *log;
    hw_tree *tree;
    GPtrArray *roots;
    GPtrArray *all;      // hw_input, in a fixed order
    GHashTable *by_real; // a canonical path → the first input that has it
    hw_generated *generated;
    GHashTable *closed_folders; // a canonical folder → what it withholds, plus one
    hw_overlay *overlay;        // or NULL
    hw_tree *outlines;
    GArray *connections;  // hw_connection
    GPtrArray *consulted; // paths
} hw_inputs;

// Finds what the request names. Problems go to `log`.
hw_inputs *hw_inputs_find(const hw_request *request, const char *output, hw_log *log);
void hw_inputs_free(hw_inputs *inputs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_inputs, hw_inputs_free)

// The canonical folders that will be its roots, in order of their names.
GPtrArray *hw_root_folders(const hw_request *request);

// Adds a file, a link or an empty folder. `root` and `place` may be NULL.
hw_input *hw_inputs_add(hw_inputs *inputs, const char *name, const char *real, const hw_root *root,
                        const char *place);

// Reads a file into the tree, unless it is there. One ported in place is read as its original.
void hw_inputs_read(hw_inputs *inputs, hw_input *input);

// Adds to a set of inputs all that they include, or with `upwards` all that includes them. Only
// inputs that `passes` are added; NULL passes all.
void hw_inputs_spread(const hw_inputs *inputs, GHashTable *set, bool upwards,
                      bool (*passes)(const hw_inputs *, const hw_input *));

// Whether a path below a root matches one of the globs.
bool hw_matches_any(const GPtrArray *globs, const char *place);

// Reads and scans the sources with all the local headers that they include, links each include to
// its file, and settles where everything goes.
void hw_inputs_resolve(hw_inputs *inputs);

// The same, and ports the sources. Those of a large tree are left with nothing but their results.
void hw_inputs_port(hw_inputs *inputs);

// Notes that the run depends on what is, or is not, at a path that is no input.
void hw_inputs_consult(hw_inputs *inputs, const char *path);

// The permissions that a new file at `path` may not give if it is made of `input`, or of parts of
// all the wanted sources among `inputs`.
mode_t hw_withheld_by_input(const hw_input *input, const char *path);
mode_t hw_withheld_by_sources(const GPtrArray *inputs, const char *path);

// Whether a manifest records the input as an output.
bool hw_is_generated(const hw_inputs *inputs, const hw_input *input);

// The source or the outline of an input that has been read, or NULL.
static inline hw_source *hw_scanned(const hw_input *input) {
    return input->source ? input->source : input->outline;
}

// Lets the outline of a .hip file stand as its source, so that it can have a port.
void hw_adopt_outline(hw_input *input);

// Whether ports get the file names of PyTorch's layout.
static inline bool hw_renames_files(const hw_request *request) {
    return request->torch_layout && request->destination != HW_TO_STDOUT &&
           request->destination != HW_TO_COMPILER;
}

// Whether the outputs go beside their sources, which stay as they are.
static inline bool hw_goes_beside(const hw_request *request) {
    return request->torch_layout && request->destination == HW_IN_PLACE;
}

// Whether a wanted input gets a file in the canonical output folder.
static inline bool hw_is_written(const hw_inputs *inputs, const hw_input *input,
                                 const char *folder) {
    return !input->is_unwritten &&
           (!hw_goes_beside(inputs->request) || g_str_equal(input->root->real, folder));
}

// Tells the log's listener that one more of `total` files is done. Any thread may call it.
static inline void hw_inputs_progress(const hw_inputs *inputs, const char *phase, unsigned total) {
    if (!inputs->request->quiet && inputs->log->listener.progress)
        inputs->log->listener.progress(phase, total);
}

#endif
