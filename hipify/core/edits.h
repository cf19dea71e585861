// Changes to a file, as byte ranges. Every line keeps its number: the line breaks in a replaced
// range are written again after the replacement.
#ifndef HW_HIPIFY_CORE_EDITS_H
#define HW_HIPIFY_CORE_EDITS_H

#include "hipify/core/source.h"

GArray *hw_edits_new(void);

// Replaces the bytes from `from` up to `to`; with from == to, inserts. Insertions at one place keep
// their order. Edits inside a replaced range are dropped. `near` is any token of the same run.
void hw_edit(hw_source *source, const hw_token *near, const char *from, const char *to,
             const char *text);

void hw_replace(hw_source *source, const hw_token *token, const char *text);
void hw_replace_range(hw_source *source, hw_range range, const char *text);
void hw_insert_before(hw_source *source, const hw_token *token, const char *text);
void hw_insert_after(hw_source *source, const hw_token *token, const char *text);
// Puts text around a range. Of two wraps that start or end at one place, the longer is outside, and
// then the later; both are outside all other insertions.
void hw_wrap(hw_source *source, hw_range range, const char *before, const char *after);
void hw_respell_include(hw_source *source, const hw_include *include, const char *path,
                        bool angled);

// Puts the tokens of `content`, with the edits inside them, in the place of `place`.
void hw_move(hw_source *source, hw_range place, hw_range content);

// The set of places in the text at which a replacement starts.
GHashTable *hw_edited_places(const hw_source *source);

// Appends the edited text, from hw_source_start on, to `out`.
void hw_apply_edits(hw_source *source, GString *out);

#endif
