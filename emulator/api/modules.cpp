// Modules and libraries that are loaded at run time, and NVRTC, which makes them.
#include "emulator/api/api.h"
#include "hipify/support/code_text.h"

using Module = void;

DRIVER(ModuleLoadData, Module **module, const char *image) {
    if (!module || !image)
        return finish(HW_INVALID_VALUE);
    char *decoded = amd ? nullptr : hw_decoded_code(image);
    *module = hw_emu_module_load(decoded ?: image);
    free(decoded);
    if (!*module)
        hw_emu_stop_unmodelled(
            "a module that was not built for the emulator, such as hand-written PTX,");
    return finish(HW_SUCCESS);
}

DRIVER(ModuleLoad, Module **module, const char *path) {
    char *image = hw_module_file(path, nullptr);
    int status = image ? driver_ModuleLoadData(module, image) : finish(HW_FILE_NOT_FOUND);
    free(image);
    return status;
}

static void clear_logs(unsigned count, const int *options, void **values) {
    for (unsigned i = 0; i < count; i++)
        if ((options[i] == 3 || options[i] == 5) && values[i])
            *static_cast<char *>(values[i]) = 0;
}

DRIVER(ModuleLoadDataEx, Module **module, const char *image, unsigned count, const int *options,
       void **values) {
    clear_logs(count, options, values);
    return driver_ModuleLoadData(module, image);
}

struct Link {
    char *image;
    size_t size;
};

DRIVER(LinkCreate, unsigned count, const int *options, void **values, Link **link) {
    clear_logs(count, options, values);
    *link = static_cast<Link *>(calloc(1, sizeof(Link)));
    return finish(HW_SUCCESS);
}

DRIVER(LinkAddData, Link *link, int, const void *image, size_t size) {
    if (link->image)
        hw_emu_stop_unmodelled("a link of several modules");
    *link = {static_cast<char *>(calloc(size + 1, 1)), size};
    memcpy(link->image, image, size);
    return finish(HW_SUCCESS);
}

DRIVER(LinkAddFile, Link *link, int type, const char *path) {
    size_t size;
    char *image = hw_module_file(path, &size);
    int status = strstr(path, "cudadevrt") ? finish(HW_SUCCESS)
                 : image                   ? driver_LinkAddData(link, type, image, size)
                                           : finish(HW_FILE_NOT_FOUND);
    free(image);
    return status;
}

DRIVER(LinkComplete, Link *link, void **image, size_t *size) {
    *image = link->image;
    if (size)
        *size = link->size;
    return finish(link->image ? HW_SUCCESS : HW_INVALID_VALUE);
}

DRIVER(LinkDestroy, Link *link) {
    free(link->image);
    free(link);
    return finish(HW_SUCCESS);
}

DRIVER(ModuleUnload, Module *module) {
    hw_emu_complete_all();
    if (module)
        hw_emu_module_release(module);
    return finish(module ? HW_SUCCESS : HW_INVALID_HANDLE);
}

DRIVER(ModuleGetFunction, const void **kernel, Module *module, const char *name) {
    if (!module || !name || !kernel)
        return finish(HW_INVALID_VALUE);
    return finish((*kernel = hw_emu_module_kernel(module, name)) ? HW_SUCCESS : HW_NOT_FOUND);
}

DRIVER(ModuleGetGlobal, void **address, size_t *size, Module *module, const char *name) {
    return finish(module && name ? hw_emu_module_variable(module, name, address, size)
                                 : HW_INVALID_VALUE);
}

// clang-format off
DRIVER(ModuleLoadFatBinary, Module **module, const char *image) { return driver_ModuleLoadData(module, image); }
DRIVER(LibraryLoadData, Module **module, const char *image) { return driver_ModuleLoadData(module, image); }
DRIVER(LibraryLoadFromFile, Module **module, const char *path) { return driver_ModuleLoad(module, path); }
DRIVER(LibraryUnload, Module *module) { return driver_ModuleUnload(module); }
DRIVER(LibraryGetKernel, const void **kernel, Module *module, const char *name) { return driver_ModuleGetFunction(kernel, module, name); }
// clang-format on

