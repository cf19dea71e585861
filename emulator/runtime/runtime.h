// The inside of the runtime library, which programs built for the emulator are linked with.
#ifndef HW_EMULATOR_RUNTIME_RUNTIME_H
#define HW_EMULATOR_RUNTIME_RUNTIME_H

#include "emulator/device/abi.h"
#include "emulator/runtime/client.h"
#include "emulator/runtime/graphs.h"

#include <glib.h>

#pragma GCC visibility push(hidden)

#define HW_GRANULE ((size_t)1 << HW_GRANULE_BITS)
#define HW_EACH_LANE(lane, lanes)                                                                  \
    for (uint64_t rest_ = (lanes), lane; rest_ && (lane = __builtin_ctzll(rest_), 1);              \
         rest_ &= rest_ - 1)

// memory.c

// What is known of HW_PAGE bytes of a region, counted from its start, while code is observed.
typedef struct {
    uint8_t *fresh; // see hw_shortcut
    uint32_t run;   // in which `use` holds
    uint8_t use;
    uint8_t summary; // of its tags; see tags.c
} hw_page;

enum { HW_PAGE_READ = 1, HW_PAGE_WRITTEN };

// Memory that kernels may touch.
typedef struct {
    char *base;
    size_t size;
    hw_memory_kind kind;
    bool freed;
    bool is_of_graph; // a node has allocated it, so it lasts from launch to launch
    int device;
    const char *name; // of a variable, mangled
    uint64_t serial;  // counts the program's allocations
    unsigned older;   // allocations of its size that were live when it was made
    // While code is observed:
    uint8_t *tags;
    hw_page *pages;
    void *history;       // for races.c
    uint64_t tracked_in; // the launch in which races.c sees all of its accesses
    uint32_t plain_in;   // a run in which it does, and has begun to
    uint32_t hoped_in;   // the run, or for shared memory the time of the barrier, after which not
    uint32_t written_in; // of shared memory: the time of the barrier after which it was
    uint64_t touched_in; // the launch whose record `touch` is
    struct hw_touch *touch;
    bool has_library_results; // some tags have HW_TAG_OF_LIBRARY
    double library_scale;     // the largest magnitude that the library stored on the way to them
} hw_region;

static inline bool hw_is_pinned(const hw_region *region) {
    return region->kind == HW_MEMORY_PINNED || region->kind == HW_MEMORY_REGISTERED;
}

extern uintptr_t *hw_ends;
extern hw_region **hw_owners; // by granule

// Zeroed memory that costs nothing until it is touched.
void *hw_map(size_t size);
// Address space in which regions can be placed; NULL if there is none left.
char *hw_reserve(size_t size);
// Makes the first pages at `address` fault.
void hw_guard_page(void *address);
hw_region *hw_region_new(size_t size, hw_memory_kind kind);
// Makes a region that starts on a granule of reserved space known, or unknown again.
void hw_region_place(hw_region *region);
void hw_region_remove(hw_region *region);
// A region for memory that lies elsewhere; it stays valid after hw_region_free.
hw_region *hw_region_adopt(void *base, size_t size, hw_memory_kind kind, const char *name);
void hw_region_free(hw_region *region);
// The region that holds all of a range, or NULL.
hw_region *hw_region_holding(const void *address, size_t size);
// The same, quickly.
static inline hw_region *hw_region_for(const void *address, size_t size) {
    hw_region *owner = hw_owners[HW_GRANULE_OF(address)];
    uintptr_t end = hw_ends[HW_GRANULE_OF(address)], start = (uintptr_t)address;
    return start < end && size <= end - start ? owner : hw_region_holding(address, size);
}
// The region, perhaps freed, that a stray address most likely was meant for, or NULL.
hw_region *hw_region_near(const void *address);

bool hw_is_in_arena(const void *address);
// The caller frees the list, and not its regions.
GList *hw_allocations(void);
// The bit of hw_work.uses for the memory at `address`.
uint64_t hw_use_of(const void *address);
// Frees at once.
hw_status hw_memory_release(void *address, bool on_host);

// Lets this thread touch device memory, to the end of the block.
#define HW_ON_DEVICE __attribute__((cleanup(hw_close_device))) int device_was = hw_open_device()
int hw_open_device(void);
void hw_close_device(const int *before);

// streams.c

// Whether this thread works while the host may be running.
extern __thread bool hw_works_aside;

// Of a launch whose threads all spin.
typedef struct {
    bool is_counted;
    unsigned naps;
    uint64_t changes;
} hw_stall;

// Lets other streams and the host run for a moment. False if nothing can come to help any more.
bool hw_wait_for_help(hw_stall *stall);
void hw_end_stall(hw_stall *stall);
// The position of the earliest work that is to be shown to `verify`, or UINT64_MAX.
uint64_t hw_oldest_waiting(void);

// modules.c

typedef struct {
    const hw_kernel *kernel;
    const hw_module *module;
    hw_kernel_limits limits;
} hw_function;

hw_function *hw_function_of(const void *stub);

// devices.c

