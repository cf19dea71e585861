// Runs a block as loops over its threads: one, or one for each phase that emulator/ir/phases.c has
// made.
#include "emulator/runtime/runtime.h"

#include <string.h>

#define BIT(number) (UINT64_C(1) << (number))

// The first thread that has come to a phase, as a lane that a message can name.
static hw_lane first_at(const hw_block *block, uint32_t phase) {
    const uint32_t *size = block->view.size;
    uint32_t thread = 0;
    while (block->lanes->phases[thread] != phase)
        thread++;
    hw_lane lane = block->lanes[0];
    lane.index[0] = thread % size[0];
    lane.index[1] = thread / size[0] % size[1];
    lane.index[2] = thread / size[0] / size[1];
    return lane;
}

static void check_barrier(const hw_block *block, uint64_t phases, bool has_finished) {
    const hw_site *const *sites = block->launch->kernel->barriers;
    uint32_t one = __builtin_ctzll(phases), last = 63 - __builtin_clzll(phases);
    if (one != last) {
        hw_lane first = first_at(block, one), other = first_at(block, last);
        hw_report_two_barriers(&other, sites[last - 1], &first, sites[one - 1]);
    }
    const hw_site *site = sites[one - 1];
    if (site->id < 64 && block->lanes->bypassed & BIT(site->id) && has_finished) {
        hw_lane gone = first_at(block, HW_PHASE_DONE);
        hw_report_bypass(&gone, site);
    }
}

static void run_in_any_order(hw_block *block, bool has_finished) {
    const hw_running *launch = block->launch;
    const uint32_t *size = launch->shape.block;
    hw_lane *lane = block->lanes;
    uint32_t stride = hw_random_stride(&block->random, launch->threads);
    uint32_t thread = hw_random(&block->random) % launch->threads;
    for (uint32_t n = 0; n < launch->threads; n++, thread = (thread + stride) % launch->threads) {
        uint32_t x = thread % size[0];
        lane->row = thread - x;
        lane->index[1] = thread / size[0] % size[1];
        lane->index[2] = thread / size[0] / size[1];
        if (!has_finished || lane->phases[thread] != HW_PHASE_DONE)
            launch->kernel->entry(launch->arguments, x, x + 1);
    }
}

static void run_rest_of_row(const hw_running *launch, const uint8_t *phases) {
    for (uint32_t first = 0, end; first < launch->shape.block[0]; first = end + 1) {
        for (end = first; end < launch->shape.block[0] && phases[end] != HW_PHASE_DONE;)
            end++;
        if (end > first)
            launch->kernel->entry(launch->arguments, first, end);
    }
}

static void run_rows(hw_block *block, bool has_finished) {
    const hw_running *launch = block->launch;
    const uint32_t *size = launch->shape.block;
    hw_lane *lane = block->lanes;
    lane->row = 0;
    for (lane->index[2] = 0; lane->index[2] < size[2]; lane->index[2]++)
        for (lane->index[1] = 0; lane->index[1] < size[1]; lane->index[1]++, lane->row += size[0])
            if (has_finished)
                run_rest_of_row(launch, lane->phases + lane->row);
            else
                launch->kernel->entry(launch->arguments, 0, size[0]);
}

void hw_run_in_loops(hw_block *block) {
    hw_lane *lane = block->lanes;
    lane->bypassed = lane->phase = 0;
    for (bool has_finished = false;;) { // some thread has
        lane->next_phases = 0;
        (hw_seed ? run_in_any_order : run_rows)(block, has_finished);
        uint64_t phases = lane->next_phases & ~BIT(HW_PHASE_DONE);
        if (!phases)
            return;
        has_finished |= phases != lane->next_phases;
        check_barrier(block, phases, has_finished);
        lane->phase = __builtin_ctzll(phases);
        memcpy(lane->uniform[0], lane->uniform[1], block->launch->kernel->uniform_bytes);
        if (block->launch->module->observed)
            hw_note_barrier(block);
    }
}
