// Shows device memory to `verify` after each of the program's own launches and copies to the host.
#include "emulator/runtime/runtime.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    hw_region *region;
    size_t start, size; // the part that is shown
} shown;

static GRecMutex lock;
static GPtrArray *touched; // the regions that the running kernel was given or has written
static GPtrArray *unseen;  // managed regions that libraries' kernels have written
static GVariantBuilder races;
static uint64_t library_launches;
static int channel = -1;

static int connect_to(const char *name) {
    struct sockaddr_un address = hw_channel_address(name);
    int descriptor = socket(AF_UNIX, SOCK_STREAM, 0);
    if (descriptor < 0 || connect(descriptor, (struct sockaddr *)&address, sizeof address) != 0)
        _exit(HW_STATUS_FAULT);
    return descriptor;
}

__attribute__((constructor)) static void open_channel(void) {
    touched = g_ptr_array_new();
    unseen = g_ptr_array_new();
    g_variant_builder_init(&races, G_VARIANT_TYPE("a(ss)"));
    const char *text = g_getenv(HW_CHANNEL_VARIABLE);
    if (text) {
        channel = text[0] == '@' ? connect_to(text) : (int)g_ascii_strtoull(text, NULL, 10);
        fcntl(channel, F_SETFD, FD_CLOEXEC);
        g_unsetenv(HW_CHANNEL_VARIABLE);
    }
}

int hw_channel(void) {
    return channel;
}

static void transfer(void *data, size_t size, bool sends) {
    if (!hw_transfer(channel, data, size, sends))
        _exit(HW_STATUS_FAULT);
}

static void serve(const GArray *parts) {
    for (hw_excerpt request;
         transfer(&request, sizeof request, false), request.buffer != HW_GO_ON;) {
        const shown *part = &g_array_index(parts, shown, request.buffer);
        size_t offset = part->start + request.offset;
        transfer(part->region->base + offset, request.size, true);
        transfer(hw_tags_of_region(part->region) + offset, request.size, true);
    }
}

static void send_checkpoint(hw_checkpoint_kind kind, const char *name, const char *place,
                            GVariantBuilder *buffers) {
    g_autofree char *valid_name = g_utf8_make_valid(name, -1);
    g_autofree char *valid_place = g_utf8_make_valid(place, -1);
    g_autoptr(GVariant) message = g_variant_ref_sink(g_variant_new(
        HW_CHECKPOINT_TYPE, kind, valid_name, valid_place, library_launches, buffers, &races));
    g_variant_builder_init(&races, G_VARIANT_TYPE("a(ss)"));
    uint64_t size = g_variant_get_size(message);
    transfer(&size, sizeof size, true);
    transfer((void *)g_variant_get_data(message), size, true);
}

static bool is_compared(const hw_region *region) {
    return region && region->kind >= HW_MEMORY_DEVICE && region->kind <= HW_MEMORY_VARIABLE;
}

static void touch(hw_region *region) {
    if (region->written_in == hw_current->serial)
        return;
    region->written_in = hw_current->serial;
    region->written_from = SIZE_MAX;
    region->written_to = 0;
    g_ptr_array_add(touched, region);
}

// Allocations are made in another order where libraries make some, so a buffer is known by the
// first argument that points into it.
void hw_name_arguments(const hw_running *launch) {
    g_ptr_array_set_size(touched, 0);
    for (unsigned i = 0; channel >= 0 && i < launch->kernel->argument_count; i++) {
        size_t size = launch->kernel->argument_sizes[i];
        for (size_t at = 0; at + sizeof(void *) <= size; at += sizeof(void *)) {
            hw_region *region = hw_region_holding(*(void **)((char *)launch->arguments[i] + at), 1);
            if (!is_compared(region) || region->named_in == launch->serial)
                continue;
            region->named_in = launch->serial;
            g_snprintf(region->label, sizeof region->label,
                       size == sizeof(void *) ? "argument %u" : "argument %u, pointer at byte %zu",
                       i + 1, at);
            touch(region);
        }
    }
}

void hw_note_written(hw_region *region, size_t offset, size_t size) {
    if (channel < 0 || !is_compared(region))
        return;
    touch(region);
    region->written_from = MIN(region->written_from, offset);
    region->written_to = MAX(region->written_to, offset + size);
}

