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

static bool is_on_host(const void *address) {
    hw_memory_kind kind = hw_emu_memory_kind_of(address);
    return kind == HW_MEMORY_NONE || kind == HW_MEMORY_PINNED || kind == HW_MEMORY_REGISTERED;
}

hw_status hw_emu_memory_copy(hw_rows to, hw_rows from, size_t width, size_t rows) {
    if (!width || !rows)
        return HW_SUCCESS;
    hw_status status = check(to, width, rows);
    status = status ? status : check(from, width, rows);
    if (status)
        return status;
    for (size_t row = 0; row < rows; row++) {
        char *target = (char *)to.start + row * to.pitch;
        const char *source = (const char *)from.start + row * from.pitch;
        memmove(target, source, width);
        if (hw_observing && (is_on_host(target) || is_on_host(source)))
            hw_set_tags(target, width, HW_TYPE_HOST);
        else if (hw_observing)
            hw_copy_tags(target, source, width);
    }
    if (hw_observing && is_on_host(to.start) && !is_on_host(from.start))
        hw_checkpoint_copy(from.start, span_of(from, width, rows));
    return HW_SUCCESS;
}

hw_status hw_emu_memory_set(hw_rows to, int value, size_t width, size_t rows) {
    hw_status status = width && rows ? check(to, width, rows) : HW_SUCCESS;
    for (size_t row = 0; !status && width && row < rows; row++) {
        memset((char *)to.start + row * to.pitch, value, width);
        hw_set_tags((char *)to.start + row * to.pitch, width, HW_TYPE_RAW);
    }
    return status;
}
