// AMD's instructions between lanes and threads, and the parts of its kernel library that speak to
// the driver. A model is named after the intrinsic or function that it stands in for; one without
// a type in its name serves every type that fits its parameters.
#include "emulator/device/hooks.h"

#define AMDGCN(name) hw_model_llvm_amdgcn_##name
#define OCKL(name) hw_model___ockl_##name

#define AXIS(name, axis)                                                                           \
    u32 AMDGCN(workitem_id_##name)(void) {                                                         \
        return hw_thread_index(axis);                                                              \
    }                                                                                              \
    u32 AMDGCN(workgroup_id_##name)(void) {                                                        \
        return HW_BLOCK(index[axis]);                                                              \
    }

AXIS(x, 0)
AXIS(y, 1)
AXIS(z, 2)

u64 OCKL(get_local_id)(u32 axis) {
    return axis < 3 ? hw_thread_index(axis) : 0;
}
u64 OCKL(get_group_id)(u32 axis) {
    return axis < 3 ? HW_BLOCK_AXIS(index, axis) : 0;
}
u64 OCKL(get_local_size)(u32 axis) {
    return axis < 3 ? HW_BLOCK_AXIS(size, axis) : 1;
}
u64 OCKL(get_num_groups)(u32 axis) {
    return axis < 3 ? HW_BLOCK_AXIS(grid, axis) : 1;
}

void *AMDGCN(dispatch_ptr)(void) {
    return &hw_fixed_workspace()->dispatch;
}
void *AMDGCN(implicitarg_ptr)(void) {
    return &hw_fixed_workspace()->implicit;
}
// Launches run one after the other, and none can be told from the last.
u64 AMDGCN(dispatch_id)(void) {
    return 0;
}
u32 AMDGCN(wavefrontsize)(void) {
    return hw_lane_count;
}
u32 AMDGCN(groupstaticsize)(void) {
    return HW_BLOCK(static_shared);
}
u32 AMDGCN(is_shared)(const void *address) {
    return hw_is_shared(address);
}
u32 AMDGCN(is_private)(const void *address) {
    return hw_emu_is_private(address);
}

u64 AMDGCN(s_memtime)(void) {
    return hw_tick();
}
u64 AMDGCN(s_memrealtime)(void) {
    return hw_tick();
}
u64 hw_model_llvm_readcyclecounter(void) {
    return hw_tick();
}
u64 hw_model_llvm_readsteadycounter(void) {
    return hw_tick();
}

// Of the hardware registers, only the number of the compute unit can be read, and that of its
// chiplet, which is 0.
u32 AMDGCN(s_getreg)(u32 field) {
    enum { HW_ID = 4, XCC_ID = 20, HW_ID1 = 23, CU_ID_OFFSET = 8, WGP_ID_OFFSET = 10 };
    u32 which = field & 63, offset = field >> 6 & 31;
    if (which != HW_ID && which != XCC_ID && which != HW_ID1)
        hw_emu_unmodelled(&hw_here, "s_getreg of this hardware register");
    return offset == CU_ID_OFFSET || offset == WGP_ID_OFFSET ? HW_BLOCK(index[0]) % HW_PROCESSORS
                                                             : 0;
}

// Hints, which change no result.
void AMDGCN(s_sleep)(void) {}
void AMDGCN(s_nop)(void) {}
void AMDGCN(s_setprio)(void) {}
void AMDGCN(sched_barrier)(void) {}
void AMDGCN(sched_group_barrier)(void) {}
void AMDGCN(iglp_opt)(void) {}

HW_INLINE u64 exchange(u64 value) {
    return hw_wait(&hw_here, HW_WAIT_CONVERGE, 0, value);
}

void AMDGCN(s_barrier)(void) {
    hw_wait(&hw_here, HW_WAIT_BARRIER, 0, 0);
}
void AMDGCN(wave_barrier)(void) {
    exchange(0);
}
void AMDGCN(s_waitcnt)(void) {
    exchange(0);
}
void AMDGCN(endpgm)(void) {
    hw_wait(&hw_here, HW_WAIT_EXIT, 0, 0);
}

HW_INLINE u64 lanes_below(void) {
    return (UINT64_C(1) << hw_lane_number()) - 1;
}

u32 AMDGCN(mbcnt_lo)(u32 mask, u32 sum) {
    return sum + __builtin_popcount(mask & lanes_below());
}

u32 AMDGCN(mbcnt_hi)(u32 mask, u32 sum) {
    return sum + __builtin_popcount(mask & lanes_below() >> 32);
}

u64 AMDGCN(ballot)(u32 vote) {
    return hw_lanes_with(exchange(vote & 1), 1);
}
u32 AMDGCN(inverse_ballot)(u64 mask) {
    return mask >> hw_lane_number() & 1;
}

