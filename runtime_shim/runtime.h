/* One C API over the cpu, CUDA, HIP and plug-in back ends. Link with -lhw_runtime.
 *
 * Every function may be called from any thread, at any time up to and including exit. A failure
 * is returned, and hw_last_error() says why; the library never ends the process.
 *
 * A struct that begins with `size` can grow: zero it, and set `size` to its sizeof. */
#ifndef HW_RUNTIME_H
#define HW_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HW_API __attribute__((visibility("default")))

typedef enum hw_status {
    HW_OK = 0,
    HW_ERROR_INVALID = 1,     /* a wrong argument; nothing was started or written */
    HW_ERROR_NO_DEVICE = 2,   /* no such context, or a back end could not be loaded */
    HW_ERROR_NO_MEMORY = 3,   /* on the host or on the device */
    HW_ERROR_UNSUPPORTED = 4, /* the back end lacks the operation, or the library is too old */
    HW_ERROR_DEVICE = 5,      /* the vendor's runtime reported a fault */
    HW_ERROR_SHUTDOWN = 6,    /* see hw_shutdown() */
    HW_ERROR_NUMERIC = 7,     /* a matrix is not positive definite, or a factor is singular */
} hw_status;

/* The message of this thread's latest failure. It stays valid until the next one. */
HW_API const char *hw_last_error(void);

typedef enum hw_dtype { HW_NO_DTYPE = 0, HW_F32 = 1, HW_F16 = 2, HW_BF16 = 3, HW_F64 = 4 } hw_dtype;

/* Bytes per element, or 0 for an unknown type. */
HW_API size_t hw_dtype_size(hw_dtype dtype);
HW_API const char *hw_dtype_name(hw_dtype dtype);

/* Contexts */

typedef enum hw_kind { HW_NO_KIND = 0, HW_CPU = 1, HW_GPU = 2, HW_CPU_PINNED = 3 } hw_kind;

/* GPUs are numbered across all back ends, in the order in which those were loaded. Work on a
 * pinned context runs on the cpu back end; its id names the GPU that the memory is pinned for, and
 * with no GPU at all, cpu_pinned(0) is ordinary memory. For both, a negative id means the current
 * GPU. The id of a cpu context selects nothing. */
typedef struct hw_context {
    hw_kind kind;
    int32_t id;
} hw_context;

static inline hw_context hw_make_context(hw_kind kind, int32_t id) {
    hw_context context = {kind, id};
    return context;
}

static inline bool hw_context_equal(hw_context a, hw_context b) {
    return a.kind == b.kind && a.id == b.id;
}

typedef struct hw_context_text {
    char text[32];
} hw_context_text;

/* Such as "gpu(0)". */
HW_API hw_context_text hw_context_name(hw_context context);

/* A machine with no driver has 0 GPUs, which is not an error. */
HW_API hw_status hw_gpu_count(int32_t *count);

/* The current GPU belongs to the calling thread, starts at 0, and is apart from the vendor's own
 * current device, which this library always leaves as it found it. */
HW_API hw_status hw_set_current_gpu(int32_t id);
HW_API int32_t hw_current_gpu(void);

typedef struct hw_properties {
    size_t size;
    char name[256];
    char backend[32];
    char blas[32]; /* empty if hw_gemm() falls back on the portable kernel */
    uint64_t total_memory;
    uint64_t free_memory;
    uint64_t shared_memory_per_block;
    int32_t processors; /* multiprocessors, or the threads that cpu kernels use */
    int32_t warp_size;  /* 1 on the cpu */
    int32_t max_threads_per_block;
    int32_t index; /* the device's number within its back end */
} hw_properties;

HW_API hw_status hw_device_properties(hw_context context, hw_properties *properties);

/* Waits for the work of every stream on the device. */
HW_API hw_status hw_device_synchronize(hw_context context);

/* Streams */

/* An ordered queue of work on one device. Memory named in a call must live until its work is done;
 * the structs and arrays that describe it need only live through the call. */
typedef struct hw_stream hw_stream;

enum { HW_STREAM_NO_BLAS = 1 /* products and factors use the portable kernels */ };

HW_API hw_status hw_stream_create(hw_context context, uint32_t flags, hw_stream **stream);

/* Puts work on a stream that the caller keeps owning: a cudaStream_t or a hipStream_t. For the
 * cpu, `native` is NULL, and work runs on the calling thread before the call returns. */
HW_API hw_status hw_stream_wrap(hw_context context, void *native, uint32_t flags,
                                hw_stream **stream);

/* Waits for the stream's work, then frees it even if that work failed. NULL is allowed. */
HW_API hw_status hw_stream_destroy(hw_stream *stream);

HW_API hw_status hw_stream_synchronize(hw_stream *stream);
HW_API hw_context hw_stream_context(const hw_stream *stream);
HW_API void *hw_stream_native(const hw_stream *stream);

/* Events */

/* A point in a stream. One that was never recorded counts as done. */
typedef struct hw_event hw_event;

HW_API hw_status hw_event_create(hw_context context, hw_event **event);
HW_API hw_status hw_event_destroy(hw_event *event);

/* The stream must be on the event's device. */
HW_API hw_status hw_event_record(hw_event *event, hw_stream *stream);
HW_API hw_status hw_event_query(hw_event *event, bool *done);
HW_API hw_status hw_event_synchronize(hw_event *event);

/* Waits for both events, which must have been recorded on one device. */
HW_API hw_status hw_event_elapsed(hw_event *start, hw_event *end, double *seconds);

/* Later work on the stream waits for the event's latest record. If the two belong to different
 * back ends, the calling thread does the waiting. */
