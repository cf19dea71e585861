// Says what became of each patch.
#include "port/patch_findings.h"

static const char conflict_advice[] =
    "nothing was written; run 'hipwright patch resolve' with the same sources and options";

static void warn(hw_log *log, const hw_queued *queued, hw_code code, const char *advice,
                 const char *format, ...) G_GNUC_PRINTF(5, 6);
static void warn(hw_log *log, const hw_queued *queued, hw_code code, const char *advice,
                 const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    hw_file_warning(log, queued->file, code, message, advice);
}

static char *describe(const hw_queued *queued, const hw_step *step, const hw_clash *lines) {
    g_autoptr(GString) where = g_string_new(step->before.path);
    if (lines && lines->to > lines->from + 1)
        g_string_append_printf(where, ", lines %zu-%zu", lines->from + 1, lines->to);
    else if (lines)
        g_string_append_printf(where, ", line %zu", lines->from + 1);
    return g_strdup_printf("%s conflicts in %s: %s", queued->file, where->str, step->problem);
}

// Earlier patches and the translator's prologue have moved the lines. Users know them by their
// numbers in the source.
static size_t line_in_source(const GArray *differences, size_t line, size_t prologue) {
    hw_difference fate;
    hw_trace_line(differences, line, &fate);
    return fate.new_from - MIN(fate.new_from, prologue);
}

static int compare_findings(const void *first, const void *second) {
    const hw_finding *a = first, *b = second;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static void report_in_source(hw_source *source, const hw_queued *queued, const hw_step *step) {
    bool is_port = queued->listing.stage == HW_PORT_STAGE;
    hw_span text = {source->text, source->size};
    g_auto(hw_line_index) lines = hw_line_index_of(text);
    g_autoptr(GArray) differences =
        hw_differences(hw_span_of(step->before.bytes), is_port ? hw_port_of(source) : text);
    size_t prologue = is_port ? hw_prologue_lines(source) : 0;
    HW_EACH (hw_clash, clash, step->clashes) {
        size_t last = MAX(clash->to, clash->from + 1) - 1;
        hw_clash place = {line_in_source(differences, clash->from, prologue),
                          line_in_source(differences, last, prologue) + 1};
        hw_span line = hw_without_ending(hw_lines_span(&lines, place.from, place.from + 1));
        g_autofree char *message = describe(queued, step, &place);
        hw_report_at(source, line.at, line.size, HW_ERROR, HW_PATCH_CONFLICT, conflict_advice,
                     message);
    }
    g_array_sort(source->findings, compare_findings);
}

static void report_conflict(hw_inputs *inputs, const hw_queued *queued, const hw_step *step) {
    const hw_input *input = step->origin;
    if (step->clashes && input && input->is_wanted && input->source && input->source->tokens) {
        report_in_source(input->source, queued, step);
        return;
    }
    for (guint i = 0; i < (step->clashes ? step->clashes->len : 1); i++) {
        g_autofree char *message = describe(
            queued, step, step->clashes ? &g_array_index(step->clashes, hw_clash, i) : NULL);
        hw_file_error(inputs->log, input ? input->name : queued->file, HW_PATCH_CONFLICT, message,
                      conflict_advice);
    }
}

static void report_drift(hw_log *log, const hw_queued *queued, const hw_step *step,
                         bool is_all_needless) {
    if (step->is_followed)
        warn(log, queued, HW_PATCH_FOLLOWED, "'hipwright patch refresh' records the new name",
             "%s is gone, and %s was taken for its new name", step->change->old_path,
             step->before.path);
    if (step->is_loose && step->verdict == HW_APPLIED)
        warn(log, queued, HW_PATCH_LOOSE, "check the result; 'hipwright patch refresh' records it",
             "a hunk was placed in %s by only part of its context", step->before.path);
    if (step->verdict == HW_NEEDLESS && !is_all_needless)
        warn(log, queued, HW_PATCH_NEEDLESS, "'hipwright patch refresh' takes it out",
             "the change to %s is no longer needed", step->before.path);
}

static guint count_verdicts(const hw_queued *queued, hw_verdict verdict) {
    guint count = 0;
    for (guint i = 0; i < queued->steps->len; i++)
        count += ((hw_step *)queued->steps->pdata[i])->verdict == verdict;
    return count;
}

static void report_patch(hw_inputs *inputs, const hw_queue *queue, const hw_queued *queued) {
    bool is_all_needless = count_verdicts(queued, HW_NEEDLESS) == queued->steps->len;
    for (guint i = 0; i < queued->steps->len; i++) {
        const hw_step *step = queued->steps->pdata[i];
        report_drift(inputs->log, queued, step, is_all_needless || queue->is_for_writing);
        if (step->verdict == HW_CONFLICT)
            report_conflict(inputs, queued, step);
        else if (step->verdict == HW_SKIPPED && !queue->has_conflict)
            hw_note_left_out(
                inputs->log, queued->file,
                "%s: the change to %s was passed over, because this run does not take that file",
                queued->file, step->before.path);
    }
    if (is_all_needless && !queue->is_for_writing)
        warn(inputs->log, queued, HW_PATCH_NEEDLESS,
             "take it out of the series, or let 'hipwright patch refresh' do that",
             "this patch is no longer needed: all that it does has been done");
}

void hw_report_steps(hw_inputs *inputs, const hw_queue *queue, hw_stage stage) {
    for (guint i = 0; i < queue->patches->len; i++) {
        const hw_queued *queued = queue->patches->pdata[i];
        if (queued->steps && queued->listing.stage == stage && !queue->resolve)
            report_patch(inputs, queue, queued);
    }
}
