// What the compiler's host code calls to register and launch kernels. Follows device.cpp.
#include "emulator/api/api.h"
#include "emulator/runtime/channel.h"

#define HOOK(result, name, ...) DEFINE(result, "__" PREFIX #name, hook_##name, __VA_ARGS__)

struct Binary {
    int magic, version;
    const char *key;
};

// All the files of a program or library that were compiled with -rdc share one module.
static void *shared_module;
static int sharers;

HOOK(void *, RegisterFatBinary, const Binary *binary) {
    if (strcmp(binary->key, HW_RELOCATABLE_KEY) != 0)
        return hw_emu_module_find(binary->key);
    return sharers++ ? shared_module : shared_module = hw_emu_module_find(binary->key);
}
HOOK(void, RegisterFatBinaryEnd, void *) {}
HOOK(void, UnregisterFatBinary, void *module) {
    if (module != shared_module || --sharers == 0)
        hw_emu_module_release(module);
}

HOOK(int, RegisterFunction, void *module, const void *stub, char *, const char *name) {
    hw_emu_module_bind_kernel(module, stub, name);
    return 0;
}

HOOK(void, RegisterVar, void *module, void *shadow, char *, const char *name) {
    hw_emu_module_bind_variable(module, shadow, name);
}

HOOK(void, RegisterTexture, void *module, void *shadow, char *, const char *name) {
    hw_emu_module_bind_variable(module, shadow, name);
}

HOOK(void, RegisterSurface, void *module, void *shadow, char *, const char *name) {
    hw_emu_module_bind_variable(module, shadow, name);
}

HOOK(void, RegisterManagedVar, void *module, void **pointer, void *initial, const char *name,
     size_t size) {
    hw_emu_module_bind_managed(module, pointer, initial, name, size);
}

struct Configuration {
    dim3 grid, block;
    size_t shared;
    void *stream;
};

// A launch's arguments may themselves launch kernels.
constexpr int most_nested = 16;
static thread_local Configuration pending[most_nested];
static thread_local int pending_count;

HOOK(int, PushCallConfiguration, dim3 grid, dim3 block, size_t shared, void *stream) {
    pending[pending_count++ % most_nested] = {grid, block, shared, stream};
    return 0;
}

HOOK(int, PopCallConfiguration, dim3 *grid, dim3 *block, size_t *shared, void **stream) {
    if (pending_count == 0)
        hw_emu_stop_unmodelled("a call of a kernel without a launch configuration");
    Configuration last = pending[--pending_count % most_nested];
    *grid = last.grid, *block = last.block, *shared = last.shared, *stream = last.stream;
    return 0;
}

struct Refusal {
    hw_status status;
    const char *reason;
};

static Refusal check_shape(const hw_launch_shape &shape, const hw_kernel_limits &limits) {
    uint64_t threads = 1, blocks = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint64_t grid = shape.grid[axis], block = shape.block[axis];
        if (!grid || !block)
            return {HW_INVALID_CONFIGURATION, "its grid or its block is empty"};
        if (grid > (uint64_t)most_grid[axis] || block > (uint64_t)most_block[axis])
            return {HW_INVALID_CONFIGURATION, "its grid or its block is too long"};
        if (amd && grid * block > UINT32_MAX)
            return {HW_INVALID_CONFIGURATION, "it has 2^32 threads or more along one axis"};
        threads *= block;
        blocks *= grid;
    }
    if (threads > HW_THREADS_PER_BLOCK)
        return {HW_INVALID_CONFIGURATION, "a block has more than 1024 threads"};
    if (threads > (uint64_t)limits.max_threads)
        return {amd ? HW_LAUNCH_FAILURE : HW_INVALID_VALUE,
                "a block has more threads than its launch bounds allow"};
    if (shape.dynamic_shared > limits.max_dynamic_shared || limits.static_shared > block_shared)
        return {HW_INVALID_VALUE, "it needs more shared memory than a block can have"};
    uint64_t room = HW_MULTIPROCESSORS * hw_emu_occupancy(&limits, threads, shape.dynamic_shared);
    if (shape.cooperative && blocks > room)
        return {HW_TOO_LARGE_TO_COOPERATE, "its blocks cannot all run at once"};
    return {};
}

static int launch(const void *stub, Configuration how, void **arguments, bool cooperative) {
    hw_launch_shape shape = {{how.grid.x, how.grid.y, how.grid.z},
                             {how.block.x, how.block.y, how.block.z},
                             how.shared,
                             cooperative};
    const hw_kernel_limits *limits = hw_emu_limits_of(stub);
    Refusal refusal = !limits ? Refusal{HW_INVALID_FUNCTION, "the device has no code for it"}
                      : !is_stream(how.stream)
                          ? Refusal{HW_INVALID_HANDLE, "its stream does not exist"}
                      : hw_emu_handle_is_live(how.stream) &&
                              static_cast<hw_stream *>(how.stream)->device != *hw_emu_device()
                          ? Refusal{HW_INVALID_HANDLE, "its stream is another device's"}
                          : check_shape(shape, *limits);
    if (refusal.status)
        hw_emu_note_refused_launch(stub, refusal.reason);
    int status = finish(refusal.status, nullptr);
    if (status == HW_SUCCESS)
        hw_emu_launch(static_cast<const hw_stream *>(how.stream), stub, &shape, arguments);
    return status;
}

