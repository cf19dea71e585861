// What the models of GPU instructions may ask of the thread that runs them. Calls of these stay
// opaque while a kernel is analysed; hooks.c is linked afterwards.
#ifndef HW_EMULATOR_DEVICE_HOOKS_H
#define HW_EMULATOR_DEVICE_HOOKS_H

#include "emulator/device/abi.h"

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t i32;
typedef int64_t i64;

#define HW_INLINE static inline __attribute__((always_inline))
#define HW_UNCHANGING __attribute__((const))

// Each use is replaced with the site of the program's code that it was inlined into.
extern const hw_site hw_here;

// 32 or 64; defined for each module.
extern const u32 hw_lane_count;

HW_UNCHANGING u32 hw_thread_index(u32 axis);
HW_UNCHANGING u32 hw_fixed_field(u32 offset);
HW_UNCHANGING char *hw_fixed_window(void);
HW_UNCHANGING hw_workspace *hw_fixed_workspace(void);

#define HW_BLOCK(field) hw_fixed_field(offsetof(hw_block_view, field))
#define HW_BLOCK_AXIS(field, axis)                                                                 \
    hw_fixed_field(offsetof(hw_block_view, field) + sizeof(u32) * (axis))

// Offers `value` and waits as `kind` says. Returns the lanes that go on together; until the next
// wait, hw_value gives what each of them offered. After a barrier a lane's own value is the sum
// of what all threads offered.
__attribute__((convergent)) u64 hw_wait(const hw_site *site, u32 kind, u64 mask, u64 value);
u64 hw_value(u32 lane);

u64 hw_is_blurring(void);

u64 hw_get_state(u32 state);
void hw_set_state(u32 state, u64 value);

HW_INLINE u32 hw_flat_index(void) {
    return hw_thread_index(0) +
           HW_BLOCK(size[0]) * (hw_thread_index(1) + HW_BLOCK(size[1]) * hw_thread_index(2));
}

HW_INLINE u32 hw_lane_number(void) {
    return hw_flat_index() % hw_lane_count;
}

// A clock that depends only on how often the thread has read it.
HW_INLINE u64 hw_tick(void) {
    u64 now = hw_get_state(HW_STATE_CLOCK) + 1024;
    hw_set_state(HW_STATE_CLOCK, now);
    return now;
}

HW_INLINE int hw_is_shared(const void *address) {
    return (uintptr_t)address - (uintptr_t)hw_fixed_window() < (u64)HW_SHARED_SLOTS
                                                                   << HW_GRANULE_BITS;
}

// The lanes among `lanes` whose value is `value`.
u64 hw_lanes_with(u64 lanes, u64 value);

#endif
