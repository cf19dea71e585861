/* What the author of a back end or of a kernel needs. examples/plugin is a whole back end. */
#ifndef HW_BACKEND_H
#define HW_BACKEND_H

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One end of a copy that lies in host memory, in place of a device number. */
enum { HW_HOST = -1 };

/* A back end's operations. The shim has checked their arguments, and has made the device that they
 * concern current with `select`. They may be called from several threads at once, and report
 * failure through hw_fail(). A NULL stream is the device's default one. */
typedef struct hw_backend {
    size_t size;
    const char *name;

    /* Called once. After a failure the back end is listed with no device, and with the message. */
    hw_status (*count_devices)(int32_t *count);
    hw_status (*select)(int32_t device, int32_t *previous); /* optional */
    hw_status (*properties)(int32_t device, hw_properties *properties);
    hw_status (*synchronize)(void);

    hw_status (*alloc)(size_t bytes, void **memory);
    hw_status (*free)(void *memory);
    hw_status (*alloc_pinned)(size_t bytes, void **memory); /* optional, with free_pinned */
    hw_status (*free_pinned)(void *memory);
    hw_status (*copy)(void *stream, int32_t to_device, void *to, int32_t from_device,
                      const void *from, size_t bytes);
    hw_status (*fill)(void *stream, void *memory, uint8_t value, size_t bytes);

    hw_status (*stream_create)(void **stream);
    hw_status (*stream_destroy)(void *stream);
    hw_status (*stream_synchronize)(void *stream);
    hw_status (*stream_wait)(void *stream, void *event);

    hw_status (*event_create)(void **event);
    hw_status (*event_destroy)(void *event);
    hw_status (*event_record)(void *event, void *stream);
    hw_status (*event_query)(void *event, bool *done);
    hw_status (*event_synchronize)(void *event);
    hw_status (*event_elapsed)(void *start, void *end, double *seconds);

    /* Optional, all or none. Without them, or if blas_create returns HW_ERROR_UNSUPPORTED, or for a
     * size above INT32_MAX, hw_gemm() runs the back end's "gemm" kernel, whose argument is the
     * hw_gemm_args. Without that too, it multiplies copies of the matrices on the host. */
    hw_status (*blas_create)(void *stream, void **handle);
    hw_status (*blas_destroy)(void *handle);
    hw_status (*blas_gemm)(void *stream, void *handle, const hw_gemm_args *args);

    /* Optional, all or none. `solver_cholesky` is a kernel, and gets arguments with no field left
     * out. Without them, or if one returns HW_ERROR_UNSUPPORTED before it has queued anything, the
     * back end's "potrf" or "potri" kernel runs. Without that too, the host works on copies. */
    hw_status (*solver_create)(void *stream, void **handle);
    hw_status (*solver_destroy)(void *handle);
    hw_status (*solver_cholesky)(hw_stream *stream, void *handle, const hw_cholesky_args *args,
                                 bool inverts);
} hw_backend;

/* A plug-in defines this. It calls hw_backend_add(), hw_kernel_register(), or both, and no
 * function that takes a context or lists devices, since those wait for the loading to end. */
HW_API hw_status hw_plugin_init(void);

/* Copies the table, and gives its devices the next GPU ids. The name must be new. */
HW_API hw_status hw_backend_add(const hw_backend *backend);

/* Sets this thread's error message, and returns `status`. hw_last_error() may be an argument. */
HW_API hw_status hw_fail(hw_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Returns from the calling function if `call` fails. */
#define HW_TRY(call)                                                                               \
    do {                                                                                           \
        const hw_status hw_tried = (call);                                                         \
        if (hw_tried != HW_OK)                                                                     \
            return hw_tried;                                                                       \
    } while (0)

/* Returns HW_ERROR_INVALID with a printf-style message unless `condition` holds. */
#define HW_REQUIRE(condition, ...)                                                                 \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            hw_fail(HW_ERROR_INVALID, __VA_ARGS__);                                                \
            return HW_ERROR_INVALID;                                                               \
        }                                                                                          \
    } while (0)

/* Copies a caller's struct that begins with `size` into ours. Fields that the caller does not know
 * become zero; fields that we do not know must be zero. A field that a later release adds must
 * lie beyond the struct's old size, never in its padding. */
HW_API hw_status hw_read_struct(void *ours, size_t our_size, const void *theirs);

/* Device memory for the work that the running kernel queues. The stream owns it and hands it out
 * again once that kernel has returned. Its address is good until the stream is destroyed, so a
 * captured graph may hold it; memory is allocated only when a request is the largest so far. */
HW_API hw_status hw_stream_scratch(hw_stream *stream, size_t bytes, void **memory);

/* Whether the stream's kernels run on the device that holds memory of `context`. */
HW_API bool hw_stream_reaches(const hw_stream *stream, hw_context context);

/* The name of the stream's back end. */
HW_API const char *hw_stream_backend(const hw_stream *stream);

#ifdef __cplusplus
}
#endif
#endif
