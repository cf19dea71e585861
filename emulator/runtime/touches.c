// The memory that a launch uses, so that it can be shown to `verify` and the launch be undone.
#include "emulator/runtime/runtime.h"

#include <sys/mman.h>

// Saved pages lie one after another in a log, of which so much stays resident between launches.
#define LOG_BYTES ((size_t)1 << 38)
enum { KEPT_BYTES = 256 << 20 };

// The bytes follow, and then the tags unless all are of `type`.
typedef struct {
    hw_region *region;
    size_t page;
    hw_type type;
    bool has_type;
} __attribute__((aligned(64))) saved_page;

static char *log_start, *log_end;

static void free_touch(void *touch) {
    g_free(((hw_touch *)touch)->label);
    g_free(touch);
}

bool hw_is_compared(const hw_region *region) {
    return region && region->kind >= HW_MEMORY_DEVICE && region->kind <= HW_MEMORY_VARIABLE;
}

hw_touch *hw_new_touch(hw_region *region) {
    hw_touch *touch = g_hash_table_lookup(hw_current->touches, region);
    if (!touch) {
        touch = g_new(hw_touch, 1);
        *touch = (hw_touch){.region = region, .written_from = SIZE_MAX};
        g_hash_table_insert(hw_current->touches, region, touch);
    }
    region->touched_in = hw_current->serial;
    return region->touch = touch;
}

// Allocations are made in another order where libraries make some, so a buffer is known by the
// first argument that points into it.
static void name_arguments(const hw_running *launch) {
    for (unsigned i = 0; i < launch->kernel->argument_count; i++) {
        size_t size = launch->kernel->argument_sizes[i];
        for (size_t at = 0; at + sizeof(void *) <= size; at += sizeof(void *)) {
            hw_region *region = hw_region_holding(*(void **)((char *)launch->arguments[i] + at), 1);
            hw_touch *touch = hw_is_compared(region) ? hw_touch_of(region) : NULL;
            if (touch && !touch->label)
                touch->label = g_strdup_printf(
                    size == sizeof(void *) ? "argument %u" : "argument %u, pointer at byte %zu",
                    i + 1, at);
        }
    }
}

void hw_begin_touches(hw_running *launch) {
    launch->touches = g_hash_table_new_full(NULL, NULL, NULL, free_touch);
    launch->races = g_variant_builder_new(G_VARIANT_TYPE("a(ss)"));
    launch->traits = launch->module->observed ? HW_IS_TYPED | HW_CAN_REPEAT : 0;
    name_arguments(launch);
    if (launch->module->observed) {
        log_start = log_start ?: hw_map(LOG_BYTES);
        if (log_end && log_end - log_start > KEPT_BYTES)
            madvise(log_start + KEPT_BYTES, log_end - log_start - KEPT_BYTES, MADV_DONTNEED);
        log_end = log_start;
    }
    if (launch->module->observed || launch->kernel->from_library)
        return;
    g_autoptr(GList) regions = hw_allocations();
    for (const GList *each = regions; each; each = each->next) {
        hw_region *region = each->data;
        if (hw_is_compared(region))
            hw_touch_of(region)->fingerprint = hw_fingerprint(region->base, region->size);
    }
}

void hw_end_touches(hw_running *launch) {
    g_clear_pointer(&launch->touches, g_hash_table_unref);
    g_clear_pointer(&launch->races, g_variant_builder_unref);
}

static size_t size_of(const saved_page *saved) {
    size_t bytes = (saved->has_type ? 1 : 2) * hw_bytes_in_page(saved->region, saved->page);
    return sizeof *saved + bytes + -bytes % sizeof *saved;
}

void hw_save_page(hw_region *region, size_t page) {
    if (hw_current->is_unchecked || !(hw_current->traits & HW_CAN_REPEAT))
        return;
    saved_page *saved = (saved_page *)log_end;
    size_t size = hw_bytes_in_page(region, page);
    *saved = (saved_page){.region = region, .page = page};
    saved->has_type = hw_page_has_type(region, page, &saved->type);
    memcpy(saved + 1, region->base + page * HW_PAGE, size);
    if (!saved->has_type)
        memcpy((char *)(saved + 1) + size, region->tags + page * HW_PAGE, size);
    log_end += size_of(saved);
}

void hw_undo(void) {
    for (const char *at = log_start; at < log_end; at += size_of((const saved_page *)at)) {
        const saved_page *saved = (const saved_page *)at;
        size_t start = saved->page * HW_PAGE, size = hw_bytes_in_page(saved->region, saved->page);
        uint8_t *tags = hw_tags_to_change(saved->region, start, size);
        memcpy(saved->region->base + start, saved + 1, size);
        if (saved->has_type)
            hw_fill_tags(tags, size, saved->type);
        else
            memcpy(tags, (const char *)(saved + 1) + size, size);
    }
    log_end = log_start;
}

const char *hw_race_place(hw_region *region) {
    if (region->kind == HW_MEMORY_SHARED) {
        g_autofree char *variable = hw_describe_region(region);
        return g_intern_string(variable);
    }
    return hw_touch_of(region)->label ?: "other memory";
}

void hw_note_race(hw_region *region, const char *description) {
    g_autofree char *valid = g_utf8_make_valid(description, -1);
    g_variant_builder_add(hw_current->races, "(ss)", hw_race_place(region), valid);
}
