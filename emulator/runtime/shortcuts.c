// Most kernels only read some pages, and write each byte of others once. Such accesses cannot race,
// so a launch starts in the hope that all are of these kinds, and keeps no record of who made them.
// Where that fails for a region, the launch is undone and starts again, and races.c tracks that
// region. In shared memory the hope is that a variable is not written while it is read, and each
// barrier renews it.
#include "emulator/runtime/runtime.h"

#include <string.h>

// A new start costs little in the first block, and up to a whole run later.
enum { PATIENCE = 8, COST_OF_LATE_START = 4 };
enum { FRESH_BYTES = HW_PAGE + sizeof(uint64_t), SWEPT_AT_ONCE = 2 };

typedef struct {
    hw_region *region;
    size_t page;
} place;

hw_shortcut *hw_shortcuts;

static GPtrArray *readable; // the hw_shortcut of each page that is, in this run
static GArray *open_pages;  // the place of each that has fresh tags
static GPtrArray *spare;    // room for those
static guint next_swept;

void hw_begin_shortcuts(hw_running *launch) {
    static uint32_t runs;
    if (!hw_shortcuts) {
        hw_shortcuts = hw_map(HW_PAGE_COUNT * sizeof *hw_shortcuts);
        readable = g_ptr_array_new();
        open_pages = g_array_new(false, false, sizeof(place));
        spare = g_ptr_array_new();
    }
    launch->is_unchecked = hw_is_trial || launch->kernel->from_library;
    if (launch->is_unchecked || hw_works_aside)
        launch->patience = 0;
    else if (!launch->run)
        launch->patience = PATIENCE;
    launch->run = ++runs;
    launch->must_restart = false;
}

// Only in the arena does a region have its pages to itself.
static hw_shortcut *shortcut_for(const hw_region *region, size_t page) {
    static hw_shortcut none;
    return hw_is_in_arena(region->base) ? &hw_shortcuts[HW_PAGE_OF(region->base) + page] : &none;
}

static void close_page(guint index) {
    place at = g_array_index(open_pages, place, index);
    uint8_t *fresh = g_steal_pointer(&at.region->pages[at.page].fresh);
    size_t from = 0, to = hw_bytes_in_page(at.region, at.page);
    while (from < to && fresh[from] == HW_UNTOUCHED)
        from++;
    while (from < to && fresh[to - 1] == HW_UNTOUCHED)
        to--;
    if (from < to)
        hw_widen(hw_touch_of(at.region), at.page * HW_PAGE + from, to - from);
    hw_merge_tags(at.region, at.page, fresh);
    shortcut_for(at.region, at.page)->fresh = NULL;
    g_ptr_array_add(spare, fresh);
    g_array_remove_index_fast(open_pages, index);
}

// A page that is full can only be written again, so it is closed while it is still in the cache.
static void sweep(void) {
    for (int n = 0; n < SWEPT_AT_ONCE && open_pages->len; n++) {
        next_swept = (next_swept + 1) % open_pages->len;
        const place *at = &g_array_index(open_pages, place, next_swept);
        if (!memchr(at->region->pages[at->page].fresh, HW_UNTOUCHED, HW_PAGE))
            close_page(next_swept);
    }
}

void hw_end_shortcuts(void) {
    while (open_pages->len)
        close_page(open_pages->len - 1);
    for (guint i = 0; i < readable->len; i++)
        ((hw_shortcut *)readable->pdata[i])->readable = 0;
    g_ptr_array_set_size(readable, 0);
}

static _Noreturn void restart(hw_running *launch, uint32_t cost) {
    launch->patience -= MIN(cost, launch->patience);
    launch->must_restart = true;
    hw_abandon(HW_LAUNCH_FAILURE);
}

static uint32_t period_of(const hw_region *region) {
    return region->kind == HW_MEMORY_SHARED ? hw_block_of(hw_emu_self)->barrier_at
                                            : hw_current->run;
}

void hw_track(hw_region *region) {
    hw_running *launch = hw_current;
    region->tracked_in = launch->serial;
    if (region->hoped_in == period_of(region))
        restart(launch, hw_block_of(hw_emu_self)->number ? COST_OF_LATE_START : 1);
}

void hw_commit(void) {
    if (hw_current->patience)
        restart(hw_current, PATIENCE);
}

bool hw_commit_launch(hw_running *launch) {
    if (!launch->patience)
        return false;
    launch->patience = 0;
    launch->must_restart = true;
    launch->failure = HW_LAUNCH_FAILURE;
    return true;
}

