// The devices, their properties and limits, and errors.
#include "emulator/api/api.h"

#include "emulator/runtime/channel.h"

#include <stdio.h>

// HW_LANES is 32 or 64. The device is an A100, or the AMD GPU that HW_GPU_NAME and HW_ISA_VERSION
// describe, with few processors.
constexpr const char *architecture = EITHER("sm_80", HW_GPU_NAME);
constexpr int major_version = EITHER(8, HW_ISA_VERSION / 1000);
constexpr int minor_version = EITHER(0, HW_ISA_VERSION / 100 % 10);
constexpr int block_shared = amd ? HW_AMD_SHARED_BYTES : HW_CUDA_SHARED_BYTES;
constexpr int most_shared = amd ? HW_AMD_SHARED_BYTES : HW_CUDA_MOST_SHARED_BYTES;
constexpr int processor_shared = amd ? HW_AMD_SHARED_BYTES : 164 << 10;
constexpr int most_block[] = {1024, 1024, amd ? 1024 : 64};
constexpr int most_grid[] = {INT32_MAX, amd ? INT32_MAX : 65535, amd ? INT32_MAX : 65535};
constexpr int kilohertz = 1410000, memory_kilohertz = 1215000, bus_bits = 5120,
              cache_bytes = 8 << 20;
constexpr int registers = 65536, constant_bytes = 65536, texture_alignment = 512,
              pitch_alignment = amd ? 256 : 32;

// gfx942 has no instructions for textures, and ROCm makes no arrays for it.
constexpr bool has_images = major_version != 9 || minor_version < 4;

static int check_device(int device) {
    return finish(device >= 0 && device < hw_emu_device_count() ? HW_SUCCESS : HW_INVALID_DEVICE);
}

API(GetDeviceCount, int *count) {
    return give(count, hw_emu_device_count());
}
API(GetDevice, int *device) {
    return give(device, *hw_emu_device());
}
API(SetDevice, int device) {
    return check_device(device) ?: give(hw_emu_device(), device);
}
API(RuntimeGetVersion, int *version) {
    return give(version, EITHER(CUDART_VERSION, HIP_VERSION));
}
API(DriverGetVersion, int *version) {
    return api_RuntimeGetVersion(version);
}

API(DeviceSynchronize) {
    hw_emu_complete_all();
    hw_emu_synchronized();
    return finish(HW_SUCCESS);
}

API(DeviceReset) {
    hw_emu_device_reset();
    return finish(HW_SUCCESS);
}

API(DeviceCanAccessPeer, int *can, int device, int peer) {
    return check_device(device) ?: check_device(peer) ?: give(can, device != peer);
}

static int set_peer(int peer, bool is_enabled) {
    constexpr int already_enabled = 704, not_enabled = 705;
    if (check_device(peer) || peer == *hw_emu_device())
        return finish(HW_INVALID_DEVICE);
    if ((*hw_emu_peers() >> peer & 1) == is_enabled)
        return finish(is_enabled ? already_enabled : not_enabled);
    return give(hw_emu_peers(), *hw_emu_peers() ^ 1 << peer);
}

API(DeviceEnablePeerAccess, int peer, unsigned) {
    return set_peer(peer, true);
}
API(DeviceDisablePeerAccess, int peer) {
    return set_peer(peer, false);
}

// Settings that change no result.
static unsigned device_flags;
API(SetDeviceFlags, unsigned flags) {
    return give(&device_flags, flags);
}
API(GetDeviceFlags, unsigned *flags) {
    return give(flags, device_flags);
}
API(DeviceSetCacheConfig, int) {
    return finish(HW_SUCCESS);
}
API(DeviceGetCacheConfig, int *config) {
    return give(config, 0);
}
API(DeviceSetSharedMemConfig, int) {
    return finish(HW_SUCCESS);
}
API(DeviceGetSharedMemConfig, int *config) {
    return give(config, 1);
}

constexpr int not_supported = 801;
API(ProfilerStart) {
    return finish(amd ? not_supported : HW_SUCCESS);
}
API(ProfilerStop) {
    return api_ProfilerStart();
}

#ifdef __HIP_PLATFORM_AMD__
#define REFUSED(name)                                                                              \
    API(name) {                                                                                    \
        return finish(not_supported);                                                              \
    }
