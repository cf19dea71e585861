// Paths as patches spell them.
#ifndef HW_PATCHES_NAMES_H
#define HW_PATCHES_NAMES_H

#include "patches/text.h"

// Appends the prefix and the path, in C's quotes if Git would use them.
void hw_quote_path(GString *out, const char *prefix, const char *path);

// Reads a quoted path, or a bare one up to a tab, and takes `strip` parts off its start. NULL if it
// is malformed or too short. An absolute path is left whole, for the caller to refuse.
char *hw_unquote_path(hw_span text, unsigned strip);

// The one path that both halves of "a/PATH b/PATH" name, or NULL.
char *hw_path_named_twice(hw_span text, unsigned strip);

#endif
