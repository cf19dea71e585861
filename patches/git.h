// What libgit2 computes from texts in memory: their differences, their ids, and how alike they are.
#ifndef HW_PATCHES_GIT_H
#define HW_PATCHES_GIT_H

#include "patches/text.h"

// The old lines `from` to `to` became the new lines `new_from` to `new_to`.
typedef struct {
    size_t from, to, new_from, new_to;
} hw_difference;

// The differences in order. At least one common line lies between any two.
GArray *hw_differences(hw_span old, hw_span new);

// What became of an old line: the difference that holds it, and then true; or else its one new
// line.
bool hw_trace_line(const GArray *differences, size_t line, hw_difference *fate);

// Appends the hunks, or the binary data, of a Git patch from `old` to `new`.
void hw_append_hunks(GString *out, hw_span old, hw_span new);

typedef struct {
    char hex[41];
} hw_blob_id;

hw_blob_id hw_blob_id_of(hw_span text);

// Whether `id`, which may be abbreviated, names these bytes. False for NULL or an empty id.
bool hw_has_blob_id(GBytes *bytes, const hw_blob_id *id);

// A digest for telling how alike two texts are, from 0 to 100.
typedef struct git_hashsig hw_likeness;
hw_likeness *hw_likeness_of(hw_span text);
int hw_likeness_score(const hw_likeness *a, const hw_likeness *b);
void hw_likeness_free(hw_likeness *likeness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_likeness, hw_likeness_free)

#endif
