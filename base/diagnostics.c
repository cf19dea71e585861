#include "base/diagnostics.h"

#include <string.h>

const hw_diagnostic hw_diagnostics[] = {
#define HW_DIAGNOSTIC(number, name, title, explanation) {number, title, explanation},
#include "base/diagnostics.def"
#undef HW_DIAGNOSTIC
};
const size_t hw_diagnostic_count = G_N_ELEMENTS(hw_diagnostics);

const hw_diagnostic *hw_diagnostic_of(hw_code code) {
    const hw_diagnostic *row = hw_diagnostics;
    while (row->code != (int)code)
        row++;
    return row;
}

// How much of a long line is shown on either side of the caret.
enum { CONTEXT = 100 };

static void clear_finding(void *data) {
    hw_finding *finding = data;
    g_free(finding->message);
    g_free(finding->advice);
}

GArray *hw_findings_new(void) {
    GArray *findings = g_array_new(false, false, sizeof(hw_finding));
    g_array_set_clear_func(findings, clear_finding);
    return findings;
}

// Appends users' text so that it cannot steer a terminal. Returns the columns that it takes.
static int append_printable(GString *out, const char *text, size_t length) {
    g_autofree char *valid = g_utf8_make_valid(text, (gssize)length);
    int columns = 0;
    for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        g_string_append_unichar(out, g_unichar_iscntrl(c) ? ' ' : c);
        columns += g_unichar_iswide(c) ? 2 : 1;
    }
    return columns;
}

hw_cursor hw_cursor_of(const char *text, size_t size) {
    const char *start = g_str_has_prefix(text, "\xEF\xBB\xBF") ? text + 3 : text;
    return (hw_cursor){start, start, text + size, 1};
}

void hw_cursor_advance(hw_cursor *cursor, const char *at) {
    for (; cursor->at < at; cursor->at++)
        if (*cursor->at == '\n' || (*cursor->at == '\r' && cursor->at[1] != '\n')) {
            cursor->line++;
            cursor->line_start = cursor->at + 1;
        }
}

static bool is_inside_character(const char *p) {
    return (*p & 0xC0) == 0x80;
}

void hw_cursor_excerpt(const hw_cursor *cursor, const char **from, const char **to) {
    const char *at = cursor->at;
    *from = at - cursor->line_start > CONTEXT ? at - CONTEXT : cursor->line_start;
    while (*from > cursor->line_start && *from < at && is_inside_character(*from))
        ++*from;
    for (*to = at; *to < cursor->end && **to != '\n' && **to != '\r'; ++*to)
        if (*to - at >= CONTEXT + (is_inside_character(*to) ? 3 : 0))
            break;
}

static void append_excerpt(GString *out, const hw_finding *finding, const hw_cursor *cursor) {
    const char *at = cursor->at, *from, *to;
    hw_cursor_excerpt(cursor, &from, &to);
    g_string_append_printf(out, "%6zu | ", cursor->line);
    int indent = append_printable(out, from, at - from);
    append_printable(out, at, to - at);
    g_string_append_printf(out, "\n%6s | %*s^", "", indent, "");
    for (size_t i = 1; i < finding->length && at + i < to; i++)
        g_string_append_c(out, '~');
    g_string_append_c(out, '\n');
}

static void append_message(GString *out, hw_severity severity, const char *message, hw_code code) {
    g_string_append(out, severity == HW_ERROR ? ": error: " : ": warning: ");
    append_printable(out, message, strlen(message));
    g_string_append_printf(out, " [HW%d]\n", code);
}

static void append_advice(GString *out, const char *advice) {
    g_string_append(out, "       = ");
    append_printable(out, advice, strlen(advice));
    g_string_append_c(out, '\n');
}

void hw_findings_format(GString *out, const GArray *findings, const char *file, const char *text,
                        size_t size) {
    hw_cursor cursor = hw_cursor_of(text, size);
    for (guint i = 0; i < findings->len; i++) {
        const hw_finding *finding = &g_array_index(findings, hw_finding, i);
        hw_cursor_advance(&cursor, text + finding->offset);
        append_printable(out, file, strlen(file));
        g_string_append_printf(out, ":%zu:%td", cursor.line, cursor.at - cursor.line_start + 1);
        append_message(out, finding->severity, finding->message, finding->code);
        if (finding->length)
            append_excerpt(out, finding, &cursor);
        append_advice(out, finding->advice);
    }
}

void hw_file_finding_format(GString *out, const char *file, hw_severity severity, hw_code code,
                            const char *message, const char *advice) {
    append_printable(out, file, strlen(file));
    append_message(out, severity, message, code);
    append_advice(out, advice);
}