void hw_open_for_reading(hw_region *region, size_t page) {
    if (!hw_is_in_arena(region->base))
        return;
    hw_shortcut *shortcut = shortcut_for(region, page);
    if (!shortcut->readable && region->kind != HW_MEMORY_SHARED)
        g_ptr_array_add(readable, shortcut);
    shortcut->readable = hw_bytes_in_page(region, page);
}

static bool read_shared(hw_region *region, size_t offset, size_t size) {
    uint32_t period = period_of(region);
    if (region->written_in == period)
        return false;
    region->hoped_in = period;
    size_t page = offset / HW_PAGE;
    const uint8_t *tags = hw_tags_of_region(region);
    if (hw_has_unwritten(tags + offset, size))
        hw_current->traits |= HW_READS_UNWRITTEN;
    if (region->pages[page].run != period &&
        (hw_current->traits & HW_READS_UNWRITTEN ||
         !hw_has_unwritten(tags + page * HW_PAGE, hw_bytes_in_page(region, page))))
        hw_open_for_reading(region, page);
    region->pages[page].run = period;
    return true;
}

static void close_shared(const hw_block *block, uint64_t slot) {
    const hw_region *region = &block->shared[slot];
    for (size_t at = 0; region->hoped_in == block->barrier_at && at < region->size; at += HW_PAGE)
        shortcut_for(region, at / HW_PAGE)->readable = 0;
}

void hw_note_barrier(hw_block *block) {
    close_shared(block, HW_DYNAMIC_SHARED_SLOT);
    close_shared(block, HW_RESERVED_SHARED_SLOT);
    for (uint64_t i = 0; i < block->launch->kernel->shared_count; i++)
        close_shared(block, block->launch->kernel->shared[i].slot);
    block->barrier_at = ++hw_now;
}

// Returns whether this is its first use.
static bool use_page(hw_region *region, size_t number, uint8_t use) {
    hw_page *page = &region->pages[number];
    bool is_first = page->run != hw_current->run;
    region->hoped_in = hw_current->run;
    if (!is_first && page->use != use)
        hw_track(region);
    page->run = hw_current->run;
    page->use = use;
    return is_first;
}

bool hw_read_briefly(hw_region *region, size_t offset, size_t size) {
    if (region->kind == HW_MEMORY_SHARED)
        return read_shared(region, offset, size);
    const uint8_t *tags = hw_tags_of_region(region);
    hw_touch *touch = hw_touch_of(region);
    bool is_in_doubt = false;
    for (size_t page = offset / HW_PAGE; page * HW_PAGE < offset + size; page++) {
        use_page(region, page, HW_PAGE_READ);
        if (touch->reads_unwritten || !hw_page_has_unwritten(region, page))
            hw_open_for_reading(region, page);
        else
            is_in_doubt = true;
    }
    if (is_in_doubt && hw_has_unwritten(tags + offset, size)) {
        hw_current->traits |= HW_READS_UNWRITTEN;
        touch->reads_unwritten = true;
    }
    return true;
}

static void open_for_writing(hw_region *region, size_t page) {
    sweep();
    hw_save_page(region, page);
    uint8_t *fresh =
        spare->len ? g_ptr_array_steal_index_fast(spare, spare->len - 1) : g_malloc(FRESH_BYTES);
    size_t size = hw_bytes_in_page(region, page);
    memset(fresh, HW_UNTOUCHED, size);
    memset(fresh + size, 0, FRESH_BYTES - size);
    region->pages[page].fresh = shortcut_for(region, page)->fresh = fresh;
    g_array_append_vals(open_pages, &(place){region, page}, 1);
}

bool hw_write_briefly(hw_region *region, size_t offset, size_t size, const uint8_t *tags) {
    if (region->kind == HW_MEMORY_SHARED) {
        if (region->hoped_in == period_of(region))
            hw_track(region);
        region->written_in = period_of(region);
        return false;
    }
    hw_tags_of_region(region);
    for (size_t at = offset, step; at < offset + size; at += step) {
        step = MIN(HW_PAGE - at % HW_PAGE, offset + size - at);
        if (use_page(region, at / HW_PAGE, HW_PAGE_WRITTEN))
            open_for_writing(region, at / HW_PAGE);
        uint8_t *fresh = region->pages[at / HW_PAGE].fresh;
        for (size_t i = at % HW_PAGE; i < at % HW_PAGE + step; i++) {
            if (!fresh || fresh[i] != HW_UNTOUCHED)
                hw_track(region);
            fresh[i] = *tags++; // NOLINT(clang-analyzer-core.NullDereference): it has started again
        }
    }
    return true;
}
