// PTX's mbarrier, and CUDA's functions for it. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_MBARRIER_H
#define HW_SUPPORT_MBARRIER_H
#include "warp.h"
#ifdef __HIP__

typedef uint64_t hw_mbarrier_t, hw_mbarrier_token_t;

namespace hw_port {

// From the lowest bit, the word holds the arrivals that are missing, those that a phase needs, a
// count of vain tests, and the phase. A token is the word before an arrival.
struct mbarrier {
    typedef unsigned long long word;
    enum : word {
        counts = (1 << 20) - 1,
        one_needed = counts + 1,
        one_test = one_needed << 20,
        phase = 1ull << 63,
        tests = phase - one_test,
    };
    word *state;

    explicit HW_DEVICE mbarrier(void *address) : state((word *)address) {}

    HW_DEVICE void init(unsigned count) const { *state = count * (one_needed + 1); }

    HW_DEVICE word arrive(unsigned count, bool drops) const {
        word share = count == ~0u ? 1 : count, change = share * (1 + drops * one_needed);
        word before =
            __hip_atomic_fetch_add(state, -change, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_WORKGROUP);
        if ((before & counts) == share) {
            word needed = (before - change) / one_needed & counts;
            __hip_atomic_store(state, (~before & phase) | needed * (one_needed + 1),
                               __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
        }
        hw_syncwarp(); // the last to arrive opens the barrier before its wavefront starts to wait
        return before;
    }

    // Lanes that test by themselves hold up the rest of their wavefront. If they wait for those,
    // the wait would never end.
    HW_DEVICE bool has_passed(bool parity, int line = __builtin_LINE()) const {
        word seen = __hip_atomic_load(state, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP);
        if (seen / phase != parity)
            return true;
        word present = __ballot(1);
        if (holds_up_lanes() && wave_lane() == (unsigned)__builtin_ctzll(present)) {
            if ((seen & tests) == tests) {
                printf("line %d: threads wait at an mbarrier for others of their wavefront, which "
                       "cannot go on before them [HW1011]\n",
                       line);
                __builtin_trap();
            }
            __hip_atomic_compare_exchange_strong(state, &seen, seen + one_test, __ATOMIC_RELAXED,
                                                 __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
        }
        __builtin_amdgcn_s_sleep(1);
        return false;
    }
};

} // namespace hw_port

// clang-format off
HW_ANYWHERE uint32_t hw_mbarrier_maximum_count() { return hw_port::mbarrier::counts; }
HW_DEVICE void hw_mbarrier_init(hw_mbarrier_t *b, uint32_t count) { hw_port::mbarrier(b).init(count); }
HW_DEVICE void hw_mbarrier_inval(hw_mbarrier_t *) {}
HW_DEVICE uint64_t hw_mbarrier_arrive(hw_mbarrier_t *b) { return hw_port::mbarrier(b).arrive(1, false); }
HW_DEVICE uint64_t hw_mbarrier_arrive_and_drop(hw_mbarrier_t *b) { return hw_port::mbarrier(b).arrive(1, true); }
HW_DEVICE uint32_t hw_mbarrier_token_pending_count(uint64_t token) { return token & hw_port::mbarrier::counts; }
HW_DEVICE bool hw_mbarrier_test_wait(hw_mbarrier_t *b, uint64_t token, uint32_t = 0, int line = __builtin_LINE()) { return hw_port::mbarrier(b).has_passed(token >> 63, line); }
HW_DEVICE bool hw_mbarrier_test_wait_parity(hw_mbarrier_t *b, bool parity, uint32_t = 0, int line = __builtin_LINE()) { return hw_port::mbarrier(b).has_passed(parity, line); }
// A copy is done when it returns, so the barrier has nothing more to wait for.
HW_DEVICE void hw_pipeline_arrive_on(hw_mbarrier_t *) {}
// clang-format on

#endif
#endif
