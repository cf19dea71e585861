#include "nvcc/nvcc.h"

#include "nvcc/journal.h"
#include "nvcc/linker.h"
#include "nvcc/outputs.h"
#include "nvcc/unit_port.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "Usage: hipwright cc NVCC-ARGUMENT...\n"
    "       hipwright cc --toolkit\n"
    "\n"
    "Stands in for nvcc: translates each source into a cache and compiles it with hipcc, for the\n"
    "GPUs in HIPWRIGHT_ARCH, else the machine's, else gfx942. With HIPWRIGHT_DEVICE=cuda, wave64\n"
    "or wave32 it builds for the emulator instead. -arch and -gencode say which __CUDA_ARCH__\n"
    "branches are taken; -arch=gfx90a names the GPU.\n"
    "\n"
    "Options:\n"
    "  --toolkit          print a folder that stands in for CUDA's, with bin/nvcc in it\n"
    "  --cuda-arch N      take the branches for this __CUDA_ARCH__, whatever -arch says\n"
    "  --warp 32|native   as for translate\n"
    "  --rocm X.Y         as for translate\n"
    "%s"
    "\n"
    "Examples:\n"
    "  make CC=\"hipwright cc\"\n"
    "  cmake -B build -DCMAKE_CUDA_COMPILER=\"$(hipwright cc --toolkit)/bin/nvcc\"\n";

static char *read_options_file(const char *path, void *context G_GNUC_UNUSED) {
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *text = g_malloc(HW_MAX_OPTIONS_BYTES + 2);
    text[fread(text, 1, HW_MAX_OPTIONS_BYTES + 1, file)] = '\0';
    if (ferror(file))
        g_clear_pointer(&text, g_free);
    fclose(file);
    return text;
}

// Build systems look for nvcc's own words in the version.
static int give_facts(hw_goal goal, hw_log *log) {
    g_autoptr(GString) options = g_string_new(NULL);
    g_autofree char *release = hw_cuda_release();
    if (goal == HW_GOAL_HELP) {
        hw_nvcc_describe_options(options);
        hw_result(log, help, options->str);
    } else if (goal == HW_GOAL_VERSION) {
        hw_result(log,
                  "hipwright " HW_VERSION ", in place of nvcc: NVIDIA (R) Cuda compiler driver\n"
                  "Cuda compilation tools, release %.*s, V%s\n",
                  (int)(strrchr(release, '.') - release), release, release);
    } else {
        for (const int *arch = (const int[]){75, 80, 86, 87, 89, 0}; *arch; arch++)
            hw_result(log, "%s_%d\n", goal == HW_GOAL_LIST_ARCH ? "compute" : "sm", *arch);
    }
    return hw_exit_status(log);
}

// CMake finds the toolkit, the link line and the default architecture in these lines.
static void show_settings(const hw_driver *driver) {
    const char *root = driver->toolkit;
    if (!driver->plan->is_verbose && !driver->plan->is_dry_run)
        return;
    hw_say(driver->log, "#$ TOP=%s\n#$ NVVMIR_LIBRARY_DIR=%s/nvvm/libdevice\n", root, root);
    g_autoptr(GPtrArray) words = hw_texts_new();
    hw_add_printf(words, "-I%s/include", root);
    hw_driver_show(driver, "INCLUDES=", words);
    g_ptr_array_set_size(words, 0);
    hw_add_printf(words, "-L%s/lib64", root);
    hw_driver_show(driver, "LIBRARIES=", words);
    hw_say(driver->log, "#$ -- take the branches of -arch compute_%d\n",
           driver->porting.cuda_arch / 10);
}