REFUSED(CtxSynchronize)
REFUSED(CtxGetFlags)
REFUSED(CtxGetApiVersion)
REFUSED(CtxGetCacheConfig)
REFUSED(CtxSetCacheConfig)
REFUSED(CtxSetSharedMemConfig)
REFUSED(ImportExternalSemaphore)

API(DevicePrimaryCtxSetFlags) {
    return finish(hipErrorContextAlreadyInUse);
}
#endif

// Stack, printf buffer and heap have the numbers 0, 1 and 2 with both vendors. HIP refuses the
// second, and has no limits for the cache, which are CUDA's 5 and 6.
static size_t *limit_of(unsigned which) {
    static size_t limits[] = {1024, 1 << 20, 0, 0, 0, 64, 0};
    bool is_kept = which == 0 || (!amd && (which == 1 || which == 5 || which == 6));
    return is_kept ? &limits[which] : which == 2 ? hw_emu_heap_limit() : nullptr;
}

API(DeviceSetLimit, unsigned which, size_t value) {
    return limit_of(which) ? give(limit_of(which), value) : finish(HW_UNSUPPORTED_LIMIT);
}

API(DeviceGetLimit, size_t *value, unsigned which) {
    return limit_of(which) ? give(value, *limit_of(which)) : finish(HW_UNSUPPORTED_LIMIT);
}

using Properties = EITHER(cudaDeviceProp, hipDeviceProp_t);

// Sets a field if this release's structure has it.
#define SET_IF_PRESENT(field, value)                                                               \
    [](auto &p) {                                                                                  \
        if constexpr (requires { p.field; })                                                       \
            p.field = value;                                                                       \
    }(properties)

static void describe_limits(Properties &properties) {
    properties.totalGlobalMem = HW_DEVICE_BYTES;
    properties.sharedMemPerBlock = block_shared;
    properties.regsPerBlock = registers;
    properties.memPitch = INT32_MAX;
    properties.maxThreadsPerBlock = HW_THREADS_PER_BLOCK;
    memcpy(properties.maxThreadsDim, most_block, sizeof most_block);
    memcpy(properties.maxGridSize, most_grid, sizeof most_grid);
    properties.totalConstMem = constant_bytes;
    properties.textureAlignment = texture_alignment;
    properties.texturePitchAlignment = pitch_alignment;
    properties.maxTexture1D = properties.maxTexture2D[0] = properties.maxTexture2D[1] = 16384;
    properties.maxTexture3D[0] = properties.maxTexture3D[1] = properties.maxTexture3D[2] = 2048;
    properties.maxThreadsPerMultiProcessor = HW_THREADS_PER_PROCESSOR;
    SET_IF_PRESENT(sharedMemPerBlockOptin, most_shared);
    SET_IF_PRESENT(sharedMemPerMultiprocessor, processor_shared);
    SET_IF_PRESENT(maxSharedMemoryPerMultiProcessor, processor_shared);
    SET_IF_PRESENT(regsPerMultiprocessor, registers);
    SET_IF_PRESENT(maxBlocksPerMultiProcessor, HW_BLOCKS_PER_PROCESSOR);
    SET_IF_PRESENT(maxTexture1DLinear, 1 << 28);
#if EITHER(1, HIP_VERSION_MAJOR >= 6)
    properties.maxTexture1DLayered[0] = 16384;
    properties.maxTexture2DLayered[0] = properties.maxTexture2DLayered[1] = 16384;
    properties.maxTexture1DLayered[1] = properties.maxTexture2DLayered[2] = 2048;
#endif
}

// What a program prints of these says nothing about its port.
static void describe_as_amds(Properties &properties) {
    properties.sharedMemPerBlock = HW_AMD_SHARED_BYTES;
    properties.maxThreadsDim[2] = 1024;
    properties.maxGridSize[1] = properties.maxGridSize[2] = INT32_MAX;
    properties.texturePitchAlignment = 256;
    properties.major = 9, properties.minor = 4;
    SET_IF_PRESENT(sharedMemPerBlockOptin, HW_AMD_SHARED_BYTES);
    SET_IF_PRESENT(sharedMemPerMultiprocessor, HW_AMD_SHARED_BYTES);
}

