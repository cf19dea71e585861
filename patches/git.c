#include "patches/git.h"

#include <git2.h>
#include <git2/sys/hashsig.h>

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

static int note_hunk(const git_diff_delta *delta G_GNUC_UNUSED, const git_diff_hunk *hunk,
                     void *differences) {
    size_t from = hunk->old_start - (hunk->old_lines > 0);
    size_t new_from = hunk->new_start - (hunk->new_lines > 0);
    hw_difference difference = {from, from + hunk->old_lines, new_from, new_from + hunk->new_lines};
    g_array_append_val(differences, difference);
    return 0;
}

static git_diff_options options_for(bool is_binary) {
    start_git();
    git_diff_options options;
    check(git_diff_options_init(&options, GIT_DIFF_OPTIONS_VERSION));
    options.flags = is_binary ? GIT_DIFF_FORCE_BINARY | GIT_DIFF_SHOW_BINARY
                              : GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC;
    return options;
}

GArray *hw_differences(hw_span old, hw_span new) {
    GArray *differences = g_array_new(false, false, sizeof(hw_difference));
    git_diff_options options = options_for(false);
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
    bool is_binary = hw_is_binary(old) || hw_is_binary(new);
    git_diff_options options = options_for(is_binary);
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

bool hw_has_blob_id(GBytes *bytes, const hw_blob_id *id) {
    return bytes && *id->hex && g_str_has_prefix(hw_blob_id_of(hw_span_of(bytes)).hex, id->hex);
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
