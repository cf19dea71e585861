#include "patches/merge.h"

#include <string.h>

#define OPENING "<<<<<<< upstream"
#define MIDDLE "||||||| base"
#define CLOSING ">>>>>>> patch"

// One side's replacement of the base's lines `from` to `to`.
typedef struct {
    size_t from, to;
    hw_span text;
    size_t lines; // in `text`
    bool is_patch;
} edit;

hw_merged hw_merged_new(void) {
    return (hw_merged){g_string_new(NULL), g_array_new(false, false, sizeof(hw_clash)), false};
}

void hw_merged_clear(hw_merged *merged) {
    g_string_free(merged->text, true);
    g_array_unref(merged->clashes);
}

void hw_mark_clash(hw_merged *merged, hw_clash clash, hw_span current, hw_span base,
                   hw_span patched) {
    const char *const markers[] = {OPENING "\n", MIDDLE "\n", "=======\n", CLOSING "\n"};
    const hw_span sides[] = {current, base, patched, {"", 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(markers); i++) {
        hw_append_lines(merged->text, (hw_span){markers[i], strlen(markers[i])});
        hw_append_lines(merged->text, sides[i]);
    }
    g_array_append_val(merged->clashes, clash);
}

bool hw_has_markers(hw_span text) {
    for (; text.size; hw_take_line(&text))
        if (hw_span_starts(text, OPENING) || hw_span_starts(text, MIDDLE) ||
            hw_span_starts(text, CLOSING))
            return true;
    return false;
}

static void add_edits(GArray *edits, hw_span base, hw_span side, bool is_patch) {
    g_autoptr(GArray) differences = hw_differences(base, side);
    g_auto(hw_line_index) lines = hw_line_index_of(side);
    for (guint i = 0; i < differences->len; i++) {
        hw_difference d = g_array_index(differences, hw_difference, i);
        edit e = {d.from, d.to, hw_lines_span(&lines, d.new_from, d.new_to), d.new_to - d.new_from,
                  is_patch};
        g_array_append_val(edits, e);
    }
}

static int compare_edits(const void *first, const void *second) {
    const edit *a = first, *b = second;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from)
                              : (a->to > b->to) - (a->to < b->to);
}

// Whether `outer` does all that `inner` does. An edit that shortens the text is never known to be
// part of a longer one, which may have kept the lines in another form.
static bool contains(const edit *outer, const edit *inner) {
    if (inner->from < outer->from || inner->to > outer->to || inner->text.size > outer->text.size)
        return false;
    if (!outer->lines)
        return true;
    size_t spare = outer->text.size - inner->text.size;
    bool starts = inner->from == outer->from &&
                  hw_span_equal((hw_span){outer->text.at, inner->text.size}, inner->text);
    bool ends = inner->to == outer->to && (!spare || outer->text.at[spare - 1] == '\n') &&
                hw_span_equal((hw_span){outer->text.at + spare, inner->text.size}, inner->text);
    if (inner->from == outer->from && inner->to == outer->to && inner->from != inner->to)
        return starts && !spare;
    return (starts || ends) && inner->lines >= inner->to - inner->from;
}

static bool has_words(hw_span line) {
    for (size_t i = 0; i < line.size; i++)
        if (g_ascii_isalnum(line.at[i]))
            return true;
    return false;
}

static bool share_a_line(hw_span a, hw_span b) {
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    while (a.size) {
        hw_span line = hw_without_ending(hw_take_line(&a));
        g_hash_table_add(seen, g_bytes_new_static(line.at, line.size));
    }
    while (b.size) {
        hw_span line = hw_without_ending(hw_take_line(&b));
        g_autoptr(GBytes) key = g_bytes_new_static(line.at, line.size);
        if (has_words(line) && g_hash_table_contains(seen, key))
            return true;
    }
    return false;
}

// Edits that only touch can both be made, unless their order is unknown, a line would come twice,
// or an insertion would lose the neighbour that it was written for.
static bool can_follow(const edit *a, const edit *b) {
    bool a_inserts = a->from == a->to, b_inserts = b->from == b->to;
    if (b->from != a->to)
        return b->from > a->to;
    return !(a_inserts && (b_inserts || !b->lines)) && !(b_inserts && !a->lines) &&
           !share_a_line(a->text, b->text);
}

