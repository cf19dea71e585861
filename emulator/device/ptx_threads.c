// PTX's special registers, atomics and instructions between threads, and the functions that
// NVIDIA's driver gives to device code.
#include "emulator/device/ptx.h"

#define TYPE PTX_TYPE(form)
#define REGISTER(name) u64 hw_register_##name(void)
#define AXIS_REGISTERS(name, axis)                                                                 \
    REGISTER(tid_##name) {                                                                         \
        return hw_thread_index(axis);                                                              \
    }                                                                                              \
    REGISTER(ntid_##name) {                                                                        \
        return HW_BLOCK(size[axis]);                                                               \
    }                                                                                              \
    REGISTER(ctaid_##name) {                                                                       \
        return HW_BLOCK(index[axis]);                                                              \
    }                                                                                              \
    REGISTER(nctaid_##name) {                                                                      \
        return HW_BLOCK(grid[axis]);                                                               \
    }

AXIS_REGISTERS(x, 0)
AXIS_REGISTERS(y, 1)
AXIS_REGISTERS(z, 2)
REGISTER(laneid) {
    return hw_lane_number();
}
REGISTER(warpid) {
    return hw_flat_index() / 32;
}
REGISTER(nwarpid) {
    return 64;
}
REGISTER(warpsize) {
    return 32;
}
REGISTER(WARP_SZ) {
    return 32;
}
REGISTER(smid) {
    return HW_BLOCK(index[0]) % HW_PROCESSORS;
}
REGISTER(nsmid) {
    return HW_PROCESSORS;
}
REGISTER(lanemask_eq) {
    return 1u << hw_lane_number();
}
REGISTER(lanemask_lt) {
    return (1u << hw_lane_number()) - 1;
}
REGISTER(lanemask_le) {
    return (2u << hw_lane_number()) - 1;
}
REGISTER(lanemask_ge) {
    return (u32)~hw_register_lanemask_lt();
}
REGISTER(lanemask_gt) {
    return (u32)~hw_register_lanemask_le();
}
REGISTER(clock) {
    return hw_tick();
}
REGISTER(clock64) {
    return hw_tick();
}
REGISTER(globaltimer) {
    return hw_tick();
}
REGISTER(dynamic_smem_size) {
    return HW_BLOCK(dynamic_shared);
}
REGISTER(total_smem_size) {
    return HW_BLOCK(dynamic_shared) + HW_BLOCK(static_shared);
}
REGISTER(reserved_smem_offset_1) {
    return (uintptr_t)hw_fixed_window() + (HW_RESERVED_SHARED_SLOT << HW_GRANULE_BITS);
}
// Cooperative groups find the workspace of a cooperative launch in these two.
REGISTER(envreg2) {
    return HW_BLOCK(cooperative) ? (uintptr_t)hw_fixed_workspace() : 0;
}
REGISTER(envreg1) {
    return hw_register_envreg2() >> 32;
}

// An address in shared memory may have been cut down to 32 bits.
u64 hw_address_in(u64 form, u64 address) {
    if (PTX_SPACE(form) != PTX_SHARED)
        return address;
    uintptr_t window = (uintptr_t)hw_fixed_window();
    return window + (u32)(address - window);
}

INSTRUCTION(cvta) {
    return hw_address_in(form, a);
}

INSTRUCTION(isspacep) {
    const void *address = (const void *)a;
    ptx_space space = hw_is_shared(address)         ? PTX_SHARED
                      : hw_emu_is_private(address)  ? PTX_LOCAL
                      : hw_emu_is_constant(address) ? PTX_CONST
                                                    : PTX_GLOBAL;
    return space == PTX_SPACE(form);
}

HW_INLINE u64 exchange(u64 form, u64 mask, u64 value) {
    return form & PTX_SYNC ? hw_wait(&hw_here, HW_WAIT_MASKED, (u32)mask, value)
                           : hw_wait(&hw_here, HW_WAIT_CONVERGE, 0, value);
}

INSTRUCTION(activemask) {
    return exchange(0, 0, 0);
}

INSTRUCTION(shfl) {
    i32 lane = (i32)hw_lane_number(), offset = b & 31, segment = c >> 8 & 31;
    i32 first = lane & segment, bound = first | ((i32)c & 31 & ~segment);
    ptx_variant how = PTX_VARIANT(form);
    i32 source = how == PTX_UP     ? lane - offset
                 : how == PTX_DOWN ? lane + offset
                 : how == PTX_BFLY ? lane ^ offset
                                   : first | (offset & ~segment);
    u64 in_range = how == PTX_UP ? source >= bound : source <= bound;
    source = in_range ? source : lane;
    u64 active = exchange(form, d, (u32)a);
    return (active >> source & 1 ? (u32)hw_value(source) : 0) | in_range << 32;
}

