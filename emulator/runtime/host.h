// What the runtime library offers to the stand-ins for CUDA's and HIP's runtime APIs.
#ifndef HW_EMULATOR_RUNTIME_HOST_H
#define HW_EMULATOR_RUNTIME_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// CUDA and HIP give these errors the same numbers.
typedef enum {
    HW_SUCCESS = 0,
    HW_INVALID_VALUE = 1,
    HW_OUT_OF_MEMORY = 2,
    HW_INVALID_CONFIGURATION = 9,
    HW_INVALID_PITCH = 12,
    HW_INVALID_SYMBOL = 13,
    HW_INVALID_DIRECTION = 21,
    HW_INVALID_FUNCTION = 98,
    HW_INVALID_DEVICE = 101,
    HW_UNSUPPORTED_LIMIT = 215,
    HW_INVALID_IMAGE = 200,
    HW_FILE_NOT_FOUND = 301,
    HW_INVALID_HANDLE = 400,
    HW_ILLEGAL_STATE = 401,
    HW_NOT_FOUND = 500,
    HW_ASSERTION_FAILED = 710,
    HW_ALREADY_REGISTERED = 712,
    HW_NOT_REGISTERED = 713,
    HW_LAUNCH_FAILURE = 719,
    HW_TOO_LARGE_TO_COOPERATE = 720,
    HW_CAPTURE_UNSUPPORTED = 900,
    HW_CAPTURE_INVALIDATED = 901,
    HW_CAPTURE_UNMATCHED = 903,
    HW_CAPTURE_UNJOINED = 904,
    HW_GRAPH_NOT_UPDATED = 910,
} hw_status;

enum {
    HW_MULTIPROCESSORS = 4,
    HW_THREADS_PER_BLOCK = 1024,
    HW_THREADS_PER_PROCESSOR = 2048,
    HW_BLOCKS_PER_PROCESSOR = 32,
    HW_CUDA_SHARED_BYTES = 48 << 10,
    HW_CUDA_MOST_SHARED_BYTES = 163 << 10,
    HW_AMD_SHARED_BYTES = 64 << 10,
};

#define HW_DEVICE_BYTES (UINT64_C(16) << 30)

// Ends the program with "... is not modelled".
__attribute__((noreturn)) void hw_emu_stop_unmodelled(const char *what);

// The calling thread's last error, for CUDA (false) or HIP (true).
int *hw_emu_last_error(bool amd);
// The error with which a kernel has put CUDA's device out of use, or HW_SUCCESS.
hw_status hw_emu_lasting_error(void);

enum { HW_MOST_DEVICES = 8 };
int hw_emu_device_count(void);
// The calling thread's device; and a bit for each other device whose memory it may use.
int *hw_emu_device(void);
unsigned *hw_emu_peers(void);
// The device that was current when the memory was allocated.
int hw_emu_device_of(const void *address);

typedef enum {
    HW_MEMORY_NONE, // not known to the device
    HW_MEMORY_DEVICE,
    HW_MEMORY_MANAGED,
    HW_MEMORY_PINNED,
    HW_MEMORY_REGISTERED,
    HW_MEMORY_VARIABLE,
    HW_MEMORY_CONSTANT,
    HW_MEMORY_HEAP, // from malloc in a kernel
    HW_MEMORY_SHARED,
    HW_MEMORY_STACK,
    HW_MEMORY_INTERNAL,
} hw_memory_kind;

hw_status hw_emu_memory_allocate(void **address, size_t size, hw_memory_kind kind);
// `on_host` chooses between pinned memory, and device or managed memory.
hw_status hw_emu_memory_free(void *address, bool on_host);
hw_status hw_emu_memory_register(void *address, size_t size);
hw_status hw_emu_memory_unregister(void *address);
hw_memory_kind hw_emu_memory_kind_of(const void *address);
size_t hw_emu_memory_in_use(void);
size_t *hw_emu_heap_limit(void);
// Frees all that the program allocated, and forgets a lasting error.
void hw_emu_device_reset(void);

// A stream is the address of one of these, from hw_emu_handle_new, or a number up to this one.
enum { HW_PER_THREAD_STREAM = 2 };
typedef struct {
    uint64_t identity; // from hw_emu_new_stream
    bool is_blocking;
    int priority, device;
} hw_stream;

uint64_t hw_emu_new_stream(void);

typedef struct {
    void (*run)(void *data); // may be NULL
    void *data;              // from malloc; the stream frees it
    uint64_t awaited;        // work of another stream that must be complete, or 0
    uint64_t uses;           // a bit for each allocation that it is given, by a hash
    uint64_t position;       // if it is shown to `verify`; see channel.h
} hw_work;

// Returns the work's number. It runs when the host needs it, or has been quiet for a while.
uint64_t hw_emu_enqueue(const hw_stream *stream, hw_work work);
void hw_emu_complete(uint64_t number);
void hw_emu_complete_all(void);
// The host has waited for the device, and may now read managed memory.
void hw_emu_synchronized(void);
// Whether the program is ending, so that its functions' data may be gone.
bool hw_emu_is_ending(void);

