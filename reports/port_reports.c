#include "reports/port_reports.h"

#include "base/texts.h"
#include "cleaner/report_files.h"
#include "reports/formats.h"

bool hw_check_reports(const GPtrArray *reports, hw_log *log) {
    for (guint i = 0; i < reports->len; i++) {
        const char *path = reports->pdata[i];
        if (!hw_report_format_of(path))
            return !hw_trouble(log, "a report's name ends in .json, .sarif or .html, unlike '%s'",
                               path);
        if (!hw_may_write_report(log, path))
            return false;
    }
    return true;
}

static void add_notice(hw_results *results, const hw_notice *n) {
    if (n->kind == HW_FAILURE)
        g_ptr_array_add(results->failures, n->message);
    else if (n->kind == HW_OMISSION)
        g_array_append_val(results->left_out, ((hw_omission){n->file, n->message}));
    else if (n->kind == HW_FILE_FINDING)
        hw_results_add_remark(results, (hw_remark){n->code, n->severity, n->message, n->advice,
                                                   n->details, .path = n->file});
}

static hw_results *gather(const hw_report_subject *subject, const hw_log *log, const char *here) {
    hw_results *results = hw_results_new();
    results->version = HW_VERSION;
    results->folder = here;
    results->sources = subject->sources;
    results->options = subject->options;
    results->compiled = subject->is_compiled;
    for (guint i = 0; subject->inputs && i < subject->inputs->len; i++) {
        const hw_input *input = subject->inputs->pdata[i];
        results->patched |= input->patched != NULL;
        if (input->is_wanted && input->source)
            hw_results_add_source(results, input->name, input->source);
    }
    HW_EACH (hw_notice, notice, log->notices)
        add_notice(results, notice);
    hw_results_finish(results);
    return results;
}

void hw_report_on(const hw_report_subject *subject, hw_log *log) {
    if (!subject->reports->len)
        return;
    g_autofree char *here = g_get_current_dir();
    g_autoptr(hw_results) results = gather(subject, log, here);
    HW_EACH_TEXT (path, subject->reports) {
        g_autoptr(GString) text = g_string_new(NULL);
        hw_report_format_of(*path)->write(text, results);
        mode_t withheld = subject->inputs ? hw_withheld_by_sources(subject->inputs, *path) : 0;
        hw_write_report(log, *path, text->str, text->len, 0666 & ~withheld);
    }
}

void hw_write_reports(const hw_port_run *run) {
    const hw_request *request = run->request;
    hw_report_subject subject = {request->reports, request->sources, &request->options,
                                 run->inputs ? run->inputs->all : NULL,
                                 request->compile && !run->log->troubles};
    hw_report_on(&subject, run->log);
}

void hw_summarize(const hw_port_run *run) {
    const hw_log *log = run->log;
    if (!run->has_totals || run->request->quiet || run->request->destination == HW_TO_STDOUT)
        return;
    bool has_conflict = run->queue && run->queue->has_conflict;
    bool writes = run->request->destination != HW_NOWHERE && !has_conflict;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "hipwright: %s %u of %u source file%s", writes ? "ported" : "would port",
                    run->ported, run->sources, run->sources == 1 ? "" : "s");
    if (run->queue && !has_conflict)
        hw_append_count(text, run->queue->patches->len, "patch", "patches");
    if (writes) {
        hw_append_count(text, run->outcomes.of[HW_WRITTEN], "written", "written");
        hw_append_count(text, run->outcomes.of[HW_UP_TO_DATE], "up to date", "up to date");
        hw_append_count(text, run->outcomes.of[HW_REMOVED], "removed", "removed");
    }
    g_string_append(text, log->errors || log->troubles ? "; " : "; no errors");
    hw_append_count(text, log->errors + log->troubles, "error", "errors");
    hw_append_count(text, log->warnings, "warning", "warnings");
    hw_say(run->log, "%s\n", text->str);
}
