// What retargeted device code and the emulator's runtime library agree on.
#ifndef HW_EMULATOR_DEVICE_ABI_H
#define HW_EMULATOR_DEVICE_ABI_H

#include <stddef.h>
#include <stdint.h>

// Raised with any change below; the runtime refuses device code that was built for another.
#define HW_ABI_VERSION 4

// Memory that kernels may touch starts on a granule of its own, so one table lookup gives its end.
#define HW_GRANULE_BITS 20
#define HW_GRANULE_COUNT (UINT64_C(1) << (47 - HW_GRANULE_BITS))
#define HW_GRANULE_OF(address) (((uintptr_t)(address) >> HW_GRANULE_BITS) & (HW_GRANULE_COUNT - 1))

#define HW_PAGE_BITS 12
#define HW_PAGE ((size_t)1 << HW_PAGE_BITS)
#define HW_PAGE_COUNT (UINT64_C(1) << (47 - HW_PAGE_BITS))
#define HW_PAGE_OF(address) (((uintptr_t)(address) >> HW_PAGE_BITS) & (HW_PAGE_COUNT - 1))

// Each shared variable has one granule (its slot) in a window that belongs to the block.
#define HW_SHARED_SLOTS 4096
#define HW_DYNAMIC_SHARED_SLOT 1
#define HW_RESERVED_SHARED_SLOT 2 // what CUDA keeps for cooperative groups
#define HW_RESERVED_SHARED_BYTES 1024

#define HW_MAX_LANES 64
#define HW_PHASE_DONE 63
#define HW_REST_IS_IDLE 64

// Every emulated device has this many multiprocessors.
#define HW_PROCESSORS 4

// Why a thread gives up the processor.
typedef enum {
    HW_WAIT_CONVERGE,      // goes on together with the lanes that wait at the same site
    HW_WAIT_STEP,          // the same, but the program did not ask for it, so it excuses no race
    HW_WAIT_MASKED,        // goes on once every live lane of its mask waits with that mask
    HW_WAIT_POLL,          // ends a round of a loop that watches memory; offers the loop's state
    HW_WAIT_BARRIER,       // __syncthreads: every thread must come to this very site
    HW_WAIT_NAMED_BARRIER, // a PTX barrier; the mask is HW_BARRIER(number, threads)
    HW_WAIT_ARRIVE,        // the same, without waiting for other warps
    HW_WAIT_EXIT,
} hw_wait_kind;

#define HW_BARRIER(number, threads) (((uint64_t)(threads) << 32) | ((number) & 15))

// How an instruction touches memory.
enum {
    HW_ACCESS_READ = 1,
    HW_ACCESS_WRITE = 2,
    HW_ACCESS_VOLATILE = 4,
    HW_ACCESS_ATOMIC = 8,
    HW_ACCESS_WATCHES = 16, // volatile or atomic, and the value that was read is used
    HW_ACCESS_POLLS = 32,   // it watches, last in a round of a loop
    HW_ACCESS_NAMED = 64,   // of a variable that the code names, so it must stay inside that
};

// A place in device code.
typedef struct {
    const char *file;
    uint32_t line;
    uint32_t kind;  // an hw_wait_kind, or HW_ACCESS_ bits
    uint32_t order; // of a wait: lanes at the lowest go first; of an access: its alignment
    uint32_t id;    // of a barrier: its bit in hw_lane.bypassed; of an access: set by the runtime
} hw_site;

// What a byte of device memory holds: HW_TAG(type, which byte of the value it is).
typedef enum {
    HW_TYPE_UNWRITTEN,
    HW_TYPE_POISONED, // was computed from what nothing had written
    HW_TYPE_HOST,     // came from the host, and no kernel has stored it
    HW_TYPE_FILLED,   // by the host's memset
    HW_TYPE_RAW,      // stored by a kernel that only moved it
    HW_TYPE_INT8,
    HW_TYPE_INT16,
    HW_TYPE_INT32,
    HW_TYPE_INT64,
    HW_TYPE_POINTER,
    HW_TYPE_HALF,
    HW_TYPE_BFLOAT,
    HW_TYPE_FLOAT,
    HW_TYPE_DOUBLE,
} hw_type;