// Only the execution mask is ever read by name.
u64 hw_model_exec(void) {
    return exchange(0);
}
u64 hw_model_exec_lo(void) {
    return (u32)exchange(0);
}
u64 hw_model_exec_hi(void) {
    return exchange(0) >> 32;
}

// A lane that is switched off gives 0.
HW_INLINE u32 read_from(u32 source, u32 value) {
    return exchange(value) >> source & 1 ? hw_value(source) : 0;
}

u32 AMDGCN(ds_bpermute)(u32 address, u32 value) {
    return read_from(address / 4 % hw_lane_count, value);
}

// Of several lanes that send to the same one, the highest wins.
u32 AMDGCN(ds_permute)(u32 address, u32 value) {
    u64 senders = exchange((u64)(address / 4 % hw_lane_count) << 32 | value);
    u32 received = 0;
    for (; senders; senders &= senders - 1) {
        u64 sent = hw_value(__builtin_ctzll(senders));
        received = sent >> 32 == hw_lane_number() ? (u32)sent : received;
    }
    return received;
}

u32 AMDGCN(ds_swizzle)(u32 value, u32 pattern) {
    u32 lane = hw_lane_number();
    if ((pattern & 0xffff) >= 0xc000)
        hw_emu_unmodelled(&hw_here, "ds_swizzle in its rotate or FFT mode");
    if (pattern & 0x8000)
        return read_from((lane & ~3u) | (pattern >> 2 * (lane & 3) & 3), value);
    u32 within = ((lane & pattern) | pattern >> 5) ^ pattern >> 10;
    return read_from((lane & 32) | (within & 31), value);
}

u64 AMDGCN(readfirstlane)(u64 value) {
    return hw_value(__builtin_ctzll(exchange(value)));
}

// The lane's number is a scalar: the first active lane's counts. Hardware reads a lane that is
// switched off as well, but what its register holds is up to the compiler.
u64 AMDGCN(readlane)(u64 value, u32 source) {
    source = AMDGCN(readfirstlane)(source) % hw_lane_count;
    return exchange(value) >> source & 1 ? hw_value(source) : 0;
}

u64 AMDGCN(writelane)(u64 value, u32 target, u64 old) {
    value = AMDGCN(readfirstlane)(value);
    return AMDGCN(readfirstlane)(target) % hw_lane_count == hw_lane_number() ? value : old;
}

enum { NO_LANE = -1 };

// The lane that a DPP control word has `lane` read.
HW_INLINE i32 dpp_source(u32 control, i32 lane) {
    i32 row = lane & ~15, place = lane & 15, count = (i32)control & 15;
    int whole_wave = control >= 0x130 && control != 0x140 && control != 0x141 && control < 0x150;
    if (whole_wave ? hw_lane_count == 32 : control >= 0x160 && hw_lane_count == 64)
        hw_emu_unmodelled(&hw_here, "a DPP control that this GPU does not have");
    if (control < 0x100)
        return (lane & ~3) | (i32)(control >> 2 * (lane & 3) & 3);
    switch (control < 0x130 || control >= 0x150 ? control & ~15u : control) {
    case 0x100: // row_shl
        return place + count < 16 ? lane + count : NO_LANE;
    case 0x110: // row_shr
        return place >= count ? lane - count : NO_LANE;
    case 0x120: // row_ror
        return row | ((place - count) & 15);
    case 0x130: // wave_shl
        return lane < 63 ? lane + 1 : NO_LANE;
    case 0x134: // wave_rol
        return (lane + 1) & 63;
    case 0x138: // wave_shr
        return lane - 1;
    case 0x13c: // wave_ror
        return (lane - 1) & 63;
    case 0x140: // row_mirror
        return lane ^ 15;
    case 0x141: // row_half_mirror
        return lane ^ 7;
    case 0x142: // row_bcast:15
        return row - 1;
    case 0x143: // row_bcast:31
        return lane >= 32 ? 31 : NO_LANE;
    case 0x150: // row_share, row_newbcast
        return row | count;
    case 0x160: // row_xmask
        return lane ^ count;
    default:
        hw_emu_unmodelled(&hw_here, "this DPP control");
    }
}

u64 AMDGCN(update_dpp)(u64 old, u64 value, u32 control, u32 rows, u32 banks, u32 zero_missing) {
    u32 lane = hw_lane_number();
    i32 source = dpp_source(control, (i32)lane);
    u64 active = exchange(value);
    if (!(rows >> lane / 16 & 1) || !(banks >> lane / 4 % 4 & 1))
        return old;
    return source >= 0 && (active >> source & 1) ? hw_value(source) : zero_missing ? 0 : old;
}

u64 AMDGCN(mov_dpp)(u64 value, u32 control, u32 rows, u32 banks, u32 zero_missing) {
    return AMDGCN(update_dpp)(0, value, control, rows, banks, zero_missing);
}

