/* Running code on the cpu back end. */
#ifndef HW_CPU_H
#define HW_CPU_H

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Queues task(data) on a cpu stream. A task may call this library, but not to wait for its own
 * stream or for the whole cpu device. */
HW_API hw_status hw_cpu_enqueue(hw_stream *stream, void (*task)(void *data), void *data);

/* The most threads that a kernel uses: HW_NUM_THREADS, or else the cores that the process may run
 * on, until it is set. */
HW_API int32_t hw_cpu_threads(void);
HW_API hw_status hw_cpu_set_threads(int32_t threads);

/* Runs `body` on a team of 1 to `threads` threads, the caller among them, and waits for it. There
 * is one pool, which teams take in turn; a team started inside another has one thread. */
HW_API void hw_cpu_parallel(int32_t threads, void (*body)(void *data, int32_t rank, int32_t size),
                            void *data);

/* Inside `body`: waits until the whole team has come here. */
HW_API void hw_cpu_barrier(void);

#ifdef __cplusplus
}
#endif
#endif
