// The accesses of observed code: each is checked, shown to races.c, and leaves tags behind.
#include "emulator/runtime/runtime.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>

bool hw_observing;

static bool starts_unwritten(const hw_region *region) {
    return region->kind == HW_MEMORY_DEVICE || region->kind == HW_MEMORY_HEAP ||
           region->kind == HW_MEMORY_SHARED || region->kind == HW_MEMORY_STACK;
}

uint8_t *hw_tags_of_region(hw_region *region) {
    if (!region->tags) {
        region->tags = hw_map(region->size);
        if (!starts_unwritten(region))
            memset(region->tags, HW_TAG(HW_TYPE_HOST, 0), region->size);
    }
    return region->tags;
}

void hw_forget_observations(hw_region *region) {
    if (region->tags)
        munmap(region->tags, MAX(region->size, 1));
    if (region->history)
        munmap(region->history, hw_history_size(region));
    region->tags = region->history = NULL;
}

static uint8_t *tags_for(const void *address, size_t size) {
    hw_region *region = hw_observing && size ? hw_region_holding(address, size) : NULL;
    return region ? hw_tags_of_region(region) + ((const char *)address - region->base) : NULL;
}

void hw_set_tags(void *address, size_t size, hw_type type) {
    uint8_t *tags = tags_for(address, size);
    unsigned last = hw_type_size(type) - 1;
    if (tags && !last)
        memset(tags, HW_TAG(type, 0), size);
    for (size_t i = 0; tags && last && i < size; i++)
        tags[i] = HW_TAG(type, i & last);
}

void hw_copy_tags(void *to, const void *from, size_t size) {
    uint8_t *target = tags_for(to, size), *source = tags_for(from, size);
    if (!target || !source)
        return;
    memmove(target, source, size);
    hw_region *copy = hw_region_holding(to, size), *original = hw_region_holding(from, size);
    if (original->has_library_results && hw_is_compared(copy)) {
        copy->has_library_results = true;
        copy->library_scale = MAX(copy->library_scale, original->library_scale);
    }
}

void hw_credit_library(void *address, size_t size) {
    uint8_t *tags = tags_for(address, size);
    for (size_t i = 0; tags && i < size; i++)
        tags[i] |= tags[i] ? HW_TAG_OF_LIBRARY : 0;
}

static void note_read(hw_region *region, size_t offset, size_t size) {
    const uint8_t *tags = hw_tags_of_region(region) + offset;
    bool is_unwritten = false;
    for (size_t i = 0; i < size; i++)
        is_unwritten |= HW_TAG_TYPE(tags[i]) <= HW_TYPE_POISONED;
    if (!is_unwritten && !region->has_library_results)
        return;
    hw_current->traits |= is_unwritten ? HW_READS_UNWRITTEN : 0;
    if (region->kind != HW_MEMORY_SHARED)
        hw_touch_of(region)->reads_unwritten |= is_unwritten;
}

static hw_region *observe(hw_site *site, const void *address, uint64_t size) {
    hw_region *region = hw_region_holding(address, size);
    if (!region || ((uintptr_t)address & (site->order - 1)))
        hw_emu_check_access(site, address, size, NULL);
    if (!region || !size)
        return NULL;
    size_t offset = (const char *)address - region->base;
    if (region->kind == HW_MEMORY_STACK || region->kind == HW_MEMORY_CONSTANT)
        return region;
    hw_races_check(site, region, offset, size);
    if (site->kind & (HW_ACCESS_ATOMIC | HW_ACCESS_VOLATILE))
        hw_current->traits |= HW_MAY_VARY;
    if (site->kind & (HW_ACCESS_READ | HW_ACCESS_ATOMIC) && hw_current->touches &&
        region->kind != HW_MEMORY_INTERNAL)
        note_read(region, offset, size);
    if (site->kind & HW_ACCESS_WRITE)
        hw_note_written(region, offset, size);
    return region;
}

void hw_emu_observe_read(hw_site *site, const void *address, uint64_t size) {
    observe(site, address, size);
}

static uint8_t as_stored(uint8_t tag) {
    hw_type type = HW_TAG_TYPE(tag);
    uint8_t plain = type == HW_TYPE_HOST || type == HW_TYPE_FILLED ? HW_TAG(HW_TYPE_RAW, 0)
                                                                   : tag & ~HW_TAG_OF_LIBRARY;
    return plain && hw_current->kernel->from_library ? plain | HW_TAG_OF_LIBRARY : plain;
}

// The value is not there yet, so it is looked at when the library's next one is stored.
static void note_magnitude(const void *address, hw_type type) {
    static __thread const void *last;
    static __thread hw_type last_type;
    static __thread uint64_t last_in;
    double x = !last || last_in != hw_current->serial ? 0
               : last_type == HW_TYPE_FLOAT           ? fabsf(*(const float *)last)
                                                      : fabs(*(const double *)last);
    if (x < 1e30)
        hw_current->largest_stored = MAX(hw_current->largest_stored, x);
    last = address, last_type = type, last_in = hw_current->serial;
}

// A computed integer arrives tagged as bytes, and is as wide as the store.
void hw_emu_observe_write(hw_site *site, void *address, uint64_t size, uint64_t tags) {
    hw_region *region = observe(site, address, size);
    if (!region)
        return;
    uint8_t *target = hw_tags_of_region(region) + ((char *)address - region->base);
    hw_type integer = size == 8   ? HW_TYPE_INT64
                      : size == 4 ? HW_TYPE_INT32
                      : size == 2 ? HW_TYPE_INT16
                                  : HW_TYPE_INT8;
    hw_type first = HW_TAG_TYPE((uint8_t)tags);
    if (hw_current->kernel->from_library && first >= HW_TYPE_FLOAT && size == hw_type_size(first) &&
        region->kind != HW_MEMORY_STACK)
        note_magnitude(address, first);
    tags &= ~(UINT64_MAX / 0xff * HW_TAG_OF_LIBRARY);
    bool computed = (uint8_t)(tags >> 8 * (size - 1)) == HW_TAG(HW_TYPE_INT8, 0);
    for (unsigned i = 0; i < size; i++, tags >>= 8) {
        bool widens =
            computed && (uint8_t)tags == HW_TAG(HW_TYPE_INT8, 0) && integer != HW_TYPE_INT8;
        target[i] = as_stored(widens ? HW_TAG(integer, i) : tags);
    }
}

void hw_emu_observe_fill(hw_site *site, void *address, uint64_t size) {
    observe(site, address, size);
    hw_set_tags(address, size, HW_TYPE_RAW);
    if (hw_current->kernel->from_library)
        hw_credit_library(address, size);
}

void hw_emu_observe_copy(hw_site *site, void *to, const void *from, uint64_t size) {
    observe(site, to, size);
    hw_copy_tags(to, from, size);
    uint8_t *tags = tags_for(to, size);
    for (uint64_t i = 0; tags && i < size; i++)
        tags[i] = as_stored(tags[i]);
}

void hw_emu_observe_local(void *address, uint64_t size) {
    hw_set_tags(address, size, HW_TYPE_UNWRITTEN);
}

uint64_t hw_emu_tags_at(const void *address, uint64_t size) {
    const uint8_t *tags = tags_for(address, size);
    uint64_t word = 0;
    for (unsigned i = 0; tags && i < size; i++)
        word |= (uint64_t)tags[i] << 8 * i;
    return word;
}
