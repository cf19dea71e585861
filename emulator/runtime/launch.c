// Hands the blocks of a launch to workers. A worker keeps to one block until it ends or spins;
// then it starts another beside it, as long as the device has room for more.
#include "emulator/runtime/runtime.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <xmmintrin.h>

enum {
    ARGUMENT_BYTES = 64 << 10,
    THREADS_WORTH_HELP = 1024,
    THREADS_TO_CLAIM = 4096,
    SHUFFLED_BLOCKS = HW_MULTIPROCESSORS, // always fit at once, so any order of them is legal
};

_Static_assert(HW_MULTIPROCESSORS == HW_PROCESSORS, "host and device must agree");

__thread hw_lane *hw_emu_self;
uint64_t hw_seed;
__thread hw_running *hw_current;
hw_running *hw_latest;

static GMutex device; // held by a launch that is observed, unless it stalls
static GMutex lock;   // for the next three, and for a launch's counts of workers
static GCond has_work, has_finished;
static hw_running *open_launch;
static hw_status lasting_error;

uint64_t hw_random(uint64_t *state) {
    return hw_mixed(*state += UINT64_C(0x9e3779b97f4a7c15));
}

static uint32_t common_divisor(uint32_t a, uint32_t b) {
    return b ? common_divisor(b, a % b) : a;
}

uint32_t hw_random_stride(uint64_t *state, uint32_t count) {
    uint32_t stride;
    do
        stride = hw_random(state) % count + 1;
    while (common_divisor(stride, count) != 1);
    return stride;
}

static uint64_t block_in_turn(const hw_running *launch, uint64_t turn) {
    if (!hw_seed)
        return turn;
    uint64_t first = turn - turn % SHUFFLED_BLOCKS, state = hw_seed ^ first << 16;
    uint64_t count = MIN(SHUFFLED_BLOCKS, launch->blocks - first);
    // Odd seeds reverse the order, so that the first seed tried already differs from the default.
    uint64_t place =
        hw_seed % 2 ? count - 1 - (turn - first) : turn - first + hw_random(&state) % count;
    return first + place % count;
}

// Runs on the block's first stack, where a kernel's local variables are known to the device.
static void run_plain_blocks(void) {
    hw_block *block = hw_block_of(hw_emu_self);
    hw_running *launch = hw_current;
    uint64_t share = CLAMP(launch->blocks / 256, 1, MAX(THREADS_TO_CLAIM / launch->threads, 1));
    while (!launch->failure) {
        uint64_t first = __atomic_fetch_add(&launch->next_block, share, __ATOMIC_RELAXED);
        if (first >= launch->blocks)
            break;
        for (uint64_t turn = first; turn < MIN(first + share, launch->blocks); turn++) {
            hw_block_assign(block, block_in_turn(launch, turn));
            hw_run_in_loops(block);
        }
    }
    hw_switch(hw_emu_self, block->home);
}

static void work_plainly(hw_running *launch, hw_lane *home) {
    hw_block *block = hw_block_acquire(launch, home);
    hw_lane_prepare(block, 0, run_plain_blocks);
    hw_switch(home, &block->lanes[0]);
    hw_block_release(block);
}

static bool start_next(hw_running *launch, hw_block *block) {
    uint64_t turn = __atomic_fetch_add(&launch->next_block, 1, __ATOMIC_RELAXED);
    if (turn >= launch->blocks || launch->failure)
        return false;
    hw_block_assign(block, block_in_turn(launch, turn));
    hw_block_start(block);
    return true;
}

static void evict(hw_running *launch, hw_block *block) {
    hw_block_release(block);
    g_atomic_int_add(&launch->resident, -1);
}

static bool admit(hw_running *launch, hw_lane *home, GPtrArray *resident) {
    if (__atomic_load_n(&launch->next_block, __ATOMIC_RELAXED) >= launch->blocks)
        return false;
    if (g_atomic_int_add(&launch->resident, 1) >= launch->most_resident) {
        g_atomic_int_add(&launch->resident, -1);
        return false;
    }
    hw_block *block = hw_block_acquire(launch, home);
    if (!start_next(launch, block)) {
        evict(launch, block);
        return false;
    }
    g_ptr_array_add(resident, block);
    return true;
}