// `extra` has pairs of a key and a value: 1 for the arguments' buffer, and 2 for its size.
DRIVER_AS(LaunchKernel, ModuleLaunchKernel, const void *kernel, unsigned gx, unsigned gy,
          unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared, void *stream,
          void **arguments, uintptr_t *extra) {
    void *places[HW_MOST_ARGUMENTS], *packed[3] = {};
    for (; extra && (*extra == 1 || *extra == 2); extra += 2)
        packed[*extra] = reinterpret_cast<void *>(extra[1]);
    if (packed[1] && (arguments || !packed[2] || !hw_emu_limits_of(kernel)))
        return finish(HW_INVALID_VALUE);
    if (packed[1] && !hw_emu_unpack_arguments(kernel, static_cast<char *>(packed[1]),
                                              *static_cast<size_t *>(packed[2]), places))
        hw_emu_stop_unmodelled("a buffer of arguments with this layout");
    return launch(kernel, {{gx, gy, gz}, {bx, by, bz}, shared, stream},
                  packed[1] ? places : arguments, false);
}

DRIVER_AS(LaunchCooperativeKernel, ModuleLaunchCooperativeKernel, const void *kernel, unsigned gx,
          unsigned gy, unsigned gz, unsigned bx, unsigned by, unsigned bz, unsigned shared,
          void *stream, void **arguments) {
    return launch(kernel, {{gx, gy, gz}, {bx, by, bz}, shared, stream}, arguments, true);
}

DRIVER(FuncGetAttribute, int *value, unsigned attribute, const void *kernel) {
    GPU(FuncAttributes) a;
    if (int status = api_FuncGetAttributes(&a, kernel))
        return status;
    const int values[] = {a.maxThreadsPerBlock,
                          int(a.sharedSizeBytes),
                          0,
                          0,
                          a.numRegs,
                          a.ptxVersion,
                          a.binaryVersion,
                          0,
                          a.maxDynamicSharedSizeBytes,
                          -1};
    return attribute < sizeof values / sizeof *values ? give(value, values[attribute])
                                                      : finish(HW_INVALID_VALUE);
}

DRIVER_AS(OccupancyMaxActiveBlocksPerMultiprocessor,
          ModuleOccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, const void *kernel,
          int threads, size_t shared) {
    return api_OccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared);
}

#ifdef __HIP_PLATFORM_AMD__
API(ModuleOccupancyMaxPotentialBlockSize, int *grid, int *block, const void *kernel, size_t shared,
    int limit) {
    return best_block_size(grid, block, kernel, shared, limit);
}
#else
DRIVER(OccupancyMaxPotentialBlockSize, int *grid, int *block, const void *kernel,
       size_t (*shared_for)(int), size_t shared, int limit) {
    if (shared_for)
        hw_emu_stop_unmodelled("an occupancy whose shared memory depends on the block's size");
    return best_block_size(grid, block, kernel, shared, limit);
}

// What has been set for a kernel's next cuLaunchGrid.
struct Staged {
    const void *kernel;
    unsigned block[3], shared;
    size_t size;
    char arguments[4096];
};

static Staged &staged(const void *kernel) {
    static Staged all[256];
    for (Staged &s : all)
        if (__sync_bool_compare_and_swap(&s.kernel, nullptr, kernel) || s.kernel == kernel)
            return s;
    hw_emu_stop_unmodelled("cuLaunchGrid for more than 256 kernels");
}

DRIVER(FuncSetBlockShape, const void *kernel, unsigned x, unsigned y, unsigned z) {
    unsigned *block = staged(kernel).block;
    block[0] = x, block[1] = y, block[2] = z;
    return 0;
}

DRIVER(ParamSetv, const void *kernel, unsigned offset, const void *from, unsigned bytes) {
    if (size_t(offset) + bytes > sizeof(Staged::arguments))
        return finish(HW_INVALID_VALUE);
    memcpy(staged(kernel).arguments + offset, from, bytes);
    return 0;
}

