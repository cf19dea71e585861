// A message of a program: one of emulator/runtime/channel.h, taken apart.
#ifndef HW_VERIFY_CHECKPOINT_H
#define HW_VERIFY_CHECKPOINT_H

#include "emulator/runtime/channel.h"

#include <glib.h>

// A part of a buffer. `offset` is where it starts there, and `address` its alignment.
typedef struct {
    uint8_t *bytes, *tags; // owned
    size_t size, offset;
    uint64_t address;
} hw_snapshot;

void hw_snapshot_clear(hw_snapshot *snapshot);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_snapshot, hw_snapshot_clear)

typedef struct {
    const char *label, *identity;
    gboolean host_can_read;
    uint64_t address, size;
    uint64_t written_from, written_to; // empty if the second is 0
    hw_snapshot kept;                  // all of it, if the checkpoint `is_kept`
} hw_buffer;

// The strings belong to `message`.
typedef struct {
    GVariant *message, *races;
    hw_checkpoint_kind kind;
    const char *name, *place;
    uint64_t position, oldest_waiting, library_launches;
    uint32_t traits;
    GBytes *printed;
    GArray *buffers;
    bool is_kept; // the program has gone on, or never ran here
} hw_checkpoint;

// Takes `message`, which may hold anything. NULL gives HW_CHECKPOINT_END.
hw_checkpoint *hw_checkpoint_new(GBytes *message);
void hw_checkpoint_free(hw_checkpoint *checkpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_checkpoint, hw_checkpoint_free)

#define HW_EACH_BUFFER(buffer, checkpoint)                                                         \
    for (hw_buffer *buffer = (hw_buffer *)(checkpoint)->buffers->data;                             \
         buffer && buffer < (hw_buffer *)(checkpoint)->buffers->data + (checkpoint)->buffers->len; \
         buffer++)

// The size of a copy to the host, else 0.
uint64_t hw_copied_bytes(const hw_checkpoint *checkpoint);

// Whether its launch can be tried again under other conditions.
static inline bool hw_can_repeat(const hw_checkpoint *at) {
    return at->traits & HW_CAN_REPEAT && !at->is_kept;
}

#endif
