#include "cli/commands.h"

#include "base/paths.h"
#include "base/toolchain.h"
#include "emulator/emulator.h"
#include "hipify/core/lexer.h"
#include "nvcc/toolkit.h"
#include "port/installed_torch.h"

static const char help[] =
    "Usage: hipwright doctor\n"
    "\n"
    "Shows what this machine has for each part of hipwright, and how to get what is missing.\n"
    "Translating needs neither CUDA nor ROCm. ROCM_PATH and CUDA_PATH name other installations.\n";

static const struct {
    const char *library, *header, *ports;
} libraries[] = {
    {"hipBLAS", "hipblas/hipblas.h", "cuBLAS"},
    {"hipBLASLt", "hipblaslt/hipblaslt.h", "cuBLASLt"},
    {"hipRAND", "hiprand/hiprand.h", "cuRAND"},
    {"hipFFT", "hipfft/hipfft.h", "cuFFT"},
    {"hipSPARSE", "hipsparse/hipsparse.h", "cuSPARSE"},
    {"hipSOLVER", "hipsolver/hipsolver.h", "cuSOLVER"},
    {"MIOpen", "miopen/miopen.h", "cuDNN"},
    {"RCCL", "rccl/rccl.h", "NCCL"},
    {"ROCTX", "roctracer/roctx.h", "NVTX"},
    {"hipCUB", "hipcub/hipcub.hpp", "CUB"},
    {"rocThrust", "thrust/system/hip/config.h", "Thrust"},
};

static void row(void *log, bool found, const char *thing, const char *detail) {
    hw_result(log, "  %-8s %-11s %s\n", found ? "found" : "missing", thing, detail);
}

static void show_rocm(hw_log *log) {
    hw_result(log, "Compiling ports:\n");
    const hw_toolchain *tools = hw_toolchain_get();
    const hw_rocm *rocm = &tools->rocm;
    row(log, rocm->hipcc, "hipcc", rocm->hipcc ? rocm->hipcc : tools->rocm_remedy);
    if (!rocm->hipcc)
        return;
    if (!rocm->release) {
        row(log, false, "HIP headers", tools->rocm_remedy);
        return;
    }
    g_autofree char *detail = g_strdup_printf("ROCm %d.%d in %s", rocm->release / 100,
                                              rocm->release % 100, rocm->include);
    row(log, true, "HIP headers", detail);
    g_autofree char *runtime =
        hw_rocm_for_programs()->is_fetched ? NULL : hw_rocm_library("amdhip64");
    row(log, runtime, "HIP runtime",
        runtime ? runtime : "install ROCm to run the programs of `hipwright cc` on a GPU");
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        g_autofree char *path = g_build_filename(rocm->include, libraries[i].header, NULL);
        g_autofree char *use = g_strdup_printf("for programs that use %s", libraries[i].ports);
        row(log, g_file_test(path, G_FILE_TEST_EXISTS), libraries[i].library, use);
    }
}

static void show_torch(hw_log *log) {
    g_autofree char *folder = hw_installed_torch_folder();
    bool suits = folder && !hw_folder_has(folder, "lib/libtorch_cuda.so") &&
                 !hw_folder_has(folder, "lib/libtorch_hip.so");
    row(log, suits, "PyTorch",
        suits ? folder
              : "for extensions' tests, python3 needs PyTorch 2.13 as built for the cpu alone");
}

int hw_doctor_command(int argc, char **argv, hw_log *log) {
    if (argc > 1 && (g_str_equal(argv[1], "--help") || g_str_equal(argv[1], "-h")))
        return hw_result(log, "%s", help);
    if (argc > 1)
        return hw_misuse(log, "doctor takes no arguments");
    hw_result(log, "hipwright " HW_VERSION "\nTranslating:\n");
    g_autofree char *clang = hw_lexer_version();
    row(log, true, "libclang", clang);
    show_rocm(log);
    hw_result(log, "Running and verifying with no GPU:\n");
    hw_emulator_needs(row, log);
    show_torch(log);
    return HW_EXIT_OK;
}
