#include "verify/suite.h"

#include "base/cache.h"
#include "base/log.h"
#include "base/texts.h"
#include "cleaner/report_files.h"

void hw_suite_init(hw_suite *s, hw_emulation *emulation) {
    *s = (hw_suite){.emulation = emulation,
                    .ports = hw_texts_new(),
                    .runs = hw_texts_new(),
                    .reports = hw_texts_new(),
                    .tolerance = hw_default_tolerance,
                    .as_json = hw_texts_new(),
                    .as_junit = hw_texts_new()};
}

void hw_suite_clear(hw_suite *s) {
    GPtrArray *lists[] = {s->ports, s->runs, s->reports, s->as_json, s->as_junit};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_free(s->build);
    g_free(s->input);
}

static bool is_chosen(const hw_suite *s, hw_device device) {
    if (s->traces)
        return device == HW_WAVE64;
    return s->chosen[device] || !(s->chosen[HW_WAVE64] || s->chosen[HW_WAVE32]);
}

bool hw_suite_takes_next(hw_suite *s) {
    return !s->shards || s->tests_seen++ % s->shards == s->shard - 1;
}

int hw_builds_note(hw_builds *b, hw_device device, int status, const char *obstacle) {
    for (hw_device port = HW_WAVE64; status == HW_EXIT_FINDINGS && port < HW_DEVICE_COUNT; port++)
        if (device == HW_CUDA || device == port)
            b->obstacles[port] = obstacle;
    b->can_run |= device != HW_CUDA && status == HW_EXIT_OK;
    return status == HW_EXIT_TROUBLE ? status : HW_EXIT_OK;
}

bool hw_suite_wants(const hw_suite *s, const hw_builds *b, hw_device device) {
    return device == HW_CUDA ? !b->obstacles[HW_WAVE64]
                             : is_chosen(s, device) && !b->obstacles[device];
}

static bool all_agree(const hw_suite *s, const hw_verification *verification) {
    for (hw_device device = HW_WAVE64; device < HW_DEVICE_COUNT; device++)
        if (is_chosen(s, device) && verification->ports[device].verdict != HW_AGREES)
            return false;
    return true;
}

static void name_the_project(const hw_workspace *workspace, hw_verification *verification) {
    for (hw_device device = HW_WAVE64; device < HW_DEVICE_COUNT; device++) {
        hw_port_result *port = &verification->ports[device];
        hw_workspace_reword(workspace, &port->message);
        hw_workspace_reword(workspace, &port->place);
        hw_workspace_reword(workspace, &port->left_out);
    }
    for (guint i = 0; i < verification->notes->len; i++)
        hw_workspace_reword(workspace, (char **)&verification->notes->pdata[i]);
}

static void give(hw_suite *s, const char *name, hw_verification *verification) {
    if (s->workspace)
        name_the_project(s->workspace, verification);
    g_autofree char *text = hw_report_as_text(verification);
    if (s->is_suite)
        hw_result(s->emulation->log, "== %s\n", name);
    hw_result(s->emulation->log, "%s", text);
    g_ptr_array_add(s->as_json, hw_report_as_json(verification, name));
    g_ptr_array_add(s->as_junit, hw_report_as_junit(verification, name));
    s->failures += !all_agree(s, verification);
}

// The tests that one command has marked so far.
typedef struct {
    hw_suite *suite;
    GString *names;
    bool has_run_kernels;
} marked;

static void take_test(void *data, const char *name, hw_verification *verification) {
    marked *m = data;
    m->suite->is_suite = true;
    g_string_append_len(m->names, name, (gssize)strlen(name) + 1);
    give(m->suite, name, verification);
}

// After a test that does not agree, the sides may be in any state. So the command starts again,
// without the tests that are done. Returns whether it must.
static bool compare_once(marked *m, const hw_builds *b, const char *name, GError **error) {
    hw_suite *s = m->suite;
    g_auto(hw_verification) verification;
    hw_verification_init(&verification);
    verification.tolerance = s->tolerance;
    for (hw_device device = HW_WAVE64; device < HW_DEVICE_COUNT; device++)
        if (is_chosen(s, device) && b->obstacles[device])
            hw_decide(&verification.ports[device], HW_NOT_VERIFIED, "%s", b->obstacles[device]);
    bool is_command = b->comparison.folders[HW_CUDA];
    g_autofree char *done =
        is_command ? hw_cache_store(m->names->str, m->names->len, ".key", error) : NULL;
    hw_comparison comparison = b->comparison;
    comparison.done_tests = done, comparison.take_test = take_test, comparison.data = m;
    comparison.has_done_tests = m->names->len;
    if (*error || (s->traces ? !hw_compare_traces(s->traces, &verification, error)
                             : b->can_run && !hw_verify(&comparison, &verification, error)))
        return false;
    m->has_run_kernels |= verification.has_run_kernels;
    if (verification.was_ended_early)
        return true;
    for (hw_device device = HW_WAVE64;
         m->names->len && !m->has_run_kernels && device < HW_DEVICE_COUNT; device++)
        if (verification.ports[device].verdict == HW_AGREES) {
            hw_port_result_clear(&verification.ports[device]);
            hw_decide(&verification.ports[device], HW_NOT_VERIFIED,
                      "no kernel ran in any of its tests");
        }
    if (!m->names->len || !all_agree(s, &verification))
        give(s, name, &verification);
    return false;
}

int hw_suite_compare(hw_suite *s, const hw_builds *b, const char *name) {
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    marked m = {s, names, false};
    while (compare_once(&m, b, name, &error)) {
    }
    return error ? hw_trouble(s->emulation->log, "%s", error->message) : HW_EXIT_OK;
}

static bool write_report(const hw_suite *s, const char *path) {
    bool is_json = g_str_has_suffix(path, ".json");
    const GPtrArray *all = is_json ? s->as_json : s->as_junit;
    g_autofree char *text = g_str_has_suffix(path, ".html") ? hw_suite_as_html(s->as_json)
                            : s->is_suite ? (is_json ? hw_suite_as_json : hw_suite_as_junit)(all)
                                          : g_strdup(all->pdata[0]);
    return hw_write_report(s->emulation->log, path, text, strlen(text), 0666);
}

static int finish(const hw_suite *s) {
    if (s->is_suite && s->as_json->len)
        hw_result(s->emulation->log, "%u of %u tests agree\n", s->as_json->len - s->failures,
                  s->as_json->len);
    else if (s->is_suite)
        hw_result(s->emulation->log, "this shard has none of the %u tests\n", s->tests_seen);
    HW_EACH_TEXT (path, s->reports)
        if (!write_report(s, *path))
            return HW_EXIT_TROUBLE;
    return s->failures ? HW_EXIT_FINDINGS : HW_EXIT_OK;
}

int hw_suite_run(hw_suite *s) {
    const hw_emulation *e = s->emulation;
    HW_EACH_TEXT (path, s->reports)
        if (!hw_may_write_report(e->log, *path))
            return HW_EXIT_TROUBLE;
    s->comparison.run = e->run;
    s->is_suite = s->shards;
    int status = s->traces         ? hw_suite_compare(s, &(hw_builds){0}, s->traces[0])
                 : e->folders->len ? hw_verify_folders(s)
                 : s->each         ? hw_verify_each(s, e->sources)
                                   : hw_verify_files(s, e->sources);
    return status == HW_EXIT_OK ? finish(s) : status;
}
