#include "nvcc/build.h"

#include "base/cache.h"
#include "base/process.h"
#include "nvcc/environment.h"
#include "nvcc/host_compilers.h"
#include "nvcc/journal.h"
#include "nvcc/settings.h"
#include "port/port.h"
#include "reports/port_reports.h"

#include <stdlib.h>

static bool choose_gpus(const hw_build_request *request, GError **error) {
    g_autoptr(GString) names = g_string_new(NULL);
    HW_EACH_TEXT (gpu, request->gpus)
        g_string_append_printf(names, "%s%s", names->len ? "," : "", *gpu);
    if (names->len)
        g_setenv(HW_ARCH_VARIABLE, names->str, true);
    HW_EACH_TEXT (gpu, hw_target_gpus())
        if (!g_str_has_prefix(*gpu, "gfx")) {
            g_set_error(error, HW_TOOL_ERROR, HW_TOOL_MISSING,
                        "'%s' is not the name of an AMD GPU, such as gfx942", *gpu);
            return false;
        }
    return hw_check_gpus(hw_target_gpus(), error);
}

// Each folder that a build starts from has a stamp, whose time changes only with its text.
static char *renew_stamp(const hw_settings *settings, const char *root) {
    g_autoptr(GString) facts = g_string_new(NULL);
    hw_key_add(facts, root);
    hw_key_add_all(facts, hw_target_gpus());
    hw_key_add_file(facts, hw_toolchain_get()->program);
    hw_key_add(facts, g_getenv("NVCC_PREPEND_FLAGS") ?: "");
    hw_key_add(facts, g_getenv("NVCC_APPEND_FLAGS") ?: "");
    g_autoptr(GPtrArray) files = hw_settings_files(settings);
    HW_EACH_TEXT (file, files)
        hw_key_add_file(facts, *file);
    g_autofree char *digest = hw_key_digest(facts), *here = realpath(".", NULL), *old = NULL;
    g_autofree char *text = g_strdup_printf("/* %s */\n", digest);
    g_autoptr(GString) key = g_string_new(here);
    char *stamp = hw_cache_entry(key, ".stamp" HW_TOOLKIT_SUFFIX);
    if (!g_file_get_contents(stamp, &old, NULL, NULL) || !g_str_equal(old, text))
        hw_cache_replace(stamp, text, strlen(text));
    return stamp;
}

static char *packages_folder(const char *root) {
    g_autoptr(GString) key = g_string_new(root);
    return hw_cache_entry(key, ".packages" HW_TOOLKIT_SUFFIX);
}

static char **prepare(hw_build_target target, const hw_settings *settings, const char *journal,
                      GError **error) {
    g_autofree char *root = hw_toolkit_get(target, error);
    g_autofree char *packages = root && target.is_emulated ? packages_folder(root) : NULL;
    g_auto(GStrv) environment = root ? hw_build_environment(root, packages, error) : NULL;
    if (!environment)
        return NULL;
    g_autofree char *stamp = renew_stamp(settings, root);
    environment = g_environ_setenv(environment, HW_STAMP_VARIABLE, stamp, true);
    environment = g_environ_setenv(environment, HW_JOURNAL_VARIABLE, journal, true);
    // A compiler cache must not take what it has kept of other settings.
    environment = hw_environ_prepend(environment, "CCACHE_EXTRAFILES", stamp);
    environment = hw_environ_prepend(environment, "SCCACHE_EXTRAFILES", stamp);
    return g_steal_pointer(&environment);
}

static void repeat_findings(const hw_journal *journal, hw_log *log) {
    for (guint i = 0; i < journal->inputs->len; i++)
        hw_log_source_findings(log, journal->inputs->pdata[i]);
    HW_EACH (hw_notice, n, journal->notices)
        (n->severity == HW_ERROR ? hw_file_error : hw_file_warning)(log, n->file ?: "hipwright",
                                                                    n->code, n->message, n->advice);
}

