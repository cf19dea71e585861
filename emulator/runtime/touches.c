// The memory that a launch uses, so that it can be shown to `verify` and the launch be undone.
#include "emulator/runtime/runtime.h"

#include <sys/mman.h>

enum { PAGE = 4096 };

static size_t saved_size(const hw_region *region) {
    return 2 * region->size + region->size / PAGE + 1;
}

// A kernel may have freed the region, and another have its place.
typedef struct {
    hw_touch touch;
    size_t mapped;
} record;

static void free_record(void *data) {
    record *r = data;
    if (r->touch.saved)
        munmap(r->touch.saved, r->mapped);
    g_free(r->touch.label);
    g_free(r);
}

bool hw_is_compared(const hw_region *region) {
    return region && region->kind >= HW_MEMORY_DEVICE && region->kind <= HW_MEMORY_VARIABLE;
}

hw_touch *hw_touch_of(hw_region *region) {
    if (region->touched_in == hw_current->serial)
        return region->touch;
    hw_touch *touch = g_hash_table_lookup(hw_current->touches, region);
    if (!touch) {
        touch = g_malloc0(sizeof(record));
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
    launch->touches = g_hash_table_new_full(NULL, NULL, NULL, free_record);
    launch->races = g_variant_builder_new(G_VARIANT_TYPE("a(ss)"));
    launch->traits = launch->module->observed ? HW_IS_TYPED | HW_CAN_REPEAT : 0;
    name_arguments(launch);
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

static void save(hw_touch *touch, size_t offset, size_t size) {
    hw_region *region = touch->region;
    if (!touch->saved) {
        touch->saved = hw_map(((record *)touch)->mapped = saved_size(region));
        touch->dirty = touch->saved + 2 * region->size;
    }
    for (size_t page = offset / PAGE; page * PAGE < offset + size; page++) {
        if (touch->dirty[page])
            continue;
        size_t at = page * PAGE, count = MIN(PAGE, region->size - at);
        memcpy(touch->saved + at, region->base + at, count);
        memcpy(touch->saved + region->size + at, hw_tags_of_region(region) + at, count);
        touch->dirty[page] = true;
    }
}

void hw_undo(const hw_touch *touch) {
    hw_region *region = touch->region;
    for (size_t at = 0; touch->saved && at < region->size; at += PAGE)
        if (touch->dirty[at / PAGE]) {
            size_t count = MIN(PAGE, region->size - at);
            memcpy(region->base + at, touch->saved + at, count);
            memcpy(region->tags + at, touch->saved + region->size + at, count);
        }
}

void hw_note_written(hw_region *region, size_t offset, size_t size) {
    if (!hw_current->touches || hw_is_trial ||
        !(hw_is_compared(region) || region->kind == HW_MEMORY_HEAP))
        return;
    hw_touch *touch = hw_touch_of(region);
    touch->written_from = MIN(touch->written_from, offset);
    touch->written_to = MAX(touch->written_to, offset + size);
    if (hw_current->traits & HW_CAN_REPEAT && !hw_current->kernel->from_library)
        save(touch, offset, size);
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