static void name_unhonoured(const hw_driver *driver) {
    const hw_nvcc_plan *plan = driver->plan;
    HW_EACH_TEXT (sentence, plan->unhonoured)
        hw_driver_warn(driver, HW_NO_EFFECT, "%s", *sentence);
    if (!plan->sources->len)
        return;
    HW_EACH_TEXT (flag, plan->gpu_flags)
        if (driver->target.is_emulated && !g_str_has_prefix(*flag, "-g"))
            hw_driver_warn(driver, HW_NO_EFFECT,
                           "%s has no effect: the emulator's compiler gives only errors",
                           g_str_has_prefix(*flag, "-Rpass-") ? "-res-usage or -Xptxas -v"
                           : g_str_has_prefix(*flag, "-R")    ? "-opt-info"
                                                              : *flag);
    if (driver->target.is_emulated &&
        (plan->flushes_denormals || plan->rough_division || plan->rough_root || plan->never_fuses))
        hw_driver_warn(driver, HW_NO_EFFECT,
                       "-use_fast_math, -ftz, -prec-div, -prec-sqrt and -fmad have no "
                       "effect: the emulator has one way to compute");
    else if (plan->rough_division != plan->rough_root)
        hw_driver_warn(driver, HW_NO_EFFECT,
                       "-prec-%s=false has no effect: HIP has one switch for division "
                       "and square roots, so give both",
                       plan->rough_root ? "sqrt" : "div");
}

// Like nvcc, this shows the device's view.
static int preprocess(const hw_cc_unit *unit) {
    g_autofree char *text = hw_driver_scratch(unit->driver, "text");
    int status = hw_unit_preprocess(unit, HW_DEVICE_PASS, (const char *const[]){NULL}, text, false);
    return status ? status : hw_driver_deliver(unit->driver, unit->driver->plan->output, text);
}

static int compile_to_text(const hw_cc_unit *unit, const char *output) {
    g_autoptr(GString) text = g_string_new(NULL);
    return hw_unit_code_as_text(unit, text)
               ?: hw_driver_write(unit->driver, output, text->str, text->len);
}

static int compile(const hw_cc_unit *unit, GPtrArray *objects) {
    const hw_driver *driver = unit->driver;
    const hw_nvcc_plan *plan = driver->plan;
    bool is_code = plan->goal == HW_GOAL_CODE_OBJECT;
    if (is_code && unit->language != HW_GPU_SOURCE)
        return hw_trouble(driver->log, "-%s needs a CUDA source", plan->code_suffix + 1);
    g_autofree char *base = g_path_get_basename(unit->path), *name = hw_with_suffix(base, ".o");
    char *output = plan->goal < HW_GOAL_COMPILE
                       ? hw_driver_scratch(driver, name)
                       : hw_output_for(plan, unit->path, is_code ? plan->code_suffix : ".o");
    g_ptr_array_add(objects, output);
    return is_code && g_str_equal(plan->code_suffix, ".ptx")
               ? compile_to_text(unit, output)
               : hw_unit_compile(unit, is_code ? HW_DEVICE_PASS : HW_BOTH_PASSES, output);
}

static int build_source(const hw_driver *driver, const char *path, GPtrArray *objects) {
    const hw_nvcc_plan *plan = driver->plan;
    const char *by_name = hw_nvcc_language_of(path);
    const char *language = plan->language ? plan->language : by_name;
    g_auto(hw_cc_unit) unit = hw_unit_new(driver, path,
                                          g_str_equal(language, "c")     ? HW_C_SOURCE
                                          : g_str_equal(language, "c++") ? HW_CXX_SOURCE
                                                                         : HW_GPU_SOURCE);
    if (unit.language == HW_GPU_SOURCE)
        hw_journal_unit(path);
    bool is_hip = g_strcmp0(by_name, "hip") == 0;
    bool is_for_cuda = hw_is_for_cuda(driver->target);
    if (is_hip && is_for_cuda)
        return hw_trouble(driver->log,
                          "%s is HIP, which builds as wave64 or wave32 and not as cuda", path);
    int status = is_hip || is_for_cuda ? HW_EXIT_OK : hw_port_unit(&unit);
    if (status == HW_EXIT_OK && plan->goal != HW_GOAL_DEPENDENCIES)
        status = plan->goal == HW_GOAL_PREPROCESS ? preprocess(&unit) : compile(&unit, objects);
    return status == HW_EXIT_OK && plan->lists_dependencies ? hw_write_dependencies(&unit) : status;
}

