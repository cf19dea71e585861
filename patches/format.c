#include "patches/patch.h"

#include "patches/names.h"

#include <string.h>

static void append_line(GString *out, const char *label, const char *path) {
    hw_quote_path(g_string_append(out, label), "", path);
    g_string_append_c(out, '\n');
}

void hw_format_lookalike(GString *out, const char *path) {
    append_line(out, HW_LOOKALIKE, path);
}

// A tab shows where a name with spaces ends.
static void append_side(GString *out, const char *label, const char *prefix, hw_version version) {
    g_string_append(out, label);
    if (version.bytes)
        hw_quote_path(out, prefix, version.path);
    g_string_append(out, !version.bytes              ? "/dev/null\n"
                         : strchr(version.path, ' ') ? "\t\n"
                                                     : "\n");
}

static hw_blob_id id_of(hw_version version) {
    return version.bytes ? hw_blob_id_of(hw_span_of(version.bytes))
                         : (hw_blob_id){"0000000000000000000000000000000000000000"};
}

static void append_contents(GString *out, hw_version before, hw_version after) {
    hw_span old = hw_span_of(before.bytes), new = hw_span_of(after.bytes);
    g_string_append_printf(out, "index %s..%s", id_of(before).hex, id_of(after).hex);
    if (before.bytes && after.bytes && before.mode == after.mode)
        g_string_append_printf(out, " %o", after.mode);
    g_string_append_c(out, '\n');
    if (hw_span_equal(old, new))
        return;
    if (!hw_is_binary(old) && !hw_is_binary(new)) {
        append_side(out, "--- ", "a/", before);
        append_side(out, "+++ ", "b/", after);
    }
    hw_append_hunks(out, old, new);
}

void hw_format_change(GString *out, hw_version before, hw_version after) {
    bool has_both = before.bytes && after.bytes;
    bool is_renamed = has_both && !g_str_equal(before.path, after.path);
    bool is_same =
        has_both ? g_bytes_equal(before.bytes, after.bytes) : before.bytes == after.bytes;
    if (is_same && !is_renamed && (!has_both || before.mode == after.mode))
        return;
    if (has_both && (before.mode == HW_LINK_MODE) != (after.mode == HW_LINK_MODE)) {
        hw_format_change(out, before, (hw_version){0});
        hw_format_change(out, (hw_version){0}, after);
        return;
    }
    hw_quote_path(g_string_append(out, "diff --git "), "a/", (before.bytes ? before : after).path);
    hw_quote_path(g_string_append_c(out, ' '), "b/", (after.bytes ? after : before).path);
    g_string_append_c(out, '\n');
    if (!before.bytes)
        g_string_append_printf(out, "new file mode %o\n", after.mode);
    else if (!after.bytes)
        g_string_append_printf(out, "deleted file mode %o\n", before.mode);
    else if (before.mode != after.mode)
        g_string_append_printf(out, "old mode %o\nnew mode %o\n", before.mode, after.mode);
    if (is_renamed) {
        append_line(out, "rename from ", before.path);
        append_line(out, "rename to ", after.path);
    }
    // Even with no hunks, the index line names the base by which an upstream rename is found.
    append_contents(out, before, after);
}
