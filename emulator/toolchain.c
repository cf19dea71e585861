#include "emulator/toolchain.h"

#include "emulator_config.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

const char *const hw_device_names[] = {"cuda", "wave64", "wave32"};

static bool has(const char *folder, const char *name) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return folder && g_file_test(path, G_FILE_TEST_EXISTS);
}

static char *path_if_there(const char *folder, const char *name) {
    return has(folder, name) ? g_build_filename(folder, name, NULL) : NULL;
}

// The folder above that of a program, found through symbolic links.
static char *root_of(const char *program) {
    g_autofree char *found = g_find_program_in_path(program);
    g_autofree char *real = found ? realpath(found, NULL) : NULL;
    return real ? g_canonicalize_filename("../..", real) : NULL;
}

// The variable, if it is set, is the only place to look.
static char *find_root(const char *variable, const char *program, const char *usual,
                       const char *sign) {
    const char *given = g_getenv(variable);
    if (given && *given)
        return has(given, sign) ? g_canonicalize_filename(given, NULL) : NULL;
    g_autofree char *on_path = root_of(program);
    const char *const places[] = {on_path, usual, "/usr"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (has(places[i], sign))
            return g_strdup(places[i]);
    return NULL;
}

static char *find_bitcode(const char *root) {
    static const char *const places[] = {"amdgcn/bitcode", "lib/x86_64-linux-gnu/amdgcn/bitcode",
                                         "lib/amdgcn/bitcode", "lib64/amdgcn/bitcode",
                                         "lib/bitcode"};
    const char *given = g_getenv("HIP_DEVICE_LIB_PATH");
    if (given && has(given, "ocml.bc"))
        return g_strdup(given);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *folder = g_build_filename(root, places[i], NULL);
        if (has(folder, "ocml.bc"))
            return g_steal_pointer(&folder);
    }
    // Distributions keep them with the clang that built them.
    for (int version = HW_LLVM_MAJOR; version >= 15; version--) {
        g_autofree char *folder =
            g_strdup_printf("%s/lib/llvm-%d/lib/clang/%d/amdgcn/bitcode", root, version, version);
        if (has(folder, "ocml.bc"))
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

static hw_toolchain *discover(void) {
    hw_toolchain *tools = g_new0(hw_toolchain, 1);
    tools->llvm = g_strdup(HW_LLVM_PREFIX);
    tools->clang = path_if_there(tools->llvm, "bin/clang++");
    tools->linker = path_if_there(tools->llvm, "bin/ld.lld");
    g_autofree char *prefix = root_of("/proc/self/exe");
    if (has(prefix, "lib/hipwright/" HW_RUNTIME_LIBRARY))
        tools->own = g_build_filename(prefix, "lib/hipwright", NULL);
    tools->cuda =
        find_root("CUDA_PATH", "nvcc", "/usr/local/cuda", "nvvm/libdevice/libdevice.10.bc");
    g_autofree char *rocm =
        find_root("ROCM_PATH", "hipcc", "/opt/rocm", "include/hip/hip_runtime.h");
    if (rocm) {
        tools->rocm_include = g_build_filename(rocm, "include", NULL);
        tools->rocm_bitcode = find_bitcode(rocm);
        tools->rocm_release = read_release(tools->rocm_include);
    }
    return tools;
}

const hw_toolchain *hw_toolchain_get(void) {
    static hw_toolchain *tools;
    if (g_once_init_enter(&tools))
        g_once_init_leave(&tools, discover());
    return tools;
}

typedef struct {
    const char *thing, *found, *remedy;
    bool for_cuda, for_amd;
} need;

enum { NEED_COUNT = 7 };

static void list_needs(need needs[NEED_COUNT]) {
    const hw_toolchain *tools = hw_toolchain_get();
    bool capable = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                   __builtin_cpu_supports("bmi2");
    const need all[NEED_COUNT] = {
        {"processor", capable ? "x86-64-v3" : NULL, "use a processor with AVX2 and FMA", true,
         true},
        {"clang", tools->clang, "install clang 22 (Debian: clang-22)", true, true},
        {"lld", tools->linker, "install lld 22 (Debian: lld-22)", true, true},
        {"runtime", tools->own, "keep lib/hipwright beside the program's bin folder", true, true},
        {"CUDA", tools->cuda, "install CUDA's headers and libdevice, or set CUDA_PATH", true,
         false},
        {"HIP headers", tools->rocm_include,
         "install them (Debian: libamdhip64-dev), or set ROCM_PATH", false, true},
        {"ROCm libs", tools->rocm_bitcode,
         "install the device libraries (Debian: rocm-device-libs), or set HIP_DEVICE_LIB_PATH",
         false, true},
    };
    memcpy(needs, all, sizeof all);
}

bool hw_toolchain_check(hw_device device, GError **error) {
    need needs[NEED_COUNT];
    list_needs(needs);
    for (const need *n = needs; n < needs + NEED_COUNT; n++)
        if (!n->found && (device == HW_CUDA ? n->for_cuda : n->for_amd)) {
            g_set_error(error, HW_EMULATOR_ERROR, HW_EMULATOR_MISSING,
                        "the device %s lacks its %s: %s", hw_device_names[device], n->thing,
                        n->remedy);
            return false;
        }
    return true;
}

void hw_emulator_needs(void (*row)(bool found, const char *thing, const char *detail)) {
    need needs[NEED_COUNT];
    list_needs(needs);
    for (const need *n = needs; n < needs + NEED_COUNT; n++)
        row(n->found, n->thing, n->found ? n->found : n->remedy);
    row(dlopen("libopenblas.so.0", RTLD_LAZY), "OpenBLAS",
        "for programs that use cuBLAS or hipBLAS (Debian: libopenblas0)");
}
