// Loops that wait for another thread, and calls that wait for the warp.
#ifndef HW_HIPIFY_LOCKSTEP_WAITS_H
#define HW_HIPIFY_LOCKSTEP_WAITS_H

#include "hipify/core/hidden_calls.h"
#include "hipify/lockstep/regions.h"

enum { HW_DEEPEST_CALLER = 12 };

// Whether the result of the read or call at `site` decides when the loop ends.
bool hw_decides_end(hw_range loop, const hw_token *site);
// Whether the loop counts its rounds towards an end.
bool hw_is_bounded(hw_range loop);
// Whether an expression is the same in every round. With `is_address`, the loop may compute it.
bool hw_stands_still(hw_unit *unit, hw_range loop, hw_range expression, bool is_address);

// The lock that an atomic swap may be trying to take.
void hw_port_lock(hw_lockstep *l, const hw_token *attempt);
// The turns that a lock needs, which is taken at `site` in the first statement of `held`, and
// released in the last. `spacing` is that of the lanes that take it, in the functions called there.
bool hw_port_held_lock(hw_lockstep *l, hw_range held, const hw_token *site, int spacing);

// A loop that may be waiting for a flag.
void hw_port_flag(hw_lockstep *l, hw_range loop);
// One that waits for `place` to change, which it reads at `site`.
void hw_port_wait(hw_lockstep *l, hw_range loop, const hw_token *site, const hw_token *place);

// A member of libcu++'s atomics or barriers that waits.
void hw_port_waiting_call(hw_lockstep *l, const hw_token *member);

#define HW_BARRIER_WAITS                                                                           \
    "wait wait_parity arrive_and_wait producer_acquire consumer_wait __mbarrier_test_wait "        \
    "__mbarrier_try_wait __mbarrier_test_wait_parity __mbarrier_try_wait_parity"

// Whether the token waits at a barrier for some of the block's threads.
bool hw_waits_at_barrier(hw_unit *unit, const hw_token *token);
// Such a wait, which may be for the other warp of the wavefront.
void hw_port_barrier(hw_lockstep *l, const hw_token *token);
// What a wait does if the warps share a wavefront.
typedef enum { HW_MAY_STOP, HW_WOULD_STOP, HW_WOULD_HANG } hw_need;
// Gives each warp of the kernels that reach `site` a wavefront of its own. False if it cannot, or
// if their blocks are not known to be small enough and the wait only may stop.
bool hw_keep_warps_apart(hw_lockstep *l, const hw_token *site, hw_need need);
bool hw_are_in_other_warps(hw_threads some, hw_threads others);

// A call of a warp function, which other lanes may reach by another branch.
void hw_port_meeting(hw_lockstep *l, const hw_token *call);
// One that they may skip, and come to later.
void hw_port_latecomers(hw_lockstep *l, const hw_token *call);
void hw_write_watches(const hw_lockstep *l);

#endif
