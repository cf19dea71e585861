#include "nvcc/toolkit.h"

#include "base/paths.h"
#include "base/toolchain.h"
#include "emulator/gpus.h"
#include "emulator/link.h"
#include "emulator/runtime/channel.h"
#include "hipify/core/output.h"
#include "nvcc/forwarded_headers.h"
#include "nvcc/listing.h"

int hw_read_target(hw_build_target *target, hw_log *log) {
    const char *name = g_getenv(HW_DEVICE_VARIABLE);
    if (!name || !*name)
        return HW_EXIT_OK;
    if (!hw_device_named(name, &target->device))
        return hw_trouble(log, HW_DEVICE_VARIABLE " is cuda, wave64 or wave32, not '%s'", name);
    target->is_emulated = true;
    target->is_compared =
        g_strcmp0(g_getenv(HW_VERIFYING_VARIABLE), name) == 0 || g_getenv(HW_CHANNEL_VARIABLE);
    return HW_EXIT_OK;
}

bool hw_is_toolkit_folder(const char *folder) {
    g_autofree char *name = g_path_get_basename(folder);
    return hw_folder_has(folder, g_str_equal(name, "cccl") ? "../cuda_runtime_api.h"
                                                           : "cuda_runtime_api.h");
}

char *hw_rocm_library_folder(void) {
    g_autofree char *runtime = hw_rocm_library("amdhip64");
    return runtime && !g_str_has_prefix(runtime, "/usr/lib") ? g_path_get_dirname(runtime) : NULL;
}

