// What a run lays over the stock tables: PyTorch's names, and users' maps.
//
//     overlay = hw_overlay_new(torch);
//     hw_overlay_add(overlay, map, &problem) for each map;
//     hw_overlay_use(overlay);
//     options.overlay = overlay; translate; free the tree;
//     hw_overlay_free(overlay);
//
// A process has one overlay in use at a time.
#ifndef HW_HIPIFY_CORE_OVERLAY_H
#define HW_HIPIFY_CORE_OVERLAY_H

#include "hipify/core/substitution.h"
#include "hipify/core/torch_names.h"

typedef struct hw_overlay {
    hw_torch torch;
    bool is_other_base; // the target is not HIP
    GArray *names;      // hw_name: the stock rows, PyTorch's, then those that maps add
    guint first_added;
    GArray *headers;       // hw_header; the first that matches counts
    GHashTable *by_name;   // → the number of its row
    GArray *texts;         // hw_map_row, of all custom maps
    GPtrArray *maps;       // which own most of the strings
    GStringChunk *strings; // the others
    hw_substitution *substitution;
} hw_overlay;

hw_overlay *hw_overlay_new(hw_torch torch);
// Also puts the stock tables back in use.
void hw_overlay_free(hw_overlay *overlay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_overlay, hw_overlay_free)

// Takes `map`, whose rows override all before it. False with a message in `*problem`, which the
// caller frees.
bool hw_overlay_add(hw_overlay *overlay, hw_map *map, char **problem);
void hw_overlay_use(hw_overlay *overlay);

// Whether a map names this very header, and no toolkit has it. The map then goes before a file of
// the program with that name.
bool hw_is_added_header(const hw_include *include);

// The overlay's steps in the pipeline, in order. With no overlay they do nothing.

// Before scanning: applies the custom maps.
void hw_overlay_text(hw_source *source);
// While scanning: an include that a custom map made does not show that the file was HIP.
void hw_overlay_includes(hw_source *source);
void hw_note_torch(hw_source *source);
// Before the other rules. True if the target is not HIP, so that those must not run.
bool hw_overlay_rules(hw_source *source);
// After the port is written: a file that only a custom map changed has a port too.
void hw_overlay_port(hw_source *source);

// For hw_overlay_rules: PyTorch's headers, names and warp helpers.
void hw_port_torch(hw_source *source);

#endif
