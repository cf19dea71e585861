// One running program, which stops at each checkpoint until it is told to go on.
#ifndef HW_VERIFY_SESSION_H
#define HW_VERIFY_SESSION_H

#include "emulator/runtime/channel.h"
#include "verify/callers.h"
#include "verify/values.h"

typedef struct {
    const char *label;
    uint64_t address, size;
    uint64_t written_from, written_to; // empty if the second is 0
} hw_buffer;

typedef struct {
    GPid process; // 0 once it has ended
    int socket;
    hw_callers *callers; // of a command, whose programs each bring a socket; else NULL
    double time_left;    // in seconds; 0 for no limit
    int status;
    uint64_t library_launches;
    // The checkpoint; its strings belong to `message`.
    hw_checkpoint_kind kind;
    GVariant *message, *races;
    const char *name, *place;
    GArray *buffers;
} hw_session;

// Starts the program and runs it to its first checkpoint.
bool hw_session_start(hw_session *session, const hw_comparison *comparison, hw_device device,
                      uint64_t seed, GError **error);
// Runs to the next checkpoint. After HW_CHECKPOINT_STOP and HW_CHECKPOINT_END `status` is set.
void hw_session_advance(hw_session *session);
// Ends the program if it still runs. A zeroed session may be closed.
void hw_session_close(hw_session *session);

// The buffer with this label at the checkpoint, or NULL.
const hw_buffer *hw_session_buffer(const hw_session *session, const char *label);
// Reads a part of one.
hw_snapshot hw_session_read(hw_session *session, const hw_buffer *buffer, uint64_t from,
                            uint64_t to);

#endif