#define HW_TAG(type, byte) ((uint8_t)((type) << 3 | (byte)))
#define HW_TAG_TYPE(tag) ((hw_type)((tag) >> 3 & 15))
#define HW_TAG_OF_LIBRARY 0x80 // a library has stored it

static inline unsigned hw_type_size(hw_type type) {
    static const uint8_t sizes[] = {1, 1, 1, 1, 1, 1, 2, 4, 8, 8, 2, 2, 4, 8};
    return sizes[type];
}

#define HW_EACH_BYTE(value) (UINT64_MAX / 0xff * (value))

// The tags of eight bytes that hold values of one type.
static inline uint64_t hw_tag_pattern(hw_type type) {
    return HW_EACH_BYTE(HW_TAG(type, 0)) |
           (UINT64_C(0x0706050403020100) & HW_EACH_BYTE(hw_type_size(type) - 1));
}

// The tags that a store of up to eight bytes leaves. A computed integer arrives tagged as bytes,
// and is as wide as the store.
static inline uint64_t hw_stored_tags(uint64_t tags, uint64_t size) {
    hw_type integer = size == 8   ? HW_TYPE_INT64
                      : size == 4 ? HW_TYPE_INT32
                      : size == 2 ? HW_TYPE_INT16
                                  : HW_TYPE_INT8;
    uint64_t stored = 0;
    tags &= ~HW_EACH_BYTE(HW_TAG_OF_LIBRARY);
    int is_computed = (uint8_t)(tags >> 8 * (size - 1)) == HW_TAG(HW_TYPE_INT8, 0);
    for (unsigned i = 0; i < size; i++) {
        uint8_t tag = tags >> 8 * i;
        if (is_computed && tag == HW_TAG(HW_TYPE_INT8, 0))
            tag = HW_TAG(integer, i % hw_type_size(integer));
        else if (HW_TAG_TYPE(tag) == HW_TYPE_HOST || HW_TAG_TYPE(tag) == HW_TYPE_FILLED)
            tag = HW_TAG(HW_TYPE_RAW, 0);
        stored |= (uint64_t)tag << 8 * i;
    }
    return stored;
}

// What observed code may do in a page of memory without calling the runtime.
typedef struct {
    uint64_t readable; // bytes from its start
    // Or NULL. A byte that has HW_UNTOUCHED here may be written, and then gets its tag. Eight more
    // follow the page's.
    uint8_t *fresh;
} hw_shortcut;

#define HW_UNTOUCHED 0xff

// Fixed while a block runs.
typedef struct {
    uint32_t index[3], size[3], grid[3];
    uint32_t dynamic_shared, static_shared, cooperative;
    char *window;
    const uintptr_t *ends; // by granule: the end of the memory that starts there or before, or 0
    const hw_shortcut *shortcuts; // by page
    struct hw_workspace *workspace;
} hw_block_view;

// What the vendors' drivers put in device memory for a launch.
typedef struct hw_workspace {
    uint32_t size, barrier; // CUDA's layout for the barrier of a grid
    struct {
        uint16_t header, dimensions, block[3], reserved;
        uint32_t threads[3], private_bytes, shared_bytes, rest[8];
    } dispatch; // the HSA dispatch packet
    struct {
        uint32_t grid[3];
        uint16_t block[3], remainder[3];
        uint64_t reserved[2], offset[3];
        uint16_t dimensions, rest[95];
    } implicit; // the implicit kernel arguments of AMD's code object version 5
} hw_workspace;

typedef struct {
    void *stack, *frame, *base, *resume;
} hw_fiber;

// Registers that device code keeps outside its own variables.
typedef enum { HW_STATE_CARRY, HW_STATE_ROUNDING, HW_STATE_CLOCK, HW_STATE_COUNT } hw_state;