char *hw_rocm_library(const char *name) {
    static const char *const folders[] = {"lib", "lib64", "lib/x86_64-linux-gnu"};
    const char *root = hw_rocm_for_programs()->root;
    for (size_t i = 0; root && i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_strdup_printf("%s/%s/lib%s.so", root, folders[i], name);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    // Before ROCm 5.5 the runtime held hipRTC too.
    return g_str_equal(name, "hiprtc") ? hw_rocm_library("amdhip64") : NULL;
}

char *hw_cuda_release(void) {
    return g_strjoin(".", hw_names[hw_name_of("__CUDACC_VER_MAJOR__")].value,
                     hw_names[hw_name_of("__CUDACC_VER_MINOR__")].value,
                     hw_names[hw_name_of("__CUDACC_VER_BUILD__")].value, NULL);
}

// A build that is configured with this compiler goes on with it in any shell.
static void list_programs(hw_folder_plan *files, hw_build_target target) {
    const hw_toolchain *tools = hw_toolchain_get();
    const char *device = target.is_emulated ? hw_device_names[target.device] : NULL;
    g_autoptr(GString) script = g_string_new("#!/bin/sh\n");
    hw_script_export(script, HW_DEVICE_VARIABLE, device);
    hw_script_export(script, HW_VERIFYING_VARIABLE, target.is_compared ? device : NULL);
    if (target.is_emulated && target.device != HW_CUDA)
        hw_script_export(script, HW_EMULATED_GPUS_VARIABLE, hw_gpu_of(target.device).name);
    if (hw_is_for_cuda(target))
        hw_script_export(script, "CUDA_PATH", tools->cuda);
    g_autofree char *gpus = g_shell_quote(g_getenv(HW_ARCH_VARIABLE) ?: "");
    if (!target.is_emulated && !g_str_equal(gpus, "''"))
        g_string_append_printf(script, "export %1$s\n[ -n \"$%1$s\" ] || %1$s=%2$s\n",
                               HW_ARCH_VARIABLE, gpus);
    g_autofree char *program = g_shell_quote(tools->program);
    g_autofree char *nvcc = g_strdup_printf("%sexec %s cc \"$@\"\n", script->str, program);
    g_autofree char *host =
        g_strdup_printf("%sexec %s " HW_HOST_COMMAND " \"$@\"\n", script->str, program);
    hw_list(files, "bin/", "nvcc", HW_LIST_PROGRAM, nvcc);
    hw_list(files, "", HW_HOST_SCRIPT, HW_LIST_PROGRAM, host);
    hw_list(files, "bin/", "hipwright", HW_LIST_LINK, tools->program);
    hw_list(files, "bin/", "__nvcc_device_query", HW_LIST_PROGRAM, "#!/bin/sh\nprintf 80\n");
}

static void list_header(void *files, const char *path, const char *text) {
    hw_list(files, "include/", path, HW_LIST_TEXT, text);
}

static void list_hip_headers(hw_folder_plan *files, hw_build_target target) {
    hw_forwarding_headers(hw_release_to_port_for(hw_rocm_of(target), 0), list_header, files);
    for (size_t i = 0; i < hw_support_header_count; i++)
        hw_list(files, "support/" HW_SUPPORT_FOLDER "/", hw_support_headers[i].name, HW_LIST_TEXT,
                hw_support_headers[i].text);
    hw_list(files, "include/", HW_SUPPORT_FOLDER, HW_LIST_LINK, "../support/" HW_SUPPORT_FOLDER);
    hw_list(files, "for-c/", HW_VECTORS_HEADER, HW_LIST_TEXT,
            "#pragma once\n#pragma GCC system_header\n#include_next <" HW_VECTORS_HEADER ">\n"
            "#include <" HW_LAYOUTS_HEADER ">\n");
    // Files that another compiler builds give this as the compute capability.
    hw_list(files, "support/", HW_KERNELS_HEADER, HW_LIST_TEXT,
            "#ifndef __HIP_DEVICE_COMPILE__\nextern \"C\" __attribute__((weak, "
            "visibility(\"default\")))\n"
            "const int hw_arch_of_kernels = HW_CUDA_ARCH;\n#endif\n");
    // Builds copy these for NVRTC, whose port does not read them.
    static const char *const copied[] = {"cooperative_groups/", "cccl/cuda/", "cccl/nv/"};
    for (size_t i = 0; i < G_N_ELEMENTS(copied); i++) {
        g_autofree char *folder = g_strconcat("include/", copied[i], NULL);
        hw_list(files, folder, HW_TOOLKIT_MARK, HW_LIST_TEXT, "");
    }
    hw_list(files, "include/", "cooperative_groups.h", HW_LIST_TEXT,
            "#include <hip/hip_cooperative_groups.h>\n");
    g_autofree char *program = g_strescape(hw_toolchain_get()->program, NULL);
    g_autofree char *named = g_strdup_printf("#define HW_PROGRAM \"%s\"\n", program);
    hw_list(files, "include/", "hipwright_program.h", HW_LIST_TEXT, named);
    g_autofree char *packages = hw_own_file("nvcc/installed/cmake");
    hw_list(files, "lib64/", "cmake", HW_LIST_LINK, packages);
    // A host compiler is given no folder but ours.
    const char *include = hw_rocm_of(target)->include;
    if (!include || g_str_equal(include, "/usr/include"))
        return;
    g_autoptr(GPtrArray) names = hw_list_folder(include, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(include, names->pdata[i], NULL);
        if (!hw_header_of(names->pdata[i]))
            hw_list(files, "include/", names->pdata[i], HW_LIST_LINK, path);
    }
}

static void list_cuda_headers(hw_folder_plan *files) {
    g_autofree char *include = g_build_filename(hw_toolchain_get()->cuda, "include", NULL);
    hw_list(files, "", "include", HW_LIST_LINK, include);
    hw_list(files, "", HW_TOOLKIT_ORIGINAL, HW_LIST_LINK, hw_toolchain_get()->cuda);
    g_autofree char *packages = g_build_filename(hw_toolchain_get()->cuda, "lib64/cmake", NULL);
    hw_list(files, "lib64/", "cmake", HW_LIST_LINK, packages);
}

// `emulated` is what stands for every library under the emulator, else NULL.
static void list_library(hw_folder_plan *files, const hw_cuda_library *library,
                         const char *emulated) {
    g_autofree char *path = !emulated && library->rocm ? hw_rocm_library(library->rocm) : NULL;
    // NVTX 3 is only headers, so nobody names a library for it.
    g_autofree char *marks =
        g_str_equal(library->cuda, "cudart") ? hw_rocm_library("roctx64") : NULL;
    g_autofree char *script =
        emulated        ? g_strdup(emulated)
        : path && marks ? g_strdup_printf("INPUT(\"%s\" AS_NEEDED(\"%s\"))\n", path, marks)
        : path          ? g_strdup_printf("INPUT(\"%s\")\n", path)
                        : g_strdup("/* This ROCm has nothing to link here. */\n");
    bool is_static = library->rocm && !*library->rocm;
    g_autofree char *name = g_strconcat(library->cuda, is_static ? ".a" : ".so", NULL);
    g_autofree char *static_name = g_strconcat(library->cuda, "_static.a", NULL);
    hw_list(files, "lib64/lib", name, HW_LIST_TEXT, script);
    hw_list(files, "lib64/lib", static_name, HW_LIST_TEXT, script);
}

static char *emulators_script(hw_build_target target, GError **error) {
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    for (const hw_name *name = hw_names + 1; name < hw_names + hw_name_count; name++)
        if (name->kind == HW_FUNCTION)
            g_ptr_array_add(functions, (char *)(target.device == HW_CUDA ? name->cuda : name->hip));
    g_autofree char *archive = hw_link_archive(target.device, target.is_compared, functions, error);
    return archive ? g_strdup_printf("GROUP(\"%s\" \"%s/" HW_RUNTIME_LIBRARY "\" -lstdc++ -lm)\n",
                                     archive, hw_toolchain_get()->own)
                   : NULL;
}

char *hw_toolkit_get(hw_build_target target, GError **error) {
    g_autofree char *emulated = NULL;
    if (target.is_emulated &&
        (!hw_emulator_check(target.device, error) || !(emulated = emulators_script(target, error))))
        return NULL;
    g_autoptr(GString) files = g_string_new(NULL);
    g_autofree char *release = hw_cuda_release();
    g_autofree char *version = g_strdup_printf("CUDA Version %s\n", release);
    hw_list(files, "", HW_TOOLKIT_MARK, HW_LIST_TEXT, "version 1\n");
    hw_list(files, "", "version.txt", HW_LIST_TEXT, version);
    // CMake knows a toolkit by this folder.
    hw_list(files, "nvvm/libdevice/", HW_TOOLKIT_MARK, HW_LIST_TEXT, "");
    list_programs(files, target);
    if (hw_is_for_cuda(target))
        list_cuda_headers(files);
    else
        list_hip_headers(files, target);
    for (size_t i = 0; i < hw_cuda_library_count; i++)
        list_library(files, &hw_cuda_libraries[i], emulated);
    hw_list(files, "", "lib", HW_LIST_LINK, "lib64");
    hw_list(files, "nvvm/", "lib64", HW_LIST_LINK, "../lib64");
    hw_list(files, "targets/x86_64-linux/", "include", HW_LIST_LINK, "../../include");
    hw_list(files, "targets/x86_64-linux/", "lib", HW_LIST_LINK, "../../lib64");
    hw_list(files, "lib64/", "stubs", HW_LIST_LINK, ".");
    return hw_make_listed_folder(files, error);
}