// Ends the program if the current device cannot use the memory.
void hw_check_reach(const hw_function *function, const void *address);

// launch.c and schedule.c

typedef struct hw_block hw_block;

typedef struct {
    hw_warp_view view;
    hw_block *block;
    uint64_t live, waiting, at_barrier;
    uint64_t ready;   // just started or past a barrier
    uint64_t parked;  // spinning, and passed over while other lanes can run
    uint64_t resumed; // parked lanes that have had their turn
    uint32_t polls, idle_polls, steps_since_poll;
    int barrier; // the one at which the whole warp has arrived, or -1
    uint64_t poll_states[HW_MAX_LANES];
    // When all live lanes, and when each two, last went on together.
    uint32_t all_met, met[HW_MAX_LANES][HW_MAX_LANES];
} hw_warp;

typedef struct {
    uint32_t warps, threads; // arrived, and awaited (0 for all)
    uint64_t sum;
    const hw_lane *first;
    const hw_site *site;
} hw_barrier;

typedef struct {
    const hw_kernel *kernel;
    const hw_module *module;
    hw_launch_shape shape;
    void **arguments;
    hw_workspace *workspace;
    size_t static_shared;
    uint32_t threads; // in a block
    uint64_t blocks, serial;
    uint32_t started_at;
    int most_resident;
    // Changed by the workers:
    uint64_t next_block, epoch, stalled_epoch;
    int resident, workers, stalled;
    hw_status failure;
    hw_stall stall;
    // If it is observed:
    uint32_t run;      // counts the starts of all launches
    uint32_t patience; // for more starts; with none left it takes no shortcut that could need one
    bool is_unchecked; // its races and its reads are of no interest
    bool must_restart;
    uint64_t position;
    uint32_t traits;
    GHashTable *touches; // a region to its hw_touch
    GVariantBuilder *races;
    GArray *printed; // see print.c
    double largest_stored, seconds;
} hw_running;

struct hw_block {
    hw_block_view view;
    const hw_running *launch;
    uint64_t number, random;
    hw_lane *home; // the worker that runs it
    hw_region *stacks;
    hw_region *shared; // by slot
    uint32_t warp_count, live_warps;
    // The round in which each warp gets a turn.
    uint32_t turn, stride, current, steps_left, idle_rounds, polls;
    bool stepped, advanced, progressed;
    uint64_t bypassed;
    const hw_lane *bypassers[64];
    hw_barrier barriers[16];
    uint32_t first_thread; // of the grid
    uint32_t barrier_at, acquired_at;
    // For each barrier, and each warp: until when each warp's accesses are known to come before it.
    uint32_t before_barrier[16][HW_THREADS_PER_BLOCK / 32];
    uint32_t before_warp[HW_THREADS_PER_BLOCK / 32][HW_THREADS_PER_BLOCK / 32];
    hw_lane lanes[HW_THREADS_PER_BLOCK];
    hw_warp warps[HW_THREADS_PER_BLOCK / 32];
};

extern uint64_t hw_seed;
extern __thread hw_running *hw_current; // NULL between launches
extern hw_running *hw_latest;           // of any thread

// Runs a launch on this thread, perhaps one that has ended before.
void hw_run_observed(hw_running *launch);

static inline hw_block *hw_block_of(const hw_lane *lane) {
    return (hw_block *)lane->block;
}

uint64_t hw_random(uint64_t *state);
// A step that visits each of `count` things once when taken modulo `count`.
uint32_t hw_random_stride(uint64_t *state, uint32_t count);

// A block with its shared memory laid out for a launch; back to the pool with hw_block_release.
hw_block *hw_block_acquire(const hw_running *launch, hw_lane *home);
void hw_block_release(hw_block *block);
void hw_block_assign(hw_block *block, uint64_t number);
// Makes a lane start in `function`, which must not return, when it is switched to.
void hw_lane_prepare(hw_block *block, uint32_t index, void (*function)(void));
// Puts all threads of an assigned block at their start.
void hw_block_start(hw_block *block);
// Runs a block until it has finished (true), or has spun for a while.
bool hw_block_run(hw_block *block);
// Runs an assigned block of a kernel that needs no stack for each thread.
void hw_run_in_loops(hw_block *block);
_Noreturn void hw_report_two_barriers(const hw_lane *lane, const hw_site *site,
                                      const hw_lane *other, const hw_site *others);
_Noreturn void hw_report_bypass(const hw_lane *lane, const hw_site *barrier);
_Noreturn void hw_report_deadlock(hw_block *block, bool spins);
// Leaves the running kernel for good.
_Noreturn void hw_abandon(hw_status failure);
void hw_clear_lasting_error(void);

// report.c

char *hw_describe_region(const hw_region *region);
// "block (1,0,0), thread (2,0,0)".
char *hw_describe_thread(const uint32_t block[3], const uint32_t thread[3]);
// Ends the program with "file:line: error: TEXT", then the kernel, block and thread of `lane`.
_Noreturn void hw_fail(int status, const hw_site *site, const hw_lane *lane, const char *format,
                       ...) G_GNUC_PRINTF(4, 5);
void hw_catch_crashes(void);