// Gives each block a turn. `spun` tells whether all of them made way instead of finishing.
static bool run_resident(hw_running *launch, GPtrArray *resident, bool *spun) {
    bool progressed = false;
    *spun = true;
    for (guint i = 0; i < resident->len;) {
        hw_block *block = resident->pdata[i];
        bool finished = hw_block_run(block);
        progressed |= finished || block->progressed;
        *spun &= !finished;
        if (finished && (resident->len > 1 || !start_next(launch, block)))
            evict(launch, g_ptr_array_steal_index(resident, i));
        else
            i++;
    }
    return progressed;
}

static void wait_for_help(hw_running *launch, hw_block *witness) {
    if (hw_is_trial)
        hw_report_deadlock(witness, true);
    if (hw_commit_launch(launch))
        return;
    launch->traits &= ~HW_CAN_REPEAT;
    if (launch->module->observed) {
        hw_end_shortcuts();
        g_mutex_unlock(&device);
    }
    if (!hw_wait_for_help(&launch->stall))
        hw_report_deadlock(witness, true);
    if (launch->module->observed) {
        g_mutex_lock(&device);
        hw_begin_shortcuts(launch);
    }
    __atomic_fetch_add(&launch->epoch, 1, __ATOMIC_SEQ_CST);
}

// A launch stalls once every worker has found its blocks idle with no progress anywhere between.
static void stall(hw_running *launch, uint64_t epoch, uint64_t *counted_in, hw_block *witness) {
    bool is_last = false;
    g_mutex_lock(&lock);
    if (epoch == __atomic_load_n(&launch->epoch, __ATOMIC_SEQ_CST) && *counted_in != epoch) {
        launch->stalled = launch->stalled_epoch == epoch ? launch->stalled + 1 : 1;
        launch->stalled_epoch = *counted_in = epoch;
        is_last = launch->stalled == launch->workers;
    }
    g_mutex_unlock(&lock);
    if (is_last)
        wait_for_help(launch, witness);
    else
        g_thread_yield();
}

static void note_progress(hw_running *launch) {
    __atomic_fetch_add(&launch->epoch, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&launch->stall.is_counted, __ATOMIC_RELAXED))
        hw_end_stall(&launch->stall);
}

static void work_with_waits(hw_running *launch, hw_lane *home) {
    g_autoptr(GPtrArray) resident = g_ptr_array_new();
    uint64_t counted_in = 0;
    for (bool spun = true;;) {
        uint64_t epoch = __atomic_load_n(&launch->epoch, __ATOMIC_SEQ_CST);
        bool admitted = (spun || !resident->len) && admit(launch, home, resident);
        if (!resident->len)
            return;
        if (run_resident(launch, resident, &spun) || admitted)
            note_progress(launch);
        else
            stall(launch, epoch, &counted_in, resident->pdata[0]);
    }
}

// The caller has counted this thread among the launch's workers.
static void work(hw_running *launch) {
    enum { IEEE_DEFAULTS = 0x1f80 };
    hw_lane home = {0};
    unsigned host_control = _mm_getcsr();
    _mm_setcsr(IEEE_DEFAULTS);
    hw_catch_crashes();
    HW_ON_DEVICE;
    hw_current = launch;
    (launch->kernel->waits ? work_with_waits : work_plainly)(launch, &home);
    hw_emu_self = NULL;
    _mm_setcsr(host_control);
    g_mutex_lock(&lock);
    __atomic_fetch_add(&launch->epoch, 1, __ATOMIC_SEQ_CST);
    if (--launch->workers == 0)
        g_cond_broadcast(&has_finished);
    g_mutex_unlock(&lock);
}

static void *help(G_GNUC_UNUSED void *nothing) {
    for (uint64_t last = 0;;) {
        g_mutex_lock(&lock);
        while (!open_launch || open_launch->serial == last)
            g_cond_wait(&has_work, &lock);
        hw_running *launch = open_launch;
        last = launch->serial;
        launch->workers++;
        g_mutex_unlock(&lock);
        work(launch);
        hw_current = NULL;
    }
    return NULL;
}

