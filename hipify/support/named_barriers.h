// PTX's barriers for some of a block's warps. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_NAMED_BARRIERS_H
#define HW_SUPPORT_NAMED_BARRIERS_H
#include "warp.h"
#ifdef __HIP__

namespace hw_port {

// A barrier is a word of shared memory, which nothing initializes. It holds the number of warps
// that have arrived, a count of rounds, and a mark of this block of this launch, without which it
// counts as new.
struct named_barrier {
    typedef unsigned long long word;
    enum : word { warps = 63, round = 64, rounds = 1023 * round, mark = ~(warps | rounds) };

    static HW_DEVICE word *state(unsigned number) {
        __shared__ word all[16];
        return &all[number % 16];
    }
    static HW_DEVICE word own_mark() { return mark_of_block() & mark; }

    // Returns the round that the warp has joined.
    static HW_DEVICE unsigned arrive(unsigned number, unsigned threads) {
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
        unsigned first = __builtin_ctz(hw_activemask());
        word before = 0;
        if (hw_lane_id() == first) {
            word seen = 0, after;
            do {
                before = (seen & mark) == own_mark() ? seen : own_mark();
                bool is_last = ((before & warps) + 1) * 32 >= threads;
                after = is_last ? own_mark() | ((before + round) & rounds) : before + 1;
            } while (!__hip_atomic_compare_exchange_strong(state(number), &seen, after,
                                                           __ATOMIC_ACQ_REL, __ATOMIC_RELAXED,
                                                           __HIP_MEMORY_SCOPE_WORKGROUP));
        }
        return shuffle((unsigned)(before & rounds), first, 32);
    }

    // The other warp of a wavefront stands still meanwhile. If it is the one that is waited for,
    // the wait would never end.
    static HW_DEVICE void wait(unsigned number, unsigned joined, int line) {
        enum { most_tries = 1 << 24 };
        bool is_waiting = true, holds_other_warp = wave_size > 32 && holds_up_lanes();
        for (unsigned tries = 0; __ballot(is_waiting); tries++) {
            is_waiting &=
                (__hip_atomic_load(state(number), __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP) &
                 rounds) == joined;
            holds_other_warp |= wave_size > 32 && __ballot(!is_waiting);
            if (holds_other_warp && is_waiting && tries >= most_tries) {
                if (hw_lane_id() == 0)
                    printf("line %d: a warp waits at a named barrier for the other warp of its "
                           "wavefront, "
                           "which cannot go on before it [HW1011]\n",
                           line);
                __builtin_trap();
            }
            __builtin_amdgcn_s_sleep(1);
        }
    }
};

HW_DEVICE void barrier_arrive(unsigned number, unsigned threads) {
    named_barrier::arrive(number, threads);
}

HW_DEVICE void barrier_sync(unsigned number, unsigned threads, int line = __builtin_LINE()) {
    named_barrier::wait(number, named_barrier::arrive(number, threads), line);
}

} // namespace hw_port
#endif
#endif
