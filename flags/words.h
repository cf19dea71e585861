// The ways in which nvcc cuts a text into pieces. Each result is a new array that owns its strings.
#ifndef HW_FLAGS_WORDS_H
#define HW_FLAGS_WORDS_H

#include <glib.h>

// Cuts at blanks. Double quotes, single ones that start a word, and backslashes protect text, and
// are removed. NULL if a quote is left open.
GPtrArray *hw_split_words(const char *text);

// Cuts at commas, but not within double quotes or brackets, which stay. \, and \" lose their
// backslash. Empty pieces are left out.
GPtrArray *hw_split_list(const char *text);

#endif
