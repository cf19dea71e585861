// Compares what two programs have printed or written.
#ifndef HW_VERIFY_TEXT_H
#define HW_VERIFY_TEXT_H

#include <glib.h>
#include <stdbool.h>

// Words must be equal, and a number with a point or an exponent may differ by one in its last
// digit. A number that differs in one of the `controls`, other runs of the original, is excused.
typedef struct {
    const GPtrArray *controls; // of GBytes, or NULL
    bool is_bounded;           // but only as far as it differs there, twice over
    // For runs that had neither the same clock nor the same values:
    double relative;    // numbers may differ by this share
    bool guesses_times; // and freely in a line that speaks of time or speed
} hw_text_rules;

// Describes the first difference, or returns NULL.
char *hw_compare_texts(GBytes *original, GBytes *port, const hw_text_rules *rules);

// Whether they have the same lines, in any order.
bool hw_have_same_lines(GBytes *one, GBytes *other);

// The first line of `text` that has a word which `other` lacks, quoted; or NULL.
char *hw_line_with_new_word(GBytes *text, GBytes *other);

#endif
