/* A cpu stream is a thread with a queue of tasks. An event is a task that notes the time. */
#include "queue.h"

#include <signal.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct task {
    struct task *next;
    uint64_t serial; /* counts across all queues */
    void (*run)(void *);
    alignas(max_align_t) char data[];
} task;

/* A task stays at the head of its queue until it has finished. */
typedef struct queue {
    task *head, *tail;
    bool closing;
    pthread_cond_t work_arrived;
    struct queue *next;
} queue;

/* One record of an event. Waits refer to it, so recording again does not disturb them. */
typedef struct moment {
    int references;
    bool reached;
    struct timespec time;
} moment;

typedef struct marker {
    moment *latest;
} marker;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all of the above */
static pthread_cond_t progressed = PTHREAD_COND_INITIALIZER;
static queue *queues;
static uint64_t latest_serial;
static _Thread_local const queue *own_queue;

bool start_worker(void *(*body)(void *), void *data) {
    sigset_t blocked, previous;
    sigfillset(&blocked);
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    pthread_t thread;
    const bool started = pthread_create(&thread, NULL, body, data) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (started)
        pthread_detach(thread);
    return started;
}

static void run_head(queue *q) {
    task *current = q->head;
    pthread_mutex_unlock(&lock);
    current->run(current->data);
    pthread_mutex_lock(&lock);
    q->head = current->next;
    free(current);
    pthread_cond_broadcast(&progressed);
}

static void *serve(void *data) {
    queue *q = data;
    own_queue = q;
    gate_admit_worker();
    pthread_mutex_lock(&lock);
    while (q->head || !q->closing) {
        if (q->head)
            run_head(q);
        else
            pthread_cond_wait(&q->work_arrived, &lock);
    }
    queue **link = &queues;
    while (*link != q)
        link = &(*link)->next;
    *link = q->next;
    free(q);
    pthread_mutex_unlock(&lock);
    return NULL;
}

hw_status queue_create(void **stream) {
    queue *q = malloc(sizeof *q);
    if (!q)
        return out_of_host_memory();
    pthread_mutex_lock(&lock);
    *q = (queue){.work_arrived = PTHREAD_COND_INITIALIZER, .next = queues};
    const bool started = start_worker(serve, q);
    if (started)
        *stream = queues = q;
    else
        free(q);
    pthread_mutex_unlock(&lock);
    return started ? HW_OK : hw_fail(HW_ERROR_NO_MEMORY, "cannot start a thread for the stream");
}

hw_status queue_destroy(void *stream) {
    queue *q = stream;
    pthread_mutex_lock(&lock);
    q->closing = true;
    pthread_cond_signal(&q->work_arrived);
    pthread_mutex_unlock(&lock);
    return HW_OK;
}

hw_status queue_push(void *stream, void (*run)(void *), const void *data, size_t size) {
    queue *q = stream;
    if (!q) {
        run((void *)data);
        return HW_OK;
    }
    task *added = malloc(sizeof *added + size);
    if (!added)
        return out_of_host_memory();
    memcpy(added->data, data, size);
    added->next = NULL;
    added->run = run;
    pthread_mutex_lock(&lock);
    added->serial = ++latest_serial;
    *(q->head ? &q->tail->next : &q->head) = added;
    q->tail = added;
    pthread_cond_signal(&q->work_arrived);
    pthread_mutex_unlock(&lock);
    return HW_OK;
}

static bool has_work_up_to(const queue *q, uint64_t serial) {
    return q->head && q->head->serial <= serial;
}

hw_status queue_synchronize(void *stream) {
    if (!stream)
        return HW_OK;
    HW_REQUIRE(stream != own_queue, "a task cannot wait for its own stream");
    pthread_mutex_lock(&lock);
    for (const uint64_t serial = latest_serial; has_work_up_to(stream, serial);)
        pthread_cond_wait(&progressed, &lock);
    pthread_mutex_unlock(&lock);
    return HW_OK;
}

static void wait_for_all_up_to(uint64_t serial) {
    for (const queue *q = queues; q;) {
        if (q != own_queue && has_work_up_to(q, serial)) {
            pthread_cond_wait(&progressed, &lock);
            q = queues;
        } else {
            q = q->next;
        }
    }
}

void cpu_finish_queued(void) {
    pthread_mutex_lock(&lock);
    wait_for_all_up_to(latest_serial);
    pthread_mutex_unlock(&lock);
}

hw_status queues_drain(void) {
    pthread_mutex_lock(&lock);
    wait_for_all_up_to(UINT64_MAX);
    pthread_mutex_unlock(&lock);
    return HW_OK;
}

/* Events */

static void drop(moment *m) {
    if (m && --m->references == 0)
        free(m);
}

static moment *hold_latest(const marker *event) {
    pthread_mutex_lock(&lock);
    moment *m = event->latest;
    m->references++;
    pthread_mutex_unlock(&lock);
    return m;
}

static void reach(void *data) {
    moment *m = *(moment **)data;
    pthread_mutex_lock(&lock);
    clock_gettime(CLOCK_MONOTONIC, &m->time);
    m->reached = true;
    drop(m);
    pthread_cond_broadcast(&progressed);
    pthread_mutex_unlock(&lock);
}

static void await(void *data) {
    moment *m = *(moment **)data;
    pthread_mutex_lock(&lock);
    while (!m->reached)
        pthread_cond_wait(&progressed, &lock);
    drop(m);
    pthread_mutex_unlock(&lock);
}

hw_status marker_create(void **event) {
    *event = calloc(1, sizeof(marker));
    return *event ? HW_OK : out_of_host_memory();
}

static void replace_latest(marker *event, moment *m) {
    pthread_mutex_lock(&lock);
    drop(event->latest);
    event->latest = m;
    pthread_mutex_unlock(&lock);
}

hw_status marker_destroy(void *event) {
    replace_latest(event, NULL);
    free(event);
    return HW_OK;
}

hw_status marker_record(void *event, void *stream) {
    moment *m = calloc(1, sizeof *m);
    if (!m)
        return out_of_host_memory();
    m->references = 2; /* the event's and the task's */
    const hw_status status = queue_push(stream, reach, &m, sizeof m);
    if (status == HW_OK)
        replace_latest(event, m); // NOLINT(clang-analyzer-unix.Malloc): one reference is left
    else
        free(m);
    return status;
}

hw_status marker_query(void *event, bool *done) {
    pthread_mutex_lock(&lock);
    *done = ((marker *)event)->latest->reached;
    pthread_mutex_unlock(&lock);
    return HW_OK;
}

hw_status queue_wait(void *stream, void *event) {
    moment *m = hold_latest(event);
    if (queue_push(stream, await, &m, sizeof m) != HW_OK)
        await(&m);
    return HW_OK;
}

hw_status marker_synchronize(void *event) {
    return queue_wait(NULL, event);
}

hw_status marker_elapsed(void *start, void *end, double *seconds) {
    pthread_mutex_lock(&lock);
    const struct timespec from = ((marker *)start)->latest->time;
    const struct timespec to = ((marker *)end)->latest->time;
    pthread_mutex_unlock(&lock);
    *seconds = (double)(to.tv_sec - from.tv_sec) + (double)(to.tv_nsec - from.tv_nsec) * 1e-9;
    return HW_OK;
}
