#include "reports/html.h"

static bool is_invisible(gunichar c) {
    return c != '\t' && c != '\n' &&
           (g_unichar_iscntrl(c) || g_unichar_type(c) == G_UNICODE_FORMAT);
}

void hw_html_span(GString *out, const char *from, const char *to) {
    g_autofree char *valid = g_utf8_make_valid(from, to - from);
    for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        if (c == '<' || c == '>' || c == '&')
            g_string_append(out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
        else if (g_ascii_isprint(*p))
            g_string_append_c(out, *p);
        else
            g_string_append_unichar(out, is_invisible(c) ? 0xFFFD : c);
    }
}

void hw_html_text(GString *out, const char *text) {
    hw_html_span(out, text, strchr(text, '\0'));
}

void hw_html_prose(GString *out, const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, "`", -1);
    for (int i = 0; parts[i]; i++) {
        g_string_append(out, i % 2 ? "<code>" : "");
        hw_html_text(out, parts[i]);
        g_string_append(out, i % 2 ? "</code>" : "");
    }
}

void hw_html_number(GString *out, size_t number) {
    if (number >= 1000)
        hw_html_number(out, number / 1000);
    g_string_append_printf(out, number >= 1000 ? ",%03zu" : "%zu", number % 1000);
}

void hw_html_count(GString *out, size_t count, const char *noun) {
    hw_html_number(out, count);
    g_string_append_printf(out, " %s%s", noun, count == 1 ? "" : "s");
}
