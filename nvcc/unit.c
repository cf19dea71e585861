#include "nvcc/unit.h"

#include "base/dependencies.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/toolchain.h"
#include "emulator/commands.h"
#include "emulator/lenient_build.h"
#include "flags/for_clang.h"
#include "flags/leniency.h"
#include "hipify/support/code_text.h"
#include "nvcc/environment.h"
#include "nvcc/journal.h"
#include "nvcc/overlay.h"

#include <unistd.h>

hw_cc_unit hw_unit_new(const hw_driver *driver, const char *path, hw_language language) {
    const char *dialect = language == HW_GPU_SOURCE ? "hip" : language == HW_C_SOURCE ? "c" : "c++";
    return (hw_cc_unit){
        driver, path, language, dialect, hw_texts_new(), false, hw_overlaid_files_new()};
}

void hw_cc_unit_clear(hw_cc_unit *unit) {
    g_ptr_array_unref(unit->port_flags);
    g_ptr_array_unref(unit->ports);
}

GArray *hw_units_new(void) {
    GArray *units = g_array_new(false, false, sizeof(hw_cc_unit));
    g_array_set_clear_func(units, (GDestroyNotify)hw_cc_unit_clear);
    return units;
}

// As with nvcc, the host compiler gets the files that have nothing to port.
static bool goes_to_host_compiler(const hw_cc_unit *unit) {
    return unit->driver->host_line || (!unit->driver->target.is_emulated &&
                                       unit->language != HW_GPU_SOURCE && !unit->port_flags->len);
}

// What ROCm's PyTorch gives to every file of an extension.
static void add_torch_macros(GPtrArray *flags, const hw_driver *driver) {
    if (driver->torch)
        hw_add(flags, "-D__HIP_PLATFORM_AMD__=1", "-DUSE_ROCM=1", "-DHIPBLAS_V2");
}

void hw_add_toolkit_headers(GPtrArray *flags, const hw_driver *driver) {
    hw_add_printf(flags, "-isystem%s/support", driver->toolkit);
    hw_add_printf(flags, "-isystem%s/include", driver->toolkit);
    add_torch_macros(flags, driver);
}

static void add_folders(GPtrArray *flags, const char *option, const GPtrArray *folders) {
    HW_EACH_TEXT (folder, folders)
        if (!hw_is_toolkit_folder(*folder))
            hw_add_printf(flags, "%s%s", option, *folder);
}

// A macro that configures CUDA's headers must be there before HIP's are read.
static void add_switches(GPtrArray *flags, const hw_cc_unit *unit) {
    HW_EACH_TEXT (macro, unit->driver->plan->macros) {
        g_autofree char *word = g_strndup(*macro + 2, strcspn(*macro + 2, "="));
        const hw_name *name = &hw_names[hw_name_of(word)];
        if (!hw_is_for_cuda(unit->driver->target) && g_strcmp0(name->value, "switch") == 0)
            hw_add_printf(flags, "%.2s%s", *macro, name->hip);
    }
}

static void add_host_flag(GPtrArray *flags, const hw_cc_unit *unit, const char *flag) {
    if (hw_is_host_only(flag) && unit->language == HW_GPU_SOURCE)
        hw_add(flags, "-Xarch_host");
    hw_add(flags, flag);
}

static char *include_own(const char *name) {
    g_autofree char *path = hw_own_file(name);
    return g_strconcat("-include", path, NULL);
}