DRIVER(LaunchGridAsync, const void *kernel, unsigned width, unsigned height, void *stream) {
    Staged &s = staged(kernel);
    uintptr_t extra[] = {1, uintptr_t(s.arguments), 2, uintptr_t(&s.size), 0};
    return driver_LaunchKernel(kernel, width, height, 1, s.block[0], s.block[1], s.block[2],
                               s.shared, stream, nullptr, extra);
}

// clang-format off
DRIVER(FuncSetSharedSize, const void *kernel, unsigned bytes) { return give(&staged(kernel).shared, bytes); }
DRIVER(ParamSetSize, const void *kernel, unsigned bytes) { return give(&staged(kernel).size, size_t(bytes)); }
DRIVER(ParamSeti, const void *kernel, unsigned offset, unsigned value) { return driver_ParamSetv(kernel, offset, &value, sizeof value); }
DRIVER(ParamSetf, const void *kernel, unsigned offset, float value) { return driver_ParamSetv(kernel, offset, &value, sizeof value); }
DRIVER(LaunchGrid, const void *kernel, unsigned width, unsigned height) { return driver_LaunchGridAsync(kernel, width, height, nullptr); }
DRIVER(Launch, const void *kernel) { return driver_LaunchGrid(kernel, 1, 1); }
DRIVER(KernelGetFunction, const void **function, const void *kernel) { return give(function, kernel); }
DRIVER(LibraryGetModule, Module **module, Module *library) { return give(module, library); }
API(LibraryLoadData, Module **module, const char *image) { return driver_ModuleLoadData(module, image); }
API(LibraryLoadFromFile, Module **module, const char *path) { return driver_ModuleLoad(module, path); }
API(LibraryUnload, Module *module) { return driver_ModuleUnload(module); }
API(LibraryGetKernel, const void **kernel, Module *module, const char *name) { return driver_ModuleGetFunction(kernel, module, name); }

// An original uses the same client as a port, and hipwright then compiles without porting.
#define HW_RTC_TYPES
using hw_rtc_result = int;
using hw_rtc_handle = void *;
#include "hipify/support/rtc.h"
#define NVRTC(name, own, arguments, ...) DEFINE(auto, "nvrtc" #name, nvrtc_##name, __VA_ARGS__) { return hw_rtc_##own arguments; }
NVRTC(CreateProgram, create, (p, source, name, count, headers, names), void **p, char *source, char *name, int count, char **headers, char **names)
NVRTC(DestroyProgram, destroy, (p), void **p)
NVRTC(AddNameExpression, add_name, (p, expression), void *p, char *expression)
NVRTC(CompileProgram, compile, (p, count, options), void *p, int count, char **options)
NVRTC(GetLoweredName, lowered_name, (p, expression, name), void *p, char *expression, const char **name)
NVRTC(GetPTXSize, code_size, (p, size), void *p, size_t *size)
NVRTC(GetCUBINSize, code_size, (p, size), void *p, size_t *size)
NVRTC(GetProgramLogSize, log_size, (p, size), void *p, size_t *size)
NVRTC(GetPTX, code, (p, text), void *p, char *text)
NVRTC(GetCUBIN, code, (p, text), void *p, char *text)
NVRTC(GetProgramLog, log, (p, text), void *p, char *text)
NVRTC(GetErrorString, error_string, (result), int result)
NVRTC(Version, version, (major, minor), int *major, int *minor)
NVRTC(GetNumSupportedArchs, arch_count, (count), int *count)
NVRTC(GetSupportedArchs, archs, (archs), int *archs)
// clang-format on
#endif

DEFINE(const char *const *, "hw_emu_rtc_command", rtc_command) {
    static const char *const commands[][7] = {
#define COMMAND(verifying)                                                                         \
    {"env",                                                                                        \
     "HIPWRIGHT_DEVICE=" HW_BUILT_FOR,                                                             \
     "HIPWRIGHT_VERIFYING=" verifying,                                                             \
     "HIPWRIGHT_EMULATED_GPUS=" EITHER("", HW_GPU_NAME),                                           \
     HW_EMULATING_PROGRAM,                                                                         \
     "--compile-at-run-time"}
        COMMAND(""), COMMAND(HW_BUILT_FOR)};
    return commands[hw_emu_is_compared()];
}
