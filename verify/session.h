// One running program, which stops at each checkpoint until it is told to go on; or a trace of one.
#ifndef HW_VERIFY_SESSION_H
#define HW_VERIFY_SESSION_H

#include "verify/callers.h"
#include "verify/checkpoint.h"
#include "verify/verify.h"

typedef struct {
    char *name;     // "standard output", or "the file" and its path
    char *stored;   // where it is while the program runs; NULL in a trace
    GBytes *bytes;  // at the end; NULL if it does not exist
    bool is_shared; // the other side writes the same file
} hw_written;

typedef struct {
    GPid process; // 0 once it has ended
    int socket;
    hw_callers *callers;    // of a command, whose programs each bring a socket; else NULL
    struct hw_trace *trace; // in the place of a process, or NULL
    char *scratch, *folder; // for its outputs; and where a command runs, or NULL
    double time_left;       // in seconds; 0 for no limit
    int status;
    uint64_t library_launches;
    hw_checkpoint *at;
    bool is_released;    // it has left that checkpoint
    GPtrArray *refusals; // texts
    GPtrArray *products; // hw_written
    char *test;          // that is running, or NULL
    char *device_name;   // of a real GPU, or NULL
} hw_session;

// A session with nothing to run yet.
void hw_session_init(hw_session *session);

// Starts the program and runs it to its first checkpoint.
bool hw_session_start(hw_session *session, const hw_comparison *comparison, hw_device device,
                      bool on_other_machine, GError **error);
// Lets the program run on meanwhile. Nothing more can be asked of its checkpoint.
void hw_session_release(hw_session *session);
// Runs to the next checkpoint. After HW_CHECKPOINT_STOP and HW_CHECKPOINT_END `status` is set.
void hw_session_advance(hw_session *session);
// Ends the program if it still runs. A zeroed session may be closed.
void hw_session_close(hw_session *session);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_session, hw_session_close)

// Reads the files of `products`. The end of a program does that too.
void hw_session_collect(hw_session *session);

// Takes note of what is no checkpoint. Returns false for a checkpoint.
bool hw_session_take_news(hw_session *session, const hw_checkpoint *message);

// Reads a part of a buffer of `checkpoint`, which is the session's or is kept.
hw_snapshot hw_session_read(hw_session *session, const hw_checkpoint *checkpoint,
                            const hw_buffer *buffer, uint64_t from, uint64_t to);
// A typed part of a buffer of the session's checkpoint, in brief. Two programs can work on theirs
// at once. The second returns false if the program has died.
void hw_session_ask_digest(hw_session *session, const hw_buffer *buffer, uint64_t from,
                           uint64_t to);
bool hw_session_digest(hw_session *session, hw_digest *digest);
// Changes the bytes whose tag is not HW_KEEP, in a buffer of the session's checkpoint.
void hw_session_write(hw_session *session, const hw_buffer *buffer, const hw_snapshot *changes);
// Reads all buffers of its checkpoint, and gives that away.
hw_checkpoint *hw_session_keep(hw_session *session);

// Starts a trial, which reads then show until it is ended. Returns what it has printed, or NULL if
// it has failed and needs no end.
GBytes *hw_session_try(hw_session *session, hw_trial_kind kind, unsigned number);
void hw_session_end_trial(hw_session *session);

#endif
