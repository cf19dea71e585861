// Follows ## through a tree's macros, to find the names that it makes.
#ifndef HW_HIPIFY_CORE_PASTES_H
#define HW_HIPIFY_CORE_PASTES_H

#include "hipify/core/source.h"

enum { HW_MAX_PIECES = 8 };

typedef struct {
    hw_source *source;
    hw_token *token;
    int parameter;    // of the macro, or -1 for a token that is pasted as it stands
    bool is_free;     // used for nothing but pasting, so that it may be respelled
    bool is_expanded; // handed through another macro, which expands it first
} hw_piece;

typedef struct {
    hw_piece pieces[HW_MAX_PIECES];
    int count;
    hw_source *source; // with `at`: the use that gave the last missing piece
    const hw_token *at;
    bool is_used;
} hw_paste;

// While scanning: lists the macros that use ##.
void hw_find_pasters(hw_source *source);

// Every name pasted in the tree, as an array of hw_paste in a fixed order. A paste in a macro that
// is never used is listed too, with its parameters still open. Tokens beside ## become HW_OWN.
GArray *hw_follow_pastes(GPtrArray *sources);

#endif
