#include "hipify/core/torch_names.h"

#define MASKED(name) name "MasqueradingAsCUDA"

const hw_torch_name hw_torch_names[] = {
    {"CUDAAllocator", "HIPAllocator", HW_C10_NAME, 0},
    {"CUDAAllocatorConfig", "HIPAllocatorConfig", HW_C10_NAME, 0},
    {"CUDACachingAllocator", "HIPCachingAllocator", HW_C10_NAME, 0},
    {"CUDAGuard", MASKED("HIPGuard"), HW_C10_NAME, 0},
    {"CUDAKernelLaunchRegistry", "HIPKernelLaunchRegistry", HW_C10_NAME, 0},
    {"CUDAMultiStreamGuard", MASKED("HIPMultiStreamGuard"), HW_C10_NAME, 0},
    {"CUDAStream", MASKED("HIPStream"), HW_C10_NAME, 0},
    {"CUDAStreamCaptureModeGuard", "HIPStreamCaptureModeGuard", HW_C10_NAME, 0},
    {"CUDAStreamGuard", MASKED("HIPStreamGuard"), HW_C10_NAME, 0},
    {"OptionalCUDAGuard", MASKED("OptionalHIPGuard"), HW_C10_NAME, 0},
    {"OptionalCUDAStreamGuard", MASKED("OptionalHIPStreamGuard"), HW_C10_NAME, 0},
    {"getCurrentCUDAStream", MASKED("getCurrentHIPStream"), HW_C10_NAME, 0},
    {"getDefaultCUDAStream", MASKED("getDefaultHIPStream"), HW_C10_NAME, 0},
    {"getStreamFromExternal", MASKED("getStreamFromExternal"), HW_C10_NAME, 0},
    {"getStreamFromPool", MASKED("getStreamFromPool"), HW_C10_NAME, 0},
    {"get_cuda_check_suffix", "get_hip_check_suffix", HW_C10_NAME, 0},
    {"get_cuda_error_help", "get_hip_error_help", HW_C10_NAME, 0},
    {"pinned_use_cuda_host_register", "pinned_use_hip_host_register", HW_C10_NAME, 0},
    {"setCurrentCUDAStream", MASKED("setCurrentHIPStream"), HW_C10_NAME, 0},

    {"C10_CUDA_CHECK", "C10_HIP_CHECK", HW_C10_MACRO, 0},
    {"C10_CUDA_CHECK_WARN", "C10_HIP_CHECK_WARN", HW_C10_MACRO, 0},
    {"C10_CUDA_CLEAR_ERROR", "C10_HIP_CLEAR_ERROR", HW_C10_MACRO, 0},
    {"C10_CUDA_ERROR_HANDLED", "C10_HIP_ERROR_HANDLED", HW_C10_MACRO, 0},
    {"C10_CUDA_IGNORE_ERROR", "C10_HIP_IGNORE_ERROR", HW_C10_MACRO, 0},
    {"C10_CUDA_KERNEL_LAUNCH_CHECK", "C10_HIP_KERNEL_LAUNCH_CHECK", HW_C10_MACRO, 0},

    {"USE_CUDA", "USE_ROCM", HW_BUILD_MACRO, 0},
    {"USE_ROCM", "USE_ROCM", HW_PORT_MACRO, HW_DEFINED_IN_PORT},

    {"C10_WARP_SIZE", "32", HW_WARP_MACRO, 0},
    {"C10_WARP_SIZE_LOWER_BOUND", "32", HW_WARP_MACRO, 0},
    {"C10_WARP_SIZE_UPPER_BOUND", "32", HW_WARP_MACRO, 0},
    {"warp_size", "32", HW_WARP_NUMBER, 0},
    {"kCUDABlockReduceMaxThreads", "1024", HW_WARP_NUMBER, HW_TORCH_BLOCK_REDUCE},

    {"ACTIVE_MASK", "hw_torch_active_mask", HW_WARP_FUNCTION, HW_TORCH_WARP_HELPERS},
    {"WARP_BALLOT", "hw_torch_ballot", HW_WARP_FUNCTION, HW_TORCH_WARP_HELPERS},
    {"WARP_SHFL", "hw_torch_shfl", HW_WARP_FUNCTION, HW_TORCH_WARP_HELPERS},
    {"WARP_SHFL_DOWN", "hw_torch_shfl_down", HW_WARP_FUNCTION, HW_TORCH_WARP_HELPERS},
    {"WARP_SHFL_UP", "hw_torch_shfl_up", HW_WARP_FUNCTION, HW_TORCH_WARP_HELPERS},
    {"WARP_SHFL_XOR", "hw_torch_shfl_xor", HW_WARP_FUNCTION, HW_TORCH_WARP_HELPERS},
    {"WARP_SYNC", "hw_torch_sync", HW_WARP_FUNCTION, HW_TORCH_WARP_HELPERS},

    {"Block1D", "hw_torch::Block1D", HW_WARP_MEMBER, HW_TORCH_BLOCK_REDUCE},
    {"Block2D", "hw_torch::Block2D", HW_WARP_MEMBER, HW_TORCH_BLOCK_REDUCE},
    {"BlockReduce", "hw_torch::BlockReduce", HW_WARP_MEMBER, HW_TORCH_BLOCK_REDUCE},
    {"BlockReduceMax", "hw_torch::BlockReduceMax", HW_WARP_MEMBER, HW_TORCH_BLOCK_REDUCE},
    {"BlockReduceSum", "hw_torch::BlockReduceSum", HW_WARP_MEMBER, HW_TORCH_BLOCK_REDUCE},
    {"WarpReduce", "hw_torch::WarpReduce", HW_WARP_MEMBER, HW_TORCH_BLOCK_REDUCE},
    {"WarpReduceMax", "hw_torch::WarpReduceMax", HW_WARP_MEMBER, HW_TORCH_BLOCK_REDUCE},
    {"WarpReduceSum", "hw_torch::WarpReduceSum", HW_WARP_MEMBER, HW_TORCH_BLOCK_REDUCE},
    {"getLaneId", "hw_torch::getLaneId", HW_WARP_MEMBER, 0},
    {"getLaneMaskGe", "hw_torch::getLaneMaskGe", HW_WARP_MEMBER, 0},
    {"getLaneMaskGt", "hw_torch::getLaneMaskGt", HW_WARP_MEMBER, 0},
    {"getLaneMaskLe", "hw_torch::getLaneMaskLe", HW_WARP_MEMBER, 0},
    {"getLaneMaskLt", "hw_torch::getLaneMaskLt", HW_WARP_MEMBER, 0},

    {"countRadixUsingMask", NULL, HW_WARP_MEMBER, 0},
    {"exclusiveBinaryPrefixScan", NULL, HW_WARP_MEMBER, 0},
    {"inclusiveBinaryPrefixScan", NULL, HW_WARP_MEMBER, 0},
    {"radixSelect", NULL, HW_WARP_MEMBER, 0},
    {"reduceBlockWithNThreadLocalReductions", NULL, HW_WARP_MEMBER, 0},
    {"softmax_warp_backward", NULL, HW_WARP_MEMBER, 0},
    {"softmax_warp_forward", NULL, HW_WARP_MEMBER, 0},
};
const size_t hw_torch_name_count = G_N_ELEMENTS(hw_torch_names);

