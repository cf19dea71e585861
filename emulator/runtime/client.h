// A program's end of the channel. The emulator's runtime and the tracer of real GPUs both use it.
#ifndef HW_EMULATOR_RUNTIME_CLIENT_H
#define HW_EMULATOR_RUNTIME_CLIENT_H

#include "emulator/runtime/channel.h"

#include <glib.h>

#pragma GCC visibility push(hidden)

// Connects if the environment names a channel, and from then on keeps standard output in a file.
void hw_open_channel(void);
// The socket, or -1.
int hw_channel(void);
// Passes on what the program has printed, and gives it its standard output back.
void hw_release_output(void);

// Writes to the standard output that the program was started with.
void hw_pass_on(const GString *text);

// Held from a checkpoint's message to its HW_GO_ON.
extern GRecMutex hw_channel_lock;

// Ends the program if the other side is gone.
void hw_channel_transfer(void *data, size_t size, bool sends);

typedef struct {
    hw_checkpoint_kind kind;
    const char *name, *place;
    uint64_t position, oldest_waiting, library_launches;
    uint32_t traits;
    const GString *printed;
    GVariantBuilder *buffers, *races; // are ended; like the strings, they may be NULL
} hw_message;

void hw_send(const hw_message *message);

// Says that `path`, or standard output for "", can be read from `stored` when the program has
// ended.
void hw_announce_output(const char *path, const char *stored);

// A name for the allocation of `size` bytes that was made while `older` of that size were live.
char *hw_name_by_size(size_t size, unsigned older, bool is_pinned);

// Starts `buffers` with the one of a copy to the host.
void hw_describe_copy(GVariantBuilder *buffers, const void *from, size_t size);

// The position of the launch or copy that is issued after `last`.
uint64_t hw_next_launch(uint64_t last);
uint64_t hw_next_copy(uint64_t *last, bool is_asynchronous);

// Puts what HW_READ shows of a pointer in the place of its eight bytes and tags.
void hw_show_pointer(uint8_t *bytes, uint8_t *tags, uint64_t shown);

// For memory of which nothing but the bytes is known: tags that tell poison from the rest.
void hw_tag_by_bytes(const uint8_t *bytes, uint8_t *tags, size_t size, uintptr_t address);
uint64_t hw_fingerprint(const void *bytes, size_t size);

// A C++ name without its parameters. The caller frees it.
char *hw_readable_name(const char *symbol);

#pragma GCC visibility pop

#endif
