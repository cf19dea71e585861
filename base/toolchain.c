#include "base/toolchain.h"

#include "base/process.h"
#include "base/texts.h"
#include "llvm_config.h"

#include <stdlib.h>
#include <string.h>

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

static char *read_release(const char *include) {
    g_autofree char *path = g_build_filename(include, "hip/hip_version.h", NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    g_auto(GStrv) parts = g_regex_split_simple("HIP_VERSION_M..OR +(\\d+)", text, G_REGEX_RAW, 0);
    return g_strv_length(parts) >= 5 ? g_strdup_printf("%s.%s", parts[1], parts[3]) : NULL;
}

static bool is_before_6(const char *release) {
    return release && g_ascii_strtoull(release, NULL, 10) < 6;
}

// A distribution's ROCm 5 cannot compile for the default GPU, and may be there only for --rocm 5.x.
static bool is_old_or_partial(const char *root) {
    g_autofree char *include = g_build_filename(root, "include", NULL);
    g_autofree char *release = read_release(include);
    return !release || is_before_6(release) || !hw_folder_has(root, "bin/hipcc");
}

// ROCM_PATH, if it is set, is the only place to look. Otherwise an installation comes before the
// fetched ROCm, whose libraries run nothing.
static void find_rocm(hw_toolchain *tools) {
    const char *given = variable("ROCM_PATH"), *system = is_old_or_partial("/usr") ? NULL : "/usr";
    g_autofree char *of_hipcc = root_of("hipcc");
    if (given || (!system && g_strcmp0(of_hipcc, "/usr") == 0))
        g_clear_pointer(&of_hipcc, g_free);
    g_autofree char *fetched = g_build_filename(g_get_user_data_dir(), "hipwright/rocm", NULL);
    const char *const places[] = {given, of_hipcc, "/opt/rocm", system, fetched, "/usr"};
    tools->rocm = first_with("include/hip/hip_version.h", places, given ? 1 : G_N_ELEMENTS(places));
    const char *root = given ? given : tools->rocm;
    g_autofree char *beside = root ? g_build_filename(root, "bin/hipcc", NULL) : NULL;
    tools->hipcc = of_hipcc || beside ? g_find_program_in_path(of_hipcc ? "hipcc" : beside) : NULL;
    if (!tools->rocm)
        return;
    tools->rocm_include = g_build_filename(tools->rocm, "include", NULL);
    tools->rocm_bitcode = find_bitcode(tools->rocm);
    tools->rocm_release = read_release(tools->rocm_include);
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
    tools->cuda = find_cuda();
    tools->cuda_remedy = g_strdup_printf(
        "run %s/fetch-cuda-headers, which takes headers and libdevice from NVIDIA's Python "
        "packages; or install CUDA, or set CUDA_PATH",
        tools->own ? tools->own : "lib/hipwright");
    find_rocm(tools);
    return tools;
}

const hw_toolchain *hw_toolchain_get(void) {
    static hw_toolchain *tools;
    if (g_once_init_enter(&tools))
        g_once_init_leave(&tools, discover());
    return tools;
}

static void add_gpus(GPtrArray *gpus, const char *text) {
    g_auto(GStrv) names = g_strsplit_set(text, ",; \t\r\n", 0);
    for (char **name = names; *name; name++)
        if (**name && !g_str_equal(*name, "gfx000") && !hw_has_text(gpus, *name))
            g_ptr_array_add(gpus, g_strdup(*name));
}

static char *list_machines_gpus(void) {
    static const char enumerator[] = "rocm_agent_enumerator";
    g_autofree char *bin = g_strconcat(hw_toolchain_get()->rocm, "/bin", NULL);
    g_autofree char *path = path_if_there(bin, enumerator), *listed = NULL;
    g_autoptr(GPtrArray) command = hw_texts_new();
    hw_add(command, path ? path : enumerator);
    int status = hw_process_run(command, (hw_launch){.is_silent = true, .output = &listed}, NULL);
    return status == 0 ? g_steal_pointer(&listed) : g_strdup("");
}

hw_gpu hw_default_gpu(void) {
    return is_before_6(hw_toolchain_get()->rocm_release) ? (hw_gpu){"gfx90a", 9010}
                                                         : (hw_gpu){"gfx942", 9402};
}

const GPtrArray *hw_target_gpus(void) {
    static GPtrArray *gpus;
    if (g_once_init_enter(&gpus)) {
        GPtrArray *found = g_ptr_array_new();
        const char *given = variable("HIPWRIGHT_ARCH");
        g_autofree char *names = given ? g_strdup(given) : list_machines_gpus();
        add_gpus(found, names);
        if (!found->len)
            add_gpus(found, hw_default_gpu().name);
        g_once_init_leave(&gpus, found);
    }
    return gpus;
}

const char *hw_gpu_advice(const char *messages) {
    if (!strstr(messages, "The image/texture API not supported on the device"))
        return NULL;
    return "gfx942 and later CDNA GPUs have no instructions for textures and surfaces: read the "
           "memory directly, or compile for a GPU that has them, as with HIPWRIGHT_ARCH=gfx1100";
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
