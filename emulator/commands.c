#include "emulator/commands.h"

#include "base/cache.h"
#include "base/toolchain.h"
#include "emulator/gpus.h"
#include "emulator/originals.h"
#include "emulator/runtime/channel.h"
#include "llvm_config.h"

#include <string.h>

static GPtrArray *clang(const char *language) {
    GPtrArray *command = hw_texts_new();
    hw_add(command, hw_toolchain_get()->clang, "-x", language, "-c", "-w", "-ferror-limit=5");
    return command;
}

static unsigned lanes_of(hw_device device) {
    return device == HW_WAVE64 ? 64 : 32;
}

static void add_vendor_headers(GPtrArray *command, hw_device device) {
    const hw_toolchain *tools = hw_toolchain_get();
    if (device == HW_CUDA) {
        hw_add_printf(command, "-isystem%s/include/cccl", tools->cuda);
        if (strcmp(tools->cuda, "/usr") != 0)
            hw_add_printf(command, "-isystem%s/include", tools->cuda);
        return;
    }
    hw_add(command, "-D__HIP_PLATFORM_AMD__");
    // Naming the system's folder again would put it before the C++ library's.
    if (strcmp(tools->rocm.include, "/usr/include") != 0)
        hw_add_printf(command, "-isystem%s", tools->rocm.include);
}

static GPtrArray *with_own_source(GPtrArray *command, const char *folder, const char *name) {
    hw_add_printf(command, "-I%s", hw_toolchain_get()->own);
    hw_add_printf(command, "%s/emulator/%s/%s", hw_toolchain_get()->own, folder, name);
    return command;
}

GPtrArray *hw_command_for_model(const char *name) {
    GPtrArray *command = clang("c");
    hw_add(command, "-std=gnu17", "-emit-llvm", "-O2", "-fPIC", "-march=x86-64-v3",
           "-fno-math-errno", "-ffp-contract=off", "-fno-strict-aliasing", "-fno-vectorize",
           "-fno-slp-vectorize", "-fno-stack-protector", "-Xclang", "-no-enable-noundef-analysis",
           "-Xclang", "-disable-lifetime-markers");
    return with_own_source(command, "device", name);
}

GPtrArray *hw_command_for_api(hw_device device, const char *name) {
    GPtrArray *command = clang("c++");
    hw_add(command, "-std=gnu++20", "-O1", "-fPIC");
    hw_add_printf(command, "-DHW_LANES=%u", lanes_of(device));
    g_autofree char *program = g_strescape(hw_toolchain_get()->program, NULL);
    hw_add_printf(command, "-DHW_EMULATING_PROGRAM=\"%s\"", program);
    hw_add_printf(command, "-DHW_BUILT_FOR=\"%s\"", hw_device_names[device]);
    if (device != HW_CUDA) {
        hw_add_printf(command, "-DHW_GPU_NAME=\"%s\"", hw_gpu_of(device).name);
        hw_add_printf(command, "-DHW_ISA_VERSION=%u", hw_gpu_of(device).isa_version);
    }
    add_vendor_headers(command, device);
    return with_own_source(command, "api", name);
}

// Zeroed variables give padding the same bytes in an original and in its port.
static void add_host_flags(GPtrArray *command) {
    hw_add(command, "-O2", "-fPIC", "-ftrivial-auto-var-init=zero");
}

// nvcc and gcc let a missing return and a narrowing initializer pass.
static void add_program_flags(GPtrArray *command, const hw_program *program, bool is_c) {
    hw_add(command, "-fno-strict-aliasing", "-fno-strict-return", "-Wno-everything");
    if (!is_c)
        hw_add(command, "-std=c++17");
    for (guint i = 0; i < program->compile_flags->len; i++)
        if (!is_c || !g_str_has_prefix(program->compile_flags->pdata[i], "-std="))
            hw_add(command, program->compile_flags->pdata[i]);
    add_vendor_headers(command, program->device);
}

static GPtrArray *with_source(GPtrArray *command, const char *path) {
    hw_add_printf(command, "%s%s", path[0] == '-' || path[0] == '@' ? "./" : "", path);
    return command;
}