HW_API hw_status hw_stream_wait(hw_stream *stream, hw_event *event);

/* Memory */

/* The result is aligned to at least 64 bytes, and is NULL for 0 bytes. */
HW_API hw_status hw_alloc(hw_context context, size_t bytes, void **memory);

/* Work that uses the memory must be done. NULL is allowed. */
HW_API hw_status hw_free(hw_context context, void *memory);

/* Copies between any two contexts; the ranges must not overlap. The copy is queued if `stream`
 * can reach both ends. Otherwise it is made before the call returns, after the work on `stream`,
 * which may be NULL. */
HW_API hw_status hw_copy(hw_stream *stream, hw_context to_context, void *to,
                         hw_context from_context, const void *from, size_t bytes);

/* Sets each byte of memory on the stream's device. */
HW_API hw_status hw_fill(hw_stream *stream, void *memory, uint8_t value, size_t bytes);

/* BLAS */

/* C = alpha op(A) op(B) + beta C in row-major order, where op(A) is m by k and op(B) is k by n.
 * C is not read when beta is 0. */
typedef struct hw_gemm_args {
    size_t size;
    hw_dtype dtype; /* HW_F32 or HW_F64 */
    bool transpose_a, transpose_b;
    int64_t m, n, k;
    double alpha, beta;
    const void *a, *b;
    void *c;
    int64_t lda, ldb, ldc; /* elements from one stored row to the next */
} hw_gemm_args;

HW_API hw_status hw_gemm(hw_stream *stream, const hw_gemm_args *args);

/* The stream's own cublasHandle_t or hipblasHandle_t, made on first use and bound to it. For the
 * cpu it is the CBLAS library, for dlsym(). HW_ERROR_UNSUPPORTED if the stream has no BLAS. */
HW_API hw_status hw_stream_blas(hw_stream *stream, void **handle);

/* Cholesky factors */

/* A batch of row-major n by n matrices, which are changed in place. Only their lower triangles are
 * read, or with `upper` the upper ones. */
typedef struct hw_cholesky_args {
    size_t size;
    hw_dtype dtype; /* HW_F32 or HW_F64 */
    bool upper;
    int64_t n, batch;
    void *a;
    int64_t lda, stride; /* elements from one row, and from one matrix, to the next; 0 if dense */

    /* Optional, [batch], on the device: receives 0 for a matrix that is done, and otherwise the
     * order of the first leading minor that is at fault. Without it the call waits for its work,
     * and returns HW_ERROR_NUMERIC for the first such matrix. That one's contents are then
     * undefined. */
    int32_t *minors;
} hw_cholesky_args;

/* Turns a positive definite A into L, where A = L L', or into U, where A = U' U. The other triangle
 * becomes 0. */
HW_API hw_status hw_potrf(hw_stream *stream, const hw_cholesky_args *args);

/* Turns that factor into the inverse of A, in both triangles. */
HW_API hw_status hw_potri(hw_stream *stream, const hw_cholesky_args *args);

/* Back ends and kernels */

/* Loads a plug-in: a path, or a NAME that stands for libhw_NAME.so beside this library. Loading
 * it again does nothing. The first call that needs a GPU loads those that HW_BACKENDS lists,
 * separated by colons; the default is "cuda:hip". */
HW_API hw_status hw_backend_load(const char *name);

typedef struct hw_backend_info {
    size_t size;
    const char *name;
    const char *problem; /* why it has no device, or empty */
    int32_t devices;
    hw_context first; /* its devices have consecutive ids from this one */
} hw_backend_info;

/* Back end 0 is "cpu". The strings live as long as the process. */
HW_API hw_status hw_backend_count(int32_t *count);
HW_API hw_status hw_backend_describe(int32_t index, hw_backend_info *info);

/* Queues one operation on the stream, whose device is the vendor's current one meanwhile. */
typedef hw_status (*hw_kernel)(hw_stream *stream, const void *args);

/* The names are copied, and the back end need not be loaded yet. A later registration under the
 * same key replaces an earlier one. */
HW_API hw_status hw_kernel_register(const char *operation, const char *backend, hw_dtype dtype,
                                    hw_kernel kernel);

/* HW_ERROR_UNSUPPORTED if there is none. */
HW_API hw_status hw_kernel_find(const char *operation, const char *backend, hw_dtype dtype,
                                hw_kernel *kernel);

/* Visits, once each, every operation and type that another back end has and `backend` lacks. */
HW_API hw_status hw_kernel_list_missing(const char *backend,
                                        void (*visit)(const char *operation, hw_dtype dtype,
                                                      void *data),
                                        void *data);

/* Calls `kernel`, keeping other threads' work from coming between the steps that it queues. */
HW_API hw_status hw_stream_run(hw_stream *stream, hw_kernel kernel, const void *args);

/* Finds the kernel for the stream's back end, and runs it. */
HW_API hw_status hw_dispatch(hw_stream *stream, const char *operation, hw_dtype dtype,
                             const void *args);

/* Shutdown */

/* Lets calls in progress finish, and waits for all queued work. It runs by itself at exit; call
 * it sooner if that work needs something that goes away first, such as an interpreter.
 *
 * Later calls that need a device wait until that is over and return HW_ERROR_SHUTDOWN, so that
 * status also tells a thread that its buffers are no longer in use. hw_free() and the destroy
 * functions still succeed, but leave what is on a GPU to the system. The child of a fork() made
 * after the library's first use starts out in this state. */
HW_API void hw_shutdown(void);

#ifdef __cplusplus
}
#endif
#endif
