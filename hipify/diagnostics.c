#include "hipify/diagnostics.h"

#include <string.h>

const hw_diagnostic hw_diagnostics[] = {
#define HW_DIAGNOSTIC(number, name, title, explanation) {number, title, explanation},
#include "hipify/diagnostics.def"
#undef HW_DIAGNOSTIC
};
const size_t hw_diagnostic_count = G_N_ELEMENTS(hw_diagnostics);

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

static void append_excerpt(GString *out, const hw_finding *finding, size_t line, const char *start,
                           const char *at, const char *end) {
    const char *from = at - start > CONTEXT ? at - CONTEXT : start;
    const char *to = at;
    while (to < end && to - at < CONTEXT && *to != '\n' && *to != '\r')
        to++;
    g_string_append_printf(out, "%6zu | ", line);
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

void hw_findings_format(GString *out, const GArray *findings, const char *file, const char *text,
                        size_t size) {
    const char *end = text + size;
    const char *start = g_str_has_prefix(text, "\xEF\xBB\xBF") ? text + 3 : text;
    const char *counted = start;
    size_t line = 1;
    for (guint i = 0; i < findings->len; i++) {
        const hw_finding *finding = &g_array_index(findings, hw_finding, i);
        const char *at = MAX(text + finding->offset, start);
        for (; counted < at; counted++)
            if (*counted == '\n' || (*counted == '\r' && counted[1] != '\n')) {
                line++;
                start = counted + 1;
            }
        append_printable(out, file, strlen(file));
        g_string_append_printf(out, ":%zu:%td", line, at - start + 1);
        append_message(out, finding->severity, finding->message, finding->code);
        if (finding->length)
            append_excerpt(out, finding, line, start, at, end);
        g_string_append_printf(out, "%6s = %s\n", "", finding->advice);
    }
}

void hw_file_finding_format(GString *out, const char *file, hw_code code, const char *message,
                            const char *advice) {
    append_printable(out, file, strlen(file));
    append_message(out, HW_ERROR, message, code);
    g_string_append_printf(out, "%6s = %s\n", "", advice);
}
