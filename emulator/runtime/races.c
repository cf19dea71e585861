// Finds accesses by two threads to one place, one of them a write, that nothing puts in order.
// Order comes from the end of a launch, a barrier, an operation in which both lanes took part, or
// a fence in one block followed by a watching read in the other. The last is judged by block, and
// so errs towards silence.
#include "emulator/runtime/races.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FENCE_SLOTS = 1 << 20, MAX_REPORTS = 20 };

uint32_t hw_now = 1;

static GPtrArray *sites;    // by hw_site.id
static uint32_t *fenced_at; // by block
static GHashTable *reported;
static unsigned race_count;

size_t hw_history_size(const hw_region *region) {
    return (region->size / HW_WORD + 1) * sizeof(hw_word_history);
}

// Times are compared by their distance, so the clock may wrap.
static bool is_before(uint32_t time, uint32_t other) {
    return (int32_t)(time - other) < 0;
}

void hw_races_begin_launch(hw_running *launch) {
    if (!sites) {
        sites = g_ptr_array_new();
        g_ptr_array_add(sites, NULL);
        fenced_at = hw_map(FENCE_SLOTS * sizeof *fenced_at);
        reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    }
    launch->started_at = ++hw_now;
}

void hw_races_note_meeting(hw_warp *warp, uint64_t lanes) {
    hw_now++;
    if (lanes == warp->live) {
        warp->all_met = hw_now;
        return;
    }
    HW_EACH_LANE (lane, lanes)
        for (uint64_t others = lanes; others; others &= others - 1)
            warp->met[lane][__builtin_ctzll(others)] = hw_now;
}

static void learn(uint32_t *times, const uint32_t *others, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        times[i] = hw_now - others[i] < hw_now - times[i] ? others[i] : times[i];
}

void hw_races_note_arrival(hw_warp *warp, int barrier) {
    hw_block *block = warp->block;
    uint32_t *own = block->before_warp[warp - block->warps];
    own[warp - block->warps] = ++hw_now;
    learn(block->before_barrier[barrier], own, block->warp_count);
}

void hw_races_note_passing(hw_warp *warp, int barrier) {
    hw_block *block = warp->block;
    learn(block->before_warp[warp - block->warps], block->before_barrier[barrier],
          block->warp_count);
}

void hw_emu_observe_fence(void) {
    fenced_at[hw_block_of(hw_emu_self)->number % FENCE_SLOTS] = ++hw_now;
}

// Whether an event at `time` came after `earlier`; stale times are from before the launch.
static bool follows(uint32_t time, const hw_access *earlier) {
    return is_before(earlier->time, time) && !is_before(hw_now, time);
}

static bool is_ordered(const hw_access *earlier, const hw_block *block, uint32_t thread) {
    uint32_t threads = block->launch->threads, width = block->launch->module->lanes;
    uint32_t first = (uint32_t)block->number * threads, other = earlier->thread - first;
    if (other < threads && follows(block->barrier_at, earlier))
        return true;
    if (other < threads &&
        follows(block->before_warp[(thread - first) / width][other / width], earlier))
        return true;
    if (other < threads && block->launch->kernel->waits &&
        other / width == (thread - first) / width) {
        const hw_warp *warp = &block->warps[other / width];
        if (follows(warp->all_met, earlier) ||
            follows(warp->met[hw_emu_self->number][other % width], earlier))
            return true;
    }
    return follows(fenced_at[earlier->thread / threads % FENCE_SLOTS], earlier) &&
           follows(block->acquired_at, earlier);
}

// Atomics do not race with each other, nor with the plain read that starts a compare-and-swap
// loop. One whose result is unused is no such loop's, and in shared memory its reader must wait.
// Volatile accesses are how programs signal through global memory, and within a warp.
static bool may_conflict(uint32_t a, uint32_t b, const hw_region *region, bool in_one_warp) {
    uint32_t strong = HW_ACCESS_ATOMIC | HW_ACCESS_VOLATILE;
    if ((a & strong) && (b & strong))
        return !((a | b) & (HW_ACCESS_ATOMIC | HW_ACCESS_POLLS)) &&
               region->kind == HW_MEMORY_SHARED && !in_one_warp;
    uint32_t plain = a & strong ? b : a, other = a & strong ? a : b;
    return (plain & HW_ACCESS_WRITE) || !(other & HW_ACCESS_ATOMIC) ||
           (region->kind == HW_MEMORY_SHARED && !(other & HW_ACCESS_WATCHES));
}