// Only a global function can be overloaded by the program's, which then is renamed with it.
hw_name hw_torch_row(const hw_torch_name *name, hw_torch torch) {
    bool stays = torch == HW_TORCH_V2 && name->role <= HW_C10_MACRO;
    bool has_library = name->role == HW_WARP_FUNCTION || name->role == HW_PORT_MACRO;
    bool has_support = name->role >= HW_WARP_FUNCTION && name->hip;
    return (hw_name){
        .cuda = name->cuda,
        .hip = stays ? name->cuda : name->hip,
        .note = name->hip ? NULL : "write it with 32 lanes, or port with --warp native",
        .library = has_library ? name->home : 0,
        .support = has_support ? HW_SUPPORT_TORCH_WARP : 0,
        .kind = name->role == HW_BUILD_MACRO                                     ? HW_GUARD
                : name->role == HW_WARP_FUNCTION || name->role == HW_WARP_NUMBER ? HW_FUNCTION
                                                                                 : HW_CONSTANT,
    };
}

uint64_t hw_torch_header_facts(const char *spelling) {
    hw_token top = {.text = spelling, .length = strcspn(spelling, "/")};
    if (!spelling[top.length] || !hw_is_one_of(&top, "ATen c10 torch THC THH"))
        return 0;
    const char *file = strrchr(spelling, '/') + 1;
    if (g_str_equal(file, "Normalization.cuh"))
        return hw_torch_header_facts("ATen/block_reduce.cuh") | HW_TORCH_NORMALIZATION;
    if (hw_word_in(file, "block_reduce.cuh TensorModeKernel.cuh"))
        return HW_TORCH_INCLUDED | HW_TORCH_WARP_HELPERS | HW_TORCH_BLOCK_REDUCE;
    if (hw_word_in(file, "DeviceUtils.cuh THCDeviceUtils.cuh ScanUtils.cuh SharedReduceOps.h "
                         "Reduce.cuh PersistentSoftmax.cuh SortUtils.cuh SortingRadixSelect.cuh"))
        return HW_TORCH_INCLUDED | HW_TORCH_WARP_HELPERS;
    return HW_TORCH_INCLUDED;
}

// The suffix starts at the last dot that follows something other than dots.
static const char *suffix_of(const char *path) {
    const char *slash = strrchr(path, '/'), *file = slash ? slash + 1 : path;
    const char *dot = strrchr(file + strspn(file, "."), '.');
    return dot ? dot : path + strlen(path);
}

char *hw_torch_file(const char *path) {
    const char *suffix = suffix_of(path);
    GString *renamed = g_string_new_len(path, suffix - path);
    guint changes = g_string_replace(renamed, "cuda", "hip", 0) +
                    g_string_replace(renamed, "CUDA", "HIP", 0) +
                    g_string_replace(renamed, "THC", "THH", 0);
    if (g_str_equal(suffix, ".cu"))
        suffix = ".hip";
    else if (!changes)
        g_string_append(renamed, "_hip");
    return g_string_free(g_string_append(renamed, suffix), false);
}

char *hw_torch_header(const char *spelling, hw_torch torch) {
    static const char *const masked[][2] = {
        {"c10/cuda/CUDACachingAllocator.h", MASKED("ATen/hip/impl/HIPCachingAllocator") ".h"},
        {"c10/cuda/CUDAGuard.h", MASKED("ATen/hip/impl/HIPGuardImpl") ".h"},
        {"c10/cuda/CUDAStream.h", MASKED("ATen/hip/impl/HIPStream") ".h"},
        {"ATen/cudnn/Handle.h", "ATen/miopen/Handle.h"},
    };
    for (size_t i = 0; torch == HW_TORCH_V1 && i < G_N_ELEMENTS(masked); i++)
        if (g_str_equal(spelling, masked[i][0]))
            return g_strdup(masked[i][1]);
    bool moves = g_str_has_prefix(spelling, "THC/") || g_str_has_prefix(spelling, "c10/cuda/") ||
                 (g_str_has_prefix(spelling, "ATen/") && strstr(spelling, "/cuda/"));
    return moves ? hw_torch_file(spelling) : NULL;
}
