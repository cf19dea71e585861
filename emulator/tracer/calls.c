// CUDA and HIP pass these calls' arguments alike.
#include "emulator/tracer/tracer.h"

typedef struct {
    unsigned x, y, z;
} dim3;

#define REAL(name) ((__typeof__(name) *)hw_vendors(#name, __builtin_return_address(0)))

// Defines one function, which does `noting` after a call that has succeeded.
#define AFTER(name, parameters, arguments, noting)                                                 \
    int name parameters;                                                                           \
    int name parameters {                                                                          \
        int status = REAL(name) arguments;                                                         \
        if (!status)                                                                               \
            (noting);                                                                              \
        return status;                                                                             \
    }

#define LAUNCH(name, parameters, arguments, kernel, stream)                                        \
    int name parameters;                                                                           \
    int name parameters {                                                                          \
        __typeof__(name) *real = REAL(name);                                                       \
        bool is_traced = hw_trace_before_launch(kernel, stream);                                   \
        return hw_trace_after_launch(kernel, is_traced, real arguments);                           \
    }

#define REGISTRY(name)                                                                             \
    void name(void *module, const void *stub, char *a, const char *symbol, int b, void *c,         \
              void *d, void *e, void *f, void *g);                                                 \
    void name(void *module, const void *stub, char *a, const char *symbol, int b, void *c,         \
              void *d, void *e, void *f, void *g) {                                                \
        REAL(name)(module, stub, a, symbol, b, c, d, e, f, g);                                     \
        hw_trace_kernel(stub, symbol);                                                             \
    }

typedef struct {
    dim3 grid, block;
    size_t shared;
    void *stream;
} configuration;

static void note_device(const char *name) {
    if (hw_channel() >= 0)
        hw_send(&(hw_message){.kind = HW_NEWS_OF_DEVICE, .name = name});
}

static size_t span_of(size_t pitch, size_t width, size_t rows) {
    return rows && width ? (rows - 1) * pitch + width : 0;
}

// clang-format off
#define PLAIN_LAUNCH(name) LAUNCH(name, (const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared, void *stream), (kernel, grid, block, arguments, shared, stream), kernel, stream)
#define PROPERTIES(name) AFTER(name, (char *properties, int device), (properties, device), note_device(properties))
#define PINNING(name) AFTER(name, (void **at, size_t size, unsigned flags), (at, size, flags), hw_trace_allocation(*at, size, HW_PINNED))
#define FREEING(name) AFTER(name, (void *at), (at), hw_trace_release(at))

// With a stream for each thread as the default, calls that take a stream end in `in`, and the others in `at_once`.
#define WITH_STREAMS(gpu, in, at_once)                                                             \
    PLAIN_LAUNCH(gpu##LaunchKernel##in)                                                            \
    PLAIN_LAUNCH(gpu##LaunchCooperativeKernel##in)                                                 \
    LAUNCH(gpu##LaunchKernelExC##in, (const configuration *how, const void *kernel, void **arguments), (how, kernel, arguments), kernel, how->stream) \
    LAUNCH(gpu##GraphLaunch##in, (void *graph, void *stream), (graph, stream), NULL, stream)       \
    AFTER(gpu##MallocAsync##in, (void **at, size_t size, void *stream), (at, size, stream), hw_trace_allocation_in(*at, size, stream)) \
    AFTER(gpu##FreeAsync##in, (void *at, void *stream), (at, stream), hw_trace_release(at))        \
    AFTER(gpu##Memcpy##at_once, (void *to, const void *from, size_t size, int kind), (to, from, size, kind), hw_trace_copy(to, from, size, false, NULL)) \
    AFTER(gpu##MemcpyAsync##in, (void *to, const void *from, size_t size, int kind, void *stream), (to, from, size, kind, stream), hw_trace_copy(to, from, size, true, stream)) \
    AFTER(gpu##Memcpy2D##at_once, (void *to, size_t a, const void *from, size_t pitch, size_t width, size_t rows, int kind), (to, a, from, pitch, width, rows, kind), hw_trace_copy(to, from, span_of(pitch, width, rows), false, NULL)) \
    AFTER(gpu##Memcpy2DAsync##in, (void *to, size_t a, const void *from, size_t pitch, size_t width, size_t rows, int kind, void *stream), (to, a, from, pitch, width, rows, kind, stream), hw_trace_copy(to, from, span_of(pitch, width, rows), true, stream)) \
    AFTER(gpu##MemcpyFromSymbol##at_once, (void *to, const void *symbol, size_t size, size_t offset, int kind), (to, symbol, size, offset, kind), hw_trace_copy(to, NULL, size, false, NULL)) \
    AFTER(gpu##MemcpyFromSymbolAsync##in, (void *to, const void *symbol, size_t size, size_t offset, int kind, void *stream), (to, symbol, size, offset, kind, stream), hw_trace_copy(to, NULL, size, true, stream))

#define VENDOR(gpu)                                                                                \
    REGISTRY(__##gpu##RegisterFunction)                                                            \
    WITH_STREAMS(gpu, , )                                                                          \
    PROPERTIES(gpu##GetDeviceProperties)                                                           \
    PINNING(gpu##HostAlloc)                                                                        \
    FREEING(gpu##Free) FREEING(gpu##FreeHost) FREEING(gpu##HostUnregister)                         \
    AFTER(gpu##Malloc, (void **at, size_t size), (at, size), hw_trace_allocation(*at, size, HW_ON_DEVICE)) \
    AFTER(gpu##MallocHost, (void **at, size_t size), (at, size), hw_trace_allocation(*at, size, HW_PINNED)) \
    AFTER(gpu##MallocManaged, (void **at, size_t size, unsigned flags), (at, size, flags), hw_trace_allocation(*at, size, HW_MANAGED)) \
    AFTER(gpu##MallocPitch, (void **at, size_t *pitch, size_t width, size_t rows), (at, pitch, width, rows), hw_trace_allocation(*at, *pitch * rows, HW_ON_DEVICE)) \
    AFTER(gpu##HostRegister, (void *at, size_t size, unsigned flags), (at, size, flags), hw_trace_allocation(at, size, HW_PINNED))

VENDOR(cuda)
WITH_STREAMS(cuda, _ptsz, _ptds)
PROPERTIES(cudaGetDeviceProperties_v2)
// From CUDA 13 on, nvcc launches by a handle.
PLAIN_LAUNCH(__cudaLaunchKernel)
PLAIN_LAUNCH(__cudaLaunchKernel_ptsz)
AFTER(__cudaGetKernel, (void **handle, const void *stub), (handle, stub), hw_trace_alias(*handle, stub))

VENDOR(hip)
WITH_STREAMS(hip, _spt, _spt)
PROPERTIES(hipGetDevicePropertiesR0600)
PINNING(hipHostMalloc)
FREEING(hipHostFree)
AFTER(hipMemcpyWithStream, (void *to, const void *from, size_t size, int kind, void *stream), (to, from, size, kind, stream), hw_trace_copy(to, from, size, false, stream))
// clang-format on
