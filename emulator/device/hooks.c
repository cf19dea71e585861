// The parts of the runtime that are inlined into kernels, once those have been analysed.
// Loads in the functions named hw_fixed_* are marked as giving the same value all through a block.
#include "emulator/device/hooks.h"

__attribute__((noinline)) hw_lane *hw_fixed_lane(void) {
    return hw_emu_self;
}

u32 hw_fixed_field(u32 offset) {
    return *(const u32 *)((const char *)hw_emu_self->block + offset);
}

char *hw_fixed_window(void) {
    return hw_emu_self->block->window;
}

hw_workspace *hw_fixed_workspace(void) {
    return hw_emu_self->block->workspace;
}

// How many bytes may be touched from `base` on; 0 where the runtime has to be asked.
u64 hw_fixed_room(const void *base) {
    uintptr_t end = hw_emu_self->block->ends[HW_GRANULE_OF(base)];
    return __builtin_elementwise_sub_sat(end, (uintptr_t)base);
}

u32 hw_thread_index(u32 axis) {
    return hw_fixed_lane()->index[axis];
}

u64 hw_wait(const hw_site *site, u32 kind, u64 mask, u64 value) {
    hw_lane *lane = hw_fixed_lane();
    hw_warp_view *warp = lane->warp;
    u32 number = lane->number;
    warp->sites[number] = site;
    if (kind > HW_WAIT_STEP)
        warp->masks[number] = mask;
    warp->offered[number] = kind == HW_WAIT_POLL ? value + lane->effects : value;
    hw_switch(lane, __builtin_expect(warp->pending != 0, 1) ? hw_take_pending(warp)
                                                            : hw_emu_schedule(lane));
    return hw_fixed_lane()->warp->active;
}

u64 hw_value(u32 lane) {
    return hw_fixed_lane()->warp->values[lane];
}

__attribute__((noinline)) u64 hw_lanes_with(u64 lanes, u64 value) {
    const u64 *values = hw_emu_self->warp->values;
    u64 found = 0;
    for (u32 lane = 0; lane < hw_lane_count; lane++)
        found |= (u64)(values[lane] == value) << lane;
    return found & lanes;
}

u64 hw_get_state(u32 state) {
    return hw_fixed_lane()->state[state];
}

void hw_set_state(u32 state, u64 value) {
    hw_fixed_lane()->state[state] = value;
}

void hw_note_effect(u64 changed) {
    hw_fixed_lane()->effects += changed;
}

void hw_note_bypass(u64 barriers) {
    hw_fixed_lane()->bypassed |= barriers;
}

// Saving registers here leaves them all to the kernel's fast path.
static __attribute__((noinline, preserve_most)) void
check_slowly(const hw_site *site, const char *base, u64 offset, u64 size) {
    hw_emu_check_access(site, (const char *)((uintptr_t)base + offset), size, base);
}

// Stands before each access; `address` was computed from `base`, which has `room` bytes after it.
void hw_guard(const hw_site *site, const char *base, u64 room, const char *address, u64 size,
              u64 alignment) {
    u64 offset = (uintptr_t)address - (uintptr_t)base;
    if (__builtin_expect(offset >= __builtin_elementwise_sub_sat(room, size - 1) ||
                             ((uintptr_t)address & (alignment - 1)),
                         0))
        check_slowly(site, base, offset, size);
}

const hw_shortcut *hw_fixed_shortcuts(void) {
    return hw_emu_self->block->shortcuts;
}

void hw_observe_read(hw_site *site, const char *address, u64 size, u64 alignment) {
    uintptr_t at = (uintptr_t)address;
    if (__builtin_expect(at % HW_PAGE + size > hw_fixed_shortcuts()[HW_PAGE_OF(at)].readable ||
                             (at & (alignment - 1)),
                         0))
        hw_emu_observe_read(site, address, size);
}

void hw_observe_store(hw_site *site, char *address, u64 size, u64 alignment, u64 tags) {
    uintptr_t at = (uintptr_t)address;
    u8 *fresh = hw_fixed_shortcuts()[HW_PAGE_OF(at)].fresh;
    u64 before = 0;
    if (fresh && !(at & (alignment - 1)))
        __builtin_memcpy(&before, fresh + at % HW_PAGE, size);
    if (__builtin_expect(fresh && before == HW_EACH_BYTE(HW_UNTOUCHED) >> (64 - 8 * size), 1))
        __builtin_memcpy(fresh + at % HW_PAGE, &tags, size);
    else
        hw_emu_observe_store(site, address, size, tags);
}

// Runs a thread to its end or to its next barrier, and returns the phase that comes then.
typedef u32 hw_thread(void **arguments, u32 x, u32 phase, char *frame);

// The entry of a kernel that never waits.
void hw_run_row(hw_thread *thread, void **arguments, u32 first, u32 end) {
    hw_lane *lane = hw_fixed_lane();
    u32 x = first;
#pragma clang loop unroll(disable)
    do {
        lane->index[0] = x;
        thread(arguments, x, 0, NULL);
    } while (++x < end);
}

u32 hw_fixed_phase(void) {
    return hw_emu_self->phase;
}

char *hw_fixed_uniform(u32 is_after) {
    return hw_emu_self->uniform[is_after];
}

// The entry of a kernel that runs in phases.
void hw_run_phase(hw_thread *thread, void **arguments, u32 first, u32 end, u32 phase,
                  u64 frame_bytes) {
    hw_lane *lane = hw_fixed_lane();
    u8 *phases = lane->phases + lane->row;
    char *frame = lane->frames + (lane->row + first) * frame_bytes;
    u64 x = first, reached = 0;
#pragma clang loop unroll(disable)
    do {
        __builtin_assume(x < 1024);
        lane->index[0] = x;
        u32 next = thread(arguments, x, phase, frame);
        reached |= UINT64_C(1) << next % HW_REST_IS_IDLE;
        if (next & HW_REST_IS_IDLE) {
            __builtin_memset(phases + x, (int)(next % HW_REST_IS_IDLE), end - x);
            break;
        }
        phases[x] = next;
        frame += frame_bytes;
    } while (++x < end);
    lane->next_phases |= reached;
}

u64 hw_is_blurring(void) {
    return hw_emu_blurring;
}

// Both slow paths save registers themselves, which leaves those to the kernel.
#define SLOW static __attribute__((noinline, preserve_all, cold))
#define BLURRED(Real, precision)                                                                   \
    SLOW Real blur_##Real(u32 how, Real result, Real a, Real b, Real c) {                          \
        return (Real)hw_emu_blur(how | (precision), result, a, b, c);                              \
    }                                                                                              \
    SLOW Real blur_addend_##Real(const Real *place, Real addend) {                                 \
        Real sum = *place + addend, moved = blur_##Real(HW_BY_SUM, sum, *place, addend, 0);        \
        return moved == sum || sum != sum ? addend : addend + (moved - sum);                       \
    }                                                                                              \
    Real hw_blurred_##Real(u32 how, Real result, Real a, Real b, Real c) {                         \
        return __builtin_expect(hw_emu_blurring, 0) ? blur_##Real(how, result, a, b, c) : result;  \
    }                                                                                              \
    Real hw_addend_of_##Real(u64 place, Real addend) {                                             \
        return __builtin_expect(hw_emu_blurring, 0)                                                \
                   ? blur_addend_##Real((const Real *)place, addend)                               \
                   : addend;                                                                       \
    }
BLURRED(float, 0)
BLURRED(double, HW_IN_DOUBLE)