static void add_source_flags(GPtrArray *flags, const hw_cc_unit *unit) {
    const hw_nvcc_plan *plan = unit->driver->plan;
    bool is_too_old = unit->needs_cxx17 && plan->standard && hw_is_before_cxx17(plan->standard);
    if (unit->language != HW_C_SOURCE)
        hw_add_printf(flags, "-std=%s", plan->standard && !is_too_old ? plan->standard : "gnu++17");
    add_torch_macros(flags, unit->driver);
    hw_add_all(flags, plan->macros);
    add_switches(flags, unit);
    add_folders(flags, "-I", plan->include_dirs);
    add_folders(flags, "-isystem", plan->system_dirs);
    if (!hw_is_for_cuda(unit->driver->target)) {
        // The emulator counts what lies in a system folder as a library's code.
        hw_add_printf(flags, "%s%s/support", unit->driver->target.is_emulated ? "-I" : "-isystem",
                      unit->driver->toolkit);
        hw_add_printf(flags, "-idirafter%s/include", unit->driver->toolkit);
        hw_add_printf(flags, "-DHW_CUDA_ARCH=%d", unit->driver->porting.cuda_arch);
        if (unit->language == HW_GPU_SOURCE)
            hw_add(flags, "-include", HW_KERNELS_HEADER);
        if (g_str_has_suffix(unit->path, "/CMakeCUDACompilerABI.cu"))
            g_ptr_array_add(flags, include_own("nvcc/installed/native_probe.h"));
    }
    if (unit->language != HW_GPU_SOURCE &&
        (hw_is_for_cuda(unit->driver->target) || !unit->port_flags->len))
        hw_add(flags, "-D__NVCC__");
    hw_add_all(flags, unit->port_flags);
    HW_EACH_TEXT (file, plan->pre_includes)
        hw_add_printf(flags, "-include%s", *file);
    hw_add_all(flags, plan->common_flags);
    if (plan->optimization && !unit->driver->target.is_emulated) {
        g_autofree char *level = g_strconcat("-O", plan->optimization, NULL);
        add_host_flag(flags, unit, level);
    }
    HW_EACH_TEXT (flag, plan->host_flags)
        add_host_flag(flags, unit, *flag);
}

// The stamp is a header with nothing in it, which the compiler lists among the dependencies.
int hw_unit_run_host_compiler(const hw_cc_unit *unit, const GPtrArray *action, bool is_probe) {
    hw_driver driver = *unit->driver;
    g_autoptr(GPtrArray) command = hw_texts_new();
    hw_add(command, driver.host_line->pdata[0]);
    hw_add_all(command, unit->port_flags);
    add_switches(command, unit);
    if (unit->port_flags->len && g_getenv(HW_STAMP_VARIABLE))
        hw_add(command, "-include", g_getenv(HW_STAMP_VARIABLE));
    for (guint i = 1; i < driver.host_line->len; i++)
        hw_add(command, driver.host_line->pdata[i]);
    hw_add_toolkit_headers(command, &driver);
    hw_add_all(command, action);
    hw_add(command, "-x", unit->dialect, unit->path);
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = hw_driver_scratch(&driver, "ports");
    g_auto(GStrv) environment = hw_preload_overlay(unit->ports, folder, command, &error);
    driver.environment = (const char *const *)environment;
    return environment ? hw_driver_run(&driver, command, is_probe)
                       : hw_trouble(driver.log, "%s", error->message);
}

static int run_host_compiler(const hw_cc_unit *unit, const GPtrArray *action, bool is_probe) {
    g_autoptr(GPtrArray) command = hw_driver_host_compiler(unit->driver);
    add_source_flags(command, unit);
    if (unit->driver->plan->is_quiet)
        hw_add(command, "-w");
    hw_add_all(command, action);
    hw_add(command, "-x", unit->dialect, unit->path);
    return hw_driver_run(unit->driver, command, is_probe);
}

// Device code is optimized whatever -O says, and host code only if it says so. What nvcc and gcc
// accept without a word is neither an error nor a warning here.
static int run_hipcc(const hw_cc_unit *unit, hw_pass pass, const GPtrArray *action, bool is_probe) {
    const hw_nvcc_plan *plan = unit->driver->plan;
    bool is_gpu = unit->language == HW_GPU_SOURCE;
    g_autoptr(GPtrArray) seen = hw_texts_new();
    g_autoptr(GPtrArray) passed = hw_texts_new();
    hw_add(seen, "-c", is_gpu ? "-O3" : "-O0");
    hw_add(passed, "-D__HIP_PLATFORM_AMD__=1", "-Wno-unused-command-line-argument");
    if (is_gpu) {
        hw_add(seen, "-x", "hip", unit->path);
        hw_add(passed, "-Xarch_host", "-O0");
    }
    add_source_flags(passed, unit);
    if (is_gpu)
        hw_add_device_flags(passed, plan);
    if (is_gpu && pass != HW_BOTH_PASSES)
        hw_add(passed, pass == HW_HOST_PASS ? "--cuda-host-only" : "--cuda-device-only");
    hw_add(passed, "-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument",
           "-Wno-unused-result", "-Wno-unused-value", "-Wno-c++11-narrowing", "-Wno-register",
           "-Wno-reserved-user-defined-literal", plan->is_quiet ? "-w" : NULL);
    hw_add_all(passed, action);
    if (!is_gpu)
        hw_add(passed, "-x", unit->dialect, unit->path, "-x", "none");
    return hw_driver_hipcc(unit->driver, seen, passed, is_probe);
}

