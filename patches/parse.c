#include "patches/patch.h"

#include "patches/binary.h"
#include "patches/names.h"

#include <string.h>

typedef struct {
    hw_span rest;
    size_t line; // the number of the last one taken
    unsigned strip;
    bool is_git;  // it has a change by Git, so the text between changes is commit messages
    bool is_crlf; // the patch itself was given CR LF, by an editor or a checkout
    GError **error;
} parser;

static const char no_binary_data[] =
    "the binary file's data is missing; make the patch with git diff --binary";

static bool fail(parser *p, const char *message) {
    g_set_error(p->error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%zu: %s", MAX(p->line, 1), message);
    return false;
}

static hw_span take_line(parser *p) {
    p->line++;
    return hw_take_line(&p->rest);
}

static bool skip(hw_span *text, const char *prefix) {
    if (!hw_span_starts(*text, prefix))
        return false;
    *text = (hw_span){text->at + strlen(prefix), text->size - strlen(prefix)};
    return true;
}

// If the next line starts with `label`, takes it and gives the rest of it.
static bool take_field(parser *p, const char *label, hw_span *value) {
    if (!hw_span_starts(p->rest, label))
        return false;
    *value = hw_without_ending(take_line(p));
    return skip(value, label);
}

static bool take_number(hw_span *text, unsigned base, size_t *number) {
    size_t digits = 0;
    for (*number = 0; digits < text->size && (unsigned)(text->at[digits] - '0') < base; digits++)
        *number = *number * base + (text->at[digits] - '0');
    *text = (hw_span){text->at + digits, text->size - digits};
    return digits && digits < 12;
}

static bool read_mode(parser *p, hw_span text, unsigned *mode) {
    size_t number;
    if (!take_number(&text, 8, &number) || (number != HW_LINK_MODE && number >> 12 != 010))
        return fail(p, "only files and links can be patched, and this mode is neither");
    *mode = number == HW_LINK_MODE ? HW_LINK_MODE : number & 0100 ? HW_PROGRAM_MODE : HW_PLAIN_MODE;
    return true;
}

// An id of zeros, or one too short to trust, is left empty.
static void take_id(hw_span *text, hw_blob_id *id) {
    size_t length = 0;
    while (length < text->size && g_ascii_isxdigit(text->at[length]))
        length++;
    *id = (hw_blob_id){""};
    if (length >= 7 && length < sizeof id->hex)
        memcpy(id->hex, text->at, length);
    if (!id->hex[strspn(id->hex, "0")])
        *id = (hw_blob_id){""};
    *text = (hw_span){text->at + length, text->size - length};
}

static bool read_index(parser *p, hw_span text, hw_change *change) {
    take_id(&text, &change->old_id);
    if (!skip(&text, ".."))
        return fail(p, "this index line is malformed");
    take_id(&text, &change->new_id);
    return !skip(&text, " ") ||
           (read_mode(p, text, &change->old_mode) && read_mode(p, text, &change->new_mode));
}

static bool read_path(parser *p, hw_span text, unsigned strip, char **path) {
    g_free(*path);
    *path = hw_unquote_path(text, strip);
    return *path || fail(p, "this path is malformed, or has no a/ or b/ before it (try -p0)");
}

// `diff -N` marks a missing file by the date of the epoch. A name that does end in a space is
// followed by a tab.
static bool read_side(parser *p, hw_span text, char **path, bool *is_absent) {
    while (text.size && text.at[text.size - 1] == ' ')
        text.size--;
    *is_absent |= hw_span_starts(text, "/dev/null") ||
                  memmem(text.at, text.size, "\t1970-01-01", 11) ||
                  memmem(text.at, text.size, "\t1969-12-31", 11);
    return *is_absent || read_path(p, text, p->strip, path);
}

// What a change's header says about the life of its file.
typedef struct {
    bool is_new, is_deleted, is_moved;
} fate;

// The lines that Git puts between `diff --git` and `---`.
static bool read_git_fields(parser *p, hw_change *change, fate *f) {
    bool ok = true;
    unsigned strip = p->strip - (p->strip > 0); // these lines have no a/ or b/
    for (hw_span value; ok;) {
        if (take_field(p, "old mode ", &value))
            ok = read_mode(p, value, &change->old_mode);
        else if (take_field(p, "new mode ", &value))
            ok = read_mode(p, value, &change->new_mode);
        else if (take_field(p, "new file mode ", &value))
            ok = f->is_new = read_mode(p, value, &change->new_mode);
        else if (take_field(p, "deleted file mode ", &value))
            ok = f->is_deleted = read_mode(p, value, &change->old_mode);
        else if (take_field(p, "rename from ", &value))
            ok = f->is_moved = read_path(p, value, strip, &change->old_path);
        else if (take_field(p, "copy from ", &value))
            ok = f->is_moved = change->is_copy = read_path(p, value, strip, &change->old_path);
        else if (take_field(p, "rename to ", &value) || take_field(p, "copy to ", &value))
            ok = read_path(p, value, strip, &change->new_path);
        else if (take_field(p, "index ", &value))
            ok = read_index(p, value, change);
        else if (!take_field(p, "similarity index ", &value) &&
                 !take_field(p, "dissimilarity index ", &value))
            break;
    }
    return ok;
}

static bool read_sides(parser *p, hw_change *change, fate *f) {
    hw_span value;
    return !take_field(p, "--- ", &value) ||
           (read_side(p, value, &change->old_path, &f->is_new) &&
            (take_field(p, "+++ ", &value) || fail(p, "a +++ line should follow")) &&
            read_side(p, value, &change->new_path, &f->is_deleted));
}

static bool read_header(parser *p, hw_change *change) {
    fate f = {0};
    if (!read_git_fields(p, change, &f) || !read_sides(p, change, &f))
        return false;
    if ((!f.is_new && !change->old_path) || (!f.is_deleted && !change->new_path) ||
        (f.is_new && f.is_deleted))
        return fail(p, "this change names no file");
    // In `diff -u a.cu.orig a.cu`, two names mean one file.
    if (f.is_new || (!f.is_moved && !f.is_deleted)) {
        g_free(change->old_path);
        change->old_path = f.is_new ? NULL : g_strdup(change->new_path);
    }
    if (f.is_deleted)
        g_clear_pointer(&change->new_path, g_free);
    return true;
}

static bool take_range(hw_span *text, const char *sign, size_t *start, size_t *count) {
    *count = 1;
    return skip(text, sign) && take_number(text, 10, start) &&
           (!skip(text, ",") || take_number(text, 10, count));
}

// Takes a line of a hunk, with the "\ No newline" after it, and returns its sign. Mailers strip the
// space from empty lines of context.
static char take_hunk_line(parser *p, GString *text) {
    hw_span line = take_line(p), bare = hw_without_ending(line);
    if (!line.size)
        return '\0';
    size_t sign = bare.size > 0;
    g_string_truncate(text, 0);
    g_string_append_len(text, line.at + sign, bare.size - sign);
    if (!p->is_crlf && hw_has_crlf(line))
        g_string_append_c(text, '\r');
    if (hw_span_starts(p->rest, "\\"))
        take_line(p);
    else
        g_string_append_c(text, '\n');
    return sign ? line.at[0] : ' ';
}

// An editor may have dropped the patch's last line end. The file shows whether any other line is
// whole, but not one that is added.
static bool is_at_open_addition(const parser *p) {
    return hw_span_starts(p->rest, "+") && !memchr(p->rest.at, '\n', p->rest.size);
}

// Lines beyond those that a hunk counts would be dropped in silence.
static bool goes_on(const parser *p) {
    hw_span rest = p->rest, line = hw_without_ending(hw_take_line(&rest));
    return hw_span_starts(line, "+") ||
           (hw_span_starts(line, "-") && !hw_span_starts(line, "--- ") &&
            !hw_span_equal(line, (hw_span){"-- ", 3}) &&
            !hw_span_equal(line, (hw_span){"--", 2})) ||
           (hw_span_starts(line, " ") && hw_span_starts(rest, "+"));
}

static bool read_hunk(parser *p, hw_span head, hw_change *change) {
    size_t start, old_left, new_start, new_left;
    if (!take_range(&head, "-", &start, &old_left) ||
        !take_range(&head, " +", &new_start, &new_left) || !skip(&head, " @@"))
        return fail(p, "this hunk's header is malformed");
    hw_hunk fresh = {start - (start && old_left), g_string_new(NULL), g_string_new(NULL), 0, 0};
    g_array_append_val(change->hunks, fresh);
    hw_hunk *hunk = &g_array_index(change->hunks, hw_hunk, change->hunks->len - 1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (bool has_changed = false; old_left || new_left;) {
        bool is_doubtful = is_at_open_addition(p);
        char sign = take_hunk_line(p, text);
        if (is_doubtful)
            return fail(
                p, "this line has no end, so the patch may be cut short; if it is whole, add one");
        bool is_old = sign == ' ' || sign == '-', is_new = sign == ' ' || sign == '+';
        if ((!is_old && !is_new) || (is_old && !old_left--) || (is_new && !new_left--))
            return fail(p, "the hunk is cut short, or its header counts other lines than it has");
        g_string_append_len(hunk->before, text->str, is_old ? text->len : 0);
        g_string_append_len(hunk->after, text->str, is_new ? text->len : 0);
        has_changed |= sign != ' ';
        hunk->lead += !has_changed;
        hunk->trail = has_changed && sign == ' ' ? hunk->trail + 1 : 0;
    }
    return !goes_on(p) || fail(p, "the hunk has more lines than its header counts");
}

// The block that leads back, which follows, is passed over as any other text is.
static bool read_binary(parser *p, hw_change *change) {
    hw_span value;
    size_t size;
    change->is_delta = take_field(p, "delta ", &value);
    if ((!change->is_delta && !take_field(p, "literal ", &value)) ||
        !take_number(&value, 10, &size))
        return fail(p, "'literal' or 'delta' and a size should follow");
    if (size > HW_MAX_PATCH_SIZE)
        return fail(p, "this file is larger than 256 MiB");
    hw_span lines = {p->rest.at, 0};
    while (hw_without_ending(take_line(p)).size)
        lines.size = p->rest.at - lines.at;
    change->binary = hw_binary_decode(lines, size);
    return change->binary || fail(p, "the binary data is damaged");
}

static bool read_change(parser *p, hw_change *change) {
    hw_span value;
    p->is_crlf = hw_has_crlf(p->rest);
    if (take_field(p, "diff --git ", &value)) {
        p->is_git = true;
        change->old_path = hw_path_named_twice(value, p->strip);
        change->new_path = g_strdup(change->old_path);
    }
    if (!read_header(p, change))
        return false;
    if ((change->old_path && !hw_is_patchable(change->old_path)) ||
        (change->new_path && !hw_is_patchable(change->new_path)))
        return fail(p, "this path leaves the folder, or names a file of Git's or hipwright's own");
    if (take_field(p, "GIT binary patch", &value))
        return read_binary(p, change);
    change->lacks_data = take_field(p, "Binary files ", &value);
    if (change->lacks_data && change->new_path)
        return fail(p, no_binary_data);
    while (take_field(p, "@@ ", &value))
        if (!read_hunk(p, value, change))
            return false;
    return true;
}

static bool is_at_change(const parser *p) {
    hw_span rest = p->rest, first = hw_take_line(&rest), second = hw_take_line(&rest);
    return hw_span_starts(first, "diff --git ") ||
           (hw_span_starts(first, "--- ") && hw_span_starts(second, "+++ ") &&
            hw_span_starts(rest, "@@ -"));
}

static bool is_omission(hw_span line) {
    return hw_span_starts(line, "Only in ") || hw_span_starts(line, "Binary files ") ||
           hw_span_starts(line, "Symbolic links ") ||
           (hw_span_starts(line, "File ") && memmem(line.at, line.size, " while file ", 12));
}

static bool read_other_line(parser *p, hw_patch *patch) {
    hw_span line = take_line(p), value = hw_without_ending(line);
    if (hw_span_starts(line, "@@ -") || hw_span_starts(line, "@@@ -"))
        return fail(p, "this hunk belongs to no file, or to a merge");
    if (hw_span_starts(line, "Binary files ") && patch->changes->len)
        return fail(p, no_binary_data);
    if (is_omission(value))
        g_ptr_array_add(patch->omissions, g_strndup(value.at, value.size));
    char *lookalike = skip(&value, HW_LOOKALIKE) ? hw_unquote_path(value, 0) : NULL;
    if (lookalike)
        g_ptr_array_add(patch->lookalikes, lookalike);
    else if (!patch->changes->len)
        g_string_append_len(patch->description, line.at, line.size);
    return true;
}

static void clear_hunk(void *data) {
    hw_hunk *hunk = data;
    g_string_free(hunk->before, true);
    g_string_free(hunk->after, true);
}

static void free_change(void *data) {
    hw_change *change = data;
    g_free(change->old_path);
    g_free(change->new_path);
    g_array_unref(change->hunks);
    g_bytes_unref(change->binary);
    g_free(change);
}

static hw_change *add_change(hw_patch *patch) {
    hw_change *change = g_new0(hw_change, 1);
    change->hunks = g_array_new(false, false, sizeof(hw_hunk));
    g_array_set_clear_func(change->hunks, clear_hunk);
    g_ptr_array_add(patch->changes, change);
    return change;
}

void hw_patch_free(hw_patch *patch) {
    g_string_free(patch->description, true);
    g_ptr_array_unref(patch->lookalikes);
    g_ptr_array_unref(patch->changes);
    g_ptr_array_unref(patch->omissions);
    g_free(patch);
}

hw_patch *hw_patch_parse(hw_span text, unsigned strip, GError **error) {
    hw_patch *patch = g_new(hw_patch, 1);
    *patch = (hw_patch){g_string_new(NULL), g_ptr_array_new_with_free_func(g_free),
                        g_ptr_array_new_with_free_func(free_change),
                        g_ptr_array_new_with_free_func(g_free)};
    parser p = {.rest = text, .strip = strip, .error = error};
    const char *problem =
        text.size > HW_MAX_PATCH_SIZE ? "the patch is larger than 256 MiB" : hw_start_text(&p.rest);
    bool ok = !problem || fail(&p, problem);
    while (ok && p.rest.size)
        ok = is_at_change(&p) ? read_change(&p, add_change(patch)) : read_other_line(&p, patch);
    if (p.is_git)
        g_ptr_array_set_size(patch->omissions, 0);
    if (ok && (patch->changes->len || fail(&p, "no change in Git's diff format was found")))
        return patch;
    hw_patch_free(patch);
    return NULL;
}