static uint64_t setting(const char *variable, uint64_t fallback) {
    const char *text = g_getenv(variable);
    return text && *text ? g_ascii_strtoull(text, NULL, 10) : fallback;
}

static void start_helpers(void) {
    static bool started;
    uint64_t threads = started ? 0 : MIN(setting(HW_THREADS_VARIABLE, g_get_num_processors()), 256);
    for (started = true; threads > 1; threads--)
        g_thread_unref(g_thread_new("hipwright", help, NULL));
}

__attribute__((constructor)) static void read_seed(void) {
    hw_seed = setting(HW_SEED_VARIABLE, 0);
}

static void run(hw_running *launch) {
    g_mutex_lock(&lock);
    launch->workers = 1;
    if (launch->blocks > 1 && launch->blocks * launch->threads >= THREADS_WORTH_HELP) {
        start_helpers();
        open_launch = launch;
        g_cond_broadcast(&has_work);
    }
    g_mutex_unlock(&lock);
    work(launch);
    g_mutex_lock(&lock);
    open_launch = open_launch == launch ? NULL : open_launch;
    while (launch->workers)
        g_cond_wait(&has_finished, &lock);
    g_mutex_unlock(&lock);
}

static void describe_to_device(hw_workspace *workspace, const hw_running *launch) {
    *workspace = (hw_workspace){.size = sizeof *workspace};
    workspace->dispatch.dimensions = workspace->implicit.dimensions = 3;
    workspace->dispatch.shared_bytes = launch->static_shared + launch->shape.dynamic_shared;
    for (int axis = 0; axis < 3; axis++) {
        workspace->dispatch.block[axis] = workspace->implicit.block[axis] =
            launch->shape.block[axis];
        workspace->dispatch.threads[axis] = launch->shape.block[axis] * launch->shape.grid[axis];
        workspace->implicit.grid[axis] = launch->shape.grid[axis];
    }
}

// A launch in its stream, followed by its arguments at the places that they get on the device.
typedef struct {
    const hw_function *function;
    hw_launch_shape shape;
    uint64_t position;
    size_t size;
    char arguments[];
} order;

static size_t place_of_next(size_t used, size_t size) {
    size_t alignment = size >= 64 ? 64 : 16;
    return (used + alignment - 1) & ~(alignment - 1);
}

// The workspace and the arguments go where the device can read them.
static void upload(hw_running *launch, const order *o, const hw_region *region) {
    memcpy(region->base, o->arguments, o->size);
    describe_to_device(launch->workspace = (hw_workspace *)region->base, launch);
    for (size_t i = 0, used = sizeof(hw_workspace); i < launch->kernel->argument_count; i++) {
        used = place_of_next(used, launch->kernel->argument_sizes[i]);
        launch->arguments[i] = region->base + used;
        used += launch->kernel->argument_sizes[i];
    }
}

static void run_observed(hw_running *launch) {
    launch->next_block = 0;
    describe_to_device(launch->workspace, launch);
    hw_races_begin_launch(launch);
    hw_begin_shortcuts(launch);
    launch->workers = 1;
    work(launch);
    hw_end_shortcuts();
}

// Observed code runs on one thread, so that what is observed does not depend on timing.
void hw_run_observed(hw_running *launch) {
    for (run_observed(launch); launch->must_restart; run_observed(launch)) {
        hw_undo();
        g_string_free(hw_take_printed(launch), true);
        launch->failure = HW_SUCCESS;
    }
}

static double seconds_of_thread(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return (double)usage.ru_utime.tv_sec + (double)usage.ru_utime.tv_usec / 1e6;
}

static void run_watched(hw_running *launch) {
    HW_ON_DEVICE;
    double start = seconds_of_thread();
    hw_begin_touches(launch);
    (launch->module->observed ? hw_run_observed : run)(launch);
    launch->seconds = seconds_of_thread() - start;
    if (hw_channel() >= 0)
        hw_checkpoint_launch(launch);
    hw_end_touches(launch);
}

