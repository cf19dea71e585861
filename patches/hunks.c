// Finds where hunks belong in a text.
#include "patches/merge.h"

#include <stdint.h>
#include <string.h>

#define NOWHERE SIZE_MAX

enum { USUAL_CONTEXT = 3 };

typedef struct {
    hw_line_index lines;
    GHashTable *places; // the hash of a line → the numbers of the lines that have it, in order
    size_t done;        // lines before this one have been dealt with
    size_t shift;       // how far the last hunk was from its stated line, modulo SIZE_MAX + 1
    hw_merged merged;
} placer;

// A hunk with the line endings of the text, and perhaps with less context.
typedef struct {
    hw_span before, after;
    size_t lead, trail;
    size_t line; // where it is expected
} pattern;

static bool is_at(const hw_line_index *lines, hw_span wanted, size_t count, size_t line) {
    return line <= lines->count && hw_span_equal(hw_lines_span(lines, line, line + count), wanted);
}

static size_t count_lines(hw_span text) {
    size_t count = 0;
    for (; text.size; hw_take_line(&text))
        count++;
    return count;
}

static size_t distance(size_t a, size_t b) {
    return MAX(a, b) - MIN(a, b);
}

static void *key_of(hw_span line) {
    return GUINT_TO_POINTER(g_string_hash(&(GString){(char *)line.at, line.size, 0}));
}

static GHashTable *index_places(const hw_line_index *lines) {
    GHashTable *places = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < lines->count; i++) {
        void *key = key_of(hw_lines_span(lines, i, i + 1));
        GArray *alike = g_hash_table_lookup(places, key);
        if (!alike)
            g_hash_table_insert(places, key, alike = g_array_new(false, false, sizeof(size_t)));
        g_array_append_val(alike, i);
    }
    return places;
}

// Where the text may have the rarest line of `wanted`, which is its line `*offset`. NULL if it
// lacks one of them.
static const GArray *rarest_places(const placer *p, hw_span wanted, size_t *offset) {
    const GArray *rarest = NULL;
    for (size_t i = 0; wanted.size; i++) {
        const GArray *places = g_hash_table_lookup(p->places, key_of(hw_take_line(&wanted)));
        if (!places)
            return NULL;
        if (!rarest || places->len < rarest->len)
            rarest = places, *offset = i;
    }
    return rarest;
}

// The line nearest to `near` at which `wanted` stands, at most `reach` away; of two, the later.
// With `only`, it must stand nowhere else within that.
static size_t find(const placer *p, hw_span wanted, size_t near, size_t reach, bool only) {
    size_t count = count_lines(wanted), offset = 0, found = NOWHERE;
    if (!only && is_at(&p->lines, wanted, count, near))
        return near;
    const GArray *places = rarest_places(p, wanted, &offset);
    for (guint i = 0; places && i < places->len; i++) {
        size_t place = g_array_index(places, size_t, i), line = place - offset;
        if (place < p->done + offset || distance(line, near) > reach ||
            !is_at(&p->lines, wanted, count, line))
            continue;
        if (only && found != NOWHERE)
            return NOWHERE;
        found = line;
        reach = only ? reach : distance(line, near);
    }
    return found;
}

static void replace(placer *p, size_t line, hw_span before, hw_span after) {
    hw_append_lines(p->merged.text, hw_lines_span(&p->lines, p->done, line));
    hw_append_lines(p->merged.text, after);
    p->done = MIN(line + count_lines(before), p->lines.count);
}

static pattern trimmed(pattern whole, size_t lead, size_t trail) {
    pattern less = {.lead = lead, .trail = trail, .line = whole.line};
    g_auto(hw_line_index) before = hw_line_index_of(whole.before),
                          after = hw_line_index_of(whole.after);
    size_t head = whole.lead - lead, tail = whole.trail - trail;
    less.before = hw_lines_span(&before, head, before.count - MIN(tail, before.count));
    less.after = hw_lines_span(&after, head, after.count - MIN(tail, after.count));
    return less;
}

// The one line at which the pattern stands applied. Context on one side cannot show that lines are
// gone, unless the file ends on the other.
static size_t find_result(const placer *p, pattern h, size_t reach, bool is_whole) {
    size_t line = h.after.size ? find(p, h.after, h.line, reach, true) : NOWHERE;
    bool only_removes = count_lines(h.after) == h.lead + h.trail;
    bool is_at_edge = is_whole && (h.lead ? line + h.lead == p->lines.count : line == 0);
    return !only_removes || (h.lead && h.trail) || is_at_edge ? line : NOWHERE;
}

// Applies the pattern, or passes over it if it has been applied. Where both sides are found, the
// nearer counts; at the same place, the longer, of which the other is a part.
static bool try_pattern(placer *p, pattern h, bool only) {
    size_t old = h.before.size ? find(p, h.before, h.line, SIZE_MAX, only) : NOWHERE;
    size_t old_count = count_lines(h.before), new_count = count_lines(h.after);
    size_t reach = old == NOWHERE ? SIZE_MAX : distance(old, h.line) + old_count + new_count;
    size_t new = find_result(p, h, reach, !only);
    if (old == NOWHERE && new == NOWHERE)
        return false;
    bool is_applied = old == NOWHERE;
    if (old != NOWHERE && new != NOWHERE) {
        bool overlap = old < new + new_count && new < old + old_count;
        is_applied =
            overlap ? new_count > old_count : distance(new, h.line) < distance(old, h.line);
    }
    size_t line = is_applied ? new : old;
    p->shift += line - h.line;
    // The context after the change stays, for the next hunk may share it.
    pattern core = trimmed(h, h.lead, 0);
    replace(p, line, is_applied ? core.after : core.before, core.after);
    return true;
}

