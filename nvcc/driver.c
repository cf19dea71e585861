#include "nvcc/driver.h"

#include "base/log.h"
#include "base/process.h"
#include "base/toolchain.h"
#include "cleaner/products.h"
#include "flags/for_clang.h"
#include "nvcc/host_compilers.h"
#include "nvcc/journal.h"
#include "port/installed_torch.h"

// The command line's own options come before the project's, and those before what -arch implies.
static int read_porting_options(hw_driver *driver) {
    const hw_nvcc_plan *plan = driver->plan;
    driver->settings = g_new(hw_settings, 1);
    if (!hw_settings_for(driver->settings, plan->sources->len ? plan->sources->pdata[0] : NULL,
                         driver->log))
        return HW_EXIT_TROUBLE;
    hw_request *request = &driver->settings->request;
    request->options.cuda_arch = request->options.cuda_arch ?: plan->cuda_arch;
    const char *const given[][2] = {
        {"cuda-arch", plan->cuda_arch_given}, {"warp", plan->warp}, {"rocm", plan->rocm}};
    for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
        if (given[i][1] &&
            hw_request_take(request, given[i][0], given[i][1], driver->log) != HW_PROCEED)
            return HW_EXIT_TROUBLE;
    request->options.is_relocatable = plan->is_relocatable;
    request->options.is_module = plan->code_suffix;
    driver->porting = request->options;
    driver->porting.rocm = hw_release_to_port_for(hw_rocm_of(driver->target), driver->porting.rocm);
    return HW_EXIT_OK;
}

static hw_torch torch_among(const GPtrArray *folders) {
    hw_torch torch = HW_NO_TORCH;
    HW_EACH_TEXT (folder, folders)
        torch = torch ?: hw_torch_with_headers_in(*folder);
    return torch;
}

static bool has_torch_headers(const GPtrArray *folders) {
    HW_EACH_TEXT (folder, folders)
        if (hw_folder_has(*folder, "c10/macros/Macros.h"))
            return true;
    return false;
}

int hw_driver_open(hw_driver *driver) {
    // With it, clang and GLib would name the current folder through links.
    g_unsetenv("PWD");
    hw_unwrap_host_compilers();
    if (hw_read_target(&driver->target, driver->log) || read_porting_options(driver))
        return HW_EXIT_TROUBLE;
    if (!hw_is_for_cuda(driver->target))
        driver->torch =
            torch_among(driver->plan->include_dirs) ?: torch_among(driver->plan->system_dirs);
    driver->has_torch = driver->torch || has_torch_headers(driver->plan->include_dirs) ||
                        has_torch_headers(driver->plan->system_dirs);
    g_autoptr(GError) error = NULL;
    driver->toolkit = hw_toolkit_get(driver->target, &error);
    return driver->toolkit ? HW_EXIT_OK : hw_trouble(driver->log, "%s", error->message);
}

void hw_driver_clear(hw_driver *driver) {
    if (driver->settings)
        hw_settings_clear(driver->settings);
    g_free(driver->settings);
    g_free(driver->toolkit);
}

int hw_driver_work(hw_driver *driver, int (*work)(const hw_driver *, const void *data),
                   const void *data) {
    g_autoptr(GError) error = NULL;
    g_autofree char *scratch = hw_scratch_folder(&error);
    if (!scratch)
        return hw_trouble(driver->log, "%s", error->message);
    driver->scratch = scratch;
    int status = work(driver, data);
    hw_remove_scratch(scratch);
    driver->scratch = NULL;
    return status;
}

void hw_driver_warn(const hw_driver *driver, int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const GPtrArray *sources = driver->plan->sources;
    g_autofree char *source = g_canonicalize_filename(sources->len ? sources->pdata[0] : "a", NULL);
    g_autofree char *advice = g_strdup_printf("'hipwright explain %d' says more", code);
    if (hw_has_journal() && !hw_is_probe(source))
        hw_journal_notice(&(hw_notice){.message = text, .advice = advice, .code = code});
    else
        hw_say(driver->log, "hipwright: warning: %s [HW%d]\n", text, code);
}

