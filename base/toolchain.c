#include "base/toolchain.h"

#include "base/process.h"
#include "base/texts.h"
#include "llvm_config.h"

#include <stdlib.h>
#include <string.h>

#define VERSION_HEADER "include/hip/hip_version.h"

static char *path_if_there(const char *folder, const char *name) {
    return hw_folder_has(folder, name) ? g_build_filename(folder, name, NULL) : NULL;
}

// The folder above that of a program, found through symbolic links.
static char *root_of(const char *program) {
    g_autofree char *found = g_find_program_in_path(program);
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    return real ? g_canonicalize_filename("../..", real) : NULL;
}

static const char *variable(const char *name) {
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static char *first_with(const char *sign, const char *const *places, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (hw_folder_has(places[i], sign))
            return g_canonicalize_filename(places[i], NULL);
    return NULL;
}

// A toolkit root of ours stands for the installation that it links to, or for none.
static char *behind_toolkit(const char *root) {
    if (!hw_folder_has(root, HW_TOOLKIT_MARK))
        return g_strdup(root);
    g_autofree char *link = g_build_filename(root, HW_TOOLKIT_ORIGINAL, NULL);
    return g_file_read_link(link, NULL);
}

// CUDA_PATH, if it is set, is the only place to look.
static char *find_cuda(void) {
    g_autofree char *given = behind_toolkit(variable("CUDA_PATH"));
    g_autofree char *of_nvcc = root_of("nvcc"), *on_path = behind_toolkit(of_nvcc);
    g_autofree char *fetched = g_build_filename(g_get_user_data_dir(), "hipwright/cuda", NULL);
    const char *const places[] = {given, on_path, "/usr/local/cuda", "/usr", fetched};
    return first_with("nvvm/libdevice/libdevice.10.bc", places, given ? 1 : G_N_ELEMENTS(places));
}

static char *find_bitcode(const char *root) {
    static const char *const places[] = {"amdgcn/bitcode", "lib/x86_64-linux-gnu/amdgcn/bitcode",
                                         "lib/amdgcn/bitcode", "lib64/amdgcn/bitcode",
                                         "lib/bitcode"};
    const char *given = g_getenv("HIP_DEVICE_LIB_PATH");
    if (given && hw_folder_has(given, "ocml.bc"))
        return g_strdup(given);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *folder = g_build_filename(root, places[i], NULL);
        if (hw_folder_has(folder, "ocml.bc"))
            return g_steal_pointer(&folder);
    }
    // Distributions keep them with the clang that built them.
    for (int version = HW_LLVM_MAJOR; version >= 15; version--) {
        g_autofree char *folder =
            g_strdup_printf("%s/lib/llvm-%d/lib/clang/%d/amdgcn/bitcode", root, version, version);
        if (hw_folder_has(folder, "ocml.bc"))
            return g_steal_pointer(&folder);
    }
    return NULL;
}

