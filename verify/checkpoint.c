#include "verify/checkpoint.h"

void hw_snapshot_clear(hw_snapshot *snapshot) {
    g_clear_pointer(&snapshot->bytes, g_free);
    g_clear_pointer(&snapshot->tags, g_free);
}

static void clear_buffer(void *buffer) {
    hw_snapshot_clear(&((hw_buffer *)buffer)->kept);
}

hw_checkpoint *hw_checkpoint_new(GBytes *message) {
    hw_checkpoint *c = g_new(hw_checkpoint, 1);
    *c = (hw_checkpoint){.kind = HW_CHECKPOINT_END,
                         .name = "",
                         .place = "",
                         .oldest_waiting = UINT64_MAX,
                         .buffers = g_array_new(false, false, sizeof(hw_buffer))};
    g_array_set_clear_func(c->buffers, clear_buffer);
    if (!message)
        return c;
    c->message = g_variant_ref_sink(
        g_variant_new_from_bytes(G_VARIANT_TYPE(HW_MESSAGE_TYPE), message, false));
    g_bytes_unref(message);
    g_autoptr(GVariantIter) buffers = NULL;
    g_autoptr(GVariant) printed = NULL;
    g_variant_get(c->message, "(u&s&stttu@aya" HW_BUFFER_TYPE "@a(ss))", &c->kind, &c->name,
                  &c->place, &c->position, &c->oldest_waiting, &c->library_launches, &c->traits,
                  &printed, &buffers, &c->races);
    c->printed = g_variant_get_data_as_bytes(printed);
    for (hw_buffer b = {0};
         g_variant_iter_next(buffers, "(&s&sbtttt)", &b.label, &b.identity, &b.host_can_read,
                             &b.address, &b.size, &b.written_from, &b.written_to);)
        g_array_append_val(c->buffers, b);
    return c;
}

void hw_checkpoint_free(hw_checkpoint *c) {
    g_clear_pointer(&c->message, g_variant_unref);
    g_clear_pointer(&c->races, g_variant_unref);
    g_bytes_unref(c->printed);
    g_array_unref(c->buffers);
    g_free(c);
}

uint64_t hw_copied_bytes(const hw_checkpoint *c) {
    return c->kind == HW_CHECKPOINT_COPY && c->buffers->len
               ? g_array_index(c->buffers, hw_buffer, 0).size
               : 0;
}