static void describe(Properties &properties) {
    memset(&properties, 0, sizeof properties);
    snprintf(properties.name, sizeof properties.name, "hipwright emulator (%s)", architecture);
#ifdef __HIP_PLATFORM_AMD__
    snprintf(properties.gcnArchName, sizeof properties.gcnArchName, "%s", architecture);
    memset(&properties.arch, 0xff, sizeof properties.arch);
    properties.arch.hasDynamicParallelism = properties.arch.hasSurfaceFuncs = 0;
#endif
    properties.major = major_version;
    properties.minor = minor_version;
    properties.warpSize = HW_LANES;
    properties.multiProcessorCount = HW_MULTIPROCESSORS;
    properties.memoryBusWidth = bus_bits;
    properties.l2CacheSize = cache_bytes;
    properties.canMapHostMemory = properties.concurrentKernels = properties.managedMemory = 1;
    properties.concurrentManagedAccess = properties.cooperativeLaunch = 1;
    SET_IF_PRESENT(clockRate, kilohertz);
    SET_IF_PRESENT(clockInstructionRate, kilohertz);
    SET_IF_PRESENT(memoryClockRate, memory_kilohertz);
    SET_IF_PRESENT(unifiedAddressing, 1);
    SET_IF_PRESENT(asyncEngineCount, 1);
    SET_IF_PRESENT(hostRegisterSupported, 1);
    SET_IF_PRESENT(memoryPoolsSupported, 1);
    SET_IF_PRESENT(streamPrioritiesSupported, 1);
    describe_limits(properties);
    if (hw_emu_is_compared())
        strcpy(properties.name, HW_COMPARED_DEVICE_NAME);
    if (hw_emu_is_other_machine())
        describe_as_amds(properties);
}

// The header's macro gives the name that this release links by.
DEFINE(int, EXPANDED_TEXT_OF(EITHER(cudaGetDeviceProperties, hipGetDeviceProperties)),
       api_properties, Properties *properties, int device) {
    if (properties)
        describe(*properties);
    return properties ? check_device(device) : finish(HW_INVALID_VALUE);
}

#define ATTRIBUTE(name) EITHER(cudaDevAttr##name, hipDeviceAttribute##name)

