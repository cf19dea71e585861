#include "hipify/core/edits.h"

typedef struct {
    const char *from, *to;
    char *text;                      // NULL for a move
    const char *move_from, *move_to; // what a move puts here
    bool in_directive;
    bool follows; // it belongs to the token that ends here, not to one that starts
    int64_t rank; // among the insertions on one side of a place
} edit;

static void clear_edit(void *data) {
    g_free(((edit *)data)->text);
}

GArray *hw_edits_new(void) {
    GArray *edits = g_array_new(false, false, sizeof(edit));
    g_array_set_clear_func(edits, clear_edit);
    return edits;
}

void hw_edit(hw_source *source, const hw_token *near, const char *from, const char *to,
             const char *text) {
    edit e = {from, to, g_strdup(text), .in_directive = near->flags & HW_IN_DIRECTIVE};
    g_array_append_val(source->edits, e);
}

void hw_replace(hw_source *source, const hw_token *token, const char *text) {
    hw_edit(source, token, token->text, hw_end(token), text);
}

void hw_replace_range(hw_source *source, hw_range range, const char *text) {
    hw_edit(source, range.first, range.first->text, hw_end(range.last), text);
}

void hw_insert_before(hw_source *source, const hw_token *token, const char *text) {
    hw_edit(source, token, token->text, token->text, text);
}

void hw_insert_after(hw_source *source, const hw_token *token, const char *text) {
    hw_edit(source, token, hw_end(token), hw_end(token), text);
    g_array_index(source->edits, edit, source->edits->len - 1).follows = true;
}

void hw_wrap(hw_source *source, hw_range range, const char *before, const char *after) {
    int64_t rank = (range.last - range.first + 1) << 32 | source->edits->len;
    hw_insert_before(source, range.first, before);
    g_array_index(source->edits, edit, source->edits->len - 1).rank = -rank;
    hw_insert_after(source, range.last, after);
    g_array_index(source->edits, edit, source->edits->len - 1).rank = rank;
}

void hw_respell_include(hw_source *source, const hw_include *include, const char *path,
                        bool angled) {
    g_autofree char *text = g_strdup_printf(angled ? "<%s>" : "\"%s\"", path);
    hw_edit(source, include->at, include->at->text, include->at->text + include->length, text);
}

void hw_move(hw_source *source, hw_range place, hw_range content) {
    edit e = {place.first->text, hw_end(place.last), .move_from = content.first->text,
              .move_to = hw_end(content.last)};
    g_array_append_val(source->edits, e);
}

GHashTable *hw_edited_places(const hw_source *source) {
    GHashTable *places = g_hash_table_new(NULL, NULL);
    HW_EACH (edit, e, source->edits)
        if (e->text && e->to > e->from)
            g_hash_table_add(places, (void *)e->from);
    return places;
}

// At one position: insertions, then the longer range, then moves. g_array_sort is stable.
static int compare_edits(const void *first, const void *second) {
    const edit *a = first, *b = second;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    if (a->to == b->to && a->follows != b->follows)
        return a->follows ? -1 : 1;
    if (a->to == b->to && a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->to == b->to)
        return !!a->text - !!b->text;
    return a->to == a->from || (b->to != b->from && a->to > b->to) ? -1 : 1;
}

// A CR and a LF that meet where text was dropped must stay two line breaks.
static void append(GString *out, const char *from, const char *to) {
    if (from < to && *from == '\n' && out->len && out->str[out->len - 1] == '\r')
        g_string_append_c(out, ' ');
    g_string_append_len(out, from, to - from);
}

static void keep_line_breaks(GString *out, const edit *e) {
    for (const char *p = e->from; p < e->to; p++) {
        bool spliced = hw_splice_length(p);
        p += spliced ? strcspn(p, "\r\n") : 0;
        if (*p != '\r' && *p != '\n')
            continue;
        if (spliced || e->in_directive)
            g_string_append_c(out, '\\');
        const char *start = p;
        p += p[0] == '\r' && p[1] == '\n';
        append(out, start, p + 1);
    }
}

static const edit *first_at(const GArray *edits, const char *at) {
    guint low = 0, high = edits->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(edits, edit, middle).from < at)
            low = middle + 1;
        else
            high = middle;
    }
    return &g_array_index(edits, edit, low);
}

// Moved text leaves behind the move that fills its own place.
static void render(GString *out, const GArray *edits, const char *from, const char *to,
                   bool is_moved) {
    const char *done = from;
    const edit *end = &g_array_index(edits, edit, edits->len);
    for (const edit *e = first_at(edits, from); e < end && e->from <= to; e++) {
        bool fills_this_place = is_moved && !e->text && e->from == from && e->to == to;
        if (e->from < done || e->to > to || fills_this_place)
            continue;
        append(out, done, e->from);
        if (e->text) {
            g_string_append(out, e->text);
            keep_line_breaks(out, e);
        } else {
            render(out, edits, e->move_from, e->move_to, true);
        }
        done = e->to;
    }
    append(out, done, to);
}

void hw_apply_edits(hw_source *source, GString *out) {
    const char *start = hw_source_start(source), *end = source->text + source->size;
    g_array_sort(source->edits, compare_edits);
    if (source->edits->len)
        render(out, source->edits, start, end, false);
    else
        g_string_append_len(out, start, end - start);
}
