// Memory pools. They keep their settings, and no memory.
#include "emulator/api/api.h"

struct Pool {
    uint64_t settings[5]; // by attribute: three switches for reuse, and the threshold
};

static Pool *&pool_of(int device, bool is_default) {
    static Pool *pools[HW_MOST_DEVICES][2];
    if (!pools[device][true])
        create(&pools[device][true], {{0, 1, 1, 1}}), pools[device][false] = pools[device][true];
    return pools[device][is_default];
}

static int check_handle(const void *handle) {
    return finish(hw_emu_handle_is_live(handle) ? HW_SUCCESS : HW_INVALID_VALUE);
}

API(DeviceGetDefaultMemPool, Pool **pool, int device) {
    return check_device(device) ?: give(pool, pool_of(device, true));
}
API(DeviceGetMemPool, Pool **pool, int device) {
    return check_device(device) ?: give(pool, pool_of(device, false));
}
API(DeviceSetMemPool, int device, Pool *pool) {
    return check_device(device) ?: check_handle(pool) ?: give(&pool_of(device, false), pool);
}
API(MemPoolCreate, Pool **pool, const void *) {
    return create(pool, {{0, 1, 1, 1}});
}
API(MemPoolDestroy, Pool *pool) {
    return destroy(pool);
}
API(MemPoolTrimTo, Pool *pool, size_t) {
    return check_handle(pool);
}
API(MallocFromPoolAsync, void **address, size_t size, Pool *pool, void *stream) {
    return check_handle(pool) ?: api_MallocAsync(address, size, stream);
}

static int move_setting(Pool *pool, unsigned attribute, void *value, bool sets) {
    if (attribute > GPU(MemPoolAttrReleaseThreshold))
        hw_emu_stop_unmodelled("the amount of memory that a pool holds");
    if (check_handle(pool) || !value || !attribute)
        return finish(HW_INVALID_VALUE);
    size_t size = attribute == GPU(MemPoolAttrReleaseThreshold) ? sizeof(uint64_t) : sizeof(int);
    memcpy(sets ? &pool->settings[attribute] : value, sets ? value : &pool->settings[attribute],
           size);
    return finish(HW_SUCCESS);
}

API(MemPoolSetAttribute, Pool *pool, unsigned attribute, void *value) {
    return move_setting(pool, attribute, value, true);
}
API(MemPoolGetAttribute, Pool *pool, unsigned attribute, void *value) {
    return move_setting(pool, attribute, value, false);
}
API(DeviceGraphMemTrim, int device) {
    return check_device(device);
}
