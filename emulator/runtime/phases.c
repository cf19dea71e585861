// Runs a block of a kernel that emulator/ir/phases.c has split at its barriers.
#include "emulator/runtime/runtime.h"

#define BIT(number) (UINT64_C(1) << (number))

static uint32_t *phase_of(const hw_block *block, uint32_t thread) {
    return (uint32_t *)(block->lanes->frames + thread * block->launch->kernel->frame_bytes);
}

// The first thread that has come to a phase, as a lane that a message can name.
static hw_lane first_at(const hw_block *block, uint32_t phase) {
    const uint32_t *size = block->view.size;
    uint32_t thread = 0;
    while (*phase_of(block, thread) != phase)
        thread++;
    hw_lane lane = block->lanes[0];
    lane.index[0] = thread % size[0];
    lane.index[1] = thread / size[0] % size[1];
    lane.index[2] = thread / size[0] / size[1];
    return lane;
}

static void check_barrier(const hw_block *block, uint64_t phases) {
    const hw_site *const *sites = block->launch->kernel->barriers;
    uint32_t one = __builtin_ctzll(phases), last = 63 - __builtin_clzll(phases);
    if (one != last) {
        hw_lane first = first_at(block, one), other = first_at(block, last);
        hw_report_two_barriers(&other, sites[last - 1], &first, sites[one - 1]);
    }
    const hw_site *site = sites[one - 1];
    if (site->id < 64 && block->lanes->bypassed & BIT(site->id) &&
        block->lanes->next_phases != phases) {
        hw_lane gone = first_at(block, HW_PHASE_DONE);
        hw_report_bypass(&gone, site);
    }
}

void hw_run_in_phases(hw_block *block, void (*run_all_threads)(hw_block *)) {
    hw_lane *lane = block->lanes;
    for (uint32_t thread = 0; thread < block->launch->threads; thread++)
        *phase_of(block, thread) = 0;
    for (lane->bypassed = 0;;) {
        lane->next_phases = 0;
        run_all_threads(block);
        uint64_t phases = lane->next_phases & ~BIT(HW_PHASE_DONE);
        if (!phases)
            return;
        check_barrier(block, phases);
        if (block->launch->module->observed)
            block->barrier_at = ++hw_now;
    }
}