API(LaunchKernel, const void *stub, dim3 grid, dim3 block, void **arguments, size_t shared,
    void *stream) {
    return launch(stub, {grid, block, shared, stream}, arguments, false);
}

API(LaunchCooperativeKernel, const void *stub, dim3 grid, dim3 block, void **arguments,
    EITHER(size_t, unsigned) shared, void *stream) {
    return launch(stub, {grid, block, shared, stream}, arguments, true);
}

#if EITHER(1, HIP_VERSION_MAJOR >= 7)
API(LaunchKernelExC, const GPU(LaunchConfig_t) * config, const void *stub, void **arguments) {
    bool cooperative = false;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        int id = config->attrs[i].id;
        if (id == GPU(LaunchAttributeCooperative))
            cooperative = config->attrs[i].val.cooperative;
        else if (EITHER(id == cudaLaunchAttributeClusterDimension, false))
            hw_emu_stop_unmodelled("a launch in clusters");
    }
    return launch(stub,
                  {config->gridDim, config->blockDim, config->dynamicSmemBytes, config->stream},
                  arguments, cooperative);
}
#endif

API(FuncGetAttributes, GPU(FuncAttributes) * result, const void *stub) {
    const hw_kernel_limits *limits = hw_emu_limits_of(stub);
    if (!limits || !result)
        return finish(limits ? HW_INVALID_VALUE : HW_INVALID_FUNCTION);
    memset(result, 0, sizeof *result);
    result->sharedSizeBytes = limits->static_shared;
    result->maxDynamicSharedSizeBytes = limits->max_dynamic_shared;
    result->maxThreadsPerBlock = limits->max_threads;
    result->numRegs = 32;
    result->ptxVersion = result->binaryVersion = major_version * 10 + minor_version;
    result->preferredShmemCarveout = -1;
    return finish(HW_SUCCESS);
}

// AMD's kernels may use all shared memory without asking.
API(FuncSetAttribute, const void *stub, int attribute, int value) {
    hw_kernel_limits *limits = hw_emu_limits_of(stub);
    if (!limits || attribute != GPU(FuncAttributeMaxDynamicSharedMemorySize))
        return finish(limits ? HW_SUCCESS : HW_INVALID_FUNCTION);
    if (value < 0 || value + limits->static_shared > most_shared)
        return finish(HW_INVALID_VALUE);
    return amd ? finish(HW_SUCCESS) : give(&limits->max_dynamic_shared, value);
}

API(FuncSetCacheConfig, const void *stub, int) {
    return finish(hw_emu_limits_of(stub) ? HW_SUCCESS : HW_INVALID_FUNCTION);
}

API(FuncSetSharedMemConfig, const void *stub, int) {
    return api_FuncSetCacheConfig(stub, 0);
}

API(OccupancyMaxActiveBlocksPerMultiprocessor, int *blocks, const void *stub, int threads,
    size_t shared) {
    const hw_kernel_limits *limits = hw_emu_limits_of(stub);
    return limits ? give(blocks, hw_emu_occupancy(limits, threads, shared))
                  : finish(HW_INVALID_FUNCTION);
}

API(OccupancyMaxActiveBlocksPerMultiprocessorWithFlags, int *blocks, const void *stub, int threads,
    size_t shared, unsigned) {
    return api_OccupancyMaxActiveBlocksPerMultiprocessor(blocks, stub, threads, shared);
}

// The largest block of the best occupancy, as CUDA's header works it out from the function above.
static int best_block_size(int *grid, int *block, const void *stub, size_t shared, int limit) {
    const hw_kernel_limits *limits = hw_emu_limits_of(stub);
    if (!limits || !grid || !block)
        return finish(limits ? HW_INVALID_VALUE : HW_INVALID_FUNCTION);
    int largest = limit > 0 && limit < limits->max_threads ? limit : limits->max_threads;
    *grid = *block = 0;
    for (int aligned = (largest + 31) / 32 * 32, best = 0; aligned > 0; aligned -= 32) {
        int threads = aligned < largest ? aligned : largest;
        int blocks = hw_emu_occupancy(limits, threads, shared);
        if (blocks * threads > best)
            best = blocks * threads, *block = threads, *grid = blocks * HW_MULTIPROCESSORS;
    }
    return finish(HW_SUCCESS);
}

#ifdef __HIP_PLATFORM_AMD__
API(OccupancyMaxPotentialBlockSize, int *grid, int *block, const void *stub, size_t shared,
    int limit) {
    return best_block_size(grid, block, stub, shared, limit);
}
#endif
