// A verification as text, JSON and JUnit XML.
#include "verify/verify.h"

#include <jansson.h>
#include <stdlib.h>

#define EACH_DECIDED(device, verification)                                                         \
    for (hw_device device = HW_WAVE64; device < HW_DEVICE_COUNT; device++)                         \
        if ((verification)->ports[device].verdict != HW_UNDECIDED)

static const char xml_head[] = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
static const char *const verdict_names[] = {"", "agrees", "differs", "not verified"};

static const char *name_of(const hw_verification *verification, hw_device device) {
    return verification->name_of_port ?: hw_device_names[device];
}

static void append_count(GString *text, const char *before, uint64_t count, const char *after) {
    if (count)
        g_string_append_printf(text, "%s%" G_GUINT64_FORMAT " %s", before, count, after);
}

static void append_coverage(GString *text, const hw_port_result *port) {
    const hw_coverage *c = &port->coverage;
    g_string_append_printf(text,
                           "%" G_GUINT64_FORMAT " launch%s, %" G_GUINT64_FORMAT
                           " cop%s to the host, %" G_GUINT64_FORMAT " bytes compared",
                           port->launches, port->launches == 1 ? "" : "es", port->copies,
                           port->copies == 1 ? "y" : "ies", c->compared);
    append_count(text, " (", c->inexact, "within tolerance)");
    append_count(text, ", ", c->pointers, "of pointers");
    append_count(text, ", ", c->varying, "in an order of the port's own");
    append_count(text, "; skipped ", c->unwritten, "of padding or never written");
    append_count(text, c->unwritten ? ", " : "; skipped ", c->from_host, "as the host left them");
}

static char *summary_of(const hw_verification *verification, hw_device device) {
    const hw_port_result *port = &verification->ports[device];
    GString *text = g_string_new(port->message);
    if (port->verdict == HW_AGREES)
        append_coverage(text, port);
    if (port->outcome)
        g_string_append_printf(text, "; the original %s, the port %s",
                               verification->ports[HW_CUDA].outcome, port->outcome);
    return g_string_free(text, false);
}

char *hw_report_as_text(const hw_verification *verification) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < verification->notes->len; i++)
        g_string_append_printf(text, "note: %s\n", (char *)verification->notes->pdata[i]);
    EACH_DECIDED (device, verification) {
        const hw_port_result *port = &verification->ports[device];
        g_autofree char *summary = summary_of(verification, device);
        if (port->place)
            g_string_append_printf(text, "%s: ", port->place);
        g_string_append_printf(text, "%s: %s: %s\n", name_of(verification, device),
                               verdict_names[port->verdict], summary);
    }
    return g_string_free(text, false);
}

static json_t *difference_as_json(const hw_port_result *port) {
    return json_pack("{so* ss* ss* ss* so* ss* ss* ss*}", "launch",
                     port->launch ? json_integer((json_int_t)port->launch) : NULL, "kernel",
                     port->kernel, "place", port->place, "buffer", port->buffer, "element",
                     port->type ? json_integer((json_int_t)port->element) : NULL, "type",
                     port->type, "original", port->expected, "port", port->found);
}

static json_t *port_as_json(const hw_verification *verification, hw_device which) {
    const hw_port_result *port = &verification->ports[which];
    const char *device = name_of(verification, which);
    const hw_coverage *c = &port->coverage;
    json_t *bytes =
        json_pack("{sI sI sI sI sI sI}", "compared", (json_int_t)c->compared, "within_tolerance",
                  (json_int_t)c->inexact, "pointers", (json_int_t)c->pointers, "unwritten",
                  (json_int_t)c->unwritten, "from_host", (json_int_t)c->from_host, "varying",
                  (json_int_t)c->varying);
    return json_pack(
        "{ss ss ss* ss* so* sI sI so}", "device", device, "verdict", verdict_names[port->verdict],
        "message", port->message, "outcome", port->outcome, "difference",
        port->verdict == HW_DIFFERS ? difference_as_json(port) : NULL, "launches",
        (json_int_t)port->launches, "copies", (json_int_t)port->copies, "bytes", bytes);
}

