/* The pool of threads that cpu kernels run on. Its threads spin briefly before they sleep, since
 * kernels tend to come in runs, and an RNN meets a barrier every few microseconds. */
#include "../cpu.h"
#include "queue.h"

#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_THREADS = 1024, SPINS = 2000, CACHE_LINE = 64 };

static atomic_int thread_limit;

/* The leader holds `turn`, and sets the rest before it calls the members. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static int32_t pool_size = 1, team_size;
static void (*team_body)(void *, int32_t, int32_t);
static void *team_data;

static struct member {
    alignas(CACHE_LINE) atomic_bool called;
    pthread_cond_t wake;
} members[MOST_THREADS];
static pthread_mutex_t sleeping = PTHREAD_MUTEX_INITIALIZER;

static alignas(CACHE_LINE) atomic_int arrivals;
static alignas(CACHE_LINE) atomic_uint barrier_round;
static _Thread_local int32_t own_team_size; /* 0 outside a team */

static int32_t default_threads(void) {
    const char *setting = getenv("HW_NUM_THREADS");
    long threads = setting ? strtol(setting, NULL, 10) : 0;
    cpu_set_t allowed;
    if (threads < 1)
        threads = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return threads < MOST_THREADS ? threads : MOST_THREADS;
}

int32_t hw_cpu_threads(void) {
    int unset = 0;
    if (thread_limit == 0)
        atomic_compare_exchange_strong(&thread_limit, &unset, default_threads());
    return thread_limit;
}

hw_status hw_cpu_set_threads(int32_t threads) {
    HW_REQUIRE(threads >= 1 && threads <= MOST_THREADS, "the cpu takes 1 to %d threads, not %d",
               MOST_THREADS, threads);
    thread_limit = threads;
    return HW_OK;
}

void hw_cpu_barrier(void) {
    if (own_team_size <= 1)
        return;
    const unsigned round = barrier_round;
    if (++arrivals == own_team_size) {
        arrivals = 0;
        barrier_round++;
        return;
    }
    for (int spins = 0; barrier_round == round && spins < SPINS; spins++)
        __builtin_ia32_pause();
    while (barrier_round == round)
        sched_yield();
}

static void take_part(void (*body)(void *, int32_t, int32_t), void *data, int32_t rank,
                      int32_t size) {
    const int32_t outer_size = own_team_size;
    own_team_size = size;
    body(data, rank, size);
    hw_cpu_barrier();
    own_team_size = outer_size;
}

static void wait_to_be_called(struct member *self) {
    for (int spins = 0; !self->called && spins < SPINS; spins++)
        __builtin_ia32_pause();
    if (!self->called) {
        pthread_mutex_lock(&sleeping);
        while (!self->called)
            pthread_cond_wait(&self->wake, &sleeping);
        pthread_mutex_unlock(&sleeping);
    }
    self->called = false;
}

static void *serve(void *data) {
    struct member *self = data;
    gate_admit_worker();
    for (;;) {
        wait_to_be_called(self);
        take_part(team_body, team_data, self - members, team_size);
    }
    return NULL;
}

/* Returns the size of the team, which is smaller than wanted if the system has no more threads. */
static int32_t grow_pool(int32_t wanted) {
    note_device_use();
    for (; pool_size < wanted; pool_size++) {
        pthread_cond_init(&members[pool_size].wake, NULL);
        if (!start_worker(serve, &members[pool_size]))
            return pool_size;
    }
    return wanted;
}

void hw_cpu_parallel(int32_t threads, void (*body)(void *data, int32_t rank, int32_t size),
                     void *data) {
    GATE(entry);
    const int32_t limit = hw_cpu_threads();
    threads = threads < limit ? threads : limit;
    if (threads <= 1 || own_team_size > 0 || entry != HW_OK) {
        take_part(body, data, 0, 1);
        return;
    }
    pthread_mutex_lock(&turn);
    team_size = grow_pool(threads);
    team_body = body;
    team_data = data;
    pthread_mutex_lock(&sleeping);
    for (int32_t rank = 1; rank < team_size; rank++)
        members[rank].called = true;
    pthread_mutex_unlock(&sleeping);
    for (int32_t rank = 1; rank < team_size; rank++)
        pthread_cond_signal(&members[rank].wake);
    take_part(body, data, 0, team_size);
    pthread_mutex_unlock(&turn);
}
