/* The gate that every call passes, and shutdown. The library's own state is static and is never
 * freed, so a call that comes late finds a closed gate and nothing dangling. */
#include "internal.h"

#include <stdlib.h>
#include <unistd.h>

/* ABANDONED: closed with no drain, because the threads that would finish the work cannot. */
static enum { OPEN, DRAINING, DRAINED, ABANDONED } phase;
static long calls_inside;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_once_t first_use = PTHREAD_ONCE_INIT;
static _Thread_local int depth;
static bool forked;

static void abandon_in_child(void) {
    forked = true;
}

static void prepare_for_exit(void) {
    pthread_atfork(NULL, NULL, abandon_in_child);
    shutdown_before_earlier_handlers();
}

void shutdown_before_earlier_handlers(void) {
    atexit(hw_shutdown);
}

static void wait_while_draining(void) {
    while (phase == DRAINING)
        pthread_cond_wait(&changed, &lock);
}

hw_status gate_enter(void) {
    if (forked)
        return hw_fail(HW_ERROR_SHUTDOWN, "the runtime cannot be used in the child of a fork");
    if (depth == 0) {
        pthread_mutex_lock(&lock);
        wait_while_draining();
        const bool open = phase == OPEN;
        calls_inside += open;
        pthread_mutex_unlock(&lock);
        if (!open)
            return hw_fail(HW_ERROR_SHUTDOWN, "the runtime has shut down");
    }
    depth++;
    return HW_OK;
}

void gate_leave(const hw_status *entry) {
    if (*entry != HW_OK || --depth > 0)
        return;
    pthread_mutex_lock(&lock);
    if (--calls_inside == 0 && phase == DRAINING)
        pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

void gate_admit_worker(void) {
    depth = 1;
}

void note_device_use(void) {
    pthread_once(&first_use, prepare_for_exit);
}

bool may_release(hw_status entry, device where) {
    if (entry == HW_OK)
        return true;
    if (forked || !device_is_cpu(where))
        return false;
    pthread_mutex_lock(&lock);
    const bool drained = phase == DRAINED;
    pthread_mutex_unlock(&lock);
    return drained;
}

static void drain(void) {
    phase = DRAINING;
    while (calls_inside > 0 && phase == DRAINING)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    depth++;
    devices_drain();
    depth--;
    pthread_mutex_lock(&lock);
    if (phase == DRAINING)
        phase = DRAINED;
}

void hw_shutdown(void) {
    if (forked)
        return;
    pthread_mutex_lock(&lock);
    if (depth > 0) /* exit() inside a task or a kernel, which would wait for itself */
        phase = ABANDONED;
    else if (phase == OPEN)
        drain();
    wait_while_draining();
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
}

/* A static that was built after our exit handler was registered is destroyed before that handler
 * runs, and a queued task may be using it. The exiting thread's own destructors run before any
 * static's, so the main thread waits for the cpu's queues in one of those. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern void *__dso_handle;

static void finish_host_work(void *unused) {
    (void)unused;
    GATE(entry);
    if (entry == HW_OK && depth == 1)
        cpu_finish_queued();
}

__attribute__((constructor)) static void watch_main_thread(void) {
    if (gettid() == getpid())
        __cxa_thread_atexit_impl(finish_host_work, NULL, &__dso_handle);
}
