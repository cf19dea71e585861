// Allocation, copies, symbols and pointer attributes. Follows device.cpp.
#include "emulator/api/api.h"

#include <stdlib.h>

API(Malloc, void **address, size_t size) {
    return finish(hw_emu_memory_allocate(address, size, HW_MEMORY_DEVICE));
}
API(MallocHost, void **address, size_t size) {
    return finish(hw_emu_memory_allocate(address, size, HW_MEMORY_PINNED));
}
API(HostAlloc, void **address, size_t size, unsigned) {
    return api_MallocHost(address, size);
}

API(MallocManaged, void **address, size_t size, unsigned) {
    return finish(amd && !size ? HW_INVALID_VALUE
                               : hw_emu_memory_allocate(address, size, HW_MEMORY_MANAGED));
}

API(FreeHost, void *address) {
    return finish(hw_emu_memory_free(address, true));
}

// HIP frees pinned memory here too.
API(Free, void *address) {
    return finish(
        hw_emu_memory_free(address, amd && hw_emu_memory_kind_of(address) == HW_MEMORY_PINNED));
}

API(MallocAsync, void **address, size_t size, void *stream) {
    return IN_STREAM(stream, finish(hw_emu_memory_allocate_in(issuing.stream, address, size)));
}
API(FreeAsync, void *address, void *stream) {
    return IN_STREAM(stream, finish(hw_emu_memory_free_in(issuing.stream, address)));
}
API(HostRegister, void *address, size_t size, unsigned) {
    return finish(hw_emu_memory_register(address, size));
}
API(HostUnregister, void *address) {
    return finish(hw_emu_memory_unregister(address));
}

#ifdef __HIP_PLATFORM_AMD__
API(HostMalloc, void **address, size_t size, unsigned) {
    return api_MallocHost(address, size);
}
API(ExtHostAlloc, void **address, size_t size, unsigned) {
    return api_MallocHost(address, size);
}
API(HostFree, void *address) {
    return api_FreeHost(address);
}
API(ExtMallocWithFlags, void **address, size_t size, unsigned) {
    return api_Malloc(address, size);
}
#endif

static bool is_pinned(hw_memory_kind kind) {
    return kind == HW_MEMORY_PINNED || kind == HW_MEMORY_REGISTERED;
}

API(HostGetDevicePointer, void **device, void *host, unsigned) {
    return is_pinned(hw_emu_memory_kind_of(host)) ? give(device, host) : finish(HW_INVALID_VALUE);
}

// The same pitch on every device, so that pitched buffers can be compared.
API(MallocPitch, void **address, size_t *pitch, size_t width, size_t height) {
    size_t size;
    if (!pitch)
        return finish(HW_INVALID_VALUE);
    *pitch = (width + texture_alignment - 1) / texture_alignment * texture_alignment;
    return __builtin_mul_overflow(*pitch, height, &size) ? finish(HW_OUT_OF_MEMORY)
                                                         : api_Malloc(address, size);
}

API(Malloc3D, GPU(PitchedPtr) * result, GPU(Extent) extent) {
    if (!result)
        return finish(HW_INVALID_VALUE);
    result->xsize = extent.width;
    result->ysize = extent.height;
    return api_MallocPitch(&result->ptr, &result->pitch, extent.width,
                           extent.height * extent.depth);
}

API(MemGetInfo, size_t *free, size_t *total) {
    if (free)
        *free = HW_DEVICE_BYTES - hw_emu_memory_in_use();
    if (total)
        *total = HW_DEVICE_BYTES;
    return finish(HW_SUCCESS);
}

