// mbarrier. Its word has the phase at the top, the arrivals that a phase needs in the rest of the
// upper half, and those that it has had in the lower. A token is the word before an arrival.
#include "emulator/device/ptx.h"

#define STATE ((u64 *)hw_address_in(form, a))
#define NEEDED(state) ((u32)((state) >> 32) & 0xfffff)

u64 hw_address_in(u64 form, u64 address);

STATEMENT(mbarrier_init) {
    __atomic_store_n(STATE, b << 32, __ATOMIC_RELAXED);
}

STATEMENT(mbarrier_inval) {}

HW_INLINE u64 arrive(u64 *state, u32 arrivals, u32 drops) {
    u64 before = __atomic_load_n(state, __ATOMIC_RELAXED), after;
    do {
        after = before + arrivals - ((u64)drops << 32);
        if ((u32)after > NEEDED(after))
            hw_emu_trap(&hw_here);
        if ((u32)after == NEEDED(after))
            after = (after ^ UINT64_C(1) << 63) >> 32 << 32;
    } while (
        !__atomic_compare_exchange_n(state, &before, after, 0, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED));
    return before;
}

INSTRUCTION(mbarrier_arrive) {
    return arrive(STATE, b, 0);
}

INSTRUCTION(mbarrier_arrive_drop) {
    return arrive(STATE, 0, b);
}

INSTRUCTION(mbarrier_test_wait) {
    return __atomic_load_n(STATE, __ATOMIC_ACQUIRE) >> 63 != (form & PTX_PARITY ? b & 1 : b >> 63);
}

INSTRUCTION(mbarrier_pending_count) {
    return NEEDED(a) - (u32)a;
}
