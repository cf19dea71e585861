#include "compat/files.h"

#include "compat/statistics.h"

void hw_file_run_init(hw_file_run *run, hw_log *log) {
    *run = (hw_file_run){
        .log = log,
        .peer = {.ports_hip = true},
        .whitelist = g_ptr_array_new_with_free_func(g_free),
        .needless = g_string_new(NULL),
    };
    hw_request_init(&run->request);
    run->request.peer = &run->peer;
    run->request.quiet = true;
}

void hw_file_run_clear(hw_file_run *run) {
    hw_request_clear(&run->request);
    g_ptr_array_unref(run->whitelist);
    g_string_free(run->needless, true);
    if (run->table)
        g_string_free(run->table, true);
}

void hw_needless_flag(hw_file_run *run, const char *dashes, const char *flag) {
    g_string_append_printf(run->needless, " %s%s", dashes, flag);
}

void hw_name_roc_flag(hw_log *log) {
    hw_note(
        log,
        "-roc is not honoured: the port uses the hip* libraries, such as hipBLAS, so link those");
}

void hw_name_launch_flag(hw_log *log) {
    hw_note(log,
            "-hip-kernel-execution-syntax is not honoured: launches stay as <<< >>>, which hipcc "
            "compiles");
}

static bool is_whitelisted(const hw_file_run *run, const hw_source *source,
                           const hw_finding *finding) {
    g_autofree char *word = g_strndup(source->text + finding->offset, finding->length);
    return g_ptr_array_find_with_equal_func(run->whitelist, word, g_str_equal, NULL);
}

static void show_findings(hw_file_run *run, const hw_input *input) {
    const hw_source *source = input->source;
    g_autoptr(GArray) shown = g_array_new(false, false, sizeof(hw_finding));
    HW_EACH (hw_finding, finding, source->findings) {
        bool is_error = finding->severity == HW_ERROR;
        if (is_error || !(run->hides_warnings || is_whitelisted(run, source, finding)))
            g_array_append_val(shown, *finding);
        run->log->errors += is_error;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    hw_findings_format(text, shown, input->name, source->text, source->size);
    hw_say(run->log, "%s", text->str);
}

static void show_statistics(const hw_file_run *run, const hw_statistics *statistics,
                            const char *file) {
    g_autoptr(GString) text = g_string_new(NULL);
    if (run->prints_statistics)
        hw_statistics_format(text, statistics, file, false);
    if (run->table)
        hw_statistics_format(run->table, statistics, file, true);
    hw_say(run->log, "%s", text->str);
}

static void finish_file(hw_file_run *run, const hw_input *input, hw_statistics *total) {
    const hw_source *source = input->source;
    show_findings(run, input);
    if (run->write && source->size <= HW_MAX_SOURCE_SIZE)
        run->write(run, input, source->port ? source->port->str : source->text,
                   source->port ? source->port->len : source->size);
    if (!run->prints_statistics && !run->table)
        return;
    g_autoptr(hw_statistics) statistics = hw_statistics_new();
    hw_statistics_add(statistics, source);
    hw_statistics_add(total, source);
    show_statistics(run, statistics, input->name);
}

static void drop_folders(hw_file_run *run) {
    GPtrArray *sources = run->request.sources;
    for (guint i = sources->len; i-- > 0;)
        if (g_file_test(sources->pdata[i], G_FILE_TEST_IS_DIR)) {
            hw_trouble(run->log, "%s is a folder; port it with 'hipwright translate'",
                       (char *)sources->pdata[i]);
            g_ptr_array_remove_index(sources, i);
        }
}

void hw_port_files(hw_file_run *run) {
    if (run->needless->len)
        hw_note(run->log,
                "every #if branch is ported and no compiler runs, so these have no effect:%s",
                run->needless->str);
    drop_folders(run);
    g_autoptr(hw_inputs) inputs = hw_inputs_find(&run->request, NULL, run->log);
    hw_inputs_port(inputs);
    hw_soften_findings(inputs);
    g_autoptr(hw_statistics) total = hw_statistics_new();
    for (guint i = 0; i < inputs->all->len; i++) {
        const hw_input *input = inputs->all->pdata[i];
        if (input->is_wanted && input->source)
            finish_file(run, input, total);
    }
    if (run->request.sources->len > 1)
        show_statistics(run, total, "GLOBAL");
}

void hw_update_file(hw_file_run *run, const char *path, const char *text, size_t size) {
    g_autofree char *now = NULL;
    size_t now_size;
    if (!g_file_get_contents(path, &now, &now_size, NULL) || now_size != size ||
        memcmp(now, text, size) != 0)
        hw_write_named_file(run->log, path, text, size, 0666, NULL);
}