static void carry_out(void *data) {
    static uint64_t launches;
    static GQueue rooms; // for arguments
    const order *o = data;
    const hw_function *function = o->function;
    if (lasting_error)
        return;
    g_autofree void **places = g_new(void *, function->kernel->argument_count + 1);
    hw_running launch = {
        .kernel = function->kernel,
        .module = function->module,
        .shape = o->shape,
        .arguments = places,
        .static_shared = function->limits.static_shared,
        .threads = o->shape.block[0] * o->shape.block[1] * o->shape.block[2],
        .blocks = (uint64_t)o->shape.grid[0] * o->shape.grid[1] * o->shape.grid[2],
        .epoch = 1,
        .position = o->position,
    };
    launch.most_resident =
        HW_MULTIPROCESSORS *
        MAX(1, hw_emu_occupancy(&function->limits, (int)launch.threads, o->shape.dynamic_shared));
    g_mutex_lock(&lock);
    launch.serial = ++launches;
    hw_region *room = g_queue_pop_head(&rooms) ?: hw_region_new(ARGUMENT_BYTES, HW_MEMORY_INTERNAL);
    g_mutex_unlock(&lock);
    upload(&launch, o, room);
    if (launch.module->observed)
        g_mutex_lock(&device);
    hw_latest = hw_current = &launch;
    (hw_channel() >= 0 || launch.module->observed ? run_watched : run)(&launch);
    hw_latest = hw_current = NULL;
    if (launch.stall.is_counted)
        hw_end_stall(&launch.stall);
    if (launch.module->observed)
        g_mutex_unlock(&device);
    hw_flush_printed();
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    lasting_error = launch.failure ?: lasting_error;
    g_queue_push_head(&rooms, room);
}

static void issue(const hw_stream *stream, const void *data) {
    size_t size = sizeof(order) + ((const order *)data)->size;
    if (hw_emu_capture(stream, HW_KERNEL_NODE, issue, data, size))
        return;
    order *o = g_memdup2(data, size);
    o->position = o->function->kernel->from_library ? 0 : hw_position_of_launch();
    uint64_t uses = 0;
    for (size_t at = sizeof(hw_workspace); at + sizeof(void *) <= o->size; at += sizeof(void *)) {
        const void *word = *(void **)(o->arguments + at);
        if (hw_is_in_arena(word)) {
            hw_check_reach(o->function, word);
            uses |= hw_use_of(word);
        }
    }
    hw_emu_enqueue(stream, (hw_work){carry_out, o, 0, uses, o->position});
}

void hw_emu_launch(const hw_stream *stream, const void *stub, const hw_launch_shape *shape,
                   void **arguments) {
    const hw_function *function = hw_function_of(stub);
    const hw_kernel *kernel = function->kernel;
    size_t size = sizeof(hw_workspace);
    for (uint64_t i = 0; i < kernel->argument_count; i++)
        size = place_of_next(size, kernel->argument_sizes[i]) + kernel->argument_sizes[i];
    if (size > ARGUMENT_BYTES)
        hw_emu_stop_unmodelled("a launch with more than 64 KiB of arguments");
    order *o = g_malloc0(sizeof *o + size);
    *o = (order){function, *shape, 0, size};
    for (size_t i = 0, used = sizeof(hw_workspace); i < kernel->argument_count; i++) {
        used = place_of_next(used, kernel->argument_sizes[i]);
        memcpy(o->arguments + used, arguments[i], kernel->argument_sizes[i]);
        used += kernel->argument_sizes[i];
    }
    issue(stream, o);
    g_free(o);
}

void hw_abandon(hw_status failure) {
    hw_status none = HW_SUCCESS;
    __atomic_compare_exchange_n(&hw_current->failure, &none, failure, false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
    hw_switch(hw_emu_self, hw_block_of(hw_emu_self)->home);
    abort();
}

hw_status hw_emu_lasting_error(void) {
    return lasting_error;
}

void hw_clear_lasting_error(void) {
    lasting_error = HW_SUCCESS;
}
