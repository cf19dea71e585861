// Runs the threads of one block. Warps take turns; in its turn a warp releases one group of
// lanes, each of which runs until it waits again and then hands over to the next (hooks.c).
#include "emulator/runtime/runtime.h"

#include <string.h>

enum {
    IDLE_POLLS_TO_PARK = 2,   // CUDA: then the warp's other lanes get to run
    POLLS_TO_PARK = 4096,     // the same for a loop that does not look idle, and for a block
    STEPS_TO_LEAVE_LOOP = 64, // a warp that has not polled for so long is not spinning
    IDLE_ROUNDS = 3 * STEPS_TO_LEAVE_LOOP,
};

#define BIT(lane) (UINT64_C(1) << (lane))

static hw_lane *first_lane(hw_warp *warp, uint64_t lanes) {
    return &warp->view.lanes[__builtin_ctzll(lanes)];
}

static const hw_site *site_of(const hw_lane *lane) {
    return lane->warp->sites[lane->number];
}

void hw_report_two_barriers(const hw_lane *lane, const hw_site *site, const hw_lane *other,
                            const hw_site *others) {
    const uint32_t *index = other->index;
    hw_fail(HW_STATUS_FAULT, site, lane,
            "divergent barrier: thread (%u,%u,%u) waits at another, at %s:%u", index[0], index[1],
            index[2], others->file, others->line);
}

void hw_report_bypass(const hw_lane *lane, const hw_site *barrier) {
    hw_fail(HW_STATUS_FAULT, barrier, lane,
            "divergent barrier: some threads wait at it, and others went around it");
}

static void check_bypass(const hw_block *block, const hw_barrier *barrier) {
    uint32_t id = barrier->site->id;
    if (id < 64 && (block->bypassed & BIT(id)))
        hw_report_bypass(block->bypassers[id], barrier->site);
}

static void pass_barrier(hw_warp *warp) {
    warp->ready = warp->at_barrier;
    warp->at_barrier = 0;
    warp->barrier = -1;
}

static void release_if_complete(hw_block *block, int number) {
    hw_barrier *barrier = &block->barriers[number];
    uint32_t width = block->launch->module->lanes;
    if (!barrier->warps ||
        barrier->warps <
            MIN(block->live_warps, barrier->threads ? barrier->threads / width : UINT32_MAX))
        return;
    check_bypass(block, barrier);
    bool is_observed = block->launch->module->observed;
    uint32_t passed = 0, whole = barrier->threads ? block->warp_count : block->live_warps;
    for (hw_warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        if (warp->barrier != number)
            continue;
        if (barrier->sum)
            HW_EACH_LANE (lane, warp->at_barrier)
                warp->view.offered[lane] = barrier->sum;
        pass_barrier(warp);
        passed++;
        if (is_observed)
            hw_races_note_passing(warp, number);
    }
    *barrier = (hw_barrier){0};
    block->advanced = true;
    if (is_observed && passed == whole)
        hw_note_barrier(block);
}

static bool barriers_differ(const hw_site *a, const hw_site *b) {
    return a != b && a->kind == HW_WAIT_BARRIER && b->kind == HW_WAIT_BARRIER;
}

// All live lanes of the warp wait at barriers.
static void arrive(hw_warp *warp) {
    hw_warp_view *view = &warp->view;
    const hw_lane *first = first_lane(warp, warp->at_barrier);
    const hw_site *site = site_of(first);
    uint64_t mask = view->masks[first->number], sum = 0;
    HW_EACH_LANE (lane, warp->at_barrier) {
        if (barriers_differ(view->sites[lane], site) || view->masks[lane] != mask)
            hw_report_two_barriers(&view->lanes[lane], view->sites[lane], first, site);
        sum += view->offered[lane];
    }
    int number = (int)(mask & 15);
    hw_barrier *barrier = &warp->block->barriers[number];
    if (!barrier->warps)
        *barrier = (hw_barrier){.threads = mask >> 32, .first = first, .site = site};
    else if (barriers_differ(barrier->site, site))
        hw_report_two_barriers(first, site, barrier->first, barrier->site);
    barrier->warps++;
    barrier->sum += sum;
    warp->barrier = number;
    if (warp->block->launch->module->observed)
        hw_races_note_arrival(warp, number);
    if (site->kind == HW_WAIT_ARRIVE)
        pass_barrier(warp);
    release_if_complete(warp->block, number);
}

static void retire(hw_warp *warp, uint64_t lanes) {
    hw_block *block = warp->block;
    HW_EACH_LANE (lane, lanes) {
        uint64_t fresh = warp->view.lanes[lane].bypassed & ~block->bypassed;
        block->bypassed |= fresh;
        for (; fresh; fresh &= fresh - 1)
            block->bypassers[__builtin_ctzll(fresh)] = &warp->view.lanes[lane];
    }
    warp->live &= ~lanes;
    block->advanced = true;
    if (warp->live || !--block->live_warps)
        return;
    for (int number = 0; number < (int)G_N_ELEMENTS(block->barriers); number++)
        release_if_complete(block, number);
}