static char *describe_access(const hw_site *site, uint32_t thread) {
    const hw_launch_shape *shape = &hw_current->shape;
    uint32_t b = thread / hw_current->threads, t = thread % hw_current->threads;
    uint32_t block[] = {b % shape->grid[0], b / shape->grid[0] % shape->grid[1],
                        b / shape->grid[0] / shape->grid[1]};
    uint32_t index[] = {t % shape->block[0], t / shape->block[0] % shape->block[1],
                        t / shape->block[0] / shape->block[1]};
    g_autofree char *who = hw_describe_thread(block, index);
    return g_strdup_printf("%s at %s:%u by %s", site->kind & HW_ACCESS_WRITE ? "write" : "read",
                           site->file, site->line, who);
}

static void report(const hw_access *earlier, const hw_access *later, hw_region *region,
                   size_t offset) {
    const hw_site *first = sites->pdata[earlier->site], *second = sites->pdata[later->site];
    static const void *last[3];
    hw_current->traits |= HW_MAY_VARY;
    const void *now[] = {first, second, region};
    if (memcmp(last, now, sizeof now) == 0)
        return;
    memcpy(last, now, sizeof now);
    char *key = g_strdup_printf("%p %u %u %s", (void *)hw_current->kernel,
                                MIN(first->line, second->line), MAX(first->line, second->line),
                                hw_channel() < 0 ? "" : hw_race_place(region));
    if (!g_hash_table_add(reported, key))
        return;
    g_autofree char *kernel = hw_readable_name(hw_current->kernel->name);
    g_autofree char *place = hw_describe_region(region);
    g_autofree char *one = describe_access(first, earlier->thread);
    g_autofree char *two = describe_access(second, later->thread);
    g_autofree char *text = g_strdup_printf("race in kernel %s, at byte %zu of %s\n  %s\n  %s",
                                            kernel, offset, place, one, two);
    if (hw_channel() >= 0)
        hw_note_race(region, text);
    else if (++race_count <= MAX_REPORTS)
        fprintf(stderr, "%s:%u: error: %s\n", second->file, second->line, text);
}

static __attribute__((noinline)) void compare_closely(const hw_access *earlier, hw_access later,
                                                      hw_region *region, size_t offset) {
    const hw_block *block = hw_block_of(hw_emu_self);
    if (!(earlier->bytes & later.bytes) || is_ordered(earlier, block, later.thread))
        return;
    const hw_site *first = sites->pdata[earlier->site], *second = sites->pdata[later.site];
    uint32_t start = block->number * block->launch->threads, width = block->launch->module->lanes;
    if (may_conflict(first->kind, second->kind, region,
                     (earlier->thread - start) / width == (later.thread - start) / width))
        report(earlier, &later, region, offset);
}

static __attribute__((noinline)) void prepare(hw_site *site, hw_region *region) {
    if (!site->id) {
        site->id = sites->len;
        g_ptr_array_add(sites, site);
    }
    if (!region->history) {
        region->history = hw_map(hw_history_size(region));
        madvise(region->history, hw_history_size(region), MADV_HUGEPAGE);
    }
}

void hw_races_check(hw_site *site, hw_region *region, size_t offset, size_t size) {
    if (G_UNLIKELY(!site->id || !region->history))
        prepare(site, region);
    uint32_t since = hw_start_of_races(region);
    hw_access now = hw_access_now(site);
#define COMPARE(earlier)                                                                           \
    if (hw_may_race(&(earlier), &now, since))                                                      \
    compare_closely(&(earlier), now, region, at)
    for (size_t at = offset, end = offset + size; at < end; at = (at / HW_WORD + 1) * HW_WORD) {
        hw_word_history *word = (hw_word_history *)region->history + at / HW_WORD;
        now.bytes = ((1u << MIN(end - at, HW_WORD)) - 1) << at % HW_WORD;
        COMPARE(word->write);
        if (site->kind & HW_ACCESS_WRITE) {
            COMPARE(word->reads[0]);
            COMPARE(word->reads[1]);
            word->write = now;
        } else {
            hw_add_read(word, now);
        }
    }
}

__attribute__((destructor)) static void fail_if_raced(void) {
    if (!race_count)
        return;
    fprintf(stderr, "hipwright: %u race%s found\n", race_count, race_count == 1 ? "" : "s");
    fflush(NULL);
    _exit(HW_STATUS_RACE);
}
