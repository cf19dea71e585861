#include "nvcc/findings.h"

#include "base/log.h"
#include "nvcc/journal.h"

#include <stdlib.h>

// A source → the set of its lines that the preprocessor keeps.
typedef GHashTable live_lines;

static GHashTable *lines_of(live_lines *live, const hw_inputs *inputs, const char *marker) {
    const char *open = strchr(marker, '"'), *close = strrchr(marker, '"');
    g_autofree char *escaped = open < close ? g_strndup(open + 1, close - open - 1) : g_strdup("");
    g_autofree char *path = g_strcompress(escaped), *real = realpath(path, NULL);
    const hw_input *input = real ? g_hash_table_lookup(inputs->by_real, real) : NULL;
    if (!input || !input->source)
        return NULL;
    if (!g_hash_table_contains(live, input->source))
        g_hash_table_insert(live, input->source, g_hash_table_new(NULL, NULL));
    return g_hash_table_lookup(live, input->source);
}

static void read_preprocessed(live_lines *live, const hw_inputs *inputs, char *text) {
    GHashTable *lines = NULL;
    size_t number = 0;
    for (char *line; (line = strsep(&text, "\n")); number++) {
        if (g_str_has_prefix(line, "# ") && g_ascii_isdigit(line[2])) {
            number = g_ascii_strtoull(line + 2, NULL, 10) - 1;
            lines = lines_of(live, inputs, line);
        } else if (lines && line[strspn(line, " \t")]) {
            g_hash_table_add(lines, GSIZE_TO_POINTER(number));
        }
    }
}

// NULL if the preprocessor fails, and so cannot tell.
static live_lines *find_live_lines(const hw_cc_unit *unit, const hw_inputs *inputs) {
    g_autoptr(GHashTable) live =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    hw_pass last = unit->language == HW_GPU_SOURCE ? HW_DEVICE_PASS : HW_HOST_PASS;
    for (hw_pass pass = HW_HOST_PASS; pass <= last; pass++) {
        g_autofree char *path = hw_driver_scratch(unit->driver, "text"), *text = NULL;
        if (hw_unit_preprocess(unit, pass, (const char *const[]){"-dD", "-dI", NULL}, path, true) ||
            !g_file_get_contents(path, &text, NULL, NULL))
            return NULL;
        read_preprocessed(live, inputs, text);
    }
    return g_steal_pointer(&live);
}

static size_t count_lines(const char *from, const char *to) {
    size_t count = 0;
    for (; (from = memchr(from, '\n', to - from)); from++)
        count++;
    return count;
}

static const char *end_of(const hw_directive *directive) {
    const hw_token *last = directive->hash;
    while (last[1].kind != HW_END)
        last++;
    return last->text + last->length;
}

// Whether anything is kept of the text between the conditionals around `at`. A conditional itself
// counts wherever its file is read, and so does all of a file that renumbers its lines.
static bool is_compiled(const hw_source *source, GHashTable *lines, const char *at) {
    const char *from = source->text, *to = source->text + source->size;
    HW_EACH (hw_directive, d, source->directives) {
        bool is_conditional = d->kind >= HW_IF && d->kind <= HW_ENDIF;
        if (hw_is(d->hash + 1, "line") || d->hash[1].kind == HW_LITERAL ||
            (is_conditional && d->hash->text <= at && at < end_of(d)))
            return true;
        if (is_conditional && d->hash->text <= at)
            from = d->hash->text;
        else if (is_conditional)
            to = MIN(to, d->hash->text);
    }
    size_t first = 1 + count_lines(source->text, from), last = first + count_lines(from, to);
    for (size_t line = first; line <= last; line++)
        if (g_hash_table_contains(lines, GSIZE_TO_POINTER(line)))
            return true;
    return !source->tokens;
}

// A patch that does not apply matters wherever it should have.
static GArray *findings_that_count(const hw_cc_unit *unit, const hw_source *source,
                                   live_lines *live) {
    GArray *kept = g_array_new(false, false, sizeof(hw_finding));
    GHashTable *lines = live ? g_hash_table_lookup(live, source) : NULL;
    HW_EACH (hw_finding, finding, source->findings)
        if ((finding->severity == HW_ERROR || !unit->driver->plan->is_quiet) &&
            !finding->is_deferred &&
            (!live || finding->code == HW_PATCH_CONFLICT ||
             (lines && is_compiled(source, lines, source->text + finding->offset))))
            g_array_append_val(kept, *finding);
    return kept;
}

// Returns the number of errors. Warnings that the summary of a build will have are left to it.
static unsigned show(const hw_cc_unit *unit, const hw_source *source, const hw_input *input,
                     const char *name, live_lines *live) {
    g_autoptr(GArray) findings = findings_that_count(unit, source, live);
    g_autoptr(GArray) shown = g_array_new(false, false, sizeof(hw_finding));
    bool has_summary = input && hw_has_journal();
    unsigned errors = 0;
    HW_EACH (hw_finding, finding, findings) {
        errors += finding->severity == HW_ERROR;
        if (finding->severity == HW_ERROR || !has_summary)
            g_array_append_val(shown, *finding);
    }
    if (has_summary)
        hw_journal_source(input, findings);
    g_autoptr(GString) text = g_string_new(NULL);
    hw_findings_format(text, shown, name, source->text, source->size);
    hw_say(unit->driver->log, "%s", text->str);
    return errors;
}

// A build that gives absolute paths runs in folders that its reader does not know.
static const char *name_of(const hw_cc_unit *unit, const hw_input *input) {
    return g_path_is_absolute(unit->path) && !g_path_is_absolute(input->name) ? input->real
                                                                              : input->name;
}

int hw_report_unit(const hw_cc_unit *unit, const hw_inputs *inputs, const hw_source *command_line) {
    bool has_findings = false;
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        for (guint j = 0; input->source && j < input->source->findings->len; j++)
            has_findings |= !g_array_index(input->source->findings, hw_finding, j).is_deferred;
    }
    g_autoptr(GHashTable) live = has_findings ? find_live_lines(unit, inputs) : NULL;
    unsigned errors = show(unit, command_line, NULL, "<command line>", NULL);
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        errors += input->source ? show(unit, input->source, input, name_of(unit, input), live) : 0;
    }
    return errors ? HW_EXIT_FINDINGS : HW_EXIT_OK;
}