static void describe_program(const hw_cc_unit *unit, hw_program *program) {
    const hw_driver *driver = unit->driver;
    hw_program_init(program, driver->target.device);
    program->product = HW_OBJECT;
    program->is_relocatable = driver->plan->is_relocatable;
    program->observed = driver->target.is_compared;
    program->cuda_arch = driver->porting.cuda_arch;
    hw_program_add(program, unit->path, unit->language);
    add_source_flags(program->compile_flags, unit);
}

static int run_emulators_clang(const hw_cc_unit *unit, hw_pass pass, const GPtrArray *action,
                               bool is_probe) {
    g_auto(hw_program) program;
    describe_program(unit, &program);
    const hw_unit *source = (const hw_unit *)program.units->data;
    g_autoptr(GError) error = NULL;
    hw_gpu_commands both = {0};
    if (unit->language != HW_GPU_SOURCE)
        both.host = hw_command_for_plain(&program, source);
    else if (!hw_commands_for_gpu(&program, source, &both, &error))
        return hw_build_failure(&program, error, unit->driver->log);
    g_autoptr(GPtrArray) host = both.host;
    g_autoptr(GPtrArray) device = both.device;
    g_free(both.key);
    GPtrArray *command = pass == HW_DEVICE_PASS && device ? device : host;
    hw_add_all(command, action);
    return hw_driver_run(unit->driver, command, is_probe);
}

static int build_for_emulator(const hw_cc_unit *unit, hw_pass pass, const char *output) {
    g_auto(hw_program) program;
    describe_program(unit, &program);
    if (pass == HW_DEVICE_PASS)
        program.product = HW_CODE_OBJECT, program.is_relocatable = false;
    g_autoptr(GPtrArray) shown = hw_texts_new();
    hw_add(shown, hw_device_names[program.device], unit->path, "-o", output);
    hw_add_all(shown, program.compile_flags);
    hw_driver_show(unit->driver, "-- build for the emulator as", shown);
    if (unit->driver->plan->is_dry_run)
        return HW_EXIT_OK;
    g_autofree char *object = NULL;
    g_autoptr(GHashTable) overlay = hw_overlay_table(unit->ports);
    int status = hw_build_emulated(&program, overlay, false, &object, unit->driver->log);
    return status == HW_EXIT_OK ? hw_driver_deliver(unit->driver, output, object) : status;
}

static int run_compiler(const hw_cc_unit *unit, hw_pass pass, const GPtrArray *action,
                        bool is_probe) {
    return unit->driver->host_line            ? hw_unit_run_host_compiler(unit, action, is_probe)
           : unit->driver->target.is_emulated ? run_emulators_clang(unit, pass, action, is_probe)
           : goes_to_host_compiler(unit)      ? run_host_compiler(unit, action, is_probe)
                                              : run_hipcc(unit, pass, action, is_probe);
}

