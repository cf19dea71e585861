// Texts as lines, their differences, and their names in Git. A line ends after a line feed.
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
bool hw_span_equal(hw_span a, hw_span b);
bool hw_span_starts(hw_span span, const char *prefix);
bool hw_is_binary(hw_span text);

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
size_t hw_line_at(const hw_line_index *lines, size_t offset);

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

// A digest for telling how alike two texts are, from 0 to 100.
typedef struct git_hashsig hw_likeness;
hw_likeness *hw_likeness_of(hw_span text);
int hw_likeness_score(const hw_likeness *a, const hw_likeness *b);
void hw_likeness_free(hw_likeness *likeness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_likeness, hw_likeness_free)

#endif