// Takes `report`.
static char *dump(json_t *report) {
    char *dumped = json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    char *text = g_strconcat(dumped, "\n", NULL);
    free(dumped);
    json_decref(report);
    return text;
}

char *hw_report_as_json(const hw_verification *verification, const char *program) {
    json_t *ports = json_array(), *notes = json_array();
    json_t *tolerance = json_pack("{sf}", "absolute", verification->tolerance.absolute);
    for (hw_real real = 0; real < HW_REAL_COUNT; real++)
        json_object_set_new(tolerance, hw_real_names[real],
                            json_real(verification->tolerance.relative[real]));
    for (guint i = 0; i < verification->notes->len; i++)
        json_array_append_new(notes, json_string(verification->notes->pdata[i]));
    EACH_DECIDED (device, verification)
        json_array_append_new(ports, port_as_json(verification, device));
    g_autofree char *name = g_utf8_make_valid(program, -1);
    json_t *report =
        json_pack("{si ss so ss* so so}", "version", 1, "program", name, "tolerance", tolerance,
                  "outcome", verification->ports[HW_CUDA].outcome, "ports", ports, "notes", notes);
    return dump(report);
}

char *hw_suite_as_json(const GPtrArray *reports) {
    json_t *programs = json_array();
    for (guint i = 0; i < reports->len; i++)
        json_array_append_new(programs, json_loads(reports->pdata[i], 0, NULL));
    return dump(json_pack("{si so}", "version", 1, "programs", programs));
}

// XML cannot hold most control characters, even escaped.
static char *as_xml(const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    for (char *at = valid; *at; at++)
        if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t')
            *at = '?';
    return g_markup_escape_text(valid, -1);
}

static void append_case(GString *xml, const char *program, const hw_verification *verification,
                        hw_device device) {
    const hw_port_result *port = &verification->ports[device];
    g_autofree char *plain = summary_of(verification, device), *summary = as_xml(plain);
    g_autofree char *name = as_xml(name_of(verification, device));
    const char *tag = port->verdict == HW_DIFFERS ? "failure" : "error";
    g_string_append_printf(xml, "  <testcase classname=\"%s\" name=\"%s\">\n", program, name);
    if (port->verdict == HW_AGREES && g_strcmp0(port->outcome, "skipped") == 0)
        g_string_append(xml, "    <skipped/>\n");
    else if (port->verdict == HW_AGREES)
        g_string_append_printf(xml, "    <system-out>%s</system-out>\n", summary);
    else
        g_string_append_printf(xml, "    <%s message=\"%s\">%s</%s>\n", tag,
                               verdict_names[port->verdict], summary, tag);
    g_string_append(xml, "  </testcase>\n");
}

char *hw_report_as_junit(const hw_verification *verification, const char *program) {
    unsigned counts[HW_NOT_VERIFIED + 1] = {0};
    EACH_DECIDED (device, verification)
        counts[verification->ports[device].verdict]++;
    g_autofree char *name = as_xml(program);
    GString *xml = g_string_new(xml_head);
    g_string_append_printf(
        xml, "<testsuite name=\"hipwright verify\" tests=\"%u\" failures=\"%u\" errors=\"%u\">\n",
        counts[HW_AGREES] + counts[HW_DIFFERS] + counts[HW_NOT_VERIFIED], counts[HW_DIFFERS],
        counts[HW_NOT_VERIFIED]);
    EACH_DECIDED (device, verification)
        append_case(xml, name, verification, device);
    g_string_append(xml, "  <system-out>");
    for (guint i = 0; i < verification->notes->len; i++) {
        g_autofree char *escaped = as_xml(verification->notes->pdata[i]);
        g_string_append_printf(xml, "note: %s\n", escaped);
    }
    return g_string_free(g_string_append(xml, "</system-out>\n</testsuite>\n"), false);
}

char *hw_suite_as_junit(const GPtrArray *reports) {
    GString *xml = g_string_append(g_string_new(xml_head), "<testsuites>\n");
    for (guint i = 0; i < reports->len; i++)
        g_string_append(xml, (char *)reports->pdata[i] + sizeof xml_head - 1);
    return g_string_free(g_string_append(xml, "</testsuites>\n"), false);
}
