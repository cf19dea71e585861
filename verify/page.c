// Verdicts as one HTML page that needs no other file.
#include "verify/verify.h"

#include <jansson.h>

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"generator\" content=\"hipwright\">\n<title>hipwright verify</title>\n<style>\n"
    ":root { color-scheme: light dark; font: 15px system-ui, sans-serif }\n"
    "table { border-collapse: collapse }\n"
    "th, td { padding: .3em .7em; border-top: 1px solid #8884; text-align: left; vertical-align: "
    "top }\n"
    "td { white-space: pre-wrap }\n"
    ".a { background: #2a52 } .d { background: #d334 } .n { background: #da04 }\n"
    "</style>\n<h1>hipwright verify</h1>\n";

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key)) ?: "";
}

static void append_row(GString *rows, const json_t *report, const json_t *port) {
    g_autoptr(GString) details =
        g_string_new(text_of(json_object_get(port, "difference"), "place"));
    g_string_append_printf(details, "%s%s", details->len ? ": " : "", text_of(port, "message"));
    if (!details->len)
        g_string_printf(
            details, "launches: %lld; bytes compared: %lld",
            json_integer_value(json_object_get(port, "launches")),
            json_integer_value(json_object_get(json_object_get(port, "bytes"), "compared")));
    size_t i;
    const json_t *note;
    json_array_foreach(json_object_get(report, "notes"), i, note)
        g_string_append_printf(details, "\nnote: %s", json_string_value(note));
    g_autofree char *row = g_markup_printf_escaped(
        "<tr><td>%s<td>%s<td class=\"%.1s\">%s<td>%s<td>%s<td>%s\n", text_of(report, "program"),
        text_of(port, "device"), text_of(port, "verdict"), text_of(port, "verdict"),
        text_of(report, "outcome"), text_of(port, "outcome"), details->str);
    g_string_append(rows, row);
}

char *hw_suite_as_html(const GPtrArray *reports) {
    g_autoptr(GString) agreeing = g_string_new(NULL), others = g_string_new(NULL);
    unsigned count = 0;
    for (guint i = 0; i < reports->len; i++) {
        json_auto_t *report = json_loads(reports->pdata[i], 0, NULL);
        size_t before = others->len, j;
        const json_t *port;
        json_array_foreach(json_object_get(report, "ports"), j, port) append_row(
            g_str_equal(text_of(port, "verdict"), "agrees") ? agreeing : others, report, port);
        count += others->len == before;
    }
    return g_strdup_printf("%s<p>%u of %u tests agree.\n<table>\n<tr><th>Test<th>Device<th>Verdict"
                           "<th>The original<th>The port<th>Details\n%s%s</table>\n",
                           head, count, reports->len, others->str, agreeing->str);
}
