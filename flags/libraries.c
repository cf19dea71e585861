#include "flags/libraries.h"

const hw_cuda_library hw_cuda_libraries[] = {
    {"cudart", "amdhip64"},
    {"cuda", "amdhip64"},
    {"cudadevrt", ""},
    {"culibos", ""},
    {"nvrtc", "hiprtc"},
    {"nvrtc-builtins", ""},
    {"cublas", "hipblas"},
    {"cublasLt", "hipblaslt"},
    {"curand", "hiprand"},
    {"cufft", "hipfft"},
    {"cufftw", "hipfftw"},
    {"cusparse", "hipsparse"},
    {"cusolver", "hipsolver"},
    {"cudnn", "MIOpen"},
    {"nccl", "rccl"},
    {"nvToolsExt", "roctx64"},
    {"nvidia-ml", NULL},
    {"nvJitLink", NULL},
    {"nvjpeg", NULL},
    {"cupti", NULL},
    {"cufile", NULL},
    {"nvvm", NULL},
    {"nvfatbin", NULL},
    {"nppc", NULL},
    {"npps", NULL},
    {"nppial", NULL},
    {"nppicc", NULL},
    {"nppidei", NULL},
    {"nppif", NULL},
    {"nppig", NULL},
    {"nppim", NULL},
    {"nppist", NULL},
    {"nppisu", NULL},
    {"nppitc", NULL},
};
const size_t hw_cuda_library_count = G_N_ELEMENTS(hw_cuda_libraries);

const hw_cuda_library *hw_cuda_library_named(const char *name) {
    for (const hw_cuda_library *l = hw_cuda_libraries;
         l < hw_cuda_libraries + hw_cuda_library_count; l++) {
        g_autofree char *static_name = g_strconcat(l->cuda, "_static", NULL);
        if (g_str_equal(name, l->cuda) || g_str_equal(name, static_name))
            return l;
    }
    return NULL;
}

const hw_cuda_library *hw_cuda_library_of(const char *input) {
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(?|-l([^:].*)|(?:-l:|[^-].*/|/)?lib([^/]+)\\.(?:a|so[.\\d]*))$", input, G_REGEX_RAW, 0);
    return g_strv_length(parts) > 1 ? hw_cuda_library_named(parts[1]) : NULL;
}
