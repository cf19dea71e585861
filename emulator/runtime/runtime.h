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
    void *history;       // for races.c
    uint64_t touched_in; // the launch whose record `touch` is
    struct hw_touch *touch;
    bool has_library_results; // some tags have HW_TAG_OF_LIBRARY
    double library_scale;     // the largest magnitude that the library stored on the way to them
} hw_region;

static inline bool hw_is_pinned(const hw_region *region) {
    return region->kind == HW_MEMORY_PINNED || region->kind == HW_MEMORY_REGISTERED;
}

extern uintptr_t *hw_ends;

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
    // For `verify`:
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
    uint32_t started_at, barrier_at, acquired_at;
    hw_lane lanes[HW_THREADS_PER_BLOCK];
    hw_warp warps[HW_THREADS_PER_BLOCK / 32];
};

extern uint64_t hw_seed;
extern __thread hw_running *hw_current; // NULL between launches
extern hw_running *hw_latest;           // of any thread

// Runs a launch that has ended once more, on this thread.
void hw_run_again(hw_running *launch);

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
void hw_run_in_phases(hw_block *block, void (*run_all_threads)(hw_block *));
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

// observe.c, races.c and checkpoint.c

extern bool hw_observing;
extern uint32_t hw_now; // advances whenever threads synchronize

void hw_set_tags(void *address, size_t size, hw_type type);
void hw_copy_tags(void *to, const void *from, size_t size);
void hw_credit_library(void *address, size_t size);
uint8_t *hw_tags_of_region(hw_region *region);
void hw_forget_observations(hw_region *region);

void hw_races_begin_launch(hw_running *launch);
void hw_races_note_meeting(hw_warp *warp, uint64_t lanes);
void hw_races_check(hw_site *site, hw_region *region, size_t offset, size_t size);
size_t hw_history_size(const hw_region *region);

// touches.c

// What a launch that is compared has done with a region.
typedef struct hw_touch {
    hw_region *region;
    char *label; // if it is an argument
    size_t written_from, written_to;
    bool reads_unwritten;
    uint64_t fingerprint;   // before a launch that is not observed
    uint8_t *saved, *dirty; // its bytes and tags before the launch, and the pages that those hold
} hw_touch;

void hw_begin_touches(hw_running *launch);
void hw_end_touches(hw_running *launch);
hw_touch *hw_touch_of(hw_region *region);
// Before the bytes and their tags change.
void hw_note_written(hw_region *region, size_t offset, size_t size);
void hw_undo(const hw_touch *touch);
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
