// Shows device memory to `verify` after each of the program's own launches and copies to the host.
#include "emulator/runtime/runtime.h"

static GPtrArray *unseen; // managed regions that libraries' kernels have written
static uint64_t library_launches, position;
static bool is_call_counted; // a call of a library is one launch, however many pieces it writes
static double library_scale; // since the last checkpoint

#define LOCKED                                                                                     \
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&hw_channel_lock)

__attribute__((constructor)) static void open_channel(void) {
    unseen = g_ptr_array_new();
    hw_open_channel();
}

bool hw_emu_is_compared(void) {
    return hw_channel() >= 0;
}

bool hw_emu_is_other_machine(void) {
    return hw_emu_is_compared() && g_getenv(HW_OTHER_MACHINE_VARIABLE);
}

uint64_t hw_position_of_launch(void) {
    return hw_channel() < 0 ? 0 : (position = hw_next_launch(position));
}

uint64_t hw_position_of_copy(bool is_asynchronous) {
    return hw_channel() < 0 ? 0 : hw_next_copy(&position, is_asynchronous);
}

static int by_age(const void *a, const void *b) {
    uint64_t one = ((const hw_region *)a)->serial, other = ((const hw_region *)b)->serial;
    return (one > other) - (one < other);
}

static int by_age_of_region(const void *a, const void *b) {
    return by_age(((const hw_touch *)a)->region, ((const hw_touch *)b)->region);
}

static bool host_can_read(const hw_region *region) {
    return hw_is_compared(region) && region->kind != HW_MEMORY_DEVICE &&
           region->kind != HW_MEMORY_VARIABLE;
}

static void note_library_result(hw_region *region) {
    region->has_library_results = region->tags;
    region->library_scale = library_scale;
    if (host_can_read(region) && !g_ptr_array_find(unseen, region, NULL))
        g_ptr_array_add(unseen, region);
}

static void show(hw_message message, const GArray *parts, hw_running *launch) {
    message.oldest_waiting = hw_oldest_waiting();
    message.library_launches = library_launches;
    library_scale = 0;
    hw_send(&message);
    hw_serve(parts, launch);
}

static void add_buffer(GVariantBuilder *buffers, hw_touch *touch, bool is_observed,
                       unsigned *indirect) {
    const hw_region *region = touch->region;
    if (!is_observed &&
        (region->name || touch->fingerprint != hw_fingerprint(region->base, region->size)))
        touch->written_from = 0, touch->written_to = region->size;
    g_autofree char *identity =
        region->name ? hw_describe_region(region)
                     : hw_name_by_size(region->size, region->older, hw_is_pinned(region));
    g_autofree char *label = touch->label ? g_strdup(touch->label)
                             : region->name
                                 ? g_strdup(identity)
                                 : g_strdup_printf("indirectly reached buffer %u", ++*indirect);
    g_variant_builder_add(buffers, HW_BUFFER_TYPE, label, identity, host_can_read(region),
                          (uintptr_t)region->base, region->size, touch->written_from,
                          touch->written_to);
}

void hw_checkpoint_launch(hw_running *launch) {
    LOCKED;
    g_autoptr(GList) touches =
        g_list_sort(g_hash_table_get_values(launch->touches), by_age_of_region);
    g_autoptr(GString) printed = hw_take_printed(launch);
    if (launch->kernel->from_library) {
        library_launches++;
        library_scale = MAX(library_scale, launch->largest_stored);
        for (const GList *each = touches; each; each = each->next)
            if (((hw_touch *)each->data)->written_to)
                note_library_result(((hw_touch *)each->data)->region);
        return;
    }
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(hw_shown));
    GVariantBuilder buffers;
    g_variant_builder_init(&buffers, G_VARIANT_TYPE("a" HW_BUFFER_TYPE));
    unsigned indirect = 0;
    for (const GList *each = touches; each; each = each->next) {
        hw_touch *touch = each->data;
        if (!hw_is_compared(touch->region) ||
            (launch->module->observed && !touch->label && !touch->written_to))
            continue;
        add_buffer(&buffers, touch, launch->module->observed, &indirect);
        g_array_append_vals(parts, &(hw_shown){touch->region, 0, touch->region->size}, 1);
    }
    g_autofree char *name = hw_readable_name(launch->kernel->name);
    g_autofree char *place =
        g_strdup_printf("%s:%u", launch->kernel->site->file, launch->kernel->site->line);
    show((hw_message){HW_CHECKPOINT_LAUNCH, name, place, launch->position, .traits = launch->traits,
                      .printed = printed, .buffers = &buffers, .races = launch->races},
         parts, launch);
}

