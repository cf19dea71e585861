// Each file beside its port, with its findings under their lines.
#include "hipify/reports/html.h"

#include "hipify/reports/changes.h"

enum {
    CONTEXT_LINES = 2,
    SHOWN_ROWS = 5000,   // of one file, findings included
    SHOWN_ADDED = 12,    // lines; only embedded support code has more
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

static void append_cell(GString *out, hw_span line, const GArray *marks, const char *tag) {
    g_string_append(out, "<td>");
    HW_EACH (hw_span, mark, marks) {
        append_stretch(out, line.from, mark->from);
        g_string_append_printf(out, "<%s>", tag);
        append_stretch(out, mark->from, mark->to);
        g_string_append_printf(out, "</%s>", tag);
        line.from = mark->to;
    }
    append_stretch(out, line.from, line.to);
    g_string_append(out, "</td>");
}

static void append_line(table *t, size_t number, hw_span before, hw_span after) {
    g_autoptr(GArray) removed = g_array_new(false, false, sizeof(hw_span));
    g_autoptr(GArray) inserted = g_array_new(false, false, sizeof(hw_span));
    bool changed = !hw_same_span(before, after);
    if (changed)
        hw_compare_words(before, after, removed, inserted);
    g_string_append_printf(t->out, "<tr%s><th>%zu</th>", changed ? " class=\"changed\"" : "",
                           number);
    append_cell(t->out, before, removed, "del");
    append_cell(t->out, after, inserted, "ins");
    g_string_append(t->out, "</tr>\n");
    t->rows++;
}

static void append_gap(table *t, const char *text) {
    g_string_append_printf(t->out, "<tr class=\"gap\"><td colspan=\"3\">%s</td></tr>\n", text);
}

static void append_added(table *t, const hw_lines *lines) {
    if (lines->added > SHOWN_ADDED) {
        append_gap(t, "The port starts with the support code that it needs.");
        return;
    }
    for (guint i = 0; i < lines->added; i++) {
        hw_span line = g_array_index(lines->after, hw_span, i);
        g_string_append(t->out, "<tr class=\"added\"><th>+</th><td></td><td>");
        append_stretch(t->out, line.from, line.to);
        g_string_append(t->out, "</td></tr>\n");
    }
}

// The remarks up to that line.
static void append_remarks(table *t, size_t line) {
    for (; t->next_remark < t->remarks->len && t->rows < SHOWN_ROWS; t->next_remark++, t->rows++) {
        const hw_remark *remark = t->remarks->pdata[t->next_remark];
        if (remark->line > line)
            break;
        g_string_append_printf(
            t->out, "<tr data-line=\"%zu\"><th></th><td colspan=\"2\" class=\"note %s\"><b>",
            remark->line, hw_html_severity(remark->severity));
        hw_html_text(t->out, remark->message);
        g_string_append_printf(t->out, "</b> <span class=\"code\">HW%d</span>%s", remark->code,
                               remark->details ? "<pre>" : "<br>");
        hw_html_text(t->out, remark->details ? remark->details : remark->advice);
        g_string_append(t->out, remark->details ? "</pre></td></tr>\n" : "</td></tr>\n");
    }
}

static void show_around(bool *shown, size_t count, size_t index) {
    for (size_t i = index - MIN(index, CONTEXT_LINES); i <= index + CONTEXT_LINES && i < count; i++)
        shown[i] = true;
}

static void append_lines(table *t, const hw_source *source) {
    g_auto(hw_lines) lines = hw_pair_lines(source);
    const hw_span *before = (hw_span *)lines.before->data;
    const hw_span *after = (hw_span *)lines.after->data + lines.added;
    // What follows the last line end is a line only if there is something in it.
    size_t count = lines.before->len;
    count -= before[count - 1].from == before[count - 1].to;
    g_autofree bool *shown = g_new0(bool, count + 1);
    for (size_t i = 0; i < count; i++)
        if (!hw_same_span(before[i], after[i]))
            show_around(shown, count, i);
    for (guint i = 0; i < t->remarks->len; i++)
        if (((hw_remark *)t->remarks->pdata[i])->at)
            show_around(shown, count, ((hw_remark *)t->remarks->pdata[i])->line - 1);
    append_added(t, &lines);
    for (size_t i = 0; i < count && t->rows < SHOWN_ROWS; i++) {
        if (shown[i] && i && !shown[i - 1])
            append_gap(t, "");
        if (shown[i])
            append_line(t, i + 1, before[i], after[i]);
        append_remarks(t, i + 1);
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
