#include "reports/changes.h"

#include "patches/git.h"

// Where either line has more words than this between its first and its last difference, all of
// that counts as one change.
enum { MAX_WORDS = 160 };

typedef struct {
    GArray *before, *after; // lines, as hw_stretch
    guint next_before, next_after;
    GArray *pairs;
} pairing;

static GArray *split_lines(const char *text, size_t size) {
    GArray *lines = g_array_new(false, false, sizeof(hw_stretch));
    const char *end = text + size;
    for (const char *from = hw_cursor_of(text, size).at, *to; from < end; from = to + 1) {
        for (to = from; to < end && *to != '\n' && *to != '\r';)
            to++;
        g_array_append_val(lines, ((hw_stretch){from, to}));
        to += to[0] == '\r' && to[1] == '\n';
    }
    return lines;
}

static bool same_text(hw_stretch a, hw_stretch b) {
    return a.to - a.from == b.to - b.from && memcmp(a.from, b.from, a.to - a.from) == 0;
}

// Pairs the lines off, up to those two.
static void pair_until(pairing *p, guint before, guint after) {
    while (p->next_before < before || p->next_after < after) {
        hw_line_pair pair = {0};
        if (p->next_before < before) {
            pair.before = g_array_index(p->before, hw_stretch, p->next_before);
            pair.line = ++p->next_before;
        }
        if (p->next_after < after)
            pair.after = g_array_index(p->after, hw_stretch, p->next_after++);
        g_array_append_val(p->pairs, pair);
    }
}

// The lines that the translator has put first end in `#line 1`.
static void take_prologue(pairing *p, const hw_source *source) {
    static const char last[] = "#line 1";
    for (guint i = 0; (source->needs_runtime || source->support) && i < p->after->len; i++)
        if (same_text(g_array_index(p->after, hw_stretch, i),
                      (hw_stretch){last, strchr(last, 0)})) {
            pair_until(p, 0, source->way_to_root ? i + 1 : 0);
            g_array_remove_range(p->after, 0, i + 1);
            p->next_after = 0;
            return;
        }
}

static GString *join_lines(const GArray *lines) {
    GString *text = g_string_new(NULL);
    HW_EACH (hw_stretch, line, lines)
        g_string_append_c(g_string_append_len(text, line->from, line->to - line->from), '\n');
    return text;
}

static void take_differences(pairing *p) {
    g_autoptr(GString) before = join_lines(p->before);
    g_autoptr(GString) after = join_lines(p->after);
    g_autoptr(GArray) differences =
        hw_differences(hw_span_of_string(before), hw_span_of_string(after));
    HW_EACH (hw_difference, difference, differences) {
        pair_until(p, difference->from, difference->new_from);
        pair_until(p, difference->to, difference->new_to);
    }
}

// The translator keeps every line's number, so only a port that was patched needs a diff.
GArray *hw_pair_lines(const hw_source *source) {
    g_autoptr(GArray) before = split_lines(source->text, source->size);
    g_autoptr(GArray) after =
        source->port ? split_lines(source->port->str, source->port->len) : g_array_copy(before);
    pairing p = {before, after, .pairs = g_array_new(false, false, sizeof(hw_line_pair))};
    take_prologue(&p, source);
    if (before->len != after->len)
        take_differences(&p);
    pair_until(&p, before->len, after->len);
    return p.pairs;
}

bool hw_is_changed(const hw_line_pair *pair) {
    return !pair->before.from || !pair->after.from || !same_text(pair->before, pair->after);
}

unsigned hw_count_changed_lines(const hw_source *source) {
    if (!source->port)
        return 0;
    g_autoptr(GArray) pairs = hw_pair_lines(source);
    unsigned count = 0;
    HW_EACH (hw_line_pair, pair, pairs)
        count += hw_is_changed(pair);
    return count;
}

static bool is_letter(char c) {
    return g_ascii_isalnum(c) || c == '_' || c & 0x80;
}

// Takes off the whole words that both lines start with, and those that both end with.
static void trim(hw_stretch *a, hw_stretch *b) {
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
static int split_words(hw_stretch line, hw_stretch words[MAX_WORDS]) {
    int count = 0;
    for (const char *from = line.from, *to; from < line.to; from = to) {
        for (to = from + 1; to < line.to && is_letter(*from) && is_letter(*to);)
            to++;
        if (count == MAX_WORDS)
            return -1;
        words[count++] = (hw_stretch){from, to};
    }
    return count;
}

// A change runs on over a single character, so that it does not fall into crumbs.
static void mark(GArray *marks, hw_stretch word) {
    hw_stretch *last = marks->len ? &g_array_index(marks, hw_stretch, marks->len - 1) : NULL;
    if (last && word.from - last->to <= 1)
        last->to = word.to;
    else if (word.from < word.to)
        g_array_append_val(marks, word);
}

void hw_compare_words(hw_stretch before, hw_stretch after, GArray *removed, GArray *inserted) {
    hw_stretch a[MAX_WORDS], b[MAX_WORDS];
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
            common[i][k] = i == n || k == m        ? 0
                           : same_text(a[i], b[k]) ? common[i + 1][k + 1] + 1
                                                   : MAX(common[i + 1][k], common[i][k + 1]);
    for (int i = 0, k = 0; i < n || k < m;)
        if (i < n && k < m && same_text(a[i], b[k]))
            i++, k++;
        else if (k == m || (i < n && common[i + 1][k] >= common[i][k + 1]))
            mark(removed, a[i++]);
        else
            mark(inserted, b[k++]);
}
