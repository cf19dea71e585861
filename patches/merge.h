// Carries a change over to a text that is no longer the one it was made for.
#ifndef HW_PATCHES_MERGE_H
#define HW_PATCHES_MERGE_H

#include "patches/patch.h"

// Lines of the current text, from 0 and without the end.
typedef struct {
    size_t from, to;
} hw_clash;

typedef struct {
    GString *text;   // with conflict markers at each clash
    GArray *clashes; // hw_clash
    bool is_loose;   // a hunk was placed by only part of its context
} hw_merged;

hw_merged hw_merged_new(void);
void hw_merged_clear(hw_merged *merged);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_merged, hw_merged_clear)

// Records a clash, and appends its three sides between markers.
void hw_mark_clash(hw_merged *merged, hw_clash clash, hw_span current, hw_span base,
                   hw_span patched);
bool hw_has_markers(hw_span text);

// Merges three ways. Unlike in Git, changes to neighbouring lines do not clash.
hw_merged hw_merge(hw_span base, hw_span current, hw_span patched);

// Places each hunk by its context, for lack of a base. A hunk that is in the text already is passed
// over.
hw_merged hw_place_hunks(const GArray *hunks, hw_span current);

// Applies hunks to the very text that they were made for. NULL if one does not fit.
GBytes *hw_apply_hunks(const GArray *hunks, hw_span base);

#endif
