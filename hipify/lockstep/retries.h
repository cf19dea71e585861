// The ways to let the rest of a wavefront past a lane that waits for a flag. Each takes the
// statements from the wait to the write, and returns false if it cannot port them.
#ifndef HW_HIPIFY_LOCKSTEP_RETRIES_H
#define HW_HIPIFY_LOCKSTEP_RETRIES_H

#include "hipify/lockstep/waits.h"

typedef struct {
    hw_range loop;
    hw_spread spread; // of what it waits for
    hw_threads threads;
    bool is_guarded;  // by a condition that differs in a wavefront, within the statement at hand
    bool is_barrier;  // whose later arrivals are for another phase
    bool meets_warp;  // on the way to the write
    bool is_unlikely; // to end by a lane of its own: one that skips the loop around it altogether
    bool gives_up;    // after so many rounds
} hw_wait;

static inline void hw_keep_common(hw_threads *threads, hw_threads others) {
    for (int i = 0; i < HW_WAVEFRONTS; i++)
        threads->lanes[i] &= others.lanes[i];
}

// A lane that has to wait leaves the statements, and starts them again.
bool hw_retry(hw_lockstep *l, const hw_wait *w, hw_range range);
// `for (...) { while (!ready[j]); work(j); }`: it takes up the loop again in the same round.
bool hw_resume(hw_lockstep *l, const hw_wait *w, hw_range range);
// The lanes of the branch that waits go last, if they are not the setters.
bool hw_defer(hw_lockstep *l, hw_range range, const hw_token *site, const hw_threads *setters);

#endif