typedef struct hw_lane {
    hw_fiber fiber;
    struct hw_warp_view *warp;
    const hw_block_view *block;
    uint32_t index[3];
    uint32_t number;   // in its warp
    uint64_t effects;  // counts the changes to memory made in polling loops
    uint64_t bypassed; // barriers whose following code ran, though perhaps they did not
    uint64_t state[HW_STATE_COUNT];
    uint32_t row; // the number in the block of the thread that starts its row
    // When it runs all threads of a kernel in phases:
    uint32_t phase;
    uint64_t next_phases; // a bit for each that some thread has come to
    uint8_t *phases;      // the next of each thread
    char *frames;         // what each thread keeps from phase to phase
    char *uniform[2];     // what is the same in all threads: before the phase, and after it
} hw_lane;

typedef struct hw_warp_view {
    uint64_t pending; // lanes of the running group that have yet to run: bit (number ^ flip)
    uint64_t active;  // the running group
    uint64_t flip;
    hw_lane *lanes;
    const hw_site *sites[HW_MAX_LANES];
    uint64_t masks[HW_MAX_LANES];
    uint64_t offered[HW_MAX_LANES];
    uint64_t values[HW_MAX_LANES]; // what the running group offered
} hw_warp_view;

typedef struct {
    const char *name;
    uint64_t slot, size;
} hw_shared_variable;

typedef struct {
    const char *name;
    // Runs the threads of a row whose x is in [first, end). If the kernel waits, that is one.
    void (*entry)(void **arguments, uint32_t first, uint32_t end);
    const hw_site *site;
    const uint64_t *argument_sizes;
    const hw_shared_variable *shared;
    uint64_t argument_count, shared_count;
    uint64_t max_threads; // from __launch_bounds__, or 0
    uint64_t waits;
    uint64_t from_library; // defined in a vendor's header
    // If barriers split it into phases, `entry` runs one: 0 at first, and i + 1 after barrier i.
    uint64_t barrier_count, frame_bytes, uniform_bytes;
    const hw_site *const *barriers;
} hw_kernel;

typedef struct {
    const char *name;
    void *address;
    uint64_t size;
    void **indirect; // for CUDA's __managed__: the pointer through which device code reaches it
    uint64_t constant;
} hw_variable;

// The device code of one source file.
typedef struct {
    uint64_t abi_version;
    const char *key; // the host code of the file carries the same text as its GPU binary
    uint64_t lanes, lockstep, observed;
    const hw_kernel *kernels;
    const hw_variable *variables;
    uint64_t kernel_count, variable_count;
} hw_module;

extern __thread hw_lane *hw_emu_self __attribute__((tls_model("initial-exec")));