// HIP goes by the pointers alone; CUDA holds the program to the direction that it names.
static int copy(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                size_t height, unsigned kind) {
    if (kind > GPU(MemcpyDefault))
        return HW_INVALID_DIRECTION;
    if (!amd && hw_emu_lasting_error())
        return HW_SUCCESS;
    if (width > to_pitch || width > from_pitch)
        return HW_INVALID_PITCH;
    bool within = kind == GPU(MemcpyDeviceToDevice);
    hw_rows target = {to, to_pitch, !amd && (within || kind == GPU(MemcpyHostToDevice))};
    hw_rows source = {const_cast<void *>(from), from_pitch,
                      !amd && (within || kind == GPU(MemcpyDeviceToHost))};
    return hw_emu_memory_copy(issuing.stream, issuing.is_asynchronous, target, source, width,
                              height);
}

API(Memcpy2D, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
    size_t height, unsigned kind) {
    return finish(copy(to, to_pitch, from, from_pitch, width, height, kind));
}

API(Memcpy, void *to, const void *from, size_t size, unsigned kind) {
    return finish(copy(to, size, from, size, size, 1, kind));
}

API(MemcpyAsync, void *to, const void *from, size_t size, unsigned kind, void *stream) {
    return IN_STREAM(stream, api_Memcpy(to, from, size, kind));
}

API(Memcpy2DAsync, void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
    size_t height, unsigned kind, void *stream) {
    return IN_STREAM(stream, api_Memcpy2D(to, to_pitch, from, from_pitch, width, height, kind));
}

API(MemcpyPeer, void *to, int to_device, const void *from, int from_device, size_t size) {
    return check_device(to_device) ?: check_device(from_device)
               ?: api_Memcpy(to, from, size, GPU(MemcpyDeviceToDevice));
}

API(MemcpyPeerAsync, void *to, int to_device, const void *from, int from_device, size_t size,
    void *stream) {
    return IN_STREAM(stream, api_MemcpyPeer(to, to_device, from, from_device, size));
}

#ifdef __HIP_PLATFORM_AMD__
API(MemcpyWithStream, void *to, const void *from, size_t size, unsigned kind, void *stream) {
    return IN_STREAM(stream, (issuing.is_asynchronous = false, api_Memcpy(to, from, size, kind)));
}

#endif

API(Memset2D, void *to, size_t pitch, int value, size_t width, size_t height) {
    return finish(hw_emu_memory_set(issuing.stream, issuing.is_asynchronous, {to, pitch, true},
                                    value, width, height));
}

API(Memset, void *to, int value, size_t size) {
    return finish(hw_emu_memory_set(issuing.stream, issuing.is_asynchronous, {to, size, true},
                                    value, size, 1));
}
API(MemsetAsync, void *to, int value, size_t size, void *stream) {
    return IN_STREAM(stream, api_Memset(to, value, size));
}

API(Memset2DAsync, void *to, size_t pitch, int value, size_t width, size_t height, void *stream) {
    return IN_STREAM(stream, api_Memset2D(to, pitch, value, width, height));
}

// With elements of 1, 2 or 4 bytes.
static int fill(void *to, size_t pitch, uint32_t value, size_t size, size_t width, size_t height,
                void *stream) {
    uint32_t pattern = size == 1   ? (value & 0xff) * 0x01010101
                       : size == 2 ? (value & 0xffff) * 0x10001
                                   : value;
    hw_rows rows = {to, height > 1 ? pitch : width * size, true};
    return IN_STREAM(
        stream, finish(hw_emu_memory_fill(issuing.stream, rows, pattern, width * size, height)));
}

API(Memset3D, GPU(PitchedPtr) to, int value, GPU(Extent) extent) {
    int status = HW_SUCCESS;
    for (size_t z = 0; z < extent.depth && !status; z++)
        status = api_Memset2D(static_cast<char *>(to.ptr) + z * to.ysize * to.pitch, to.pitch,
                              value, extent.width, extent.height);
    return finish(status);
}

API(Memset3DAsync, GPU(PitchedPtr) to, int value, GPU(Extent) extent, void *stream) {
    return IN_STREAM(stream, api_Memset3D(to, value, extent));
}

