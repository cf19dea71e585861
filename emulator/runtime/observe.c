// The accesses of observed code: each is checked, shown to shortcuts.c or to races.c, and leaves
// tags behind.
#include "emulator/runtime/races.h"

#include <math.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define APART static __attribute__((noinline))

// NULL for an access of no bytes.
INLINE hw_region *checked(const hw_site *site, const void *address, uint64_t size) {
    hw_region *region = hw_region_for(address, size);
    if (G_UNLIKELY(!region || ((uintptr_t)address & (site->order - 1))))
        hw_emu_check_access(site, address, size, NULL);
    return size ? region : NULL;
}

INLINE bool cannot_race(const hw_region *region) {
    return region->kind >= HW_MEMORY_STACK || region->kind == HW_MEMORY_CONSTANT;
}

static void note_strong_access(const hw_site *site, hw_region *region) {
    if (region->kind == HW_MEMORY_STACK || region->kind == HW_MEMORY_CONSTANT)
        return;
    hw_current->traits |= HW_MAY_VARY;
    if (site->kind & HW_ACCESS_WATCHES)
        hw_block_of(hw_emu_self)->acquired_at = ++hw_now;
    // The host, or another device, may be watching.
    if (hw_is_pinned(region) || region->kind == HW_MEMORY_MANAGED)
        hw_commit();
    if (hw_current->patience && !cannot_race(region))
        hw_track(region);
}

INLINE bool is_hopeful(const hw_site *site, hw_region *region) {
    if (site->kind & (HW_ACCESS_ATOMIC | HW_ACCESS_VOLATILE))
        note_strong_access(site, region);
    return hw_current->patience && region->tracked_in != hw_current->serial && !cannot_race(region);
}

INLINE uint64_t tags_at(const uint8_t *tags, uint64_t size) {
    uint64_t word = 0;
    if (size == 4)
        memcpy(&word, tags, 4);
    else if (size == 8)
        memcpy(&word, tags, 8);
    else
        for (unsigned i = 0; i < size; i++)
            word |= (uint64_t)tags[i] << 8 * i;
    return word;
}

INLINE bool has_unwritten(const uint8_t *tags, uint64_t size) {
    if (size > sizeof(uint64_t))
        return hw_has_unwritten(tags, size);
    uint64_t ones = HW_EACH_BYTE(1) >> (64 - 8 * size), types = tags_at(tags, size) & 0x70 * ones;
    return ((types + 0x70 * ones) & 0x80 * ones) != 0x80 * ones;
}

INLINE void note_read(hw_region *region, size_t offset, size_t size) {
    bool is_unwritten = has_unwritten(hw_tags_of_region(region) + offset, size);
    if (!is_unwritten && !region->has_library_results)
        return;
    hw_current->traits |= is_unwritten ? HW_READS_UNWRITTEN : 0;
    if (region->kind != HW_MEMORY_SHARED)
        hw_touch_of(region)->reads_unwritten |= is_unwritten;
}

INLINE void check_races(hw_site *site, hw_region *region, size_t offset, size_t size) {
    hw_races_check(site, region, offset, size);
    if (region->plain_in != hw_current->run &&
        (!hw_current->patience || region->tracked_in == hw_current->serial)) {
        region->plain_in = hw_current->run;
        hw_tags_of_region(region);
        if (region->kind != HW_MEMORY_SHARED)
            hw_touch_of(region);
    }
}

APART void read_anyhow(hw_site *site, const void *address, uint64_t size) {
    hw_region *region = checked(site, address, size);
    if (!region)
        return;
    size_t offset = (const char *)address - region->base;
    if (is_hopeful(site, region) && hw_read_briefly(region, offset, size))
        return;
    if (!cannot_race(region) && !hw_current->is_unchecked) {
        check_races(site, region, offset, size);
        note_read(region, offset, size);
    } else if (region->kind != HW_MEMORY_HEAP) {
        if (region->kind == HW_MEMORY_SHARED)
            region->hoped_in = hw_block_of(hw_emu_self)->barrier_at;
        hw_open_for_reading(region, offset / HW_PAGE);
    }
}