HW_INLINE u64 members(u64 form, u64 active, u64 mask) {
    return form & PTX_SYNC ? active & (u32)mask : active;
}

INSTRUCTION(vote) {
    u64 voters = members(form, exchange(form, b, a & 1), b), ayes = hw_lanes_with(voters, 1);
    ptx_variant how = PTX_VARIANT(form);
    return how == PTX_BALLOT ? ayes
           : how == PTX_ANY  ? ayes != 0
           : how == PTX_ALL  ? ayes == voters
                             : ayes == voters || ayes == 0;
}

INSTRUCTION(match) {
    a = extended(TYPE, a);
    u64 voters = members(form, exchange(form, b, a), b), same = hw_lanes_with(voters, a);
    if (PTX_VARIANT(form) == PTX_ANY)
        return same;
    return same == voters ? voters | UINT64_C(1) << 32 : 0;
}

HW_INLINE u64 folded(u64 form, u64 x, u64 y) {
    switch (PTX_VARIANT(form)) {
    case PTX_AND:
        return x & y;
    case PTX_OR:
        return x | y;
    case PTX_XOR:
        return x ^ y;
    case PTX_MIN:
        return exact(TYPE, x) < exact(TYPE, y) ? x : y;
    case PTX_MAX:
        return exact(TYPE, x) > exact(TYPE, y) ? x : y;
    default:
        return x + y;
    }
}

INSTRUCTION(redux) {
    u64 others = members(form, exchange(form, b, a), b) & ~hw_register_lanemask_eq();
    for (; others; others &= others - 1)
        a = folded(form, a, hw_value(__builtin_ctzll(others)));
    return a;
}

HW_INLINE u32 barrier_kind(u64 form) {
    return form & PTX_SAME_SITE              ? HW_WAIT_BARRIER
           : PTX_VARIANT(form) == PTX_ARRIVE ? HW_WAIT_ARRIVE
                                             : HW_WAIT_NAMED_BARRIER;
}

HW_INLINE void barrier(u64 form, u64 number, u64 threads, u64 value) {
    hw_wait(&hw_here, barrier_kind(form), HW_BARRIER(number, (u32)threads), value);
}

STATEMENT(bar) {
    if (PTX_VARIANT(form) == PTX_WARP)
        exchange(form, a, 0);
    else
        barrier(form, a, b, 0);
}

// bar.red: the operands are the barrier, the number of threads, and the predicate.
INSTRUCTION(bar_red) {
    barrier(form, a, b, (c & 1) | UINT64_C(1) << 32);
    u64 sums = hw_value(hw_lane_number());
    u32 ayes = (u32)sums, voters = sums >> 32;
    ptx_variant how = PTX_VARIANT(form);
    return how == PTX_AND ? ayes == voters : how == PTX_OR ? ayes != 0 : ayes;
}

STATEMENT(fence) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
STATEMENT(membar) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}
STATEMENT(trap) {
    hw_emu_trap(&hw_here);
}
STATEMENT(brkpt) {
    hw_emu_trap(&hw_here);
}
STATEMENT(exit) {
    hw_wait(&hw_here, HW_WAIT_EXIT, 0, 0);
}

// Hints, which change no result.
STATEMENT(nanosleep) {}
STATEMENT(prefetch) {}
STATEMENT(prefetchu) {}
STATEMENT(pmevent) {}
STATEMENT(applypriority) {}
STATEMENT(discard) {}
STATEMENT(griddepcontrol) {}
INSTRUCTION(createpolicy) {
    return 0;
}

// cp.async: the copy is made at once, so there is never anything to wait for.
STATEMENT(cp) {
    char *to = (char *)hw_address_in(PTX_WITH_SPACE(PTX_SHARED), a);
    __builtin_memcpy(to, (const void *)b, (u32)d);
    __builtin_memset(to + (u32)d, 0, (u32)c - (u32)d);
}

int hw_model_vprintf(const char *format, const char *arguments) {
    return hw_emu_print_packed(format, arguments);
}

void hw_model___assertfail(const char *condition, const char *file, u32 line,
                           const char *function) {
    hw_emu_assertion_failed(condition, file, line, function);
}

void *hw_model_malloc(u64 size) {
    return hw_emu_device_malloc(size);
}

void hw_model_free(void *address) {
    hw_emu_device_free(&hw_here, address);
}

void hw_model_llvm_trap(void) {
    hw_emu_trap(&hw_here);
}

void hw_model_llvm_debugtrap(void) {
    hw_emu_trap(&hw_here);
}
