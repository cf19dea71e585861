// The runs of one comparison, which go from checkpoint to checkpoint together.
#ifndef HW_VERIFY_CONTEST_H
#define HW_VERIFY_CONTEST_H

#include "verify/session.h"
#include "verify/values.h"

typedef struct {
    hw_session session;
    hw_session alone; // the port on its own values, once a test has needed that
    hw_device device;
    hw_port_result *result;
    GPtrArray *kept;    // checkpoints that its streams reached before the original's did
    hw_checkpoint *now; // that matches the original's, or NULL; one of those, or the session's
    bool is_spent;      // the session's checkpoint has been dealt with
    bool was_corrected; // it has been given values of the original's
    bool has_drifted;   // it needed such values, and could not be given them
} hw_follower;

typedef struct {
    const hw_comparison *comparison; // NULL for traces
    hw_verification *verification;
    hw_session original;
    hw_follower followers[HW_DEVICE_COUNT];
    size_t count;
    bool has_tests;       // the command marks them
    bool is_untyped;      // some checkpoint was
    GHashTable *races;    // "kernel: buffer" for those that the original has
    GHashTable *probes;   // "device kernel" to the trials with other poison that showed nothing
    char *poisoned;       // where the original first computed with what nothing had written
    hw_session elsewhere; // the original on another machine, once that was needed
} hw_contest;

#define EACH_FOLLOWER(f, c)                                                                        \
    for (hw_follower *f = (c)->followers; f < (c)->followers + (c)->count; f++)

static inline bool hw_is_running(const hw_follower *f) {
    return f->result->verdict == HW_UNDECIDED;
}

// Adds to the verification's notes, unless it has that one or many already.
void hw_contest_note(hw_contest *c, const char *format, ...) G_GNUC_PRINTF(2, 3);

// These record that a port differs at the original's checkpoint, or that something there cannot be
// compared. They take `text`.
void hw_contest_blame(const hw_contest *c, hw_follower *f, char *text);
void hw_contest_leave_out(const hw_contest *c, hw_follower *f, char *text);

// poison.c: marks what a launch of the original computed from memory that nothing had written, and
// blames a port whose results depend on such memory where the original's do not.
void hw_contest_probe_original(hw_contest *c);
void hw_contest_probe_port(hw_contest *c, hw_follower *f);

// A snapshot for each buffer of the session's checkpoint, of the part that was written.
GArray *hw_read_written(hw_session *session);

// races.c: where the original has a harmless race, sees that it is harmless in the port too.
void hw_contest_try_races(hw_contest *c, hw_follower *f);

// buffers.c: compares memory and printed text at the checkpoint, and gives the port the original's
// values where it differs with good reason.
void hw_contest_compare(hw_contest *c, hw_follower *f);
char *hw_describe_buffer(const hw_checkpoint *at, const hw_buffer *buffer);

// products.c: compares standard output and files, after both have ended, or their tests have.
void hw_contest_compare_products(hw_contest *c, hw_follower *f);

// tests.c: decides a port that has reached the end of a test with the original.
void hw_contest_conclude_test(hw_contest *c, hw_follower *f);
// Once all are decided: lets the test end, and hands its verdicts over. True if the next can
// follow.
bool hw_contest_end_test(hw_contest *c);

#endif