APART void begin_writing(hw_region *region, size_t offset, size_t size) {
    for (size_t number = offset / HW_PAGE; number * HW_PAGE < offset + size; number++) {
        hw_page *page = &region->pages[number];
        if (page->run != hw_current->run)
            hw_save_page(region, number);
        page->run = hw_current->run;
    }
    hw_tags_to_change(region, offset, size);
}

// Returns where the tags go.
INLINE uint8_t *write_in_full(hw_site *site, hw_region *region, size_t offset, size_t size) {
    uint8_t *tags = hw_tags_of_region(region) + offset;
    if (!cannot_race(region) && !hw_current->is_unchecked) {
        check_races(site, region, offset, size);
        if (site->kind & (HW_ACCESS_READ | HW_ACCESS_ATOMIC))
            note_read(region, offset, size);
    }
    if (region->kind == HW_MEMORY_STACK || region->kind == HW_MEMORY_SHARED)
        return tags;
    if (region->pages[offset / HW_PAGE].run != hw_current->run || offset % HW_PAGE + size > HW_PAGE)
        begin_writing(region, offset, size);
    if (!hw_is_trial)
        hw_widen(hw_touch_of(region), offset, size);
    return tags;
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

static uint64_t as_librarys(const hw_region *region, const void *address, uint64_t size,
                            uint64_t tags) {
    hw_type first = HW_TAG_TYPE((uint8_t)tags);
    if (first >= HW_TYPE_FLOAT && size == hw_type_size(first) && region->kind != HW_MEMORY_STACK)
        note_magnitude(address, first);
    return tags | ((tags + HW_EACH_BYTE(0x7f)) & HW_EACH_BYTE(HW_TAG_OF_LIBRARY));
}

APART void store_anyhow(hw_site *site, void *address, uint64_t size, uint64_t tags) {
    hw_region *region = checked(site, address, size);
    size_t offset = (char *)address - region->base;
    if (is_hopeful(site, region) &&
        hw_write_briefly(region, offset, size, (const uint8_t *)&(uint64_t){tags}))
        return;
    uint8_t *target = write_in_full(site, region, offset, size);
    if (hw_current->kernel->from_library)
        tags = as_librarys(region, address, size, tags);
    if (size == 4)
        memcpy(target, &tags, 4);
    else if (size == 8)
        memcpy(target, &tags, 8);
    else
        for (unsigned i = 0; i < size; i++)
            target[i] = tags >> 8 * i;
}

// Most of what is tracked is plain accesses to whole words, which no other thread has used lately.
// Returns the region if the access may be one of those.
INLINE hw_region *plain_region(const hw_site *site, const void *address, uint64_t size) {
    hw_region *region = hw_owners[HW_GRANULE_OF(address)];
    uintptr_t at = (uintptr_t)address, end = hw_ends[HW_GRANULE_OF(address)];
    return at < end && at + size <= end && !(at & (size - 1)) && !(at & (site->order - 1)) &&
                   region->plain_in == hw_current->run && site->id &&
                   !(site->kind & (HW_ACCESS_ATOMIC | HW_ACCESS_VOLATILE))
               ? region
               : NULL;
}

INLINE bool read_plainly(const hw_site *site, const char *address, uint64_t size) {
    const hw_region *region = plain_region(site, address, size);
    if (!region || has_unwritten(region->tags + (address - region->base), size))
        return false;
    hw_word_history *words =
        (hw_word_history *)region->history + (address - region->base) / HW_WORD;
    hw_access now = hw_access_now(site);
    for (unsigned i = 0; i < size / HW_WORD; i++)
        if (hw_may_race(&words[i].write, &now, hw_start_of_races(region)))
            return false;
    for (unsigned i = 0; i < size / HW_WORD; i++)
        hw_add_read(&words[i], now);
    return true;
}

INLINE bool store_plainly(const hw_site *site, const char *address, uint64_t size, uint64_t tags) {
    hw_region *region = plain_region(site, address, size);
    if (!region)
        return false;
    size_t offset = address - region->base;
    hw_word_history *words = (hw_word_history *)region->history + offset / HW_WORD;
    hw_access now = hw_access_now(site);
    uint32_t since = hw_start_of_races(region);
    for (unsigned i = 0; i < size / HW_WORD; i++)
        if (hw_may_race(&words[i].write, &now, since) ||
            hw_may_race(&words[i].reads[0], &now, since) ||
            hw_may_race(&words[i].reads[1], &now, since))
            return false;
    if (region->kind != HW_MEMORY_SHARED) {
        if (region->pages[offset / HW_PAGE].run != region->plain_in)
            return false;
        hw_widen(region->touch, offset, size);
    }
    for (unsigned i = 0; i < size / HW_WORD; i++)
        words[i].write = now;
    memcpy(region->tags + offset, &tags, size);
    return true;
}

void hw_emu_observe_read(hw_site *site, const void *address, uint64_t size) {
    if (size == 4 ? !read_plainly(site, address, 4) : size != 8 || !read_plainly(site, address, 8))
        read_anyhow(site, address, size);
}

void hw_emu_observe_store(hw_site *site, void *address, uint64_t size, uint64_t tags) {
    if (size == 4 ? !store_plainly(site, address, 4, tags)
                  : size != 8 || !store_plainly(site, address, 8, tags))
        store_anyhow(site, address, size, tags);
}

// A place in the code mostly stores what it stored before.
void hw_emu_observe_write(hw_site *site, void *address, uint64_t size, uint64_t tags) {
    static struct {
        uint64_t tags, size, stored;
    } known[64];
    typeof(*known) *last = &known[(uintptr_t)site / sizeof *site % G_N_ELEMENTS(known)];
    if (last->tags != tags || last->size != size)
        *last = (typeof(*last)){tags, size, hw_stored_tags(tags, size)};
    hw_emu_observe_store(site, address, size, last->stored);
}

// `source` has the tags of what is copied; NULL stands for bytes that are filled in.
static void write_many(hw_site *site, hw_region *region, size_t offset, size_t size,
                       const uint8_t *source) {
    uint8_t library = hw_current->kernel->from_library ? HW_TAG_OF_LIBRARY : 0;
    uint8_t few[256], *tags = size <= sizeof few ? few : g_malloc(size);
    for (size_t i = 0; i < size; i++) {
        uint8_t tag = source ? source[i] & ~HW_TAG_OF_LIBRARY : HW_TAG(HW_TYPE_RAW, 0);
        if (HW_TAG_TYPE(tag) == HW_TYPE_HOST || HW_TAG_TYPE(tag) == HW_TYPE_FILLED)
            tag = HW_TAG(HW_TYPE_RAW, 0);
        tags[i] = tag ? tag | library : 0;
    }
    if (!is_hopeful(site, region) || !hw_write_briefly(region, offset, size, tags))
        memcpy(write_in_full(site, region, offset, size), tags, size);
    if (tags != few)
        g_free(tags);
}

void hw_emu_observe_fill(hw_site *site, void *address, uint64_t size) {
    hw_region *region = checked(site, address, size);
    if (region)
        write_many(site, region, (char *)address - region->base, size, NULL);
}

void hw_emu_observe_copy(hw_site *site, void *to, const void *from, uint64_t size) {
    hw_region *region = checked(site, to, size), *source = hw_region_for(from, size);
    if (!region)
        return;
    write_many(site, region, (char *)to - region->base, size,
               source ? hw_tags_of_region(source) + ((const char *)from - source->base) : NULL);
    if (source)
        hw_pass_on_library_results(region, source);
}

void hw_emu_observe_local(void *address, uint64_t size) {
    hw_set_tags(address, size, HW_TYPE_UNWRITTEN);
}

uint64_t hw_emu_tags_at(const void *address, uint64_t size) {
    hw_region *region = hw_region_for(address, size);
    return region
               ? tags_at(hw_tags_of_region(region) + ((const char *)address - region->base), size)
               : 0;
}
