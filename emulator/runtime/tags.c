// The tag of each byte of a region, and a summary of those in each page.
#include "emulator/runtime/runtime.h"

#include <string.h>
#include <sys/mman.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// From ALL_OF_TYPE on, a summary tells the type.
enum { UNKNOWN, SOME_UNWRITTEN, ALL_WRITTEN, ALL_OF_TYPE };

bool hw_observing;

static bool starts_unwritten(const hw_region *region) {
    return region->kind == HW_MEMORY_DEVICE || region->kind == HW_MEMORY_HEAP ||
           region->kind == HW_MEMORY_SHARED || region->kind == HW_MEMORY_STACK;
}

void hw_make_tags(hw_region *region) {
    region->tags = hw_map(region->size);
    region->pages = g_new0(hw_page, region->size / HW_PAGE + 1);
    if (region->kind != HW_MEMORY_STACK)
        madvise(region->tags, region->size, MADV_HUGEPAGE);
    if (!starts_unwritten(region))
        memset(region->tags, HW_TAG(HW_TYPE_HOST, 0), region->size);
}

void hw_forget_observations(hw_region *region) {
    if (region->tags)
        munmap(region->tags, MAX(region->size, 1));
    if (region->history)
        munmap(region->history, hw_history_size(region));
    region->tags = region->history = NULL;
    region->plain_in = 0;
    g_clear_pointer(&region->pages, g_free);
}

uint8_t *hw_tags_to_change(hw_region *region, size_t offset, size_t size) {
    uint8_t *tags = hw_tags_of_region(region) + offset;
    for (size_t page = offset / HW_PAGE; page * HW_PAGE < offset + size; page++)
        region->pages[page].summary = UNKNOWN;
    return tags;
}

static uint8_t *tags_to_change(void *address, size_t size) {
    hw_region *region = hw_observing && size ? hw_region_for(address, size) : NULL;
    return region ? hw_tags_to_change(region, (char *)address - region->base, size) : NULL;
}

void hw_fill_tags(uint8_t *tags, size_t size, hw_type type) {
    uint64_t pattern = hw_tag_pattern(type);
    if (hw_type_size(type) == 1) {
        memset(tags, HW_TAG(type, 0), size);
        return;
    }
    for (; size >= sizeof pattern; size -= sizeof pattern, tags += sizeof pattern)
        memcpy(tags, &pattern, sizeof pattern);
    memcpy(tags, &pattern, size);
}

void hw_set_tags(void *address, size_t size, hw_type type) {
    uint8_t *tags = tags_to_change(address, size);
    if (tags)
        hw_fill_tags(tags, size, type);
}

void hw_pass_on_library_results(hw_region *copy, const hw_region *original) {
    if (original->has_library_results && hw_is_compared(copy)) {
        copy->has_library_results = true;
        copy->library_scale = MAX(copy->library_scale, original->library_scale);
    }
}

void hw_copy_tags(void *to, const void *from, size_t size) {
    uint8_t *target = tags_to_change(to, size);
    hw_region *original = target ? hw_region_for(from, size) : NULL;
    if (!original)
        return;
    memmove(target, hw_tags_of_region(original) + ((const char *)from - original->base), size);
    hw_pass_on_library_results(hw_region_for(to, size), original);
}

void hw_credit_library(void *address, size_t size) {
    uint8_t *tags = tags_to_change(address, size);
    for (size_t i = 0; tags && i < size; i++)
        tags[i] |= tags[i] ? HW_TAG_OF_LIBRARY : 0;
}

bool hw_has_unwritten(const uint8_t *tags, size_t size) {
    uint8_t found = 0;
    for (size_t i = 0; i < size; i++)
        found |= HW_TAG_TYPE(tags[i]) <= HW_TYPE_POISONED;
    return found;
}

static uint8_t summary_of(const uint8_t *tags, size_t size) {
    hw_type type = MIN(HW_TAG_TYPE(tags[0]), HW_TYPE_DOUBLE);
    uint64_t pattern = hw_tag_pattern(type);
    size_t head = MIN(size, sizeof pattern);
    if (memcmp(tags, &pattern, head) == 0 && memcmp(tags, tags + head, size - head) == 0)
        return ALL_OF_TYPE + type;
    return hw_has_unwritten(tags, size) ? SOME_UNWRITTEN : ALL_WRITTEN;
}

static uint8_t summary_of_page(hw_region *region, size_t page) {
    const uint8_t *tags = hw_tags_of_region(region) + page * HW_PAGE;
    uint8_t *summary = &region->pages[page].summary;
    return *summary = *summary ?: summary_of(tags, hw_bytes_in_page(region, page));
}

bool hw_page_has_type(hw_region *region, size_t page, hw_type *type) {
    uint8_t summary = summary_of_page(region, page);
    *type = summary - ALL_OF_TYPE;
    return summary >= ALL_OF_TYPE;
}

bool hw_page_has_unwritten(hw_region *region, size_t page) {
    uint8_t summary = summary_of_page(region, page);
    return summary != ALL_WRITTEN && summary <= ALL_OF_TYPE + HW_TYPE_POISONED;
}

void hw_merge_tags(hw_region *region, size_t page, const uint8_t *restrict fresh) {
    size_t size = hw_bytes_in_page(region, page);
    uint8_t *restrict tags = region->tags + page * HW_PAGE, *summary = &region->pages[page].summary;
    if (memchr(fresh, HW_UNTOUCHED, size)) {
        for (size_t i = 0; i < size; i++)
            tags[i] = fresh[i] == HW_UNTOUCHED ? tags[i] : fresh[i];
        *summary = UNKNOWN;
        return;
    }
    uint8_t new_summary = summary_of(fresh, size);
    if (new_summary < ALL_OF_TYPE || new_summary != *summary)
        memcpy(tags, fresh, size);
    *summary = new_summary;
}

static void count(hw_digest *digest, hw_type type, size_t bytes) {
    digest->unwritten += type <= HW_TYPE_POISONED ? bytes : 0;
    digest->from_host += type == HW_TYPE_HOST ? bytes : 0;
}

hw_digest hw_digest_of(hw_region *region, size_t offset, size_t size) {
    hw_digest digest = {0};
    XXH3_state_t state;
    XXH3_128bits_reset(&state);
    XXH3_128bits_update(&state, region->base + offset, size);
    for (size_t at = offset, step; at < offset + size; at += step) {
        step = MIN(HW_PAGE - at % HW_PAGE, offset + size - at);
        hw_type type;
        if (hw_page_has_type(region, at / HW_PAGE, &type)) {
            XXH3_128bits_update(&state, &(uint8_t){HW_TAG_OF_LIBRARY | type}, 1);
            count(&digest, type, step);
            continue;
        }
        uint8_t tags[HW_PAGE];
        for (size_t i = 0; i < step; i++) {
            tags[i] = region->tags[at + i] & ~HW_TAG_OF_LIBRARY;
            count(&digest, HW_TAG_TYPE(tags[i]), 1);
        }
        XXH3_128bits_update(&state, tags, step);
    }
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    digest.hash[0] = hash.low64, digest.hash[1] = hash.high64;
    return digest;
}
