// Each file beside its port, with its findings under their lines.
#include "reports/html.h"

#include "reports/changes.h"

enum {
    CONTEXT_LINES = 2,
    SHOWN_ROWS = 5000,   // of one file, findings included
    SHOWN_STRETCH = 400, // bytes of a line in one piece; the middle of a longer one is left out
    OPEN_LINES = 150,    // a project with no more changed lines than this is shown unfolded
};

typedef struct {
    GString *out;
    const GPtrArray *remarks;
    guint next_remark;
    unsigned rows;
} table;

static const char *character_start(const char *p) {
    for (int i = 0; i < 3 && (*p & 0xC0) == 0x80; i++)
        p--;
    return p;
}

static void append_stretch(GString *out, const char *from, const char *to) {
    if (to - from > SHOWN_STRETCH) {
        hw_html_span(out, from, character_start(from + SHOWN_STRETCH / 2));
        g_string_append(out, "<i>…</i>");
        from = character_start(to - SHOWN_STRETCH / 2);
    }
    hw_html_span(out, from, to);
}

static void append_cell(GString *out, hw_stretch line, const GArray *marks, const char *tag) {
    g_string_append(out, "<td>");
    HW_EACH (hw_stretch, mark, marks) {
        append_stretch(out, line.from, mark->from);
        g_string_append_printf(out, "<%s>", tag);
        append_stretch(out, mark->from, mark->to);
        g_string_append_printf(out, "</%s>", tag);
        line.from = mark->to;
    }
    if (line.from)
        append_stretch(out, line.from, line.to);
    g_string_append(out, "</td>");
}

static void append_line(table *t, const hw_line_pair *pair) {
    g_autoptr(GArray) removed = g_array_new(false, false, sizeof(hw_stretch));
    g_autoptr(GArray) inserted = g_array_new(false, false, sizeof(hw_stretch));
    if (!pair->line) {
        g_string_append(t->out, "<tr class=\"added\"><th>+</th>");
    } else if (!pair->after.from) {
        g_string_append_printf(t->out, "<tr class=\"removed\"><th>%zu</th>", pair->line);
    } else if (hw_is_changed(pair)) {
        g_string_append_printf(t->out, "<tr class=\"changed\"><th>%zu</th>", pair->line);
        hw_compare_words(pair->before, pair->after, removed, inserted);
    } else {
        g_string_append_printf(t->out, "<tr><th>%zu</th>", pair->line);
    }
    append_cell(t->out, pair->before, removed, "del");
    append_cell(t->out, pair->after, inserted, "ins");
    g_string_append(t->out, "</tr>\n");
    t->rows++;
}

static void append_gap(table *t, const char *text) {
    g_string_append_printf(t->out, "<tr class=\"gap\"><td colspan=\"3\">%s</td></tr>\n", text);
}

// The remarks up to that line.
static void append_remarks(table *t, size_t line) {
    for (; t->next_remark < t->remarks->len && t->rows < SHOWN_ROWS; t->next_remark++, t->rows++) {
        const hw_remark *remark = t->remarks->pdata[t->next_remark];
        if (remark->line > line)
            break;
        g_string_append_printf(
            t->out, "<tr data-line=\"%zu\"><th></th><td colspan=\"2\" class=\"note %s\"><b>",
            remark->line, hw_severity_word(remark->severity));
        hw_html_text(t->out, remark->message);
        g_string_append_printf(t->out, "</b> <span class=\"code\">HW%d</span>%s", remark->code,
                               remark->details ? "<pre>" : "<br>");
        hw_html_text(t->out, remark->details ? remark->details : remark->advice);
        g_string_append(t->out, remark->details ? "</pre></td></tr>\n" : "</td></tr>\n");
    }
}