const char *hw_race_place(const hw_region *region) {
    if (region->kind == HW_MEMORY_SHARED) {
        g_autofree char *variable = hw_describe_region(region);
        return g_intern_string(variable);
    }
    return region->named_in == hw_current->serial ? region->label : "other memory";
}

void hw_note_race(const hw_region *region, const char *description) {
    g_autofree char *valid = g_utf8_make_valid(description, -1);
    g_variant_builder_add(&races, "(ss)", hw_race_place(region), valid);
}

static int by_age(const void *a, const void *b) {
    uint64_t one = (*(hw_region *const *)a)->serial, other = (*(hw_region *const *)b)->serial;
    return (one > other) - (one < other);
}

static char *label_of(const hw_region *region, const hw_running *launch, unsigned *indirect) {
    if (region->named_in == launch->serial)
        return g_strdup(region->label);
    return region->name ? hw_describe_region(region)
                        : g_strdup_printf("indirectly reached buffer %u", ++*indirect);
}

static void note_unseen(hw_region *region) {
    bool host_can_read = is_compared(region) && region->kind != HW_MEMORY_DEVICE &&
                         region->kind != HW_MEMORY_VARIABLE;
    if (host_can_read && !g_ptr_array_find(unseen, region, NULL))
        g_ptr_array_add(unseen, region);
}

static void note_library_launch(void) {
    library_launches++;
    for (guint i = 0; i < touched->len; i++) {
        hw_region *region = touched->pdata[i];
        if (region->written_to)
            note_unseen(region);
    }
}

void hw_checkpoint_launch(const hw_running *launch) {
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    if (channel < 0)
        return;
    if (launch->kernel->from_library) {
        note_library_launch();
        return;
    }
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(shown));
    GVariantBuilder buffers;
    g_variant_builder_init(&buffers, G_VARIANT_TYPE("a(stttt)"));
    g_ptr_array_sort(touched, by_age);
    for (guint i = 0, indirect = 0; i < touched->len; i++) {
        hw_region *region = touched->pdata[i];
        g_autofree char *label = label_of(region, launch, &indirect);
        g_variant_builder_add(&buffers, "(stttt)", label, (uintptr_t)region->base, region->size,
                              region->written_from, region->written_to);
        g_array_append_vals(parts, &(shown){region, 0, region->size}, 1);
    }
    g_autofree char *name = hw_readable_name(launch->kernel->name);
    g_autofree char *place =
        g_strdup_printf("%s:%u", launch->kernel->site->file, launch->kernel->site->line);
    send_checkpoint(HW_CHECKPOINT_LAUNCH, name, place, &buffers);
    serve(parts);
}

void hw_checkpoint_copy(const void *from, size_t size) {
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    hw_region *region = channel >= 0 ? hw_region_holding(from, size) : NULL;
    if (!region)
        return;
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(shown));
    g_array_append_vals(parts, &(shown){region, (const char *)from - region->base, size}, 1);
    GVariantBuilder buffers;
    g_variant_builder_init(&buffers, G_VARIANT_TYPE("a(stttt)"));
    g_variant_builder_add(&buffers, "(stttt)", "the copied data", (uintptr_t)from, size, (size_t)0,
                          size);
    g_autofree char *name = hw_describe_region(region);
    send_checkpoint(HW_CHECKPOINT_COPY, name, "", &buffers);
    serve(parts);
}

// The host reads these without a copy.
void hw_emu_synchronized(void) {
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    g_ptr_array_sort(unseen, by_age);
    for (guint i = 0; i < unseen->len; i++) {
        const hw_region *region = unseen->pdata[i];
        if (!region->freed)
            hw_checkpoint_copy(region->base, region->size);
    }
    g_ptr_array_set_size(unseen, 0);
}

void hw_checkpoint_stop(const char *reason) {
    if (channel < 0)
        return;
    GVariantBuilder buffers;
    g_variant_builder_init(&buffers, G_VARIANT_TYPE("a(stttt)"));
    send_checkpoint(HW_CHECKPOINT_STOP, reason, "", &buffers);
}

void hw_note_library_write(const void *address) {
    if (channel < 0)
        return;
    g_autoptr(GRecMutexLocker) locked G_GNUC_UNUSED = g_rec_mutex_locker_new(&lock);
    library_launches++;
    note_unseen(hw_region_holding(address, 1));
}