static int read_release(const char *root) {
    g_autofree char *path = g_build_filename(root, VERSION_HEADER, NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;
    g_auto(GStrv) parts =
        g_regex_split_simple("HIP_VERSION_M..OR +(\\d\\d?)", text, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 5)
        return 0;
    return (int)(g_ascii_strtoll(parts[1], NULL, 10) * 100 + g_ascii_strtoll(parts[3], NULL, 10));
}

static bool is_rocm_5(const hw_rocm *rocm) {
    return rocm->release && rocm->release < 600;
}

static hw_rocm rocm_in(const char *root) {
    g_autofree char *hipcc = g_build_filename(root, "bin/hipcc", NULL);
    hw_rocm rocm = {.hipcc = g_find_program_in_path(hipcc)};
    if (!hw_folder_has(root, VERSION_HEADER))
        return rocm;
    rocm.root = g_canonicalize_filename(root, NULL);
    rocm.include = g_build_filename(rocm.root, "include", NULL);
    rocm.bitcode = find_bitcode(rocm.root);
    rocm.release = read_release(root);
    rocm.is_fetched = hw_folder_has(root, "hipwright-fetched");
    return rocm;
}

// ROCM_PATH, if it is set, is the only place to look. Otherwise an installation comes before the
// fetched ROCm, except for a distribution's ROCm 5, which cannot compile for the default GPU.
static hw_rocm find_rocm(void) {
    if (variable("ROCM_PATH"))
        return rocm_in(variable("ROCM_PATH"));
    bool is_recent = read_release("/usr") >= 600 && hw_folder_has("/usr", "bin/hipcc");
    g_autofree char *of_hipcc = root_of("hipcc");
    if (!is_recent && g_strcmp0(of_hipcc, "/usr") == 0)
        g_clear_pointer(&of_hipcc, g_free);
    g_autofree char *fetched = g_build_filename(g_get_user_data_dir(), "hipwright/rocm", NULL);
    const char *const places[] = {of_hipcc, "/opt/rocm", is_recent ? "/usr" : NULL, fetched};
    g_autofree char *root = first_with(VERSION_HEADER, places, G_N_ELEMENTS(places));
    hw_rocm rocm = rocm_in(root ? root : "/usr");
    // The hipcc on the PATH may be a wrapper, with no headers beside it.
    if (of_hipcc) {
        g_free(rocm.hipcc);
        rocm.hipcc = g_find_program_in_path("hipcc");
    }
    return rocm;
}

static hw_toolchain *discover(void) {
    hw_toolchain *tools = g_new0(hw_toolchain, 1);
    tools->llvm = g_strdup(HW_LLVM_PREFIX);
    tools->clang = path_if_there(tools->llvm, "bin/clang++");
    tools->linker = path_if_there(tools->llvm, "bin/ld.lld");
    tools->program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *prefix = root_of("/proc/self/exe");
    if (hw_folder_has(prefix, "lib/hipwright/" HW_RUNTIME_LIBRARY))
        tools->own = g_build_filename(prefix, "lib/hipwright", NULL);
    const char *scripts = tools->own ? tools->own : "lib/hipwright";
    tools->cuda = find_cuda();
    tools->cuda_remedy = g_strdup_printf(
        "run %s/fetch-cuda-headers, which takes headers and libdevice from NVIDIA's Python "
        "packages; or install CUDA, or set CUDA_PATH",
        scripts);
    tools->rocm = find_rocm();
    tools->rocm_remedy =
        variable("ROCM_PATH")
            ? g_strdup("set ROCM_PATH to the folder of a whole ROCm, or unset it")
            : g_strdup_printf("run %s/fetch-rocm, which unpacks ROCm 7 from Debian's packages; or "
                              "install ROCm, or set ROCM_PATH",
                              scripts);
    return tools;
}

const hw_toolchain *hw_toolchain_get(void) {
    static hw_toolchain *tools;
    if (g_once_init_enter(&tools))
        g_once_init_leave(&tools, discover());
    return tools;
}

char *hw_own_file(const char *name) {
    g_autofree char *prefix = root_of("/proc/self/exe");
    return g_build_filename(prefix, "lib/hipwright", name, NULL);
}

static void add_gpus(GPtrArray *gpus, const char *text) {
    g_auto(GStrv) names = g_strsplit_set(text, ",; \t\r\n", 0);
    for (char **name = names; *name; name++)
        if (**name && !g_str_equal(*name, "gfx000") && !hw_has_text(gpus, *name))
            g_ptr_array_add(gpus, g_strdup(*name));
}

static GPtrArray *list_machines_gpus(void) {
    static const char enumerator[] = "rocm_agent_enumerator";
    g_autofree char *bin = g_strconcat(hw_toolchain_get()->rocm.root, "/bin", NULL);
    g_autofree char *path = path_if_there(bin, enumerator), *listed = NULL;
    g_autoptr(GPtrArray) command = hw_texts_new();
    hw_add(command, path ? path : enumerator);
    GPtrArray *gpus = hw_texts_new();
    if (hw_process_run(command, (hw_launch){.is_silent = true, .output = &listed}, NULL) == 0)
        add_gpus(gpus, listed);
    return gpus;
}

static const GPtrArray *machines_gpus(void) {
    static GPtrArray *gpus;
    if (g_once_init_enter(&gpus))
        g_once_init_leave(&gpus, list_machines_gpus());
    return gpus;
}

const hw_rocm *hw_rocm_for_programs(void) {
    static const hw_rocm *chosen;
    static hw_rocm system;
    if (g_once_init_enter(&chosen)) {
        const hw_rocm *usual = &hw_toolchain_get()->rocm;
        if (usual->is_fetched && !variable("ROCM_PATH"))
            system = rocm_in("/usr");
        g_once_init_leave(&chosen,
                          system.root && system.hipcc && machines_gpus()->len ? &system : usual);
    }
    return chosen;
}

int hw_release_to_port_for(const hw_rocm *rocm, int given) {
    return !given && is_rocm_5(rocm) ? rocm->release : given;
}

hw_gpu hw_default_gpu(void) {
    return is_rocm_5(&hw_toolchain_get()->rocm) ? (hw_gpu){"gfx90a", 9010}
                                                : (hw_gpu){"gfx942", 9402};
}

const GPtrArray *hw_target_gpus(void) {
    static GPtrArray *gpus;
    if (g_once_init_enter(&gpus)) {
        GPtrArray *found = hw_texts_new();
        if (variable(HW_ARCH_VARIABLE))
            add_gpus(found, variable(HW_ARCH_VARIABLE));
        else
            hw_add_all(found, machines_gpus());
        if (!found->len)
            add_gpus(found, hw_default_gpu().name);
        g_once_init_leave(&gpus, found);
    }
    return gpus;
}

bool hw_check_gpus(const GPtrArray *gpus, GError **error) {
    HW_EACH_TEXT (gpu, gpus)
        if (!g_regex_match_simple("^[a-z][-+:\\w]*\\z", *gpu, G_REGEX_RAW, 0)) {
            g_set_error(error, HW_TOOL_ERROR, HW_TOOL_MISSING,
                        "'%s' is not the name of a GPU, such as gfx942", *gpu);
            return false;
        }
    return true;
}