static const struct {
    int attribute, value;
} attributes[] = {
    {ATTRIBUTE(MaxThreadsPerBlock), HW_THREADS_PER_BLOCK},
    {ATTRIBUTE(MaxBlockDimX), most_block[0]},
    {ATTRIBUTE(MaxBlockDimY), most_block[1]},
    {ATTRIBUTE(MaxBlockDimZ), most_block[2]},
    {ATTRIBUTE(MaxGridDimX), most_grid[0]},
    {ATTRIBUTE(MaxGridDimY), most_grid[1]},
    {ATTRIBUTE(MaxGridDimZ), most_grid[2]},
    {ATTRIBUTE(MaxSharedMemoryPerBlock), block_shared},
    {ATTRIBUTE(MaxSharedMemoryPerMultiprocessor), processor_shared},
    {ATTRIBUTE(TotalConstantMemory), constant_bytes},
    {ATTRIBUTE(WarpSize), HW_LANES},
    {ATTRIBUTE(MaxPitch), INT32_MAX},
    {ATTRIBUTE(MaxRegistersPerBlock), registers},
    {ATTRIBUTE(MaxRegistersPerMultiprocessor), registers},
    {ATTRIBUTE(ClockRate), kilohertz},
    {ATTRIBUTE(MemoryClockRate), memory_kilohertz},
    {ATTRIBUTE(TextureAlignment), texture_alignment},
    {ATTRIBUTE(TexturePitchAlignment), pitch_alignment},
    {ATTRIBUTE(KernelExecTimeout), 0},
    {ATTRIBUTE(Integrated), 0},
    {ATTRIBUTE(CanMapHostMemory), 1},
    {ATTRIBUTE(ComputeMode), 0},
    {ATTRIBUTE(ConcurrentKernels), 1},
    {ATTRIBUTE(EccEnabled), 0},
    {ATTRIBUTE(PciBusId), 0},
    {ATTRIBUTE(PciDeviceId), 0},
    {ATTRIBUTE(AsyncEngineCount), 1},
    {ATTRIBUTE(L2CacheSize), cache_bytes},
    {ATTRIBUTE(MaxThreadsPerMultiProcessor), HW_THREADS_PER_PROCESSOR},
    {ATTRIBUTE(UnifiedAddressing), 1},
    {ATTRIBUTE(ComputeCapabilityMajor), major_version},
    {ATTRIBUTE(ComputeCapabilityMinor), minor_version},
    {ATTRIBUTE(ManagedMemory), 1},
    {ATTRIBUTE(ConcurrentManagedAccess), 1},
    {ATTRIBUTE(PageableMemoryAccess), 0},
    {ATTRIBUTE(IsMultiGpuBoard), 0},
    {ATTRIBUTE(CooperativeLaunch), 1},
    {ATTRIBUTE(MemoryPoolsSupported), 1},
    {ATTRIBUTE(StreamPrioritiesSupported), 1},
    {ATTRIBUTE(MaxTexture1DWidth), 16384},
    {ATTRIBUTE(MaxTexture2DWidth), 16384},
    {ATTRIBUTE(MaxTexture2DHeight), 16384},
    {ATTRIBUTE(MaxTexture3DWidth), 2048},
    {ATTRIBUTE(MaxTexture3DHeight), 2048},
    {ATTRIBUTE(MaxTexture3DDepth), 2048},
    {ATTRIBUTE(SurfaceAlignment), texture_alignment},
    {ATTRIBUTE(TccDriver), 0},
    {ATTRIBUTE(ComputePreemptionSupported), 0},
#if EITHER(1, HIP_VERSION_MAJOR >= 6)
    {ATTRIBUTE(HostRegisterSupported), 1},
#endif
    {ATTRIBUTE(HostNativeAtomicSupported), 0},
    {ATTRIBUTE(GlobalL1CacheSupported), 1},
    {ATTRIBUTE(LocalL1CacheSupported), 1},
    {EITHER(cudaDevAttrPciDomainId, hipDeviceAttributePciDomainID), 0},
    {EITHER(cudaDevAttrMaxTexture1DLayeredWidth, hipDeviceAttributeMaxTexture1DLayered), 16384},
    {EITHER(cudaDevAttrMaxTexture2DLayeredWidth, hipDeviceAttributeMaxTexture2DLayered), 16384},
    {EITHER(96, hipDeviceAttributeCooperativeMultiDeviceLaunch), 0},
    {EITHER(cudaDevAttrMultiProcessorCount, hipDeviceAttributeMultiprocessorCount),
     HW_MULTIPROCESSORS},
    {EITHER(cudaDevAttrGlobalMemoryBusWidth, hipDeviceAttributeMemoryBusWidth), bus_bits},
    {EITHER(cudaDevAttrMaxSharedMemoryPerBlockOptin, hipDeviceAttributeSharedMemPerBlockOptin),
     most_shared},
    {EITHER(cudaDevAttrMaxBlocksPerMultiprocessor, hipDeviceAttributeMaxBlocksPerMultiProcessor),
     HW_BLOCKS_PER_PROCESSOR},
    {EITHER(cudaDevAttrReservedSharedMemoryPerBlock, hipDeviceAttributeReservedSharedMemPerBlock),
     0},
#ifdef __HIP_PLATFORM_AMD__
    {hipDeviceAttributeSharedMemPerMultiprocessor, processor_shared},
    {hipDeviceAttributeImageSupport, has_images},
#if HIP_VERSION_MAJOR >= 6
    {hipDeviceAttributeVirtualMemoryManagementSupported, 1},
#endif
#else
    {cudaDevAttrGpuOverlap, 1},
    {cudaDevAttrMaxTexture1DLayeredLayers, 2048},
    {cudaDevAttrMaxTexture2DLayeredHeight, 16384},
    {cudaDevAttrMaxTexture2DLayeredLayers, 2048},
    {102, 1}, // virtual memory, which only the driver API names
#endif
};

API(DeviceGetAttribute, int *value, int attribute, int device) {
    if (check_device(device))
        return HW_INVALID_DEVICE;
    bool is_of_shared = attribute == ATTRIBUTE(MaxSharedMemoryPerBlock) ||
                        attribute == ATTRIBUTE(MaxSharedMemoryPerMultiprocessor) ||
                        attribute == EITHER(cudaDevAttrMaxSharedMemoryPerBlockOptin, -1);
    if (is_of_shared && hw_emu_is_other_machine())
        return give(value, HW_AMD_SHARED_BYTES);
    for (auto row : attributes)
        if (row.attribute == attribute)
            return give(value, row.value);
    char what[64];
    snprintf(what, sizeof what, "the device attribute with the number %d", attribute);
    hw_emu_stop_unmodelled(what);
}

API(PeekAtLastError) {
    return !amd && hw_emu_lasting_error() ? hw_emu_lasting_error() : *hw_emu_last_error(amd);
}

