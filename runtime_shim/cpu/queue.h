/* The cpu back end's streams and events: entries of its hw_backend table. */
#pragma once

#include "../internal.h"

/* Queues run(copy), where `copy` holds the `size` bytes at `data`. On the NULL queue the task
 * runs at once. */
hw_status queue_push(void *stream, void (*run)(void *), const void *data, size_t size);

hw_status queue_create(void **stream);
hw_status queue_destroy(void *stream);
hw_status queue_synchronize(void *stream);
hw_status queue_wait(void *stream, void *event);

/* Waits until no queue has work, counting the work that tasks add meanwhile. */
hw_status queues_drain(void);

hw_status marker_create(void **event);
hw_status marker_destroy(void *event);
hw_status marker_record(void *event, void *stream);
hw_status marker_query(void *event, bool *done);
hw_status marker_synchronize(void *event);
hw_status marker_elapsed(void *start, void *end, double *seconds);

/* Starts a detached thread that takes no signal meant for the process. */
bool start_worker(void *(*body)(void *), void *data);
