// Work waits in its stream until the host needs it, and then runs in the order that is furthest
// from the one it was issued in. So a wait that the program lacks changes its results.
#include "emulator/runtime/runtime.h"

enum {
    MOST_WAITING = 256,
    TICK_MICROSECONDS = 50000,
    QUIET_TICKS = 10,  // then the host may be watching memory for a result, and the work starts
    STALLED_NAPS = 500 // of a millisecond each; then no thread of the host is going to help
};

// The identities of the other streams count from here.
enum { LEGACY = 1, FIRST_STREAM = LEGACY + HW_MOST_DEVICES };

typedef struct {
    hw_work work;
    uint64_t number, stream;
    uint64_t legacy; // the stream that it waits for, and that waits for it; or 0
    bool is_running, follows;
} item;

static GMutex lock;
static GCond has_changed;
static item *items[2 * MOST_WAITING]; // in the order of issue
static unsigned count, running, stalled, hosts_waiting;
static uint64_t issued, changes, streams = FIRST_STREAM;
static __thread bool is_working;
__thread bool hw_works_aside;

uint64_t hw_emu_new_stream(void) {
    return __atomic_add_fetch(&streams, 1, __ATOMIC_RELAXED);
}

static bool depends(const item *later, const item *earlier) {
    return !later->stream || later->stream == earlier->stream ||
           later->work.awaited == earlier->number ||
           (later->legacy && later->legacy == earlier->stream) || earlier->legacy == later->stream;
}

// What must run first for `at` to run: itself, or the start of the chain that was issued last.
static unsigned first_for(unsigned at) {
    for (unsigned i = at; i-- > 0;)
        if (depends(items[at], items[i]))
            at = i;
    return at;
}

// Later work that uses the same memory as `at` and does not wait for it goes first.
static unsigned overtaker_of(unsigned at) {
    unsigned found = at;
    items[at]->follows = true;
    for (unsigned later = at + 1; later < count; later++) {
        items[later]->follows = false;
        for (unsigned i = later; i-- > at && !items[later]->follows;)
            items[later]->follows = items[i]->follows && depends(items[later], items[i]);
        if (!items[later]->follows && items[later]->work.uses & items[at]->work.uses)
            found = later;
    }
    found = first_for(found);
    return items[found]->is_running ? at : found;
}

static unsigned place_of(uint64_t number) {
    unsigned at = count;
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): count is within the queue
    while (at && items[at - 1]->number != number)
        at--;
    return at ? at - 1 : count;
}

static void begin(item *it) {
    it->is_running = true;
    running++;
}

// Lets go of the lock meanwhile.
static void finish(item *it) {
    g_mutex_unlock(&lock);
    is_working = true;
    if (it->work.run)
        it->work.run(it->work.data);
    is_working = false;
    g_free(it->work.data);
    g_mutex_lock(&lock);
    unsigned at = place_of(it->number);
    memmove(items + at, items + at + 1, (--count - at) * sizeof(item *));
    g_free(it);
    running--, changes++;
    g_cond_broadcast(&has_changed);
}

static void complete(uint64_t number) {
    hosts_waiting++;
    for (unsigned at; (at = place_of(number)) < count;) {
        unsigned first = first_for(at);
        item *it = items[items[first]->is_running ? first : overtaker_of(first)];
        if (it->is_running) {
            g_cond_wait(&has_changed, &lock);
        } else {
            begin(it);
            finish(it);
        }
    }
    hosts_waiting--;
}

static item *any_ready(void) {
    for (unsigned at = count; at-- > 0;)
        if (!items[first_for(at)]->is_running)
            return items[first_for(at)];
    return NULL;
}

static void *work_aside(void *first) {
    hw_works_aside = true;
    g_mutex_lock(&lock);
    finish(first);
    g_mutex_unlock(&lock);
    return NULL;
}

// It reads no clock, since a program that is compared counts the readings.
static void *watch(void *nothing G_GNUC_UNUSED) {
    hw_works_aside = true;
    for (uint64_t seen = 0, quiet = 0;;) {
        g_usleep(TICK_MICROSECONDS);
        g_mutex_lock(&lock);
        quiet = seen == changes && count && !running ? quiet + 1 : 0;
        for (item *it; quiet >= QUIET_TICKS && !hosts_waiting && (it = any_ready());) {
            begin(it);
            finish(it);
        }
        seen = changes;
        g_mutex_unlock(&lock);
    }
    return NULL;
}

static uint64_t add(uint64_t stream, uint64_t legacy, hw_work work) {
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (!issued)
        g_thread_unref(g_thread_new("hipwright", watch, NULL));
    while (count >= MOST_WAITING && !is_working)
        complete(items[0]->number);
    if (count == G_N_ELEMENTS(items))
        hw_emu_stop_unmodelled("so much work issued by a stream's callback");
    items[count++] = g_memdup2(&(item){work, ++issued, stream, legacy, false, false}, sizeof(item));
    changes++;
    return issued;
}

uint64_t hw_emu_enqueue(const hw_stream *stream, hw_work work) {
    static __thread uint64_t own;
    uint64_t legacy = LEGACY + *hw_emu_device();
    if ((uintptr_t)stream == HW_PER_THREAD_STREAM)
        return add(own = own ?: hw_emu_new_stream(), legacy, work);
    return (uintptr_t)stream < HW_PER_THREAD_STREAM
               ? add(legacy, legacy, work)
               : add(stream->identity, stream->is_blocking ? LEGACY + stream->device : 0, work);
}

void hw_emu_complete(uint64_t number) {
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    if (!is_working)
        complete(number);
}

void hw_emu_complete_all(void) {
    if (__atomic_load_n(&count, __ATOMIC_ACQUIRE))
        hw_emu_complete(add(0, 0, (hw_work){0}));
}

static void show_results(void *nothing G_GNUC_UNUSED) {
    hw_checkpoint_unseen();
}

void hw_emu_synchronized(void) {
    if (hw_channel() >= 0)
        hw_emu_complete(add(hw_emu_new_stream(), 0, (hw_work){.run = show_results}));
}

uint64_t hw_oldest_waiting(void) {
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    for (unsigned i = 0; i < count; i++)
        if (items[i]->work.position && !items[i]->is_running)
            return items[i]->work.position;
    return UINT64_MAX;
}

void hw_end_stall(hw_stall *stall) {
    g_autoptr(GMutexLocker) locked G_GNUC_UNUSED = g_mutex_locker_new(&lock);
    stalled -= stall->is_counted;
    changes++;
    *stall = (hw_stall){0};
}

bool hw_wait_for_help(hw_stall *stall) {
    g_mutex_lock(&lock);
    stalled += !stall->is_counted;
    stall->is_counted = true;
    item *other = running == stalled ? any_ready() : NULL;
    if (other) {
        begin(other);
        g_thread_unref(g_thread_new("hipwright", work_aside, other));
    }
    bool is_hopeless = running == stalled && hosts_waiting && stall->changes == changes;
    stall->naps = is_hopeless ? stall->naps + 1 : 0;
    stall->changes = changes;
    g_mutex_unlock(&lock);
    g_usleep(stall->naps > 10 ? 1000 : 20);
    return stall->naps < STALLED_NAPS;
}