static uint64_t lanes_at(const hw_warp *warp, uint64_t among, const hw_site *site) {
    uint64_t lanes = 0;
    for (uint32_t lane = 0, end = 64 - __builtin_clzll(among); lane < end; lane++)
        lanes |= (uint64_t)(warp->view.sites[lane] == site) << lane;
    return lanes & among;
}

// Sorts the lanes that have just run by what they now wait for.
static void settle(hw_warp *warp) {
    for (uint64_t rest = warp->view.active, same; rest; rest &= ~same) {
        const hw_site *site = warp->view.sites[__builtin_ctzll(rest)];
        same = lanes_at(warp, rest, site);
        if (site->kind == HW_WAIT_EXIT)
            retire(warp, same);
        else if (site->kind >= HW_WAIT_BARRIER)
            warp->at_barrier |= same;
        else
            warp->waiting |= same;
        warp->block->advanced |= site->kind >= HW_WAIT_BARRIER;
    }
    if (warp->at_barrier && warp->at_barrier == warp->live)
        arrive(warp);
}

// The lanes that can complete the same masked operation as `lane`, or 0 if some are missing.
static uint64_t masked_group(const hw_warp *warp, uint32_t lane) {
    const hw_warp_view *view = &warp->view;
    uint64_t mask = view->masks[lane], group = 0;
    HW_EACH_LANE (other, warp->waiting)
        if (view->masks[other] == mask &&
            (view->sites[other] == view->sites[lane] ||
             ((mask & BIT(other)) && view->sites[other]->kind == HW_WAIT_MASKED)))
            group |= BIT(other);
    return mask & warp->live & ~group ? 0 : group;
}

static uint64_t earliest_group(const hw_warp *warp, uint64_t candidates) {
    while (candidates) {
        const hw_site *earliest = NULL;
        uint64_t lanes = 0;
        for (uint64_t rest = candidates, same; rest; rest &= ~same) {
            const hw_site *site = warp->view.sites[__builtin_ctzll(rest)];
            same = lanes_at(warp, rest, site);
            if (!earliest || site->order < earliest->order)
                earliest = site, lanes = same;
        }
        if (earliest->kind != HW_WAIT_MASKED)
            return lanes;
        uint64_t group = masked_group(warp, __builtin_ctzll(lanes));
        if (group)
            return group;
        candidates &= ~(lanes & -lanes);
    }
    return 0;
}

// A round of a polling loop is idle if it changed neither memory nor the loop's variables.
// CUDA's lanes progress independently, so spinning ones make way; AMD's do not.
static bool parks_after_poll(hw_warp *warp, uint64_t group, const hw_site *site) {
    bool idle = true;
    HW_EACH_LANE (lane, group) {
        uint64_t state = warp->view.offered[lane] + (uintptr_t)site;
        idle &= state == warp->poll_states[lane];
        warp->poll_states[lane] = state;
    }
    warp->idle_polls = idle ? warp->idle_polls + 1 : 0;
    warp->steps_since_poll = 0;
    warp->block->polls++;
    return !warp->block->launch->module->lockstep &&
           (warp->idle_polls >= IDLE_POLLS_TO_PARK || ++warp->polls % POLLS_TO_PARK == 0);
}

static uint64_t choose_group(hw_warp *warp) {
    for (;;) {
        uint64_t group = earliest_group(warp, warp->waiting & ~warp->parked);
        if (!group && warp->parked) {
            // Each parked group in turn, or the earliest would starve the others.
            group = earliest_group(warp, warp->parked & ~warp->resumed);
            if (!group) {
                warp->resumed = 0;
                group = earliest_group(warp, warp->parked);
            }
            warp->parked &= ~group;
            warp->resumed |= group;
            return group;
        }
        const hw_site *site = group ? warp->view.sites[__builtin_ctzll(group)] : NULL;
        if (!site || site->kind != HW_WAIT_POLL) {
            warp->polls = group == warp->waiting ? 0 : warp->polls;
            warp->steps_since_poll++;
            return group;
        }
        if (!parks_after_poll(warp, group, site))
            return group;
        warp->parked |= group;
    }
}

static uint64_t flipped(uint64_t lanes, uint64_t flip) {
    uint64_t result = 0;
    HW_EACH_LANE (lane, lanes)
        result |= BIT(lane ^ flip);
    return result;
}

static bool is_asked_for(const hw_site *wait) {
    return wait->kind != HW_WAIT_STEP && wait->kind != HW_WAIT_POLL;
}

