#include "patches/text.h"

#include <git2.h>
#include <git2/sys/hashsig.h>
#include <string.h>

// Starting libgit2 takes milliseconds, which a run without patches does not pay.
static void start_git(void) {
    static bool is_started;
    is_started = is_started || git_libgit2_init() > 0;
}

// With texts in memory, libgit2 fails only for lack of memory, which GLib too takes as fatal.
static void check(int result) {
    if (result < 0)
        g_error("libgit2: %s", git_error_last() ? git_error_last()->message : "failure");
}

hw_span hw_span_of(GBytes *bytes) {
    size_t size = bytes ? g_bytes_get_size(bytes) : 0;
    return (hw_span){size ? g_bytes_get_data(bytes, NULL) : "", size};
}

bool hw_span_equal(hw_span a, hw_span b) {
    return a.size == b.size && memcmp(a.at, b.at, a.size) == 0;
}

bool hw_span_starts(hw_span span, const char *prefix) {
    return span.size >= strlen(prefix) && memcmp(span.at, prefix, strlen(prefix)) == 0;
}

bool hw_is_binary(hw_span text) {
    return memchr(text.at, '\0', text.size);
}

hw_span hw_take_line(hw_span *rest) {
    const char *end = memchr(rest->at, '\n', rest->size);
    hw_span line = {rest->at, end ? (size_t)(end + 1 - rest->at) : rest->size};
    *rest = (hw_span){rest->at + line.size, rest->size - line.size};
    return line;
}

hw_span hw_without_ending(hw_span line) {
    if (line.size && line.at[line.size - 1] == '\n')
        line.size -= 1 + (line.size > 1 && line.at[line.size - 2] == '\r');
    return line;
}

bool hw_has_crlf(hw_span text) {
    hw_span line = hw_take_line(&text);
    return line.size == hw_without_ending(line).size + 2;
}

GBytes *hw_with_endings(hw_span text, bool crlf) {
    GString *out = g_string_sized_new(text.size);
    while (text.size) {
        hw_span line = hw_take_line(&text), bare = hw_without_ending(line);
        g_string_append_len(out, bare.at, bare.size);
        g_string_append(out, bare.size == line.size ? "" : crlf ? "\r\n" : "\n");
    }
    return g_string_free_to_bytes(out);
}

void hw_append_lines(GString *out, hw_span lines) {
    if (lines.size && out->len && out->str[out->len - 1] != '\n')
        g_string_append(out, hw_has_crlf(lines) ? "\r\n" : "\n");
    g_string_append_len(out, lines.at, lines.size);
}

hw_line_index hw_line_index_of(hw_span text) {
    GArray *starts = g_array_new(false, false, sizeof(size_t));
    size_t offset = 0;
    g_array_append_val(starts, offset);
    for (hw_span rest = text; rest.size;) {
        offset += hw_take_line(&rest).size;
        g_array_append_val(starts, offset);
    }
    size_t count = starts->len - 1;
    return (hw_line_index){text.at, count, (size_t *)g_array_free(starts, false)};
}

void hw_line_index_clear(hw_line_index *lines) {
    g_free(lines->starts);
}

hw_span hw_lines_span(const hw_line_index *lines, size_t from, size_t to) {
    to = MIN(to, lines->count);
    from = MIN(from, to);
    return (hw_span){lines->text + lines->starts[from], lines->starts[to] - lines->starts[from]};
}

size_t hw_line_at(const hw_line_index *lines, size_t offset) {
    size_t low = 0;
    for (size_t high = lines->count; low < high;) {
        size_t middle = high - (high - low) / 2;
        if (lines->starts[middle] <= offset)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static int note_hunk(const git_diff_delta *delta G_GNUC_UNUSED, const git_diff_hunk *hunk,
                     void *differences) {
    size_t from = hunk->old_start - (hunk->old_lines > 0);
    size_t new_from = hunk->new_start - (hunk->new_lines > 0);
    hw_difference difference = {from, from + hunk->old_lines, new_from, new_from + hunk->new_lines};
    g_array_append_val(differences, difference);
    return 0;
}

GArray *hw_differences(hw_span old, hw_span new) {
    start_git();
    GArray *differences = g_array_new(false, false, sizeof(hw_difference));
    git_diff_options options;
    check(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION));
    options.flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
    options.context_lines = 0;
    check(git_diff_buffers(old.at, old.size, NULL, new.at, new.size, NULL, &options, NULL, NULL,
                           note_hunk, NULL, differences));
    return differences;
}

bool hw_trace_line(const GArray *differences, size_t line, hw_difference *fate) {
    const hw_difference *all = (hw_difference *)differences->data;
    size_t passed = 0;
    for (size_t high = differences->len; passed < high;) {
        size_t middle = passed + (high - passed) / 2;
        if (all[middle].to <= line)
            passed = middle + 1;
        else
            high = middle;
    }
    bool is_changed = passed < differences->len && all[passed].from <= line;
    size_t moved = passed ? line - all[passed - 1].to + all[passed - 1].new_to : line;
    *fate = is_changed ? all[passed] : (hw_difference){line, line + 1, moved, moved + 1};
    return is_changed;
}

void hw_append_hunks(GString *out, hw_span old, hw_span new) {
    start_git();
    bool is_binary = hw_is_binary(old) || hw_is_binary(new);
    git_diff_options options;
    check(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION));
    options.flags = is_binary ? GIT_DIFF_FORCE_BINARY | GIT_DIFF_SHOW_BINARY
                              : GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
    git_patch *patch;
    git_buf text = {0};
    check(git_patch_from_buffers(&patch, old.at, old.size, "a", new.at, new.size, "a", &options));
    check(git_patch_to_buf(&text, patch));
    hw_span rest = {text.size ? text.ptr : "", text.size};
    while (rest.size && !hw_span_starts(rest, is_binary ? "GIT binary patch" : "@@ "))
        hw_take_line(&rest);
    g_string_append_len(out, rest.at, rest.size);
    git_buf_dispose(&text);
    git_patch_free(patch);
}

hw_blob_id hw_blob_id_of(hw_span text) {
    start_git();
    git_oid oid;
    hw_blob_id id;
    check(git_odb_hash(&oid, text.at, text.size, GIT_OBJECT_BLOB));
    git_oid_tostr(id.hex, sizeof id.hex, &oid);
    return id;
}

hw_likeness *hw_likeness_of(hw_span text) {
    start_git();
    git_hashsig *likeness;
    check(git_hashsig_create(&likeness, text.at, text.size,
                             GIT_HASHSIG_SMART_WHITESPACE | GIT_HASHSIG_ALLOW_SMALL_FILES));
    return likeness;
}

int hw_likeness_score(const hw_likeness *a, const hw_likeness *b) {
    return git_hashsig_compare(a, b);
}

void hw_likeness_free(hw_likeness *likeness) {
    git_hashsig_free(likeness);
}