void hw_driver_show(const hw_driver *driver, const char *label, const GPtrArray *words) {
    if (!driver->plan->is_verbose && !driver->plan->is_dry_run)
        return;
    g_autoptr(GString) line = g_string_new("#$");
    if (label)
        g_string_append_printf(line, " %s", label);
    HW_EACH_TEXT (word, words)
        hw_append_word(line, *word);
    hw_say(driver->log, "%s\n", line->str);
}

static int spawn(const hw_driver *driver, const GPtrArray *command, bool is_probe) {
    if (driver->plan->is_dry_run && !is_probe)
        return HW_EXIT_OK;
    g_autoptr(GError) error = NULL;
    int signal = 0;
    hw_launch launch = {.environment = driver->environment,
                        .inherits_all = !is_probe,
                        .is_silent = is_probe,
                        .messages = is_probe ? NULL : driver->messages,
                        .signal = &signal};
    int status = hw_process_run(command, launch, &error);
    if (signal)
        hw_note(driver->log, "%s was ended by a signal: %s", (char *)command->pdata[0],
                g_strsignal(signal));
    return status < 0 ? hw_trouble(driver->log, "%s", error->message) : status;
}

int hw_driver_run(const hw_driver *driver, const GPtrArray *command, bool is_probe) {
    if (!is_probe)
        hw_driver_show(driver, NULL, command);
    return spawn(driver, command, is_probe);
}

const GPtrArray *hw_driver_gpus(const hw_driver *driver) {
    return driver->plan->gpus->len ? driver->plan->gpus : hw_target_gpus();
}

int hw_driver_hipcc(const hw_driver *driver, const GPtrArray *seen, const GPtrArray *passed,
                    bool is_probe) {
    if (!hw_rocm_for_programs()->hipcc)
        return hw_trouble(driver->log, "cc needs hipcc: %s", hw_toolchain_get()->rocm_remedy);
    g_autoptr(GPtrArray) command = hw_texts_new();
    hw_add(command, hw_rocm_for_programs()->hipcc);
    g_autoptr(GError) error = NULL;
    if (!hw_check_gpus(hw_driver_gpus(driver), &error))
        return hw_trouble(driver->log, "%s", error->message);
    HW_EACH_TEXT (gpu, hw_driver_gpus(driver))
        hw_add_printf(command, "--offload-arch=%s", *gpu);
    hw_add_all(command, seen);
    g_autoptr(GPtrArray) shown = hw_texts_new();
    hw_add_all(shown, command);
    hw_add_all(shown, passed);
    if (!is_probe)
        hw_driver_show(driver, NULL, shown);
    g_autofree char *path = hw_driver_scratch(driver, "arguments");
    g_ptr_array_add(command, hw_past_hipcc(passed, path, &error));
    return error ? hw_trouble(driver->log, "%s", error->message) : spawn(driver, command, is_probe);
}

// nvcc takes a folder, or gcc, and still links C++.
GPtrArray *hw_driver_host_compiler(const hw_driver *driver) {
    const char *given = driver->plan->host_compiler;
    given = given ? given : g_getenv("NVCC_CCBIN");
    GPtrArray *command = hw_texts_new();
    if (given && g_file_test(given, G_FILE_TEST_IS_DIR))
        g_ptr_array_add(command, g_build_filename(given, "g++", NULL));
    else
        hw_add(command, given && *given ? given : "g++");
    return command;
}

char *hw_driver_scratch(const hw_driver *driver, const char *name) {
    static unsigned count;
    g_autofree char *folder = g_strdup_printf("%s/%u", driver->scratch, count++);
    hw_make_scratch_folder(folder, NULL);
    return g_build_filename(folder, name, NULL);
}

int hw_driver_write(const hw_driver *driver, const char *output, const char *contents,
                    size_t size) {
    return driver->plan->is_dry_run ? HW_EXIT_OK
                                    : hw_write_product(driver->log, output, contents, size, false);
}

int hw_driver_deliver(const hw_driver *driver, const char *output, const char *product) {
    return driver->plan->is_dry_run ? HW_EXIT_OK
                                    : hw_copy_product(driver->log, output, product, false);
}
