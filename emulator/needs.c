// The devices, and what the machine must have for each.
#include "emulator/emulator.h"

#include "base/toolchain.h"

#include <dlfcn.h>
#include <string.h>

const char *const hw_device_names[] = {"cuda", "wave64", "wave32"};

bool hw_device_named(const char *name, hw_device *device) {
    for (*device = 0; *device < HW_DEVICE_COUNT; ++*device)
        if (g_str_equal(name, hw_device_names[*device]))
            return true;
    return false;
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
    const char *bitcode_remedy =
        "install the device libraries (Debian: rocm-device-libs), or set HIP_DEVICE_LIB_PATH";
    const need all[NEED_COUNT] = {
        {"processor", capable ? "x86-64-v3" : NULL, "use a processor with AVX2 and FMA", true,
         true},
        {"clang", tools->clang, "install clang 22 (Debian: clang-22)", true, true},
        {"lld", tools->linker, "install lld 22 (Debian: lld-22)", true, true},
        {"runtime", tools->own, "keep lib/hipwright beside the program's bin folder", true, true},
        {"CUDA", tools->cuda, tools->cuda_remedy, true, false},
        {"HIP headers", tools->rocm.include, tools->rocm_remedy, false, true},
        {"ROCm libs", tools->rocm.bitcode, tools->rocm.root ? bitcode_remedy : tools->rocm_remedy,
         false, true},
    };
    memcpy(needs, all, sizeof all);
}

bool hw_emulator_check(hw_device device, GError **error) {
    need needs[NEED_COUNT];
    list_needs(needs);
    for (const need *n = needs; n < needs + NEED_COUNT; n++)
        if (!n->found && (device == HW_CUDA ? n->for_cuda : n->for_amd)) {
            g_set_error(error, HW_TOOL_ERROR, HW_TOOL_MISSING, "the device %s lacks its %s: %s",
                        hw_device_names[device], n->thing, n->remedy);
            return false;
        }
    return true;
}

void hw_emulator_needs(hw_need_row *row, void *context) {
    need needs[NEED_COUNT];
    list_needs(needs);
    for (const need *n = needs; n < needs + NEED_COUNT; n++)
        row(context, n->found, n->thing, n->found ? n->found : n->remedy);
    row(context, dlopen("libopenblas.so.0", RTLD_LAZY), "OpenBLAS",
        "for programs that use cuBLAS or hipBLAS (Debian: libopenblas0)");
}