// With less than all of its context, a hunk must keep half and fit in one place only.
static bool try_less_context(placer *p, pattern whole) {
    size_t lead = MIN(whole.lead, USUAL_CONTEXT), trail = MIN(whole.trail, USUAL_CONTEXT);
    for (size_t kept = lead + trail; kept >= MAX((lead + trail + 1) / 2, 2); kept--)
        for (size_t above = kept - MIN(kept, trail); above <= MIN(kept, lead); above++)
            if (try_pattern(p, trimmed(whole, above, kept - above), true))
                return p->merged.is_loose = true;
    return false;
}

// The clash is marked where the context before it, or else after it, is found.
static void give_up(placer *p, pattern h) {
    g_auto(hw_line_index) before = hw_line_index_of(h.before);
    pattern core = trimmed(h, 0, 0);
    size_t count = count_lines(core.before);
    hw_span lead = hw_lines_span(&before, 0, h.lead);
    hw_span trail = hw_lines_span(&before, h.lead + count, before.count);
    size_t above = lead.size ? find(p, lead, h.line, SIZE_MAX, false) : NOWHERE;
    size_t below = trail.size ? find(p, trail, h.line, SIZE_MAX, false) : NOWHERE;
    size_t from = above != NOWHERE   ? above + h.lead
                  : below != NOWHERE ? MAX(below - MIN(below, count), p->done)
                                     : h.line + h.lead;
    from = MIN(from, p->lines.count);
    size_t to = below != NOWHERE && below >= from ? below : MIN(from + count, p->lines.count);
    replace(p, from, (hw_span){"", 0}, (hw_span){"", 0});
    hw_mark_clash(&p->merged, (hw_clash){from, to}, hw_lines_span(&p->lines, from, to), core.before,
                  core.after);
    p->done = to;
}

// A hunk with no context at all must fit in one place only.
static bool try_whole(placer *p, pattern h) {
    return h.before.size && try_pattern(p, h, !h.lead && !h.trail);
}

static void place_with_less_context(placer *p, pattern h) {
    if (!try_less_context(p, h))
        give_up(p, h);
}

static void place_with_endings(placer *p, pattern h, bool crlf) {
    g_autoptr(GBytes) before = hw_with_endings(h.before, crlf);
    g_autoptr(GBytes) after = hw_with_endings(h.after, crlf);
    h.before = hw_span_of(before);
    h.after = hw_span_of(after);
    if (!try_whole(p, h))
        place_with_less_context(p, h);
}

static void place(placer *p, const hw_hunk *hunk, bool crlf) {
    ptrdiff_t line =
        CLAMP((ptrdiff_t)(hunk->line + p->shift), (ptrdiff_t)p->done, (ptrdiff_t)p->lines.count);
    p->shift = line - hunk->line;
    pattern h = {hw_span_of_string(hunk->before), hw_span_of_string(hunk->after), hunk->lead,
                 hunk->trail, line};
    if (!h.before.size && !p->lines.count)
        replace(p, 0, h.before, h.after);
    else if (try_whole(p, h))
        return;
    else if (hw_has_crlf(h.before) != crlf)
        place_with_endings(p, h, crlf);
    else
        place_with_less_context(p, h);
}

hw_merged hw_place_hunks(const GArray *hunks, hw_span current) {
    placer p = {.lines = hw_line_index_of(current), .merged = hw_merged_new()};
    p.places = index_places(&p.lines);
    for (guint i = 0; i < hunks->len; i++)
        place(&p, &g_array_index(hunks, hw_hunk, i), hw_has_crlf(current));
    hw_append_lines(p.merged.text, hw_lines_span(&p.lines, p.done, p.lines.count));
    hw_line_index_clear(&p.lines);
    g_hash_table_unref(p.places);
    return p.merged;
}

GBytes *hw_apply_hunks(const GArray *hunks, hw_span base) {
    g_auto(hw_line_index) lines = hw_line_index_of(base);
    g_auto(hw_merged) merged = hw_merged_new();
    placer p = {.lines = lines, .merged = merged};
    for (guint i = 0; i < hunks->len; i++) {
        const hw_hunk *hunk = &g_array_index(hunks, hw_hunk, i);
        hw_span before = hw_span_of_string(hunk->before);
        if (hunk->line < p.done || !is_at(&lines, before, count_lines(before), hunk->line))
            return NULL;
        replace(&p, hunk->line, before, hw_span_of_string(hunk->after));
    }
    hw_append_lines(merged.text, hw_lines_span(&lines, p.done, lines.count));
    return g_bytes_new(merged.text->str, merged.text->len);
}
