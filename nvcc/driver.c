#include "nvcc/driver.h"

#include "base/log.h"
#include "base/process.h"
#include "base/toolchain.h"
#include "cleaner/products.h"

void hw_driver_warn(const hw_driver *driver, int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    hw_say(driver->log, "hipwright: warning: %s [HW%d]\n", text, code);
}

// A shell, CMake and clang's response files all read this form.
static void append_quoted(GString *out, const char *word) {
    bool is_plain = g_regex_match_simple("^[-\\w=+,./:@%]+\\z", word, G_REGEX_RAW, 0);
    g_string_append(out, is_plain ? " " : " \"");
    for (const char *at = word; *at; at++)
        g_string_append_printf(out, "%s%c", strchr("\"\\$`", *at) ? "\\" : "", *at);
    g_string_append(out, is_plain ? "" : "\"");
}

void hw_driver_show(const hw_driver *driver, const char *label, const GPtrArray *words) {
    if (!driver->plan->is_verbose && !driver->plan->is_dry_run)
        return;
    g_autoptr(GString) line = g_string_new("#$");
    if (label)
        g_string_append_printf(line, " %s", label);
    HW_EACH_TEXT (word, words)
        append_quoted(line, *word);
    hw_say(driver->log, "%s\n", line->str);
}

static int spawn(const hw_driver *driver, const GPtrArray *command, bool is_probe) {
    if (driver->plan->is_dry_run && !is_probe)
        return HW_EXIT_OK;
    g_autoptr(GError) error = NULL;
    int signal = 0;
    hw_launch launch = {.inherits_all = !is_probe,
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

// Returns the argument that stands for `words`, or NULL.
static char *as_response_file(const hw_driver *driver, const GPtrArray *words, GError **error) {
    g_autoptr(GString) text = g_string_new(NULL);
    HW_EACH_TEXT (word, words)
        append_quoted(text, *word);
    g_autofree char *path = hw_driver_scratch(driver, "arguments");
    return hw_write_scratch(path, text->str, text->len, 0600, error) ? g_strconcat("@", path, NULL)
                                                                     : NULL;
}

const GPtrArray *hw_driver_gpus(const hw_driver *driver) {
    return driver->plan->gpus->len ? driver->plan->gpus : hw_target_gpus();
}

// hipcc hands its arguments to a shell, and rewrites a response file but not one named in that.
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
    g_autoptr(GPtrArray) inner = hw_texts_new();
    g_ptr_array_add(inner, as_response_file(driver, passed, &error));
    g_ptr_array_add(command, error ? NULL : as_response_file(driver, inner, &error));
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
