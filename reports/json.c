// The report for scripts. Keys may be added; anything else takes a new FORMAT_VERSION.
#include "reports/formats.h"

#include "reports/json_text.h"

enum { FORMAT_VERSION = 1 };

static json_t *escaped_unless_text(const char *path) {
    g_autofree char *escaped =
        g_utf8_validate(path, -1, NULL) ? NULL : g_uri_escape_string(path, "/", false);
    return json_string(escaped);
}

static json_t *unless_zero(size_t number) {
    return number ? json_integer((json_int_t)number) : NULL;
}

static json_t *settings(const hw_results *results) {
    const hw_options *options = results->options;
    json_t *sources = json_array();
    for (guint i = 0; i < results->sources->len; i++)
        json_array_append_new(sources, hw_json_text(results->sources->pdata[i]));
    g_autofree char *rocm = hw_release_text(options);
    return json_pack("{s:o, s:s?, s:i, s:s, s:b}", "sources", sources, "rocm", rocm, "cuda_arch",
                     options->cuda_arch, "warp", options->native_warp ? "native" : "32", "compiled",
                     results->compiled);
}

static json_t *totals(const hw_results *results) {
    json_t *standings = json_object();
    for (int i = 0; i < HW_STANDINGS; i++)
        json_object_set_new(standings, hw_standing_names[i], json_integer(results->standings[i]));
    return json_pack("{s:i, s:i, s:i, s:i, s:i, s:i, s:o}", "files", results->files->len,
                     "changed_files", results->changed_files, "changed_lines",
                     results->changed_lines, "errors", results->errors, "warnings",
                     results->warnings, "failures", results->failures->len, "status", standings);
}

static json_t *file(const void *item) {
    const hw_file_result *f = item;
    return json_pack("{s:o, s:o*, s:s, s:i, s:i, s:i, s:b}", "path", hw_json_text(f->name),
                     "escaped_path", escaped_unless_text(f->name), "status",
                     hw_standing_names[hw_standing_of(f)], "changed_lines", f->changed_lines,
                     "errors", f->errors, "warnings", f->warnings, "includes_errors",
                     f->includes_errors);
}

static json_t *finding(const hw_results *results G_GNUC_UNUSED, const hw_remark *r) {
    return json_pack("{s:o, s:s, s:o, s:o*, s:o*, s:o*, s:o, s:o, s:o, s:o*, s:o*}", "code",
                     hw_json_code(r->code), "severity", hw_severity_word(r->severity), "path",
                     hw_json_text(r->path), "escaped_path", escaped_unless_text(r->path), "line",
                     unless_zero(r->line), "column", unless_zero(r->column), "title",
                     hw_json_text(hw_diagnostic_of(r->code)->title), "message",
                     hw_json_text(r->message), "advice", hw_json_text(r->advice), "excerpt",
                     hw_json_span(r->from, r->to), "details", hw_json_text(r->details));
}

static json_t *failure(const void *text) {
    return hw_json_text(text);
}

static json_t *left_out(const hw_results *results) {
    json_t *array = json_array();
    HW_EACH (hw_omission, o, results->left_out)
        json_array_append_new(array, json_pack("{s:o, s:o*, s:o}", "path", hw_json_text(o->path),
                                               "escaped_path", escaped_unless_text(o->path),
                                               "message", hw_json_text(o->message)));
    return array;
}

static json_t *each(const GPtrArray *items, json_t *(*convert)(const void *item)) {
    json_t *array = json_array();
    for (guint i = 0; i < items->len; i++)
        json_array_append_new(array, convert(items->pdata[i]));
    return array;
}

void hw_write_json(GString *out, const hw_results *results) {
    json_t *top = json_pack(
        "{s:s, s:i, s:s, s:o, s:o, s:o, s:o, s:o, s:[]}", "format", "hipwright-report", "version",
        FORMAT_VERSION, "hipwright", results->version, "settings", settings(results), "totals",
        totals(results), "failures", each(results->failures, failure), "left_out",
        left_out(results), "files", each(results->files, file), "findings");
    hw_append_json(out, top, results, finding);
}