static int copy_symbol(const void *symbol, size_t offset, void *other, size_t count, unsigned kind,
                       bool to_symbol) {
    void *address;
    size_t size;
    if (hw_emu_symbol_find(symbol, &address, &size))
        return finish(HW_INVALID_SYMBOL);
    if (offset > size || count > size - offset)
        return finish(HW_INVALID_VALUE);
    if (kind == GPU(MemcpyHostToHost) ||
        kind == (to_symbol ? GPU(MemcpyDeviceToHost) : GPU(MemcpyHostToDevice)))
        return finish(HW_INVALID_DIRECTION);
    address = static_cast<char *>(address) + offset;
    return to_symbol ? api_Memcpy(address, other, count, kind)
                     : api_Memcpy(other, address, count, kind);
}

API(MemcpyToSymbol, const void *symbol, void *from, size_t count, size_t offset, unsigned kind) {
    return copy_symbol(symbol, offset, from, count, kind, true);
}

API(MemcpyFromSymbol, void *to, const void *symbol, size_t count, size_t offset, unsigned kind) {
    return copy_symbol(symbol, offset, to, count, kind, false);
}

API(MemcpyToSymbolAsync, const void *symbol, void *from, size_t count, size_t offset, unsigned kind,
    void *stream) {
    return IN_STREAM(stream, copy_symbol(symbol, offset, from, count, kind, true));
}

API(MemcpyFromSymbolAsync, void *to, const void *symbol, size_t count, size_t offset, unsigned kind,
    void *stream) {
    return IN_STREAM(stream, copy_symbol(symbol, offset, to, count, kind, false));
}

API(GetSymbolAddress, void **address, const void *symbol) {
    size_t size;
    return finish(address ? hw_emu_symbol_find(symbol, address, &size) : HW_INVALID_VALUE);
}

API(GetSymbolSize, size_t *size, const void *symbol) {
    void *address;
    return finish(size ? hw_emu_symbol_find(symbol, &address, size) : HW_INVALID_VALUE);
}

// Advice on managed memory changes no result.
static int advise(const void *address) {
    return finish(hw_emu_memory_kind_of(address) == HW_MEMORY_MANAGED ? HW_SUCCESS
                                                                      : HW_INVALID_VALUE);
}

API(MemPrefetchAsync, const void *address) {
    return advise(address);
}
API(MemPrefetchAsync_v2, const void *address) {
    return advise(address);
}
API(MemAdvise, const void *address) {
    return advise(address);
}
API(MemAdvise_v2, const void *address) {
    return advise(address);
}
API(StreamAttachMemAsync, void *stream, const void *address) {
    return IN_STREAM(stream, advise(address));
}

// Before ROCm 6, a pointer that HIP does not know is an error, and managed memory has no type.
API(PointerGetAttributes, EITHER(cudaPointerAttributes, hipPointerAttribute_t) * result,
    void *address) {
    hw_memory_kind kind = hw_emu_memory_kind_of(address);
    if (!result || (kind == HW_MEMORY_NONE && EITHER(false, HIP_VERSION_MAJOR < 6)))
        return finish(HW_INVALID_VALUE);
    memset(result, 0, sizeof *result);
    bool managed = kind == HW_MEMORY_MANAGED, known = kind != HW_MEMORY_NONE;
    result->device = known ? hw_emu_device_of(address) : -2;
    result->devicePointer = known ? address : nullptr;
    result->hostPointer = managed || is_pinned(kind) || (!amd && !known) ? address : nullptr;
#if EITHER(0, HIP_VERSION_MAJOR < 6)
    result->memoryType = is_pinned(kind) || managed ? hipMemoryTypeHost : hipMemoryTypeDevice;
#else
    result->type = !known            ? GPU(MemoryTypeUnregistered)
                   : managed         ? GPU(MemoryTypeManaged)
                   : is_pinned(kind) ? GPU(MemoryTypeHost)
                                     : GPU(MemoryTypeDevice);
#endif
#ifdef __HIP_PLATFORM_AMD__
    result->isManaged = managed;
#endif
    return finish(HW_SUCCESS);
}