// Which pairs are near a change or a finding.
static bool *choose_lines(const GArray *pairs, const GPtrArray *remarks) {
    bool *shown = g_new0(bool, pairs->len + CONTEXT_LINES);
    for (guint i = 0, next = 0; i < pairs->len; i++) {
        const hw_line_pair *pair = &g_array_index(pairs, hw_line_pair, i);
        bool matters = hw_is_changed(pair);
        for (; next < remarks->len && ((hw_remark *)remarks->pdata[next])->line <= pair->line;
             next++)
            matters |= ((hw_remark *)remarks->pdata[next])->at != NULL;
        for (guint k = i - MIN(i, CONTEXT_LINES); matters && k <= i + CONTEXT_LINES; k++)
            shown[k] = true;
    }
    return shown;
}

static void append_lines(table *t, const hw_source *source) {
    g_autoptr(GArray) pairs = hw_pair_lines(source);
    g_autofree bool *shown = choose_lines(pairs, t->remarks);
    for (guint i = 0; i < pairs->len && t->rows < SHOWN_ROWS; i++) {
        const hw_line_pair *pair = &g_array_index(pairs, hw_line_pair, i);
        if (shown[i] && i && !shown[i - 1])
            append_gap(t, "");
        if (shown[i])
            append_line(t, pair);
        append_remarks(t, pair->line);
    }
}

static void append_table(GString *out, const hw_file_result *file) {
    table t = {.out = out, .remarks = file->remarks};
    g_string_append(out, "<table><thead><tr><th></th><th>CUDA</th><th>HIP</th></tr></thead>\n");
    append_remarks(&t, 0);
    if (file->source->size <= HW_MAX_SOURCE_SIZE)
        append_lines(&t, file->source);
    append_remarks(&t, SIZE_MAX);
    if (t.rows >= SHOWN_ROWS)
        append_gap(&t, "The rest of this file is not shown.");
    g_string_append(out, "</table>");
}

static void append_badge(GString *out, unsigned count, const char *kind) {
    if (!count)
        return;
    g_string_append_printf(out, "<span class=\"badge %s\">", kind);
    hw_html_count(out, count, kind);
    g_string_append(out, "</span>");
}

static void append_file(GString *out, const hw_file_result *file, bool is_open) {
    const char *slash = strrchr(file->name, '/'), *base = slash ? slash + 1 : file->name;
    g_string_append_printf(out, "<details id=\"f%u\" class=\"%s\"%s><summary><span class=\"path\">",
                           file->number, hw_standing_names[hw_standing_of(file)],
                           is_open ? " open" : "");
    hw_html_span(out, file->name, base);
    g_string_append(out, "<b>");
    hw_html_text(out, base);
    g_string_append(out, "</b></span>");
    append_badge(out, file->errors, "error");
    append_badge(out, file->warnings, "warning");
    if (file->includes_errors)
        g_string_append(out, "<span class=\"badge\">includes errors</span>");
    g_string_append(out, "<span class=\"aside\">");
    hw_html_count(out, file->changed_lines, "line");
    g_string_append(out, "</span></summary><noscript>");
    append_table(out, file);
    g_string_append(out, "</noscript></details>\n");
}

// The most errors first, then the most warnings, then as they were found.
static int compare_files(const void *first, const void *second) {
    const hw_file_result *a = *(void *const *)first, *b = *(void *const *)second;
    return (int)(a->errors != b->errors ? b->errors - a->errors : b->warnings - a->warnings);
}

void hw_html_files(GString *out, const hw_results *results) {
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (guint i = 0; i < results->files->len; i++)
        if (hw_standing_of(results->files->pdata[i]) != HW_UNCHANGED)
            g_ptr_array_add(files, results->files->pdata[i]);
    if (!files->len)
        return;
    g_ptr_array_sort(files, compare_files);
    bool is_small = results->changed_lines + results->remarks->len <= OPEN_LINES;
    g_string_append(out, "<div class=\"heading\"><h2>File by file</h2><input type=\"search\" "
                         "placeholder=\"Filter by path\" aria-label=\"Filter by path\" hidden>"
                         "</div>\n<section class=\"card files\">\n");
    for (guint i = 0; i < files->len; i++)
        append_file(out, files->pdata[i], is_small);
    g_string_append(out, "</section>\n");
}
