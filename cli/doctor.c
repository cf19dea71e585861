#include "cli/commands.h"

#include "cli/compiling.h"
#include "emulator/emulator.h"
#include "hipify/lexer.h"

#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "Usage: hipwright doctor\n"
    "\n"
    "Shows what this machine has for each part of hipwright, and how to get what is missing.\n"
    "Translating needs neither CUDA nor ROCm. ROCM_PATH names another ROCm installation.\n";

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

static void row(bool found, const char *thing, const char *detail) {
    printf("  %-8s %-11s %s\n", found ? "found" : "missing", thing, detail);
}

// The release whose headers are in `include`, such as "6.4", or NULL.
static char *release_in(const char *include) {
    g_autofree char *path = g_build_filename(include, "hip/hip_version.h", NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return NULL;
    const char *major = strstr(text, "HIP_VERSION_MAJOR "),
               *minor = strstr(text, "HIP_VERSION_MINOR ");
    return major && minor ? g_strdup_printf("%ld.%ld", strtol(strchr(major, ' '), NULL, 10),
                                            strtol(strchr(minor, ' '), NULL, 10))
                          : NULL;
}

static void show_rocm(void) {
    puts("Compiling ports:");
    g_autofree char *hipcc = hw_find_hipcc();
    row(hipcc, "hipcc", hipcc ? hipcc : "install ROCm (Debian: hipcc), or set ROCM_PATH");
    if (!hipcc)
        return;
    g_autofree char *real = realpath(hipcc, NULL);
    g_autofree char *include = g_canonicalize_filename("../../include", real ? real : hipcc);
    g_autofree char *release = release_in(include);
    g_autofree char *detail = g_strdup_printf("ROCm %s in %s", release ? release : "", include);
    row(release, "HIP headers", release ? detail : "install them (Debian: libamdhip64-dev)");
    for (size_t i = 0; i < G_N_ELEMENTS(libraries); i++) {
        g_autofree char *path = g_build_filename(include, libraries[i].header, NULL);
        g_autofree char *use = g_strdup_printf("for programs that use %s", libraries[i].ports);
        row(g_file_test(path, G_FILE_TEST_EXISTS), libraries[i].library, use);
    }
}

int hw_doctor_command(int argc, char **argv) {
    if (argc > 1 && (g_str_equal(argv[1], "--help") || g_str_equal(argv[1], "-h")))
        return fputs(help, stdout) < 0;
    if (argc > 1)
        return hw_misuse(argv[0], "doctor takes no arguments");
    puts("hipwright " HW_VERSION "\nTranslating:");
    g_autofree char *clang = hw_lexer_version();
    row(true, "libclang", clang);
    show_rocm();
    puts("Running and verifying with no GPU:");
    hw_emulator_needs(row);
    return HW_EXIT_OK;
}