// `rows` runs of `width` bytes.
typedef struct {
    void *start;
    size_t pitch;
    bool must_be_on_device;
} hw_rows;

// These return when the vendors' do: a copy may be `is_asynchronous` only for memory that the
// device knows, and so is a fill of device memory.
hw_status hw_emu_memory_copy(const hw_stream *stream, bool is_asynchronous, hw_rows to,
                             hw_rows from, size_t width, size_t rows);
hw_status hw_emu_memory_set(const hw_stream *stream, bool is_asynchronous, hw_rows to, int value,
                            size_t width, size_t rows);
// Repeats the four bytes of `pattern`, from the lowest, in each row.
hw_status hw_emu_memory_fill(const hw_stream *stream, hw_rows to, uint32_t pattern, size_t width,
                             size_t rows);
hw_status hw_emu_memory_allocate_in(const hw_stream *stream, void **address, size_t size);
hw_status hw_emu_memory_free_in(const hw_stream *stream, void *address);

// Whether the program is compared with another; and whether it is run again, with other clocks and
// properties, to tell what of its output depends on those.
bool hw_emu_is_compared(void);
bool hw_emu_is_other_machine(void);
// Tells `verify` of a call that has failed.
void hw_emu_note_refusal(const char *call, const char *reason);
void hw_emu_note_refused_launch(const void *stub, const char *reason);
// For a test runner under `verify`. Launches count from 1 in each test.
void hw_emu_begin_test(const char *name);
void hw_emu_end_test(const char *outcome, const char *printed);
// The path at which a program that is compared finds the file that it names.
// It gets a copy of its own of what it `changes`.
const char *hw_emu_own_file(const char *path, bool changes);

// `key` is the GPU binary of a file's host code. The result is the handle for the others.
void *hw_emu_module_find(const char *key);
void hw_emu_module_release(void *module);
void hw_emu_module_bind_kernel(void *module, const void *stub, const char *name);
void hw_emu_module_bind_variable(void *module, void *shadow, const char *name);
void hw_emu_module_bind_managed(void *module, void **pointer, const void *initial, const char *name,
                                size_t size);
// Loads a code object. The handles of its kernels stand for their stubs. NULL if it is none.
void *hw_emu_module_load(const void *image);
const void *hw_emu_module_kernel(void *module, const char *name);
hw_status hw_emu_module_variable(void *module, const char *name, void **address, size_t *size);
// Sets `places` to where a kernel's arguments lie in one buffer. False if that has another size.
enum { HW_MOST_ARGUMENTS = 1024 };
bool hw_emu_unpack_arguments(const void *stub, char *buffer, size_t size, void **places);
hw_status hw_emu_symbol_find(const void *shadow, void **address, size_t *size);

typedef struct {
    size_t static_shared, max_dynamic_shared;
    int max_threads;
} hw_kernel_limits;

// The limits of a kernel, which the caller may change; NULL if `stub` is no kernel.
hw_kernel_limits *hw_emu_limits_of(const void *stub);
// How many blocks fit on one multiprocessor.
int hw_emu_occupancy(const hw_kernel_limits *limits, int threads, size_t dynamic_shared);

typedef struct {
    uint32_t grid[3], block[3];
    size_t dynamic_shared;
    bool cooperative;
} hw_launch_shape;

// The shape must be within the device's limits.
void hw_emu_launch(const hw_stream *stream, const void *stub, const hw_launch_shape *shape,
                   void **arguments);

// Streams, events and arrays are zeroed blocks of memory that can be told from stray pointers.
void *hw_emu_handle_new(size_t size);
bool hw_emu_handle_is_live(const void *handle);
bool hw_emu_handle_free(void *handle);

typedef enum { HW_TEXEL_SIGNED, HW_TEXEL_UNSIGNED, HW_TEXEL_FLOAT } hw_texel_kind;
typedef enum { HW_EDGE_WRAP, HW_EDGE_CLAMP, HW_EDGE_MIRROR, HW_EDGE_BORDER } hw_edge;

typedef struct {
    char *texels;
    size_t size[3], pitch; // the last size of a layered texture counts its layers
} hw_level;

enum { HW_MOST_LEVELS = 18 };

// A texture or surface object is the address of one of these, from hw_emu_handle_new.
typedef struct {
    hw_level levels[HW_MOST_LEVELS];
    uint32_t level_count;
    bool mixes_levels;
    float level_bias, lowest_level, highest_level;
    uint32_t channels, channel_bytes;
    hw_texel_kind kind;
    hw_edge edges[3];
    bool interpolates, normalized_coordinates, normalized_values, is_srgb, is_seamless;
    float border[4];
} hw_texture;

#ifdef __cplusplus
}
#endif

#endif