static void summarize(hw_build_target target, const hw_journal *journal, int status, hw_log *log) {
    unsigned ported = 0, sources = journal->inputs->len;
    for (guint i = 0; i < sources; i++)
        ported += ((hw_input *)journal->inputs->pdata[i])->source->port != NULL;
    g_autoptr(GString) text = g_string_new("hipwright: ");
    if (status)
        g_string_append_printf(text, "the build failed with status %d; ", status);
    g_string_append_printf(text, "%u file%s with kernels for", journal->units,
                           journal->units == 1 ? "" : "s");
    if (target.is_emulated)
        g_string_append_printf(text, " the emulator's %s", hw_device_names[target.device]);
    else
        HW_EACH_TEXT (gpu, hw_target_gpus())
            g_string_append_printf(text, " %s", *gpu);
    g_string_append_printf(text, "; ported %u of %u source file%s; %s", ported, sources,
                           sources == 1 ? "" : "s", log->errors ? "" : "no porting errors");
    hw_append_count(text, log->errors, "error", "errors");
    hw_append_count(text, log->warnings, "warning", "warnings");
    hw_say(log, "%s\n", text->str);
    if (!journal->units && !status)
        hw_note(log, "no file with kernels was compiled: either none had to be, or the build does "
                     "not use hipwright's nvcc");
}

static int run_command(const hw_build_request *request, const char *const *environment,
                       GError **error) {
    if (!request->run) {
        hw_launch launch = {
            .environment = environment, .inherits_all = true, .takes_interrupts = true};
        return hw_process_run(request->command, launch, error);
    }
    const char *name = request->command->pdata[0];
    g_autofree char *program = g_find_program_in_path(name);
    hw_run_options run = *request->run;
    run.environment = environment;
    return hw_emulator_run(program ?: name, &run, error);
}

static int run_and_report(const hw_build_request *request, const hw_settings *settings,
                          const char *folder, hw_log *log) {
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) environment = prepare(request->target, settings, folder, &error);
    if (!environment)
        return hw_trouble(log, "%s", error->message);
    // The command itself is looked for in the PATH that it gets.
    g_setenv("PATH", g_environ_getenv(environment, "PATH"), true);
    int status = run_command(request, (const char *const *)environment, &error);
    if (status < 0)
        return hw_trouble(log, "%s", error->message);
    hw_options options = settings->request.options;
    options.cuda_arch = options.cuda_arch ?: HW_USUAL_CUDA_ARCH;
    g_auto(hw_journal) journal = hw_journal_read(folder, &options);
    repeat_findings(&journal, log);
    g_autoptr(GPtrArray) here = hw_texts_new();
    hw_add(here, ".");
    hw_report_on(&(hw_report_subject){request->reports, here, &options, journal.inputs, true}, log);
    if (!request->is_quiet)
        summarize(request->target, &journal, status, log);
    if (request->run && status)
        return status;
    return MAX(hw_exit_status(log), status ? HW_EXIT_FINDINGS : HW_EXIT_OK);
}

int hw_build(const hw_build_request *request, hw_log *log) {
    g_autoptr(GError) error = NULL;
    if (!choose_gpus(request, &error))
        return hw_trouble(log, "%s", error->message);
    if (!request->target.is_emulated && !hw_rocm_for_programs()->hipcc)
        return hw_trouble(log, "build needs hipcc: %s", hw_toolchain_get()->rocm_remedy);
    g_autofree char *project = g_canonicalize_filename(HW_PROJECT_FILE, NULL);
    if (g_file_test(project, G_FILE_TEST_EXISTS))
        g_setenv(HW_PROJECT_VARIABLE, project, false);
    g_auto(hw_settings) settings;
    if (!hw_settings_for(&settings, NULL, log) || !hw_check_reports(request->reports, log))
        return HW_EXIT_TROUBLE;
    g_autofree char *folder = hw_scratch_folder(&error);
    if (!folder)
        return hw_trouble(log, "%s", error->message);
    int status = run_and_report(request, &settings, folder, log);
    hw_remove_scratch(folder);
    return status;
}
