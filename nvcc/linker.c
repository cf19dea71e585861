#include "nvcc/linker.h"

#include "base/diagnostics.h"
#include "base/log.h"
#include "base/toolchain.h"

void hw_add_library(const hw_driver *driver, GPtrArray *command, const char *input,
                    const hw_cuda_library *library) {
    bool is_needless = library->rocm && !*library->rocm;
    g_autofree char *path = library->rocm ? hw_rocm_library(library->rocm) : NULL;
    if (!driver->target.is_emulated && !is_needless && !path && library->rocm)
        hw_driver_warn(driver, HW_NO_LIBRARY, "%s is left out: this ROCm has no lib%s.so", input,
                       library->rocm);
    else if (!driver->target.is_emulated && !library->rocm)
        hw_driver_warn(driver, HW_NO_LIBRARY, "%s is left out: ROCm has no counterpart", input);
    // ROCm's libraries are shared, and a static one may be named under -Bstatic.
    bool is_static = g_str_has_suffix(input, "_static");
    if (is_static)
        hw_add(command, "-Wl,--push-state,-Bdynamic");
    hw_add_printf(command, "-l%s", library->cuda);
    if (is_static)
        hw_add(command, "-Wl,--pop-state");
}

static void add_inputs(const hw_driver *driver, GPtrArray *command) {
    bool is_linkers = false;
    HW_EACH_TEXT (input, driver->plan->link_inputs) {
        const hw_cuda_library *library = is_linkers ? NULL : hw_cuda_library_of(*input);
        if (library)
            hw_add_library(driver, command, *input, library);
        else
            hw_add(command, *input);
        is_linkers = !is_linkers && !g_strcmp0(*input, "-Xlinker");
    }
}

static void add_runtime(const hw_driver *driver, GPtrArray *command) {
    if (hw_has_text(driver->plan->link_inputs, "-r"))
        return;
    if (g_strcmp0(driver->plan->runtime, "none") != 0)
        hw_add(command, "-lcudadevrt",
               g_strcmp0(driver->plan->runtime, "shared") == 0 ? "-lcudart" : "-lcudart_static");
    hw_add(command, "-lrt", "-lpthread", "-ldl");
    g_autofree char *folder = driver->target.is_emulated ? NULL : hw_rocm_library_folder();
    if (folder)
        hw_add(command, "-Xlinker", "-rpath", "-Xlinker", folder);
}

// As with nvcc, the order of libraries does not matter. The toolkit's folder comes first, so that
// no -L leads to NVIDIA's libraries.
static void add_link_line(const hw_driver *driver, GPtrArray *command, const GPtrArray *objects,
                          const char *output) {
    hw_add_all(command, driver->plan->host_flags);
    hw_add_printf(command, "-L%s/lib64", driver->toolkit);
    hw_add(command, "-Wl,--start-group");
    hw_add_all(command, objects);
    add_inputs(driver, command);
    add_runtime(driver, command);
    hw_add(command, "-Wl,--end-group", "-o", output);
}

int hw_link_program(const hw_driver *driver, const GPtrArray *compiled, const char *output) {
    g_autoptr(GPtrArray) objects = hw_texts_new();
    hw_add_all(objects, compiled);
    g_autofree char *device_code = hw_driver_scratch(driver, "device_code.o");
    int status = driver->plan->skips_device_link
                     ? HW_EXIT_OK
                     : hw_link_device_code(driver, compiled, device_code, true);
    if (status != HW_EXIT_OK)
        return status;
    if (g_file_test(device_code, G_FILE_TEST_EXISTS))
        hw_add(objects, device_code);
    // What clang has compiled calls LLVM's OpenMP library, which also serves gcc's objects.
    bool needs_clang = hw_has_text(driver->plan->host_flags, "-fopenmp");
    g_autoptr(GPtrArray) command = needs_clang ? hw_texts_new() : hw_driver_host_compiler(driver);
    if (needs_clang && driver->target.is_emulated)
        hw_add(command, hw_toolchain_get()->clang);
    if (needs_clang)
        hw_add(command, "-Wno-unused-command-line-argument", "-Wno-unknown-warning-option");
    else if (!strstr(command->pdata[0], "++") && !hw_has_text(driver->plan->link_inputs, "-r"))
        hw_add(objects, "-lstdc++", "-lm");
    add_link_line(driver, command, objects, output);
    g_autoptr(GPtrArray) nothing = hw_texts_new();
    return needs_clang && !driver->target.is_emulated
               ? hw_driver_hipcc(driver, nothing, command, false)
               : hw_driver_run(driver, command, false);
}

int hw_link_library(const hw_driver *driver, const GPtrArray *objects, const char *output) {
    const hw_nvcc_plan *plan = driver->plan;
    g_autoptr(GPtrArray) command = hw_texts_new();
    hw_add(command, plan->archiver ? plan->archiver : "ar");
    hw_add_all(command, plan->archive_flags);
    hw_add(command, "cr", output);
    hw_add_all(command, objects);
    bool is_linkers = false;
    HW_EACH_TEXT (input, plan->link_inputs) {
        if (**input != '-' && !is_linkers)
            hw_add(command, *input);
        is_linkers = !is_linkers && g_str_equal(*input, "-Xlinker");
    }
    return hw_driver_run(driver, command, false);
}
