// Replaces plain text as hipify_torch's custom maps do: in one pass, wherever a key stands, the
// leftmost first and of those the longest.
#ifndef HW_HIPIFY_CORE_SUBSTITUTION_H
#define HW_HIPIFY_CORE_SUBSTITUTION_H

#include "hipify/core/map.h"

typedef struct hw_substitution hw_substitution;

// `rows` are hw_map_row, whose strings must outlive the result. Of equal keys the last counts.
hw_substitution *hw_substitution_new(const GArray *rows);
void hw_substitution_free(hw_substitution *substitution);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_substitution, hw_substitution_free)

// The new text, or NULL if no key occurs. `text` is followed by a NUL. A result longer than `limit`
// is unfinished.
GString *hw_substitute(const hw_substitution *substitution, const char *text, size_t size,
                       size_t limit);

#endif
