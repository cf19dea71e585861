// Where two threads write one place, the later may hide a fault of the earlier. So a launch in
// which the original races is tried in other orders.
#include "verify/contest.h"

// The original gets more trials, so that chance speaks for the port.
enum { TRIALS_OF_PORT = 6, TRIALS_OF_ORIGINAL = 16 };

// The label of a buffer that comes out otherwise in another order, or NULL.
static const char *find_varying(hw_session *session, unsigned trials) {
    g_autoptr(GArray) own = hw_read_written(session);
    for (unsigned n = 1; n <= trials; n++) {
        g_autoptr(GBytes) printed = hw_session_try(session, HW_OTHER_SCHEDULE, n);
        if (!printed)
            continue;
        g_autoptr(GArray) tried = hw_read_written(session);
        hw_session_end_trial(session);
        for (guint i = 0; i < own->len; i++) {
            const hw_snapshot *a = &g_array_index(own, hw_snapshot, i),
                              *b = &g_array_index(tried, hw_snapshot, i);
            if (a->size && memcmp(a->bytes, b->bytes, a->size) != 0)
                return g_array_index(session->at->buffers, hw_buffer, i).label;
        }
    }
    return NULL;
}

void hw_contest_try_races(hw_contest *c, hw_follower *f) {
    const hw_checkpoint *at = c->original.at;
    if (!c->comparison || !hw_can_repeat(at) || !hw_can_repeat(f->now) ||
        !g_variant_n_children(at->races))
        return;
    const char *label = find_varying(&f->session, TRIALS_OF_PORT);
    if (label && !find_varying(&c->original, TRIALS_OF_ORIGINAL))
        hw_contest_blame(
            c, f,
            g_strdup_printf("only in the port, %s depends on which thread wins a race", label));
}
