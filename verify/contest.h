// The runs of one comparison, which go from checkpoint to checkpoint together.
#ifndef HW_VERIFY_CONTEST_H
#define HW_VERIFY_CONTEST_H

#include "verify/session.h"

enum { HW_OTHER_SCHEDULES = 3 };

typedef struct {
    hw_session session;
    hw_port_result *result; // NULL for the original under another schedule
    bool is_in_step;        // at the same checkpoint as the original
    bool has_left;
} hw_follower;

typedef struct {
    hw_verification *verification;
    hw_session original;
    hw_follower followers[HW_DEVICE_COUNT + HW_OTHER_SCHEDULES]; // other schedules first
    size_t count;
    uint64_t launches;
    GHashTable *races; // "kernel: buffer" for those that the original has
    bool has_forked;   // the original's schedules make different launches
} hw_contest;

#define EACH_FOLLOWER(f, c)                                                                        \
    for (hw_follower *f = (c)->followers; f < (c)->followers + (c)->count; f++)

static inline bool hw_is_running(const hw_follower *f) {
    return !f->has_left && (!f->result || f->result->verdict == HW_UNDECIDED);
}

static inline bool hw_keeps_up(const hw_follower *f) {
    return hw_is_running(f) && f->is_in_step;
}

// Adds to the verification's notes, unless it has that one or many already.
void hw_contest_note(hw_contest *c, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Records that a port differs at the original's checkpoint. Takes `text`.
void hw_contest_blame(const hw_contest *c, hw_follower *f, char *text);

// Blames the ports whose `buffer` differs from the original's by more than its schedules do.
void hw_contest_compare(hw_contest *c, const hw_buffer *buffer);

#endif