// print.c

void hw_flush_printed(void);
// What a launch that is compared has printed, thread by thread.
GString *hw_take_printed(hw_running *launch);

// tags.c

extern bool hw_observing;

static inline size_t hw_bytes_in_page(const hw_region *region, size_t page) {
    return MIN(HW_PAGE, region->size - page * HW_PAGE);
}

void hw_make_tags(hw_region *region);

// For reading.
static inline uint8_t *hw_tags_of_region(hw_region *region) {
    if (G_UNLIKELY(!region->tags))
        hw_make_tags(region);
    return region->tags;
}

uint8_t *hw_tags_to_change(hw_region *region, size_t offset, size_t size);
void hw_fill_tags(uint8_t *tags, size_t size, hw_type type);
void hw_set_tags(void *address, size_t size, hw_type type);
void hw_pass_on_library_results(hw_region *copy, const hw_region *original);
void hw_copy_tags(void *to, const void *from, size_t size);
void hw_credit_library(void *address, size_t size);
// Gives a page those of `fresh` that are not HW_UNTOUCHED.
void hw_merge_tags(hw_region *region, size_t page, const uint8_t *fresh);
bool hw_has_unwritten(const uint8_t *tags, size_t size);
bool hw_page_has_unwritten(hw_region *region, size_t page);
// Whether a page holds nothing but values of one type, and which.
bool hw_page_has_type(hw_region *region, size_t page, hw_type *type);
hw_digest hw_digest_of(hw_region *region, size_t offset, size_t size);
void hw_forget_observations(hw_region *region);

// shortcuts.c

extern hw_shortcut *hw_shortcuts;

void hw_begin_shortcuts(hw_running *launch);
// Completes the tags, and the records of what was written.
void hw_end_shortcuts(void);
// These return false if races.c must see the access.
bool hw_read_briefly(hw_region *region, size_t offset, size_t size);
bool hw_write_briefly(hw_region *region, size_t offset, size_t size, const uint8_t *tags);
// From now on races.c sees all accesses to the region.
void hw_track(hw_region *region);
// Lets the code read a page without a call for the rest of the run.
void hw_open_for_reading(hw_region *region, size_t page);
// Call before a kernel does what cannot be undone. It may start the launch again.
void hw_commit(void);
// The same outside a kernel's thread, where it returns true if the launch is to start again.
bool hw_commit_launch(hw_running *launch);
void hw_note_barrier(hw_block *block);

// races.c

extern uint32_t hw_now; // advances whenever threads synchronize

void hw_races_begin_launch(hw_running *launch);
void hw_races_note_meeting(hw_warp *warp, uint64_t lanes);
// For a barrier at which only some warps wait.
void hw_races_note_arrival(hw_warp *warp, int barrier);
void hw_races_note_passing(hw_warp *warp, int barrier);
void hw_races_check(hw_site *site, hw_region *region, size_t offset, size_t size);
size_t hw_history_size(const hw_region *region);

// touches.c

// What a launch that is compared or observed has done with a region.
typedef struct hw_touch {
    hw_region *region;
    char *label; // if it is an argument
    size_t written_from, written_to;
    bool reads_unwritten;
    uint64_t fingerprint; // before a launch that is not observed
} hw_touch;

void hw_begin_touches(hw_running *launch);
void hw_end_touches(hw_running *launch);
hw_touch *hw_new_touch(hw_region *region);

static inline hw_touch *hw_touch_of(hw_region *region) {
    return region->touched_in == hw_current->serial ? region->touch : hw_new_touch(region);
}

static inline void hw_widen(hw_touch *touch, size_t offset, size_t size) {
    touch->written_from = MIN(touch->written_from, offset);
    touch->written_to = MAX(touch->written_to, offset + size);
}

// Before a launch first changes a page.
void hw_save_page(hw_region *region, size_t page);
// Puts back all pages that the latest launch has saved.
void hw_undo(void);
bool hw_is_compared(const hw_region *region);
// Names a region the same way in an original and in its port.
const char *hw_race_place(hw_region *region);
void hw_note_race(hw_region *region, const char *description);

// checkpoint.c

// Both are 0 unless the program is compared.
uint64_t hw_position_of_launch(void);
uint64_t hw_position_of_copy(bool is_asynchronous);
void hw_checkpoint_launch(hw_running *launch);
void hw_checkpoint_copy(uint64_t at, const void *from, size_t size);
// Shows what libraries have written to memory that the host reads without a copy.
void hw_checkpoint_unseen(void);
void hw_checkpoint_stop(const char *reason);
void hw_note_library_call(void);
// A library has written to memory without a launch.
void hw_note_library_write(const void *address);

// requests.c

typedef struct {
    hw_region *region;
    size_t start, size;
} hw_shown;

// Answers requests about `parts`, of hw_shown. `launch` is NULL for a copy.
void hw_serve(const GArray *parts, hw_running *launch);

extern bool hw_is_trial;
extern uint8_t hw_poison;

// blur.c

void hw_blur_results_of_libraries(hw_region *region);

#pragma GCC visibility pop

#endif
