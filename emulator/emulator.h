// Builds CUDA and HIP programs for this machine's processors, and runs them.
#ifndef HW_EMULATOR_EMULATOR_H
#define HW_EMULATOR_EMULATOR_H

#include "base/errors.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { HW_CUDA, HW_WAVE64, HW_WAVE32, HW_DEVICE_COUNT } hw_device;

extern const char *const hw_device_names[HW_DEVICE_COUNT];

// False if no device has this name.
bool hw_device_named(const char *name, hw_device *device);

typedef enum { HW_GPU_SOURCE, HW_CXX_SOURCE, HW_C_SOURCE } hw_language;
// A code object has only device code, and is for cuModuleLoad.
typedef enum { HW_EXECUTABLE, HW_SHARED_LIBRARY, HW_OBJECT, HW_CODE_OBJECT } hw_product;

typedef struct {
    char *path;
    hw_language language; // a GPU source is CUDA for HW_CUDA, else HIP
} hw_unit;

// All arrays own what they hold.
typedef struct {
    hw_device device;
    hw_product product;
    GArray *units;            // of hw_unit
    GPtrArray *compile_flags; // clang's, with -I, -isystem and -include joined to their paths
    GPtrArray *link_inputs;   // objects, libraries and the linker's flags
    int cuda_arch;            // __CUDA_ARCH__ for HW_CUDA; 0 for 800
    bool is_relocatable;      // objects keep their device code for hw_emulator_link_device
    bool observed;            // look for races and keep the types of memory; runs on one thread
    bool same_clock;          // clocks and random seeds give the same in every run
    GHashTable *repairs;      // not owned, and set only during a build: a path to its GString
} hw_program;

void hw_program_init(hw_program *program, hw_device device);
void hw_program_add(hw_program *program, const char *path, hw_language language);
void hw_program_clear(hw_program *program);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_program, hw_program_clear)

// An original that clang rejects is repaired where originals.h can.
// Returns the path of the product, in the cache, or NULL with `error` holding the compiler's
// messages. The product needs the runtime library where this hipwright has it.
char *hw_emulator_build(const hw_program *program, GError **error);

// A relocatable object has its device code in the first of these sections, and the object that
// joins such code has the second.
#define HW_DEVICE_CODE_SECTION ".hipwright_device_code"
#define HW_DEVICE_LINK_SECTION ".hipwright_device_link"

// Joins the contents of such sections, in the files `pieces`, into an object that is to be linked
// with theirs. `program` has no units, and its product is HW_OBJECT. Returns as above.
char *hw_emulator_link_device(const hw_program *program, const GPtrArray *pieces, GError **error);

typedef struct {
    const char *const *arguments; // ends with NULL; the first is the name that the program sees
    uint64_t seed;
    unsigned threads;               // 0 for all processors
    double timeout;                 // in seconds; 0 for none
    const char *folder;             // to run in, or NULL
    const char *const *environment; // or NULL for this process's
} hw_run_options;

// Runs an executable on the standard streams. Returns its exit status, 128 plus the signal that
// ended it, HW_STATUS_TIMEOUT, or -1 with `error` set.
int hw_emulator_run(const char *executable, const hw_run_options *options, GError **error);

// False, with `error` set, if something that `device` needs is missing.
bool hw_emulator_check(hw_device device, GError **error);

// Calls `row` for each thing that the emulator needs, with where it is or how to get it.
typedef void hw_need_row(void *context, bool found, const char *thing, const char *detail);
void hw_emulator_needs(hw_need_row *row, void *context);

#endif
