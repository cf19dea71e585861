#include "nvcc/toolkit.h"

#include "base/cache.h"
#include "base/paths.h"
#include "base/toolchain.h"
#include "emulator/link.h"
#include "emulator/runtime/channel.h"
#include "hipify/core/output.h"
#include "nvcc/forwarded_headers.h"

static const hw_cuda_library libraries[] = {
    {"cudart", "amdhip64"},    {"cuda", "amdhip64"},      {"cudadevrt", ""},
    {"culibos", ""},           {"nvrtc", "hiprtc"},       {"nvrtc-builtins", ""},
    {"cublas", "hipblas"},     {"cublasLt", "hipblaslt"}, {"curand", "hiprand"},
    {"cufft", "hipfft"},       {"cufftw", "hipfftw"},     {"cusparse", "hipsparse"},
    {"cusolver", "hipsolver"}, {"cudnn", "MIOpen"},       {"nccl", "rccl"},
    {"nvToolsExt", "roctx64"}, {"nvidia-ml", NULL},       {"nvJitLink", NULL},
    {"nvjpeg", NULL},          {"cupti", NULL},           {"cufile", NULL},
};

// All that a root holds, as path, kind, contents, path... Its digest names the root.
typedef GString listing;
static const char text_kind[] = "text", program_kind[] = "program", link_kind[] = "link";

const hw_cuda_library *hw_cuda_library_named(const char *name) {
    for (const hw_cuda_library *l = libraries; l < libraries + G_N_ELEMENTS(libraries); l++) {
        g_autofree char *static_name = g_strconcat(l->cuda, "_static", NULL);
        if (g_str_equal(name, l->cuda) || g_str_equal(name, static_name))
            return l;
    }
    return NULL;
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

static void list(listing *files, const char *folder, const char *name, const char *kind,
                 const char *contents) {
    g_string_append(files, folder);
    hw_key_add(files, name);
    hw_key_add(files, kind);
    hw_key_add(files, contents);
}

static void append_setting(GString *script, const char *name, const char *value) {
    g_autofree char *quoted = g_shell_quote(value ? value : "");
    g_string_append_printf(script, "export %s=%s\n", name, quoted);
}

// A build that is configured with this compiler goes on with it in any shell.
static void list_programs(listing *files, hw_build_target target) {
    const hw_toolchain *tools = hw_toolchain_get();
    const char *device = target.is_emulated ? hw_device_names[target.device] : NULL;
    g_autoptr(GString) script = g_string_new("#!/bin/sh\n");
    append_setting(script, HW_DEVICE_VARIABLE, device);
    append_setting(script, HW_VERIFYING_VARIABLE, target.is_compared ? device : NULL);
    if (hw_is_for_cuda(target))
        append_setting(script, "CUDA_PATH", tools->cuda);
    g_autofree char *program = g_shell_quote(tools->program);
    g_string_append_printf(script, "exec %s cc \"$@\"\n", program);
    list(files, "bin/", "nvcc", program_kind, script->str);
    list(files, "bin/", "hipwright", link_kind, tools->program);
}

static void list_header(void *files, const char *path, const char *text) {
    list(files, "include/", path, text_kind, text);
}

static void list_hip_headers(listing *files, hw_build_target target) {
    hw_forwarding_headers(hw_release_to_port_for(hw_rocm_of(target), 0), list_header, files);
    for (size_t i = 0; i < hw_support_header_count; i++)
        list(files, "support/" HW_SUPPORT_FOLDER "/", hw_support_headers[i].name, text_kind,
             hw_support_headers[i].text);
    list(files, "include/", HW_SUPPORT_FOLDER, link_kind, "../support/" HW_SUPPORT_FOLDER);
    list(files, "for-c/", HW_VECTORS_HEADER, text_kind,
         "#pragma once\n#pragma GCC system_header\n#include_next <" HW_VECTORS_HEADER ">\n"
         "#include <" HW_LAYOUTS_HEADER ">\n");
    // A host compiler is given no folder but ours.
    const char *include = hw_rocm_of(target)->include;
    if (!include || g_str_equal(include, "/usr/include"))
        return;
    g_autoptr(GPtrArray) names = hw_list_folder(include, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(include, names->pdata[i], NULL);
        if (!hw_header_of(names->pdata[i]))
            list(files, "include/", names->pdata[i], link_kind, path);
    }
}

static void list_cuda_headers(listing *files) {
    g_autofree char *include = g_build_filename(hw_toolchain_get()->cuda, "include", NULL);
    list(files, "", "include", link_kind, include);
    list(files, "", HW_TOOLKIT_ORIGINAL, link_kind, hw_toolchain_get()->cuda);
}

// `emulated` is what stands for every library under the emulator, else NULL.
static void list_library(listing *files, const hw_cuda_library *library, const char *emulated) {
    g_autofree char *path = !emulated && library->rocm ? hw_rocm_library(library->rocm) : NULL;
    g_autofree char *script = emulated ? g_strdup(emulated)
                              : path   ? g_strdup_printf("INPUT(\"%s\")\n", path)
                                       : g_strdup("/* This ROCm has nothing to link here. */\n");
    bool is_static = library->rocm && !*library->rocm;
    g_autofree char *name = g_strconcat(library->cuda, is_static ? ".a" : ".so", NULL);
    g_autofree char *static_name = g_strconcat(library->cuda, "_static.a", NULL);
    list(files, "lib64/lib", name, text_kind, script);
    list(files, "lib64/lib", static_name, text_kind, script);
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

static bool write_entry(const char *path, const char *kind, const char *contents, GError **error) {
    return g_str_equal(kind, link_kind)
               ? hw_link_scratch(path, contents, error)
               : hw_write_scratch(path, contents, strlen(contents),
                                  g_str_equal(kind, program_kind) ? 0777 : 0666, error);
}

static bool write_root(const char *root, const void *data, GError **error) {
    const listing *files = data;
    for (const char *name = files->str; name < files->str + files->len;) {
        const char *kind = strchr(name, '\0') + 1, *contents = strchr(kind, '\0') + 1;
        g_autofree char *path = g_build_filename(root, name, NULL);
        if (!write_entry(path, kind, contents, error))
            return false;
        name = strchr(contents, '\0') + 1;
    }
    return true;
}

char *hw_toolkit_get(hw_build_target target, GError **error) {
    g_autofree char *emulated = NULL;
    if (target.is_emulated &&
        (!hw_emulator_check(target.device, error) || !(emulated = emulators_script(target, error))))
        return NULL;
    g_autoptr(GString) files = g_string_new(NULL);
    g_autofree char *release = hw_cuda_release();
    g_autofree char *version = g_strdup_printf("CUDA Version %s\n", release);
    list(files, "", HW_TOOLKIT_MARK, text_kind, "version 1\n");
    list(files, "", "version.txt", text_kind, version);
    // CMake knows a toolkit by this folder.
    list(files, "nvvm/libdevice/", HW_TOOLKIT_MARK, text_kind, "");
    list_programs(files, target);
    if (hw_is_for_cuda(target))
        list_cuda_headers(files);
    else
        list_hip_headers(files, target);
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++)
        list_library(files, &libraries[i], emulated);
    list(files, "", "lib", link_kind, "lib64");
    list(files, "lib64/", "stubs", link_kind, ".");
    return hw_cache_make_folder(files, HW_TOOLKIT_SUFFIX, write_root, files, error);
}
