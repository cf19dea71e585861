// What `verify` may ask at a checkpoint: to see memory, to change it, and to see it again after the
// launch has been repeated under other conditions.
#include "emulator/runtime/runtime.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// As far from HW_POISON as can be, as an integer and as any floating-point type.
enum { OTHER_POISON = 0x7b };

bool hw_is_trial;
uint8_t hw_poison = HW_POISON;

static bool is_host_memory(uint64_t value) {
    unsigned char is_resident = 0;
    return !hw_is_in_arena((void *)value) &&
           mincore((void *)(value & ~(uint64_t)4095), 1, &is_resident) == 0 && is_resident & 1;
}

// What HW_READ shows for a word that is a pointer, else 0. One that has been through integer
// arithmetic or through the host has lost its tag, but still leads to memory of this process.
static uint64_t as_pointer(uint64_t value, const uint8_t *tags) {
    hw_type type = HW_TAG_TYPE(tags[0]);
    if (value >> 40 == 0 || value >> 47 || HW_TAG_TYPE(tags[sizeof value - 1]) != type ||
        (type != HW_TYPE_HOST && type != HW_TYPE_RAW && type != HW_TYPE_INT64 &&
         type != HW_TYPE_POINTER))
        return 0;
    const hw_region *near = hw_region_near((void *)value);
    if (near && !near->freed && near->kind <= HW_MEMORY_HEAP)
        return HW_POINTER_MARK | (uint32_t)(value - (uintptr_t)near->base);
    return near || type == HW_TYPE_POINTER || (type <= HW_TYPE_RAW && is_host_memory(value))
               ? HW_POINTER_MARK
               : 0;
}

static void send_part(const hw_shown *part, size_t offset, size_t size) {
    const char *start = part->region->base + offset;
    g_autofree uint8_t *bytes = g_memdup2(start, size), *tags = g_malloc(size);
    if (!hw_observing)
        hw_tag_by_bytes(bytes, tags, size, (uintptr_t)start);
    const uint8_t *own_tags = hw_observing ? hw_tags_of_region(part->region) + offset : NULL;
    for (size_t i = 0; own_tags && i < size; i++)
        tags[i] = own_tags[i] & ~HW_TAG_OF_LIBRARY;
    for (size_t at = -(uintptr_t)start % 8; at + 8 <= size; at += 8) {
        uint64_t value;
        memcpy(&value, bytes + at, 8);
        if ((value = as_pointer(value, tags + at)))
            hw_show_pointer(bytes + at, tags + at, value);
    }
    hw_channel_transfer(bytes, size, true);
    hw_channel_transfer(tags, size, true);
}

static void send_digest(const hw_shown *part, size_t offset, size_t size) {
    hw_digest digest = hw_digest_of(part->region, offset, size);
    hw_channel_transfer(&digest, sizeof digest, true);
}

static void receive_part(const hw_shown *part, size_t offset, size_t size) {
    g_autofree uint8_t *bytes = g_malloc(size), *tags = g_malloc(size);
    hw_channel_transfer(bytes, size, false);
    hw_channel_transfer(tags, size, false);
    uint8_t *own_tags = hw_tags_to_change(part->region, offset, size);
    for (size_t i = 0; i < size; i++)
        if (tags[i] != HW_KEEP) {
            part->region->base[offset + i] = (char)bytes[i];
            own_tags[i] = tags[i] | (own_tags[i] & HW_TAG_OF_LIBRARY);
        }
}

static void set_up(const hw_touch *touch, hw_trial_kind kind) {
    hw_region *region = touch->region;
    if (kind == HW_OTHER_ROUNDING)
        hw_blur_results_of_libraries(region);
    for (size_t at = 0; kind == HW_OTHER_POISON && touch->reads_unwritten && at < region->size;
         at++)
        if (HW_TAG_TYPE(region->tags[at]) <= HW_TYPE_POISONED)
            region->base[at] = region->base[at] == OTHER_POISON ? (char)HW_POISON : OTHER_POISON;
}

static void repeat(const GArray *parts, hw_running *launch, hw_trial_kind kind, uint64_t number) {
    hw_emu_blurring = kind == HW_OTHER_ROUNDING ? number : 0;
    hw_seed = kind == HW_OTHER_SCHEDULE ? hw_seed + number : hw_seed;
    hw_poison = kind == HW_OTHER_POISON ? OTHER_POISON : hw_poison;
    if (!launch) {
        set_up(&(hw_touch){.region = g_array_index(parts, hw_shown, 0).region}, kind);
        return;
    }
    hw_undo();
    g_autoptr(GList) touches = g_hash_table_get_values(launch->touches);
    for (const GList *each = touches; each; each = each->next)
        set_up(each->data, kind);
    rlim_t seconds = 2 + (rlim_t)(30 * launch->seconds);
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds + 1});
    launch->races = g_variant_builder_new(G_VARIANT_TYPE("a(ss)"));
    hw_run_observed(launch);
}

// The copy ends with a status other than 0 only before it has answered.
static void try_again(const GArray *parts, hw_running *launch, hw_trial_kind kind,
                      uint64_t number) {
    pid_t copy = fork();
    if (copy == 0) {
        hw_is_trial = true;
        repeat(parts, launch, kind, number);
        g_autoptr(GString) printed = launch ? hw_take_printed(launch) : g_string_new(NULL);
        hw_channel_transfer(&printed->len, sizeof printed->len, true);
        hw_channel_transfer(printed->str, printed->len, true);
        hw_serve(parts, launch);
        _exit(0);
    }
    int status = copy < 0;
    while (copy > 0 && waitpid(copy, &status, 0) < 0 && errno == EINTR) {
    }
    if (status)
        hw_channel_transfer(&(uint64_t){UINT64_MAX}, sizeof(uint64_t), true);
}

void hw_serve(const GArray *parts, hw_running *launch) {
    for (hw_channel_request r; hw_channel_transfer(&r, sizeof r, false), r.kind != HW_GO_ON;) {
        const hw_shown *part = r.kind == HW_TRY ? NULL : &g_array_index(parts, hw_shown, r.buffer);
        if (r.kind == HW_DIGEST)
            send_digest(part, part->start + r.offset, r.size);
        else if (part)
            (r.kind == HW_READ ? send_part : receive_part)(part, part->start + r.offset, r.size);
        else
            try_again(parts, launch, r.buffer, r.offset);
    }
}
