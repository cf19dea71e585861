/* Kernels, keyed by operation, back end and data type. */
#include "internal.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Both lists only grow, so they are read without the lock. */
typedef struct implementation {
    struct implementation *_Atomic next;
    _Atomic hw_kernel kernel;
    char backend[];
} implementation;

typedef struct signature {
    struct signature *_Atomic next;
    implementation *_Atomic implementations;
    hw_dtype dtype;
    char operation[];
} signature;

static signature *_Atomic signatures;
static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;

/* These return the link that points at the match, or the empty one at the end of the list. */
static signature *_Atomic *signature_link(const char *operation, hw_dtype dtype) {
    signature *_Atomic *link = &signatures;
    for (signature *s; (s = *link); link = &s->next)
        if (s->dtype == dtype && strcmp(s->operation, operation) == 0)
            break;
    return link;
}

static implementation *_Atomic *implementation_link(signature *s, const char *backend) {
    implementation *_Atomic *link = &s->implementations;
    for (implementation *i; (i = *link); link = &i->next)
        if (strcmp(i->backend, backend) == 0)
            break;
    return link;
}

/* An empty link may be filled, by another thread and with another key, once it has been found. */
static hw_kernel look_up(const char *operation, const char *backend, hw_dtype dtype) {
    signature *s = *signature_link(operation, dtype);
    if (!s || s->dtype != dtype || strcmp(s->operation, operation) != 0)
        return NULL;
    const implementation *i = *implementation_link(s, backend);
    return i && strcmp(i->backend, backend) == 0 ? i->kernel : NULL;
}

static hw_status insert(const char *operation, const char *backend, hw_dtype dtype,
                        hw_kernel kernel) {
    signature *_Atomic *s = signature_link(operation, dtype);
    if (!*s) {
        signature *added = calloc(1, sizeof *added + strlen(operation) + 1);
        if (!added)
            return out_of_host_memory();
        added->dtype = dtype;
        memcpy(added->operation, operation, strlen(operation) + 1);
        *s = added;
    }
    implementation *_Atomic *i = implementation_link(*s, backend);
    if (!*i) {
        implementation *added = calloc(1, sizeof *added + strlen(backend) + 1);
        if (!added)
            return out_of_host_memory();
        memcpy(added->backend, backend, strlen(backend) + 1);
        *i = added;
    }
    (*i)->kernel = kernel;
    return HW_OK;
}

hw_status hw_kernel_register(const char *operation, const char *backend, hw_dtype dtype,
                             hw_kernel kernel) {
    REQUIRE_POINTER(operation);
    REQUIRE_POINTER(backend);
    REQUIRE_POINTER(kernel);
    HW_REQUIRE(hw_dtype_size(dtype), "%s: %d is not a data type", operation, dtype);
    pthread_mutex_lock(&writing);
    const hw_status status = insert(operation, backend, dtype, kernel);
    pthread_mutex_unlock(&writing);
    return status;
}

hw_status hw_kernel_find(const char *operation, const char *backend, hw_dtype dtype,
                         hw_kernel *kernel) {
    REQUIRE_POINTER(operation);
    REQUIRE_POINTER(backend);
    REQUIRE_POINTER(kernel);
    *kernel = look_up(operation, backend, dtype);
    return *kernel ? HW_OK
                   : hw_fail(HW_ERROR_UNSUPPORTED, "back end %s has no %s kernel for %s", backend,
                             operation, hw_dtype_name(dtype));
}

hw_status hw_kernel_list_missing(const char *backend,
                                 void (*visit)(const char *operation, hw_dtype dtype, void *data),
                                 void *data) {
    REQUIRE_POINTER(backend);
    REQUIRE_POINTER(visit);
    for (const signature *s = signatures; s; s = s->next)
        if (!look_up(s->operation, backend, s->dtype))
            visit(s->operation, s->dtype, data);
    return HW_OK;
}

hw_status hw_dispatch(hw_stream *stream, const char *operation, hw_dtype dtype, const void *args) {
    REQUIRE_POINTER(stream);
    hw_kernel kernel = NULL;
    HW_TRY(hw_kernel_find(operation, hw_stream_backend(stream), dtype, &kernel));
    return hw_stream_run(stream, kernel, args);
}