static int link_and_run(const hw_driver *driver, const GPtrArray *objects) {
    const hw_nvcc_plan *plan = driver->plan;
    g_autofree char *output = hw_output_for(plan, "a",
                                            plan->goal == HW_GOAL_ARCHIVE       ? ".a"
                                            : plan->goal == HW_GOAL_DEVICE_LINK ? "_dlink.o"
                                                                                : ".out");
    if (plan->goal == HW_GOAL_ARCHIVE)
        return hw_link_library(driver, objects, output);
    if (plan->goal == HW_GOAL_DEVICE_LINK)
        return hw_link_device_code(driver, objects, output, false);
    int status = hw_link_program(driver, objects, output);
    if (status != HW_EXIT_OK || plan->goal != HW_GOAL_RUN)
        return status;
    g_autoptr(GPtrArray) command = hw_texts_new();
    g_ptr_array_add(command, g_canonicalize_filename(output, NULL));
    hw_add_all(command, plan->run_arguments);
    return hw_driver_run(driver, command, false);
}

static bool is_same_file(const char *path, const struct stat *other) {
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_dev == other->st_dev && status.st_ino == other->st_ino;
}

static int check_files(const hw_nvcc_plan *plan, hw_log *log) {
    struct stat status;
    HW_EACH_TEXT (path, plan->sources) {
        if (stat(*path, &status) != 0 || access(*path, R_OK) != 0)
            return hw_trouble(log, "cannot read %s: %s", *path, g_strerror(errno));
        if (!S_ISREG(status.st_mode))
            return hw_trouble(log, "%s is not a file", *path);
        if (is_same_file(plan->output, &status) || is_same_file(plan->dependency_file, &status))
            return hw_trouble(log, "%s is a source, and cannot be an output too", *path);
    }
    // The device link passes over what it cannot read.
    HW_EACH_TEXT (path, plan->link_inputs)
        if (g_str_equal(*path, "-Xlinker"))
            path++;
        else if (plan->goal == HW_GOAL_DEVICE_LINK && **path != '-' && access(*path, R_OK) != 0)
            return hw_trouble(log, "cannot read %s: %s", *path, g_strerror(errno));
    return HW_EXIT_OK;
}

static int build(const hw_driver *driver, const void *nothing G_GNUC_UNUSED) {
    name_unhonoured(driver);
    g_autoptr(GPtrArray) objects = hw_texts_new();
    int status = check_files(driver->plan, driver->log);
    for (guint i = 0; status == HW_EXIT_OK && i < driver->plan->sources->len; i++)
        status = build_source(driver, driver->plan->sources->pdata[i], objects);
    if (status == HW_EXIT_OK && driver->plan->goal < HW_GOAL_COMPILE)
        status = link_and_run(driver, objects);
    return status;
}

static int ask_host_compiler(const hw_driver *driver) {
    g_autoptr(GPtrArray) command = hw_driver_host_compiler(driver);
    hw_add_all(command, driver->plan->host_flags);
    return hw_driver_run(driver, command, false);
}

int hw_as_nvcc(int argc G_GNUC_UNUSED, char **argv, hw_log *log) {
    log->command = "hipwright cc";
    g_auto(hw_nvcc_plan) plan;
    hw_nvcc_parse(&(hw_nvcc_line){(const char *const *)argv + 1, g_getenv("NVCC_PREPEND_FLAGS"),
                                  g_getenv("NVCC_APPEND_FLAGS"), read_options_file, NULL},
                  &plan);
    if (plan.error && !plan.is_verbose)
        return hw_misuse(log, "%s", plan.error);
    if (!plan.error && plan.goal > HW_GOAL_HOST_FACTS)
        return give_facts(plan.goal, log);
    g_auto(hw_driver) driver = {.plan = &plan, .log = log};
    if (hw_driver_open(&driver) != HW_EXIT_OK)
        return HW_EXIT_TROUBLE;
    show_settings(&driver);
    if (plan.error)
        return hw_misuse(log, "%s", plan.error);
    return plan.goal == HW_GOAL_TOOLKIT      ? hw_result(log, "%s\n", driver.toolkit)
           : plan.goal == HW_GOAL_HOST_FACTS ? ask_host_compiler(&driver)
                                             : hw_driver_work(&driver, build, NULL);
}
