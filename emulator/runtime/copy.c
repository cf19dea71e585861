// Copies and fills that the host asks for.
#include "emulator/runtime/runtime.h"

#include <string.h>

static size_t span_of(hw_rows rows, size_t width, size_t count) {
    return (count - 1) * rows.pitch + width;
}

// Memory that the device knows must hold all of the rows; other memory is the host's business.
static hw_status check(hw_rows rows, size_t width, size_t count) {
    if (count > 1 && width > rows.pitch)
        return HW_INVALID_PITCH;
    if (!rows.start)
        return HW_INVALID_VALUE;
    if (hw_region_holding(rows.start, span_of(rows, width, count)))
        return HW_SUCCESS;
    const hw_region *near = hw_region_near(rows.start);
    bool is_device = near && near->kind != HW_MEMORY_REGISTERED && !near->name;
    return is_device || rows.must_be_on_device ? HW_INVALID_VALUE : HW_SUCCESS;
}

static bool is_on_host(hw_memory_kind kind) {
    return kind == HW_MEMORY_NONE || kind == HW_MEMORY_PINNED || kind == HW_MEMORY_REGISTERED;
}

typedef struct {
    hw_rows to, from; // no `from` for a fill
    size_t width, rows;
    uint32_t pattern;
    uint64_t position;
    char staged[]; // what the host's own memory held when the copy was asked for
} transfer;

// Another stream may have freed the memory meanwhile.
static void check_again(const transfer *t) {
    if (check(t->to, t->width, t->rows) || (t->from.start && check(t->from, t->width, t->rows)))
        hw_fail(HW_STATUS_FAULT, NULL, NULL,
                "a copy or fill of %zu bytes uses memory that has been freed", t->width * t->rows);
}

static void carry_out(void *data) {
    const transfer *t = data;
    if (hw_emu_lasting_error())
        return;
    check_again(t);
    HW_ON_DEVICE;
    if (t->position)
        hw_checkpoint_copy(t->position, t->from.start, span_of(t->from, t->width, t->rows));
    bool has_host = is_on_host(hw_emu_memory_kind_of(t->to.start)) ||
                    is_on_host(hw_emu_memory_kind_of(t->from.start));
    for (size_t row = 0; row < t->rows; row++) {
        char *target = (char *)t->to.start + row * t->to.pitch;
        const char *source =
            t->from.start ? (const char *)t->from.start + row * t->from.pitch : NULL;
        if (source)
            memmove(target, source, t->width);
        else if (t->pattern == (t->pattern & 0xff) * 0x01010101)
            memset(target, (uint8_t)t->pattern, t->width);
        else
            for (size_t i = 0; i < t->width; i++)
                target[i] = (char)(t->pattern >> i % 4 * 8);
        if (hw_observing && has_host)
            hw_set_tags(target, t->width, source ? HW_TYPE_HOST : HW_TYPE_FILLED);
        else if (hw_observing)
            hw_copy_tags(target, source, t->width);
    }
}

static void issue(const hw_stream *stream, transfer *t, bool waits) {
    uint64_t uses = hw_use_of(t->to.start) | hw_use_of(t->from.start);
    uint64_t number = hw_emu_enqueue(stream, (hw_work){carry_out, t, 0, uses, t->position});
    if (waits)
        hw_emu_complete(number);
}

static void copy_again(const hw_stream *stream, const void *data) {
    const transfer *t = data;
    check_again(t);
    if (t->from.start)
        hw_emu_memory_copy(stream, true, t->to, t->from, t->width, t->rows);
    else
        hw_emu_memory_fill(stream, t->to, t->pattern, t->width, t->rows);
}

static bool is_captured(const hw_stream *stream, const transfer *t) {
    return hw_emu_capture(stream, t->from.start ? HW_COPY_NODE : HW_FILL_NODE, copy_again, t,
                          sizeof *t);
}

hw_status hw_emu_memory_copy(const hw_stream *stream, bool is_asynchronous, hw_rows to,
                             hw_rows from, size_t width, size_t rows) {
    if (!width || !rows)
        return HW_SUCCESS;
    hw_status status = check(to, width, rows) ?: check(from, width, rows);
    if (status || is_captured(stream, &(transfer){to, from, width, rows, 0, 0}))
        return status;
    hw_memory_kind target = hw_emu_memory_kind_of(to.start),
                   source = hw_emu_memory_kind_of(from.start);
    bool waits = target == HW_MEMORY_NONE || (is_on_host(target) && is_on_host(source)) ||
                 (!is_asynchronous && (target != HW_MEMORY_DEVICE || source != HW_MEMORY_DEVICE));
    bool is_staged = !waits && source == HW_MEMORY_NONE;
    transfer *t = g_malloc(sizeof *t + (is_staged ? width * rows : 0));
    *t = (transfer){to, is_staged ? (hw_rows){t->staged, width, false} : from, width, rows, 0, 0};
    for (size_t row = 0; is_staged && row < rows; row++)
        memcpy(t->staged + row * width, (const char *)from.start + row * from.pitch, width);
    if (is_on_host(target) && !is_on_host(source))
        t->position = hw_position_of_copy(!waits);
    issue(stream, t, waits);
    return HW_SUCCESS;
}

hw_status hw_emu_memory_fill(const hw_stream *stream, hw_rows to, uint32_t pattern, size_t width,
                             size_t rows) {
    hw_status status = width && rows ? check(to, width, rows) : HW_SUCCESS;
    transfer fill = {to, {0}, width, rows, pattern, 0};
    if (!status && width && rows && !is_captured(stream, &fill))
        issue(stream, g_memdup2(&fill, sizeof fill), false);
    return status;
}

hw_status hw_emu_memory_set(const hw_stream *stream, bool is_asynchronous, hw_rows to, int value,
                            size_t width, size_t rows) {
    hw_status status = hw_emu_memory_fill(stream, to, (value & 0xff) * 0x01010101U, width, rows);
    if (!is_asynchronous && hw_emu_memory_kind_of(to.start) != HW_MEMORY_DEVICE)
        hw_emu_complete(hw_emu_enqueue(stream, (hw_work){0}));
    return status;
}

static void do_nothing(const hw_stream *stream G_GNUC_UNUSED, const void *data G_GNUC_UNUSED) {}

hw_status hw_emu_memory_allocate_in(const hw_stream *stream, void **address, size_t size) {
    hw_status status = hw_emu_memory_allocate(address, size, HW_MEMORY_DEVICE);
    if (!status && size && hw_emu_capture(stream, HW_ALLOCATION_NODE, do_nothing, "", 0))
        hw_region_holding(*address, 1)->is_of_graph = true;
    return status;
}

static void free_later(void *address) {
    hw_memory_release(*(void **)address, false);
}

hw_status hw_emu_memory_free_in(const hw_stream *stream, void *address) {
    const hw_region *region = hw_region_holding(address, 1);
    if (address && (!region || region->base != address || is_on_host(region->kind)))
        return HW_INVALID_VALUE;
    if (hw_emu_capture(stream, HW_FREE_NODE, do_nothing, "", 0) || (region && region->is_of_graph))
        return HW_SUCCESS;
    hw_emu_enqueue(stream, (hw_work){free_later, g_memdup2(&address, sizeof address),
                                     .uses = hw_use_of(address)});
    return HW_SUCCESS;
}