static hw_lane *release_group(hw_warp *warp) {
    bool is_fresh = warp->ready;
    uint64_t group = is_fresh ? warp->ready : warp->waiting ? choose_group(warp) : 0;
    if (!group)
        return NULL;
    hw_block *block = warp->block;
    const hw_module *module = block->launch->module;
    hw_warp_view *view = &warp->view;
    block->stepped = true;
    block->advanced |=
        warp->idle_polls < IDLE_POLLS_TO_PARK || warp->steps_since_poll > STEPS_TO_LEAVE_LOOP;
    warp->ready = 0;
    warp->waiting &= ~group;
    view->active = group;
    memcpy(view->values, view->offered, module->lanes * sizeof *view->values);
    view->flip = hw_seed ? hw_random(&block->random) % module->lanes : 0;
    view->pending = view->flip ? flipped(group, view->flip) : group;
    if (module->observed && (is_fresh || is_asked_for(view->sites[__builtin_ctzll(group)])))
        hw_races_note_meeting(warp, group);
    return hw_take_pending(view);
}

static void begin_round(hw_block *block) {
    block->turn = 0;
    block->stepped = block->advanced = false;
    block->stride = hw_seed ? hw_random_stride(&block->random, block->warp_count) : 1;
    block->current = hw_seed ? hw_random(&block->random) % block->warp_count : 0;
}

// False if the block should make way for others.
static bool end_round(hw_block *block) {
    if (!block->stepped && !block->advanced)
        hw_report_deadlock(block, false);
    block->idle_rounds = block->advanced ? 0 : block->idle_rounds + 1;
    block->progressed |= block->advanced;
    begin_round(block);
    return block->idle_rounds < IDLE_ROUNDS && (block->polls < POLLS_TO_PARK || !block->progressed);
}

static hw_lane *next_lane(hw_block *block) {
    while (block->live_warps && !block->launch->failure) {
        hw_lane *lane = block->steps_left ? release_group(&block->warps[block->current]) : NULL;
        if (lane) {
            block->steps_left--;
            return lane;
        }
        block->current += block->stride;
        block->current -= block->current >= block->warp_count ? block->warp_count : 0;
        block->steps_left = hw_seed ? 1u << hw_random(&block->random) % 6 : 1;
        if (++block->turn == block->warp_count && !end_round(block))
            break;
    }
    return block->home;
}

hw_lane *hw_emu_schedule(hw_lane *last) {
    hw_warp *warp = (hw_warp *)last->warp;
    settle(warp);
    return next_lane(warp->block);
}

static void run_thread(void) {
    static const hw_site end = {.kind = HW_WAIT_EXIT};
    hw_lane *lane = hw_emu_self;
    const hw_running *launch = hw_block_of(lane)->launch;
    launch->kernel->entry(launch->arguments, lane->index[0], lane->index[0] + 1);
    lane->warp->sites[lane->number] = &end;
    hw_switch(lane, lane->warp->pending ? hw_take_pending(lane->warp) : hw_emu_schedule(lane));
}

void hw_block_start(hw_block *block) {
    uint32_t threads = block->launch->threads, width = block->launch->module->lanes;
    for (uint32_t i = 0; i < threads; i++) {
        hw_lane_prepare(block, i, run_thread);
        block->lanes[i].bypassed = 0;
        block->lanes[i].state[HW_STATE_CLOCK] = 0;
    }
    for (uint32_t i = 0; i < block->warp_count; i++) {
        hw_warp *warp = &block->warps[i];
        warp->live = warp->ready = UINT64_MAX >> (64 - MIN(width, threads - i * width)) % 64;
        warp->waiting = warp->at_barrier = warp->parked = warp->resumed = 0;
        warp->polls = warp->idle_polls = warp->steps_since_poll = 0;
        warp->barrier = -1;
    }
    memset(block->barriers, 0, sizeof block->barriers);
    block->live_warps = block->warp_count;
    block->bypassed = 0;
    block->steps_left = 1;
    begin_round(block);
}

bool hw_block_run(hw_block *block) {
    block->idle_rounds = block->polls = 0;
    block->progressed = false;
    hw_switch(block->home, next_lane(block));
    return !block->live_warps || block->launch->failure;
}

void hw_report_deadlock(hw_block *block, bool spins) {
    for (hw_warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        uint64_t group = spins ? earliest_group(warp, warp->waiting) : warp->waiting;
        if (!group)
            continue;
        const hw_lane *lane = first_lane(warp, group);
        if (!spins)
            hw_fail(HW_STATUS_FAULT, site_of(lane), lane,
                    "deadlock: the mask 0x%08x names lanes that wait elsewhere",
                    (uint32_t)warp->view.masks[lane->number]);
        bool holds_back = block->launch->module->lockstep && (warp->waiting & ~group);
        hw_fail(HW_STATUS_FAULT, site_of(lane), lane, "deadlock: this loop waits for %s",
                holds_back ? "memory to change, and the other lanes of its wavefront wait for it"
                           : "memory that no running thread changes");
    }
    const hw_barrier *barrier = block->barriers;
    while (!barrier->warps)
        barrier++;
    hw_fail(HW_STATUS_FAULT, barrier->site, barrier->first,
            "deadlock: the threads that this barrier awaits wait at other barriers");
}
