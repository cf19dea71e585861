/* Allocation, and copies between any two contexts. */
#include "internal.h"

#include <stdlib.h>

static hw_status allocator_of(hw_context context, device *where, bool *pinned) {
    HW_TRY(device_of(context, where));
    if (context.kind == HW_CPU_PINNED)
        HW_TRY(device_pinning(context, where));
    *pinned = context.kind == HW_CPU_PINNED && !device_is_cpu(*where);
    return HW_OK;
}

hw_status hw_alloc(hw_context context, size_t bytes, void **memory) {
    REQUIRE_POINTER(memory);
    *memory = NULL;
    ENTER();
    device where;
    bool pinned;
    HW_TRY(allocator_of(context, &where, &pinned));
    if (bytes == 0)
        return HW_OK;
    SELECT(where);
    const hw_status status =
        (pinned ? where.backend->alloc_pinned : where.backend->alloc)(bytes, memory);
    if (status == HW_OK)
        return HW_OK;
    *memory = NULL;
    return hw_fail(status, "cannot allocate %zu bytes on %s: %s", bytes,
                   hw_context_name(context).text, hw_last_error());
}

hw_status hw_free(hw_context context, void *memory) {
    if (!memory)
        return HW_OK;
    GATE(entry);
    device where;
    bool pinned;
    HW_TRY(allocator_of(context, &where, &pinned));
    if (!may_release(entry, where))
        return HW_OK;
    SELECT(where);
    return (pinned ? where.backend->free_pinned : where.backend->free)(memory);
}

typedef struct transfer {
    device to_device, from_device;
    void *to;
    const void *from;
    size_t bytes;
} transfer;

static int32_t end_number(device where) {
    return device_is_cpu(where) ? HW_HOST : where.index;
}

static bool can_carry(device carrier, const transfer *t) {
    return (device_is_cpu(t->to_device) || t->to_device.backend == carrier.backend) &&
           (device_is_cpu(t->from_device) || t->from_device.backend == carrier.backend);
}

static hw_status start(device carrier, void *native_stream, const transfer *t) {
    return carrier.backend->copy(native_stream, end_number(t->to_device), t->to,
                                 end_number(t->from_device), t->from, t->bytes);
}

static hw_status queue_transfer(hw_stream *stream, const void *t) {
    return start(stream->where, stream->native, t);
}

static hw_status transfer_now(device carrier, const transfer *t) {
    SELECT(carrier);
    HW_TRY(start(carrier, NULL, t));
    return carrier.backend->stream_synchronize(NULL);
}

/* Between two vendors' GPUs, in pieces through the host. */
static hw_status transfer_staged(const transfer *t) {
    const size_t piece = t->bytes < (16 << 20) ? t->bytes : 16 << 20;
    const device host = {&cpu_backend, 0};
    void *staging = malloc(piece);
    hw_status status = staging ? HW_OK : out_of_host_memory();
    for (size_t done = 0; done < t->bytes && status == HW_OK; done += piece) {
        const size_t bytes = t->bytes - done < piece ? t->bytes - done : piece;
        const transfer down = {host, t->from_device, staging, (const char *)t->from + done, bytes};
        const transfer up = {t->to_device, host, (char *)t->to + done, staging, bytes};
        status = transfer_now(t->from_device, &down);
        if (status == HW_OK)
            status = transfer_now(t->to_device, &up);
    }
    free(staging);
    return status;
}

hw_status hw_copy(hw_stream *stream, hw_context to_context, void *to, hw_context from_context,
                  const void *from, size_t bytes) {
    ENTER();
    transfer t = {.to = to, .from = from, .bytes = bytes};
    HW_TRY(device_of(to_context, &t.to_device));
    HW_TRY(device_of(from_context, &t.from_device));
    if (bytes == 0)
        return HW_OK;
    REQUIRE_POINTER(to);
    REQUIRE_POINTER(from);
    if (stream && can_carry(stream->where, &t))
        return hw_stream_run(stream, queue_transfer, &t);
    if (stream)
        HW_TRY(hw_stream_synchronize(stream));
    const device carrier = device_is_cpu(t.to_device) ? t.from_device : t.to_device;
    return can_carry(carrier, &t) ? transfer_now(carrier, &t) : transfer_staged(&t);
}

typedef struct filling {
    void *memory;
    uint8_t value;
    size_t bytes;
} filling;

static hw_status queue_filling(hw_stream *stream, const void *args) {
    const filling *f = args;
    if (f->bytes == 0)
        return HW_OK;
    HW_REQUIRE(f->memory, "hw_fill: memory is NULL");
    return stream->where.backend->fill(stream->native, f->memory, f->value, f->bytes);
}

hw_status hw_fill(hw_stream *stream, void *memory, uint8_t value, size_t bytes) {
    return hw_stream_run(stream, queue_filling, &(filling){memory, value, bytes});
}
