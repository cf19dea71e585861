#include "hipify/reports/changes.h"

// Where either line has more words than this between its first and its last difference, all of
// that counts as one change.
enum { MAX_WORDS = 160 };

static GArray *split_lines(const char *text, size_t size) {
    GArray *lines = g_array_new(false, false, sizeof(hw_span));
    const char *end = text + size;
    for (const char *from = hw_cursor_of(text, size).at, *to; from <= end; from = to + 1) {
        for (to = from; to < end && *to != '\n' && *to != '\r';)
            to++;
        g_array_append_val(lines, ((hw_span){from, to}));
        to += to[0] == '\r' && to[1] == '\n';
    }
    return lines;
}

hw_lines hw_pair_lines(const hw_source *source) {
    GArray *before = split_lines(source->text, source->size);
    GArray *after =
        source->port ? split_lines(source->port->str, source->port->len) : g_array_ref(before);
    while (after->len < before->len)
        g_array_append_val(after, ((hw_span){"", ""}));
    return (hw_lines){before, after, after->len - before->len};
}

void hw_lines_clear(hw_lines *lines) {
    g_array_unref(lines->before);
    g_array_unref(lines->after);
}

bool hw_same_span(hw_span a, hw_span b) {
    return a.to - a.from == b.to - b.from && memcmp(a.from, b.from, a.to - a.from) == 0;
}

unsigned hw_count_changed_lines(const hw_source *source) {
    if (!source->port)
        return 0;
    g_auto(hw_lines) lines = hw_pair_lines(source);
    // Support code that is embedded in a port is no change to the program.
    unsigned count = source->way_to_root ? lines.added : 0;
    for (guint i = 0; i < lines.before->len; i++)
        count += !hw_same_span(g_array_index(lines.before, hw_span, i),
                               g_array_index(lines.after, hw_span, lines.added + i));
    return count;
}

static bool is_letter(char c) {
    return g_ascii_isalnum(c) || c == '_' || c & 0x80;
}

// Takes off the whole words that both lines start with, and those that both end with.
static void trim(hw_span *a, hw_span *b) {
    const char *start = a->from, *end = a->to;
    while (a->from < a->to && b->from < b->to && *a->from == *b->from)
        a->from++, b->from++;
    while (a->from > start && is_letter(a->from[-1]))
        a->from--, b->from--;
    while (a->from < a->to && b->from < b->to && a->to[-1] == b->to[-1])
        a->to--, b->to--;
    while (a->to < end && is_letter(*a->to))
        a->to++, b->to++;
}

// Returns how many there are, or -1 for too many.
static int split_words(hw_span line, hw_span words[MAX_WORDS]) {
    int count = 0;
    for (const char *from = line.from, *to; from < line.to; from = to) {
        for (to = from + 1; to < line.to && is_letter(*from) && is_letter(*to);)
            to++;
        if (count == MAX_WORDS)
            return -1;
        words[count++] = (hw_span){from, to};
    }
    return count;
}

// A change runs on over a single character, so that it does not fall into crumbs.
static void mark(GArray *marks, hw_span word) {
    hw_span *last = marks->len ? &g_array_index(marks, hw_span, marks->len - 1) : NULL;
    if (last && word.from - last->to <= 1)
        last->to = word.to;
    else if (word.from < word.to)
        g_array_append_val(marks, word);
}

void hw_compare_words(hw_span before, hw_span after, GArray *removed, GArray *inserted) {
    hw_span a[MAX_WORDS], b[MAX_WORDS];
    trim(&before, &after);
    int n = split_words(before, a), m = split_words(after, b);
    if (n < 0 || m < 0) {
        mark(removed, before);
        mark(inserted, after);
        return;
    }
    // common[i][k]: the most words that a from i on and b from k on share, in order.
    uint8_t common[MAX_WORDS + 1][MAX_WORDS + 1];
    for (int i = n; i >= 0; i--)
        for (int k = m; k >= 0; k--)
            common[i][k] = i == n || k == m           ? 0
                           : hw_same_span(a[i], b[k]) ? common[i + 1][k + 1] + 1
                                                      : MAX(common[i + 1][k], common[i][k + 1]);
    for (int i = 0, k = 0; i < n || k < m;)
        if (i < n && k < m && hw_same_span(a[i], b[k]))
            i++, k++;
        else if (k == m || (i < n && common[i + 1][k] >= common[i][k + 1]))
            mark(removed, a[i++]);
        else
            mark(inserted, b[k++]);
}