HW_INLINE u64 permute_rows(u64 old, u64 value, u64 selectors, u32 other_row, u32 zero_missing) {
    u32 lane = hw_lane_number();
    u32 source = ((lane & ~15u) ^ other_row) | (selectors >> 4 * (lane & 15) & 15);
    return exchange(value) >> source & 1 ? hw_value(source) : zero_missing ? 0 : old;
}

#define PERMLANE(name, other_row)                                                                  \
    u64 AMDGCN(name)(u64 old, u64 value, u32 low, u32 high, __attribute__((unused)) u32 inactive,  \
                     u32 zero_missing) {                                                           \
        return permute_rows(old, value, (u64)high << 32 | low, other_row, zero_missing);           \
    }

PERMLANE(permlane16, 0)
PERMLANE(permlanex16, 16)

u32 OCKL(grid_is_valid)(void) {
    return HW_BLOCK(cooperative);
}

void OCKL(grid_sync)(void) {
    if (!HW_BLOCK(cooperative))
        hw_emu_trap(&hw_here);
    AMDGCN(s_barrier)();
    if (hw_flat_index() == 0) {
        u32 *arrivals = &hw_fixed_workspace()->barrier;
        u32 blocks = HW_BLOCK(grid[0]) * HW_BLOCK(grid[1]) * HW_BLOCK(grid[2]);
        u32 round = __atomic_fetch_add(arrivals, 1, __ATOMIC_ACQ_REL) / blocks;
        while (__atomic_load_n(arrivals, __ATOMIC_ACQUIRE) / blocks == round)
            continue;
    }
    AMDGCN(s_barrier)();
}

void *OCKL(dm_alloc)(u64 size) {
    return hw_emu_device_malloc(size);
}
void OCKL(dm_dealloc)(void *address) {
    hw_emu_device_free(&hw_here, address);
}

u64 OCKL(printf_begin)(void) {
    return hw_emu_print_begin(0);
}
u64 OCKL(fprintf_stdout_begin)(void) {
    return hw_emu_print_begin(0);
}
u64 OCKL(fprintf_stderr_begin)(void) {
    return hw_emu_print_begin(1);
}

#define APPENDERS(family)                                                                          \
    u64 OCKL(family##_append_string_n)(u64 message, const char *text,                              \
                                       __attribute__((unused)) u64 length, u32 last) {             \
        return hw_emu_print_append(message, (uintptr_t)text, text, (int)last);                     \
    }                                                                                              \
    u64 OCKL(family##_append_args)(u64 message, u32 count, u64 a, u64 b, u64 c, u64 d, u64 e,      \
                                   u64 f, u64 g, u32 last) {                                       \
        u64 values[] = {a, b, c, d, e, f, g};                                                      \
        for (u32 i = 0; i < count; i++)                                                            \
            message = hw_emu_print_append(message, values[i], NULL, last && i + 1 == count);       \
        return message;                                                                            \
    }

APPENDERS(printf)
APPENDERS(fprintf)

void hw_model_llvm_trap(void) {
    hw_emu_trap(&hw_here);
}
void hw_model_llvm_debugtrap(void) {
    hw_emu_trap(&hw_here);
}

typedef u32 texel __attribute__((vector_size(16)));

HW_INLINE texel fetch(u64 texture, u32 how, u32 layer, u32 x, u32 y, u32 z) {
    u32 coordinates[3] = {x, y, z}, out[4];
    hw_emu_texture_fetch(&hw_here, texture, how, layer, coordinates, out);
    return (texel){out[0], out[1], out[2], out[3]};
}

HW_INLINE u32 layer_of(u32 coordinate) {
    return (u32) __builtin_bit_cast(float, coordinate);
}

#define SAMPLER __attribute__((unused)) u64 sampler

texel OCKL(image_load_1Db)(u64 texture, u32 x) {
    return fetch(texture, 1 | HW_FETCH_BY_INDEX, 0, x, 0, 0);
}

texel OCKL(image_sample_1D)(u64 texture, SAMPLER, u32 x) {
    return fetch(texture, 1, 0, x, 0, 0);
}

texel OCKL(image_sample_2D)(u64 texture, SAMPLER, u64 at) {
    return fetch(texture, 2, 0, at, at >> 32, 0);
}

texel OCKL(image_sample_3D)(u64 texture, SAMPLER, texel at) {
    return fetch(texture, 3, 0, at[0], at[1], at[2]);
}

texel OCKL(image_sample_1Da)(u64 texture, SAMPLER, u64 at) {
    return fetch(texture, 1 | HW_FETCH_LAYERED, layer_of(at >> 32), at, 0, 0);
}

texel OCKL(image_sample_2Da)(u64 texture, SAMPLER, texel at) {
    return fetch(texture, 2 | HW_FETCH_LAYERED, layer_of(at[2]), at[0], at[1], 0);
}
