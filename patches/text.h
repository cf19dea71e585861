// Texts as lines. A line ends after a line feed.
#ifndef HW_PATCHES_TEXT_H
#define HW_PATCHES_TEXT_H

#include <glib.h>
#include <stdbool.h>

// No patch, and no file that a patch makes, may be larger.
enum { HW_MAX_PATCH_SIZE = 256 << 20 };

// Bytes that belong to someone else. `at` is never NULL.
typedef struct {
    const char *at;
    size_t size;
} hw_span;

// NULL gives an empty span.
hw_span hw_span_of(GBytes *bytes);
hw_span hw_span_of_string(const GString *string);

bool hw_span_equal(hw_span a, hw_span b);
bool hw_span_starts(hw_span span, const char *prefix);

// Whether the text holds a NUL, which is Git's test too.
bool hw_is_binary(hw_span text);

// Takes any byte order mark off the text of a patch or a series. Returns NULL, or why the text
// cannot be read as lines.
const char *hw_start_text(hw_span *text);

// Takes the first line, with its ending, off `rest`.
hw_span hw_take_line(hw_span *rest);
hw_span hw_without_ending(hw_span line);

// Whether the first line ends in CR LF.
bool hw_has_crlf(hw_span text);
GBytes *hw_with_endings(hw_span text, bool crlf);

// Appends `lines`, after ending the last line of `out` if it is open.
void hw_append_lines(GString *out, hw_span lines);

typedef struct {
    const char *text;
    size_t count;
    size_t *starts; // count + 1 offsets
} hw_line_index;

hw_line_index hw_line_index_of(hw_span text);
void hw_line_index_clear(hw_line_index *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_line_index, hw_line_index_clear)

// Lines count from 0, and a range leaves out its end. What lies past the text is empty.
hw_span hw_lines_span(const hw_line_index *lines, size_t from, size_t to);

// The line that holds the byte at `offset`.
size_t hw_line_at(const hw_line_index *lines, size_t offset);

#endif