API(GetLastError) {
    int error = api_PeekAtLastError();
    *hw_emu_last_error(amd) = HW_SUCCESS;
    return error;
}

static const struct Error {
    int number;
    const char *name, *text;
} errors[] = {
    {HW_SUCCESS, PREFIX "Success", "no error"},
    {HW_INVALID_VALUE, PREFIX "ErrorInvalidValue", "invalid argument"},
    {HW_OUT_OF_MEMORY, EITHER("cudaErrorMemoryAllocation", "hipErrorOutOfMemory"), "out of memory"},
    {HW_INVALID_CONFIGURATION, PREFIX "ErrorInvalidConfiguration",
     "invalid configuration argument"},
    {HW_INVALID_PITCH, PREFIX "ErrorInvalidPitchValue", "invalid pitch argument"},
    {HW_INVALID_SYMBOL, PREFIX "ErrorInvalidSymbol", "invalid device symbol"},
    {HW_INVALID_DIRECTION, PREFIX "ErrorInvalidMemcpyDirection",
     "invalid copy direction for memcpy"},
    {HW_INVALID_FUNCTION, PREFIX "ErrorInvalidDeviceFunction", "invalid device function"},
    {HW_INVALID_DEVICE, PREFIX "ErrorInvalidDevice", "invalid device ordinal"},
    {HW_UNSUPPORTED_LIMIT, PREFIX "ErrorUnsupportedLimit",
     "limit is not supported on this architecture"},
    {HW_INVALID_HANDLE, EITHER("cudaErrorInvalidResourceHandle", "hipErrorInvalidHandle"),
     "invalid resource handle"},
    {HW_INVALID_IMAGE, EITHER("cudaErrorInvalidKernelImage", "hipErrorInvalidImage"),
     "device kernel image is invalid"},
    {HW_FILE_NOT_FOUND, PREFIX "ErrorFileNotFound", "file not found"},
    {HW_ILLEGAL_STATE, PREFIX "ErrorIllegalState",
     "the operation cannot be performed in the present state"},
    {HW_NOT_FOUND, EITHER("cudaErrorSymbolNotFound", "hipErrorNotFound"), "named symbol not found"},
    {HW_CAPTURE_UNSUPPORTED, PREFIX "ErrorStreamCaptureUnsupported",
     "operation not permitted when stream is capturing"},
    {HW_CAPTURE_INVALIDATED, PREFIX "ErrorStreamCaptureInvalidated",
     "operation failed due to a previous error during capture"},
    {HW_CAPTURE_UNJOINED, PREFIX "ErrorStreamCaptureUnjoined",
     "capturing stream has unjoined work"},
    {600, PREFIX "ErrorNotReady", "device not ready"},
    {700, PREFIX "ErrorIllegalAddress", "an illegal memory access was encountered"},
    {701, PREFIX "ErrorLaunchOutOfResources", "too many resources requested for launch"},
    {HW_ASSERTION_FAILED, PREFIX "ErrorAssert", "device-side assert triggered"},
    {HW_ALREADY_REGISTERED, PREFIX "ErrorHostMemoryAlreadyRegistered",
     "part or all of the requested memory range is already mapped"},
    {HW_NOT_REGISTERED, PREFIX "ErrorHostMemoryNotRegistered",
     "pointer does not correspond to a registered memory region"},
    {HW_LAUNCH_FAILURE, PREFIX "ErrorLaunchFailure", "unspecified launch failure"},
    {HW_TOO_LARGE_TO_COOPERATE, PREFIX "ErrorCooperativeLaunchTooLarge",
     "too many blocks in cooperative launch"},
    {not_supported, PREFIX "ErrorNotSupported", "operation not supported"},
    {999, PREFIX "ErrorUnknown", "unknown error"},
};

static Error error_of(int number) {
    for (Error error : errors)
        if (error.number == number)
            return error;
    return {number, "unrecognized error code", "unrecognized error code"};
}

DEFINE(const char *, PREFIX "GetErrorName", api_error_name, int number) {
    return error_of(number).name;
}
DEFINE(const char *, PREFIX "GetErrorString", api_error_text, int number) {
    return error_of(number).text;
}

static void note_refusal(const char *function, int status) {
    char call[64];
    bool is_named = strncmp(function, "api_", 4) == 0;
    snprintf(call, sizeof call, is_named ? "call of " PREFIX "%s" : "call of the runtime",
             function + 4);
    hw_emu_note_refusal(call, error_of(status).text);
}