GPtrArray *hw_command_for_plain(const hw_program *program, const hw_unit *unit) {
    GPtrArray *command = clang(unit->language == HW_C_SOURCE ? "c" : "c++");
    add_host_flags(command);
    add_program_flags(command, program, unit->language == HW_C_SOURCE);
    return with_source(command, unit->path);
}

static void add_cuda_flags(GPtrArray *command, int arch) {
    hw_add_printf(command, "--offload-arch=sm_%d", arch ? arch / 10 : 80);
    hw_add(command, "--no-cuda-version-check", "-fgpu-defer-diag");
    hw_add_printf(command, "--cuda-path=%s", hw_toolchain_get()->cuda);
    hw_add_printf(command, "-include%s/emulator/device/cuda_prelude.cuh", hw_toolchain_get()->own);
}

// The driver is kept from looking for ROCm, so that any release's headers can be used.
static void add_hip_flags(GPtrArray *command, hw_device device) {
    const hw_toolchain *tools = hw_toolchain_get();
    hw_add_printf(command, "--offload-arch=%s", hw_gpu_of(device).name);
    hw_add(command, "-nogpuinc", "-nogpulib", "-fhip-new-launch-api");
    hw_add_printf(command, "-isystem%s/lib/clang/%d/include/cuda_wrappers", tools->llvm,
                  HW_LLVM_MAJOR);
    hw_add(command, "-include", "__clang_hip_runtime_wrapper.h");
    hw_add_printf(command, "-include%s/emulator/device/hip_prelude.hip", tools->own);
    if (tools->rocm.release < 700) {
        hw_add_printf(command, "-D__AMDGCN_WAVEFRONT_SIZE=%u", lanes_of(device));
        hw_add_printf(command, "-D__AMDGCN_WAVEFRONT_SIZE__=%u", lanes_of(device));
    }
}

// The bitcode is as the front end leaves it: no pass has moved a load or merged two lanes' paths.
static void add_device_flags(GPtrArray *command) {
    hw_add(command, "--cuda-device-only", "-emit-llvm", "-O1", "-gline-tables-only",
           "-fdebug-compilation-dir=.", "-fno-finite-loops", "-Xclang", "-disable-llvm-passes",
           "-Xclang", "-disable-lifetime-markers", "-Xclang", "-no-enable-noundef-analysis");
}

bool hw_commands_for_gpu(const hw_program *program, const hw_unit *unit, hw_gpu_commands *commands,
                         GError **error) {
    g_autoptr(GPtrArray) common = clang(program->device == HW_CUDA ? "cuda" : "hip");
    if (program->device == HW_CUDA)
        add_cuda_flags(common, program->cuda_arch);
    else
        add_hip_flags(common, program->device);
    add_program_flags(common, program, false);
    if (program->is_relocatable)
        hw_add(common, "--no-offload-new-driver", "-Xclang", "-fgpu-rdc");
    if (program->repairs)
        hw_add(common, "-ferror-limit=100");
    if (program->device == HW_CUDA && !hw_remap_originals(common, program, unit->path, error))
        return false;
    g_autoptr(GString) identity = g_string_new(unit->path);
    hw_key_add_all(identity, common);
    hw_key_add_file(identity, unit->path);
    g_autofree char *key = hw_key_digest(identity);
    const char *module = program->is_relocatable ? HW_RELOCATABLE_KEY : key;
    g_autofree char *binary = hw_cache_store(module, strlen(module) + 1, ".key", error);
    if (!binary)
        return false;
    hw_add_printf(common, "-cuid=%s", key);

    *commands = (hw_gpu_commands){hw_texts_new(), hw_texts_new(), g_steal_pointer(&key)};
    hw_add_all(commands->host, common);
    hw_add(commands->host, "--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang",
           binary);
    add_host_flags(commands->host);
    hw_add_all(commands->device, common);
    add_device_flags(commands->device);
    with_source(commands->host, unit->path);
    with_source(commands->device, unit->path);
    return true;
}
