// The report for code review and editors: SARIF 2.1.0.
#include "reports/formats.h"

#include "reports/json_text.h"

static const char schema[] =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

// A single brace would start a placeholder.
static json_t *message(const char *text) {
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (; *text; text++) {
        if (*text == '{' || *text == '}')
            g_string_append_c(escaped, *text);
        g_string_append_c(escaped, *text);
    }
    return json_pack("{s:o}", "text", hw_json_text(escaped->str));
}

// Ends in a slash.
static char *folder_of_run(const hw_results *results) {
    return g_build_filename(results->folder, "/", NULL);
}

static json_t *uri(const char *scheme, const char *path) {
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    return json_sprintf("%s%s", scheme, escaped);
}

// Relative where it can be, which is how services match a finding with a checkout.
static json_t *artifact(const hw_results *results, const char *path) {
    g_autofree char *root = folder_of_run(results);
    g_autofree char *whole = g_canonicalize_filename(path, root);
    if (!g_str_has_prefix(whole, root))
        return json_pack("{s:o}", "uri", uri("file://", whole));
    return json_pack("{s:o, s:s}", "uri", uri("", whole + strlen(root)), "uriBaseId", "SRCROOT");
}

static json_t *region(const hw_remark *remark) {
    if (!remark->line)
        return NULL;
    json_int_t line = (json_int_t)remark->line, start = (json_int_t)remark->character;
    if (!remark->at)
        return json_pack("{s:I}", "startLine", line);
    return json_pack("{s:I, s:I, s:I, s:{s:o}}", "startLine", line, "startColumn", start,
                     "endColumn",
                     start + (json_int_t)hw_count_characters(remark->at, remark->after), "snippet",
                     "text", hw_json_span(remark->at, remark->after));
}

static json_t *result(const hw_results *results, const hw_remark *remark) {
    g_autofree char *text =
        g_strconcat(remark->message, ": ", remark->details ? "\n" : remark->advice,
                    remark->details ? remark->details : "", NULL);
    return json_pack("{s:o, s:i, s:s, s:o, s:[{s:{s:o, s:o*}}]}", "ruleId",
                     hw_json_code(remark->code), "ruleIndex",
                     (int)(hw_diagnostic_of(remark->code) - hw_diagnostics), "level",
                     hw_severity_word(remark->severity), "message", message(text), "locations",
                     "physicalLocation", "artifactLocation", artifact(results, remark->path),
                     "region", region(remark));
}

static json_t *driver(const hw_results *results) {
    json_t *rules = json_array();
    for (const hw_diagnostic *d = hw_diagnostics; d < hw_diagnostics + hw_diagnostic_count; d++)
        json_array_append_new(rules,
                              json_pack("{s:o, s:o, s:o, s:o}", "id", hw_json_code(d->code),
                                        "shortDescription", message(d->title), "fullDescription",
                                        message(d->explanation), "help", message(d->explanation)));
    return json_pack("{s:s, s:s, s:o}", "name", "hipwright", "version", results->version, "rules",
                     rules);
}

static json_t *notification(const char *level, const char *text) {
    return json_pack("{s:s, s:o}", "level", level, "message", message(text));
}

static json_t *invocation(const hw_results *results) {
    json_t *notifications = json_array();
    for (guint i = 0; i < results->failures->len; i++)
        json_array_append_new(notifications, notification("error", results->failures->pdata[i]));
    HW_EACH (hw_omission, omission, results->left_out)
        json_array_append_new(notifications, notification("note", omission->message));
    return json_pack("{s:b, s:o}", "executionSuccessful", !results->failures->len,
                     "toolExecutionNotifications", notifications);
}

void hw_write_sarif(GString *out, const hw_results *results) {
    g_autofree char *root = folder_of_run(results);
    json_t *run =
        json_pack("{s:{s:o}, s:[o], s:{s:{s:o}}, s:s, s:[sss], s:[]}", "tool", "driver",
                  driver(results), "invocations", invocation(results), "originalUriBaseIds",
                  "SRCROOT", "uri", uri("file://", root), "columnKind", "unicodeCodePoints",
                  "newlineSequences", "\r\n", "\n", "\r", "results");
    json_t *top =
        json_pack("{s:s, s:s, s:[o]}", "$schema", schema, "version", "2.1.0", "runs", run);
    hw_append_json(out, top, results, result);
}
