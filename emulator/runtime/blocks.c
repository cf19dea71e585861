// The memory of a running block: its threads' stacks and its shared variables.
#include "emulator/runtime/runtime.h"

#include <string.h>

// CUDA allows a thread 512 KiB. The odd part spreads the stacks' tops over the cache's sets.
#define STACK_BYTES (((size_t)576 << 10) + 4096 + 320)

static GMutex lock;
static GSList *pool;

static hw_block *new_block(void) {
    hw_block *block = hw_map(sizeof *block);
    block->shared = hw_map(HW_SHARED_SLOTS * sizeof *block->shared);
    block->stacks = hw_region_new((HW_THREADS_PER_BLOCK + 1) * STACK_BYTES, HW_MEMORY_STACK);
    block->view.window = hw_reserve(HW_SHARED_SLOTS * HW_GRANULE);
    block->view.ends = hw_ends;
    if (!block->stacks || !block->view.window)
        hw_fail(HW_STATUS_FAULT, NULL, NULL, "no address space is left for another block");
    hw_guard_page(block->stacks->base);
    return block;
}

static void place_shared(hw_block *block, const char *name, uint64_t slot, size_t size) {
    hw_region *region = &block->shared[slot];
    if (region->size != size)
        hw_forget_observations(region);
    region->base = block->view.window + slot * HW_GRANULE;
    region->size = size;
    region->kind = HW_MEMORY_SHARED;
    region->name = name;
    hw_region_place(region);
    memset(region->base, hw_poison, size);
}

static void lay_out_threads(hw_block *block) {
    const hw_running *launch = block->launch;
    const uint32_t *size = launch->shape.block;
    uint32_t width = launch->module->lanes, count = launch->kernel->waits ? launch->threads : 1;
    block->warp_count = (count + width - 1) / width;
    for (uint32_t i = 0; i < count; i++) {
        hw_warp *warp = &block->warps[i / width];
        block->lanes[i] = (hw_lane){
            .warp = &warp->view,
            .block = &block->view,
            .index = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]},
            .number = i % width,
            .row = i - i % size[0],
        };
        warp->view.lanes = &block->lanes[i - i % width];
        warp->block = block;
    }
    // A kernel that runs in phases uses only the first stack.
    hw_lane *lane = block->lanes;
    lane->phases = (uint8_t *)block->stacks->base + 2 * STACK_BYTES;
    lane->frames = (char *)lane->phases + HW_THREADS_PER_BLOCK;
    lane->uniform[0] = lane->frames + launch->threads * launch->kernel->frame_bytes;
    lane->uniform[1] = lane->uniform[0] + launch->kernel->uniform_bytes;
}

hw_block *hw_block_acquire(const hw_running *launch, hw_lane *home) {
    g_mutex_lock(&lock);
    hw_block *block = pool ? pool->data : NULL;
    pool = g_slist_delete_link(pool, pool);
    g_mutex_unlock(&lock);
    block = block ? block : new_block();
    block->launch = launch;
    block->home = home;
    memcpy(block->view.size, launch->shape.block, sizeof block->view.size);
    memcpy(block->view.grid, launch->shape.grid, sizeof block->view.grid);
    block->view.dynamic_shared = launch->shape.dynamic_shared;
    block->view.static_shared = launch->static_shared;
    block->view.cooperative = launch->shape.cooperative;
    block->view.workspace = launch->workspace;
    block->view.shortcuts = hw_shortcuts;
    place_shared(block, NULL, HW_DYNAMIC_SHARED_SLOT, launch->shape.dynamic_shared);
    place_shared(block, "reserved by CUDA", HW_RESERVED_SHARED_SLOT, HW_RESERVED_SHARED_BYTES);
    for (uint64_t i = 0; i < launch->kernel->shared_count; i++) {
        const hw_shared_variable *variable = &launch->kernel->shared[i];
        place_shared(block, variable->name, variable->slot, variable->size);
    }
    memset(block->shared[HW_RESERVED_SHARED_SLOT].base, 0, HW_RESERVED_SHARED_BYTES);
    lay_out_threads(block);
    return block;
}

void hw_block_release(hw_block *block) {
    const hw_kernel *kernel = block->launch->kernel;
    if (block->launch->module->observed)
        hw_note_barrier(block);
    for (uint64_t i = 0; i < kernel->shared_count; i++)
        hw_region_remove(&block->shared[kernel->shared[i].slot]);
    g_mutex_lock(&lock);
    pool = g_slist_prepend(pool, block);
    g_mutex_unlock(&lock);
}

// What an earlier block left behind would depend on the schedule.
static void wipe(hw_region *region) {
    memset(region->base, hw_poison, region->size);
    hw_set_tags(region->base, region->size, HW_TYPE_UNWRITTEN);
}

void hw_block_assign(hw_block *block, uint64_t number) {
    const uint32_t *grid = block->view.grid;
    block->number = number;
    block->view.index[0] = number < grid[0] ? number : number % grid[0];
    block->view.index[1] = number < grid[0] ? 0 : number / grid[0] % grid[1];
    block->view.index[2] = number < grid[0] ? 0 : number / grid[0] / grid[1];
    block->random = hw_seed * UINT64_C(0x100000001b3) + number;
    if (!block->launch->module->observed)
        return;
    hw_note_barrier(block);
    block->acquired_at = hw_now;
    block->first_thread = number * block->launch->threads;
    wipe(&block->shared[HW_DYNAMIC_SHARED_SLOT]);
    for (uint64_t i = 0; i < block->launch->kernel->shared_count; i++)
        wipe(&block->shared[block->launch->kernel->shared[i].slot]);
}

void hw_lane_prepare(hw_block *block, uint32_t index, void (*function)(void)) {
    // As after a call: the top is 8 bytes below a multiple of 16, and holds no return address.
    void **top = (void **)(block->stacks->base + (index + 2) * STACK_BYTES) - 1;
    *top = NULL;
    block->lanes[index].fiber = (hw_fiber){.stack = top, .resume = (void *)function};
}