// A stopper's message is ours, inside the compiler's words for it.
static void unwrap_stoppers(char **messages) {
    g_autoptr(GRegex) stop = g_regex_new("^(?:\\e\\[\\d*m)*(.*?:\\d+):\\d+: .*?(call to "
                                         "'?hw_not_ported_.*? attribute: )(.*) \\[HW(\\d+)\\]",
                                         G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GString) text = g_string_new(*messages);
    for (g_regex_match(stop, *messages, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        g_string_replace(text, parts[2], "", 0);
        hw_journal_notice(
            &(hw_notice){.file = parts[1],
                         .message = parts[3],
                         .severity = HW_ERROR,
                         .advice = "a kernel uses this code; 'hipwright check' says what to do",
                         .code = g_ascii_strtoull(parts[4], NULL, 10)});
    }
    g_free(*messages);
    *messages = g_string_free(g_steal_pointer(&text), false);
}

static int compile_as_nvcc_would(const hw_cc_unit *unit, hw_pass pass, GPtrArray *action) {
    g_autoptr(GHashTable) overlay = hw_overlay_table(unit->ports);
    g_auto(hw_attempts) attempts = {.overlay = overlay};
    g_autofree char *messages = NULL;
    hw_driver driver = *unit->driver;
    hw_cc_unit attempt = *unit;
    attempt.driver = &driver;
    if (g_log_writer_supports_color(STDERR_FILENO))
        g_ptr_array_insert(action, 0, g_strdup("-fcolor-diagnostics"));
    driver.messages = &messages;
    int status;
    while ((status = run_hipcc(&attempt, pass, action, false)) != HW_EXIT_OK &&
           hw_relax(&attempts, messages ? messages : "", action))
        g_clear_pointer(&messages, g_free);
    g_autofree char *said = status == HW_EXIT_OK ? g_strdup("") : hw_failure_of(&attempts);
    unwrap_stoppers(&said);
    hw_say(driver.log, "%s%s", status == HW_EXIT_OK && messages ? messages : "", said);
    return status;
}

int hw_unit_compile(const hw_cc_unit *unit, hw_pass pass, const char *output) {
    if (unit->driver->target.is_emulated)
        return build_for_emulator(unit, pass, output);
    g_autoptr(GPtrArray) action = hw_texts_new();
    hw_add(action, "-c", "-o", output);
    return unit->language == HW_GPU_SOURCE ? compile_as_nvcc_would(unit, pass, action)
                                           : run_compiler(unit, pass, action, false);
}

int hw_unit_code_as_text(const hw_cc_unit *unit, GString *text) {
    g_autofree char *path = hw_driver_scratch(unit->driver, "code"), *code = NULL;
    size_t size = 0;
    int status = hw_unit_compile(unit, HW_DEVICE_PASS, path);
    g_file_get_contents(path, &code, &size, NULL);
    g_string_append(text, HW_CODE_MARK);
    for (size_t i = 0; i < size; i++)
        g_string_append_c(g_string_append_c(text, 'a' + ((guchar)code[i] >> 4)),
                          'a' + (code[i] & 15));
    g_string_append_c(text, '\n');
    return status;
}

// The text of one GPU is wanted, not a bundle of all.
static int write_text(const hw_cc_unit *unit, hw_pass pass, GPtrArray *action, const char *output,
                      bool is_probe) {
    if (unit->language == HW_GPU_SOURCE && !unit->driver->target.is_emulated) {
        const GPtrArray *gpus = hw_driver_gpus(unit->driver);
        for (guint i = 1; i < gpus->len; i++)
            hw_add_printf(action, "--no-offload-arch=%s", (char *)gpus->pdata[i]);
        hw_add(action, "--no-gpu-bundle-output");
    }
    hw_add(action, "-w", "-o", output);
    return run_compiler(unit, pass, action, is_probe);
}

int hw_unit_preprocess(const hw_cc_unit *unit, hw_pass pass, const char *const *flags,
                       const char *output, bool is_probe) {
    g_autoptr(GPtrArray) action = hw_texts_new();
    hw_add(action, "-E");
    hw_add_list(action, flags);
    return write_text(unit, pass, action, output, is_probe);
}

int hw_unit_write_ir(const hw_cc_unit *unit, const char *output) {
    g_autoptr(GPtrArray) action = hw_texts_new();
    hw_add(action, "-S", "-emit-llvm", "-fgpu-defer-diag", "-Xclang", "-disable-llvm-passes");
    return write_text(unit, HW_DEVICE_PASS, action, output, false);
}

static bool is_hipwrights(const char *path) {
    const char *own = hw_toolchain_get()->own;
    return hw_path_below(hw_cache_folder(), path) || (own && hw_path_below(own, path));
}

int hw_unit_dependencies(const hw_cc_unit *unit, bool omits_system, bool is_probe,
                         GPtrArray *files) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    hw_pass last = unit->language == HW_GPU_SOURCE ? HW_DEVICE_PASS : HW_HOST_PASS;
    int status = HW_EXIT_OK;
    for (hw_pass pass = HW_HOST_PASS; pass <= last && (is_probe || status == HW_EXIT_OK); pass++) {
        g_autofree char *rule = hw_driver_scratch(unit->driver, "rule");
        g_autofree char *text = hw_driver_scratch(unit->driver, "text");
        g_autoptr(GPtrArray) flags = hw_texts_new();
        if (goes_to_host_compiler(unit))
            hw_add(flags, omits_system ? "-MMD" : "-MD", "-MF", rule, "-MT", "a");
        else
            hw_add_dependency_flags(flags, rule, !omits_system);
        g_ptr_array_add(flags, NULL);
        status = hw_unit_preprocess(unit, pass, (const char *const *)flags->pdata, text, is_probe);
        g_autoptr(GPtrArray) listed = hw_read_dependencies(rule);
        for (guint i = 0; listed && i < listed->len; i++)
            if (!is_hipwrights(listed->pdata[i]) &&
                !g_hash_table_contains(seen, listed->pdata[i])) {
                hw_add(files, listed->pdata[i]);
                g_hash_table_add(seen, files->pdata[files->len - 1]);
            }
    }
    return status;
}
