// Virtual memory. A reserved range is one allocation, and physical memory moves into it while it is
// mapped there.
#include "emulator/api/api.h"

struct Physical {
    void *memory;
    size_t size;
    char *place; // where it is mapped, or null
    Physical *next;
};

constexpr size_t granularity = 2 << 20;
static Physical *all_physical;

static int check_size(size_t size) {
    return finish(size && size % granularity == 0 ? HW_SUCCESS : HW_INVALID_VALUE);
}

DRIVER(MemGetAllocationGranularity, size_t *size, const void *, int) {
    return give(size, granularity);
}
DRIVER(MemAddressReserve, void **address, size_t size, size_t, void *, unsigned long long) {
    return check_size(size) ?: api_Malloc(address, size);
}
DRIVER(MemAddressFree, void *address, size_t) {
    return api_Free(address);
}

DRIVER(MemCreate, Physical **handle, size_t size, const void *, unsigned long long) {
    void *memory = nullptr;
    int status = check_size(size) ?: api_Malloc(&memory, size)
                                  ?: create(handle, {memory, size, nullptr, all_physical});
    if (!status)
        all_physical = *handle;
    return status;
}

DRIVER(MemRelease, Physical *handle) {
    return check_handle(handle) ?: api_Free(handle->memory) ?: destroy(handle);
}

DRIVER(MemMap, char *address, size_t size, size_t offset, Physical *handle, unsigned long long) {
    if (check_handle(handle) || offset || size != handle->size)
        return finish(HW_INVALID_VALUE);
    if (handle->place)
        hw_emu_stop_unmodelled("memory that is mapped twice");
    return api_Memcpy(handle->place = address, handle->memory, size, GPU(MemcpyDeviceToDevice));
}

DRIVER(MemUnmap, char *address, size_t size) {
    for (Physical *each = all_physical; each; each = each->next) {
        if (each->place < address || each->place >= address + size)
            continue;
        if (hw_emu_handle_is_live(each))
            api_Memcpy(each->memory, each->place, each->size, GPU(MemcpyDeviceToDevice));
        each->place = nullptr;
    }
    return check_size(size);
}

DRIVER(MemSetAccess, void *address, size_t size, const void *, size_t) {
    return hw_emu_memory_kind_of(address) == HW_MEMORY_DEVICE ? check_size(size)
                                                              : finish(HW_INVALID_VALUE);
}
