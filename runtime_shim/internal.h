/* Shared by the shim's own files. */
#pragma once

#include "backend.h"

#include <pthread.h>
#include <stdatomic.h>

#define REQUIRE_POINTER(name) HW_REQUIRE(name, "%s: %s is NULL", __func__, #name)

static inline hw_status out_of_host_memory(void) {
    hw_fail(HW_ERROR_NO_MEMORY, "out of host memory");
    return HW_ERROR_NO_MEMORY;
}

/* Copies as much of our struct as the caller's, which begins with `size`, has room for. */
hw_status write_struct(void *theirs, const void *ours, size_t our_size);

/* lifetime.c */

hw_status gate_enter(void);
void gate_leave(const hw_status *entry);

/* Holds shutdown off until the enclosing block ends, unless `name` says that it has begun. */
#define GATE(name) __attribute__((cleanup(gate_leave))) const hw_status name = gate_enter()
#define ENTER()                                                                                    \
    GATE(entry);                                                                                   \
    HW_TRY(entry)

/* Marks a thread of the library's own, whose calls are part of the work that shutdown waits for. */
void gate_admit_worker(void);

/* From now on there may be threads and queued work, so exit and fork need care. */
void note_device_use(void);

/* Makes shutdown run before the exit handlers registered so far, such as a vendor runtime's. */
void shutdown_before_earlier_handlers(void);

/* loading.c */

/* The GPU back ends are listed in the order in which they were loaded. */
typedef struct loaded_backend {
    hw_backend table; /* first, so that a device leads to the rest */
    char name[sizeof((hw_properties){0}).backend];
    char problem[256];
    int32_t first_id, devices;
    struct loaded_backend *_Atomic next;
    atomic_bool used[]; /* shutdown must not wake a device that nobody has used */
} loaded_backend;

/* The first of those loaded so far, or NULL. */
loaded_backend *loaded_backends(void);

/* The same, once the plug-ins that HW_BACKENDS lists have been tried. */
loaded_backend *discovered_backends(void);

enum { PROBLEMS_SIZE = 768 };

/* After discovery: "; NAME: why" for each plug-in that did not load, or has no device. */
void list_backend_problems(char text[PROBLEMS_SIZE]);

/* devices.c */

/* Back ends are never unloaded, so a device stays valid for good. */
typedef struct device {
    const hw_backend *backend;
    int32_t index;
} device;

/* Whether a device's objects may be released, given what gate_enter() returned. */
bool may_release(hw_status entry, device where);

/* Replaces a negative id with the current GPU's. */
hw_context context_resolve(hw_context context);

/* The device that runs a context's work. */
hw_status device_of(hw_context context, device *found);

/* The GPU that a pinned context's memory is locked for, or the cpu if it is ordinary memory. */
hw_status device_pinning(hw_context context, device *found);

bool device_is_cpu(device where);
bool device_equal(device a, device b);

/* Waits for each device that has been used. */
void devices_drain(void);

typedef struct selection {
    device chosen;
    int32_t previous;
    hw_status status;
} selection;

selection device_select(device where);
void device_restore(const selection *made);

/* Makes `where` the vendor's current device until the enclosing block ends. */
#define SELECT(where)                                                                              \
    __attribute__((cleanup(device_restore))) const selection selected = device_select(where);      \
    HW_TRY(selected.status)

/* stream.c */

/* A stream's nth outstanding request for scratch memory is served by its nth slot. */
typedef struct scratch_block {
    void *memory;
    size_t bytes;
    size_t slot;
    struct scratch_block *next;
} scratch_block;

struct hw_stream {
    hw_context context;
    device where;
    void *native;
    bool owned;

    pthread_mutex_t lock; /* recursive; held while a kernel is called, and guards what follows */
    bool no_blas, no_solver;
    void *blas, *solver;
    scratch_block *scratch; /* newest first */
    size_t slots_in_use;
};

/* cpu/ */

extern const hw_backend cpu_backend;

/* Waits for the tasks that are queued now, however many other threads go on to add. */
void cpu_finish_queued(void);

/* The portable product, run on the calling thread's team. */
void cpu_gemm(const hw_gemm_args *args);

/* Likewise the portable Cholesky factor or inverse, for arguments with no field left out. */
void cpu_cholesky(const hw_cholesky_args *args, bool inverts);