// Suspends `from` and resumes `to`, which becomes hw_emu_self. Inline, and with every register
// named as changed, a switch saves only what is live and leaves the return predictor in step.
static inline __attribute__((always_inline)) void hw_switch(hw_lane *from, hw_lane *to) {
    hw_lane **self = &hw_emu_self;
    __asm__ volatile("leaq 1f(%%rip), %%rax\n\t"
                     "movq %%rsp, (%0)\n\tmovq %%rbp, 8(%0)\n\t"
                     "movq %%rbx, 16(%0)\n\tmovq %%rax, 24(%0)\n\t"
                     "movq %1, (%2)\n\t"
                     "movq (%1), %%rsp\n\tmovq 8(%1), %%rbp\n\tmovq 16(%1), %%rbx\n\t"
                     "jmpq *24(%1)\n1:"
                     : "+D"(from), "+S"(to), "+d"(self)
                     :
                     : "rax", "rcx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0",
                       "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9",
                       "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "memory", "cc");
}

// Takes the next lane of the running group, which must have one pending.
static inline hw_lane *hw_take_pending(hw_warp_view *warp) {
    uint64_t pending = warp->pending;
    warp->pending = pending & (pending - 1);
    return &warp->lanes[__builtin_ctzll(pending) ^ warp->flip];
}

// The runtime's side.

void hw_emu_register_module(const hw_module *module);
// Called when the whole running group waits again; returns the lane to run.
hw_lane *hw_emu_schedule(hw_lane *last);
// Returns if the access is sound, else ends the program. `base` counts for HW_ACCESS_NAMED.
void hw_emu_check_access(const hw_site *site, const void *address, uint64_t size, const void *base);
_Noreturn void hw_emu_unmodelled(const hw_site *site, const char *what);
_Noreturn void hw_emu_trap(const hw_site *site);
_Noreturn void hw_emu_assertion_failed(const char *condition, const char *file, uint32_t line,
                                       const char *function);
int hw_emu_is_private(const void *address);
int hw_emu_is_constant(const void *address);
void *hw_emu_device_malloc(uint64_t size);
void hw_emu_device_free(const hw_site *site, void *address);

// CUDA's printf, whose arguments lie in a structure; HIP's, which collects them piece by piece.
int hw_emu_print_packed(const char *format, const char *packed);
uint64_t hw_emu_print_begin(int to_standard_error);
uint64_t hw_emu_print_append(uint64_t handle, uint64_t value, const char *text, int last);

typedef enum {
    HW_FETCH_BY_INDEX = 4, // coordinates are integers; the two lowest bits hold their number
    HW_FETCH_LAYERED = 8,
    HW_FETCH_CUBE = 16,
    HW_FETCH_LEVEL = 32,     // a level follows the three coordinates
    HW_FETCH_GRADIENTS = 64, // two steps of three numbers follow them
    HW_FETCH_GATHER = 128,
    HW_FETCH_COMPONENT = 256, // times the one that is gathered
    HW_FETCH_OR_ZERO = 1024,  // outside a surface; without one of these two that is a fault
    HW_FETCH_OR_NEAREST = 2048,
} hw_fetch;
// The address of some bytes of a surface, or NULL. The first coordinate counts bytes.
void *hw_emu_surface_place(const hw_site *site, uint64_t handle, uint32_t how, uint32_t layer,
                           const uint32_t coordinates[3], uint32_t bytes);
void hw_emu_texture_fetch(const hw_site *site, uint64_t handle, uint32_t how, uint32_t layer,
                          const uint32_t *coordinates, uint32_t texel[4]);

// With these, code that was built to be observed checks its accesses, looks for races, and keeps
// the tag of each byte. Tags travel eight to a word, the first byte's lowest. hw_emu_observe_store
// takes them as hw_stored_tags gives them.
void hw_emu_observe_read(hw_site *site, const void *address, uint64_t size);
void hw_emu_observe_write(hw_site *site, void *address, uint64_t size, uint64_t tags);
void hw_emu_observe_store(hw_site *site, void *address, uint64_t size, uint64_t tags);
void hw_emu_observe_fill(hw_site *site, void *address, uint64_t size);
void hw_emu_observe_copy(hw_site *site, void *to, const void *from, uint64_t size);
void hw_emu_observe_local(void *address, uint64_t size);
void hw_emu_observe_fence(void);
uint64_t hw_emu_tags_at(const void *address, uint64_t size);

// How a floating-point result was made of a, b and c.
typedef enum {
    HW_BY_SUM,      // a + b
    HW_BY_PRODUCT,  // a * b
    HW_BY_QUOTIENT, // a / b
    HW_BY_FUSION,   // a * b + c, with one rounding or with two
    HW_BY_FUNCTION, // such as the sine
    HW_BY_TERMS,    // a sum of terms whose magnitudes add up to a
    HW_IN_DOUBLE = 8,
} hw_rounding;

// In a trial of other rounding this is not 0, and each result that is not exact is moved a little.
extern uint64_t hw_emu_blurring;
double hw_emu_blur(uint32_t how, double result, double a, double b, double c);

#endif