// Fills `kept` with the edits to make for a group. False if they clash.
static bool reconcile(const edit *group, size_t count, GArray *kept) {
    g_array_append_val(kept, group[0]);
    for (const edit *next = group + 1; next < group + count; next++) {
        edit *last = &g_array_index(kept, edit, kept->len - 1);
        if (contains(last, next))
            continue;
        if (contains(next, last))
            *last = *next;
        else if (can_follow(last, next))
            g_array_append_val(kept, *next);
        else
            return false;
    }
    return true;
}

enum { CURRENT = 1, PATCHED = 2 };

// Appends the base's lines in `range` with the edits of the chosen sides.
static void append_edited(GString *out, const hw_line_index *base, hw_clash range,
                          const edit *edits, size_t count, int sides) {
    for (const edit *e = edits; e < edits + count; e++) {
        if (!(sides & (e->is_patch ? PATCHED : CURRENT)))
            continue;
        hw_append_lines(out, hw_lines_span(base, range.from, e->from));
        hw_append_lines(out, e->text);
        range.from = e->to;
    }
    hw_append_lines(out, hw_lines_span(base, range.from, range.to));
}

// `range` is the group's lines in the base, and `place` those in the current text.
static void merge_group(hw_merged *merged, const hw_line_index *base, const edit *group,
                        size_t count, hw_clash range, hw_clash place) {
    g_autoptr(GString) current = g_string_new(NULL), patched = g_string_new(NULL);
    g_autoptr(GArray) kept = g_array_new(false, false, sizeof(edit));
    append_edited(current, base, range, group, count, CURRENT);
    append_edited(patched, base, range, group, count, PATCHED);
    if (g_string_equal(current, patched))
        hw_append_lines(merged->text, hw_span_of_string(current));
    else if (reconcile(group, count, kept))
        append_edited(merged->text, base, range, (edit *)kept->data, kept->len, CURRENT | PATCHED);
    else
        hw_mark_clash(merged, place, hw_span_of_string(current),
                      hw_lines_span(base, range.from, range.to), hw_span_of_string(patched));
}

static hw_merged merge_lines(hw_span base, hw_span current, hw_span patched) {
    hw_merged merged = hw_merged_new();
    g_auto(hw_line_index) lines = hw_line_index_of(base);
    g_autoptr(GArray) edits = g_array_new(false, false, sizeof(edit));
    add_edits(edits, base, current, false);
    add_edits(edits, base, patched, true);
    g_array_sort(edits, compare_edits);
    const edit *all = (edit *)edits->data;
    size_t done = 0, shift = 0; // from the base's lines to the current ones, modulo SIZE_MAX + 1
    for (size_t first = 0, end = 0; first < edits->len; first = end) {
        hw_clash range = {all[first].from, all[first].to}, place = {range.from + shift, 0};
        for (; end < edits->len && all[end].from <= range.to; end++) {
            range.to = MAX(range.to, all[end].to);
            shift += all[end].is_patch ? 0 : all[end].lines - (all[end].to - all[end].from);
        }
        place.to = range.to + shift;
        hw_append_lines(merged.text, hw_lines_span(&lines, done, range.from));
        merge_group(&merged, &lines, all + first, end - first, range, place);
        done = range.to;
    }
    hw_append_lines(merged.text, hw_lines_span(&lines, done, lines.count));
    return merged;
}

// When upstream, or a checkout, has changed a file's line endings, the patch follows.
hw_merged hw_merge(hw_span base, hw_span current, hw_span patched) {
    bool crlf = hw_has_crlf(current);
    if (hw_has_crlf(base) == crlf || hw_has_crlf(patched) == crlf)
        return merge_lines(base, current, patched);
    g_autoptr(GBytes) new_base = hw_with_endings(base, crlf);
    g_autoptr(GBytes) new_patched = hw_with_endings(patched, crlf);
    return merge_lines(hw_span_of(new_base), current, hw_span_of(new_patched));
}