static bool is_of_library(const hw_region *region, size_t offset, size_t size) {
    bool has_any = false;
    for (size_t at = offset; region->has_library_results && at < offset + size; at++) {
        if (region->tags[at] && !(region->tags[at] & HW_TAG_OF_LIBRARY))
            return false;
        has_any |= region->tags[at];
    }
    return has_any;
}

static bool is_of_host(const hw_region *region, size_t offset, size_t size) {
    for (size_t at = offset; region->tags && at < offset + size; at++)
        if (HW_TAG_TYPE(region->tags[at]) != HW_TYPE_HOST)
            return false;
    return region->tags;
}

void hw_checkpoint_copy(uint64_t at, const void *from, size_t size) {
    LOCKED;
    hw_region *region = hw_region_holding(from, size);
    size_t offset = (const char *)from - region->base;
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(hw_shown));
    g_array_append_vals(parts, &(hw_shown){region, offset, size}, 1);
    GVariantBuilder buffers;
    hw_describe_copy(&buffers, from, size);
    g_autofree char *name = hw_describe_region(region);
    uint32_t traits =
        (hw_observing ? HW_IS_TYPED : 0) | (region->has_library_results ? HW_CAN_REPEAT : 0) |
        (is_of_library(region, offset, size) ? HW_IS_OF_LIBRARY : 0) |
        (size <= HW_LARGEST_DESCRIPTION && is_of_host(region, offset, size) ? HW_IS_OF_HOST : 0);
    show((hw_message){HW_CHECKPOINT_COPY, name, "", at, .traits = traits, .buffers = &buffers},
         parts, NULL);
}

void hw_checkpoint_unseen(void) {
    LOCKED;
    HW_ON_DEVICE;
    g_autoptr(GList) regions = NULL;
    while (unseen->len)
        regions = g_list_insert_sorted(regions, g_ptr_array_steal_index(unseen, 0), by_age);
    for (const GList *each = regions; each; each = each->next) {
        const hw_region *region = each->data;
        if (!region->freed)
            hw_checkpoint_copy(hw_position_of_copy(false), region->base, region->size);
    }
}

void hw_emu_begin_test(const char *name) {
    hw_send(&(hw_message){.kind = HW_NEWS_OF_TEST, .name = name});
}

void hw_emu_end_test(const char *outcome, const char *printed) {
    hw_emu_complete_all();
    hw_emu_synchronized();
    LOCKED;
    g_autoptr(GString) text = g_string_new(printed);
    show((hw_message){HW_CHECKPOINT_TEST, outcome, .printed = text}, NULL, NULL);
    position = library_launches = 0;
}

void hw_checkpoint_stop(const char *reason) {
    hw_release_output();
    if (hw_channel() >= 0)
        hw_send(&(hw_message){.kind = HW_CHECKPOINT_STOP, .name = reason});
}

void hw_note_library_call(void) {
    LOCKED;
    is_call_counted = false;
}

void hw_note_library_write(const void *address) {
    LOCKED;
    hw_region *region = hw_channel() >= 0 ? hw_region_holding(address, 1) : NULL;
    library_launches += !is_call_counted || !library_launches;
    is_call_counted = true;
    if (region)
        note_library_result(region);
}

void hw_emu_note_refusal(const char *call, const char *reason) {
    static GHashTable *told;
    if (hw_channel() < 0)
        return;
    LOCKED;
    told = told ?: g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    char *text = g_strdup_printf("%s is refused: %s", call, reason);
    hw_message message = {.kind = HW_NEWS_OF_REFUSAL, .name = text};
    if (g_hash_table_add(told, text))
        hw_send(&message);
}

void hw_emu_note_refused_launch(const void *stub, const char *reason) {
    const hw_function *function = hw_function_of(stub);
    g_autofree char *name =
        function ? hw_readable_name(function->kernel->name) : g_strdup("what is no kernel");
    g_autofree char *call = g_strconcat("launch of ", name, NULL);
    hw_emu_note_refusal(call, reason);
}
