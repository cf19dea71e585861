// The module being retargeted, helpers over LLVM's C API, and the steps of hw_retarget.
#ifndef HW_EMULATOR_IR_IR_H
#define HW_EMULATOR_IR_IR_H

#include "emulator/device/abi.h"
#include "emulator/ir/retarget.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

enum { HW_THREAD_ARGUMENTS, HW_THREAD_X, HW_THREAD_PHASE, HW_THREAD_FRAME };
enum { HW_SPACE_SHARED = 3, HW_SPACE_CONSTANT = 4 };

typedef struct {
    LLVMValueRef function, thread;
    char *name;
    LLVMValueRef site;
    uint64_t max_threads;
    bool waits, from_library;
    bool needs_own_lanes; // it keeps state in them, or waits in another function
    GPtrArray *shared;    // the shared variables that it can reach
    GPtrArray *barriers;  // their sites, if it is split into phases
    // Then:
    uint64_t frame_bytes, uniform_bytes;
    bool has_long_phases; // they share so much code that each cannot have a copy
} hw_ir_kernel;

typedef struct {
    const hw_retarget_job *job;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMTargetDataRef layout;
    LLVMTypeRef none, i1, i8, i32, i64, pointer;
    GArray *kernels;     // of hw_ir_kernel
    GHashTable *strings; // text to its constant
    GHashTable *slots;   // shared variable to its slot
    GHashTable *places;  // CUDA's managed variable to the pointer through which it is reached
    uint32_t next_order, next_barrier;
    GString *errors;
} hw_ir;

#define HW_EACH_FUNCTION(f, ir)                                                                    \
    for (LLVMValueRef f = LLVMGetFirstFunction((ir)->module); f; f = LLVMGetNextFunction(f))
#define HW_EACH_GLOBAL(g, ir)                                                                      \
    for (LLVMValueRef g = LLVMGetFirstGlobal((ir)->module); g; g = LLVMGetNextGlobal(g))
#define HW_EACH_IN_BLOCK(i, block)                                                                 \
    for (LLVMValueRef i = LLVMGetFirstInstruction(block); i; i = LLVMGetNextInstruction(i))
#define HW_EACH_USE(use, value)                                                                    \
    for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use))

// The instructions of a function as they are now. The caller frees the array.
GPtrArray *hw_ir_instructions(LLVMValueRef function);
const char *hw_ir_name(LLVMValueRef value);
// The name of the function that `value` calls, or "" if it is no direct call.
const char *hw_ir_callee(LLVMValueRef value);
bool hw_ir_calls(LLVMValueRef value, const char *name);
// The opcode of an instruction or constant expression, else 0.
LLVMOpcode hw_ir_opcode(LLVMValueRef value);
// What a pointer was computed from by offsets and casts.
LLVMValueRef hw_ir_base(LLVMValueRef pointer);
unsigned hw_ir_space(LLVMValueRef pointer);
uint64_t hw_ir_size(const hw_ir *ir, LLVMTypeRef type);
// The pointer through which a load, store or atomic instruction goes, else NULL.
LLVMValueRef hw_ir_accessed(LLVMValueRef instruction);
// The HW_ACCESS_ bits of such an instruction.
uint32_t hw_ir_access_kind(LLVMValueRef instruction);

void hw_ir_before(hw_ir *ir, LLVMValueRef instruction);
// Builds right after a value is defined; at the start of `function` if it is no instruction.
void hw_ir_after(hw_ir *ir, LLVMValueRef value, LLVMValueRef function);
LLVMValueRef hw_ir_function_of(LLVMValueRef instruction);

LLVMValueRef hw_ir_u32(const hw_ir *ir, uint32_t value);
LLVMValueRef hw_ir_u64(const hw_ir *ir, uint64_t value);
LLVMValueRef hw_ir_string(hw_ir *ir, const char *text);
LLVMValueRef hw_ir_private(hw_ir *ir, LLVMValueRef initializer);
// The same bits as another type, cut or padded with zeros.
LLVMValueRef hw_ir_coerce(hw_ir *ir, LLVMValueRef value, LLVMTypeRef type);

// Calls `name`, declaring it if need be. If it exists, arguments are coerced to its parameters.
LLVMValueRef hw_ir_call_with(hw_ir *ir, LLVMTypeRef result, const char *name,
                             LLVMValueRef *arguments, unsigned count);
#define hw_ir_call(ir, result, name, ...)                                                          \
    hw_ir_call_with(ir, result, name, (LLVMValueRef[]){__VA_ARGS__},                               \
                    sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))

// Stands for the site of the instruction that uses it, until hw_ir_place_sites.
LLVMValueRef hw_ir_here(hw_ir *ir);
// A new hw_site for an instruction or function: its innermost place in the program's own files.
LLVMValueRef hw_ir_site(hw_ir *ir, LLVMValueRef at, uint32_t kind, uint32_t order, uint32_t id);
bool hw_ir_is_library(const hw_ir *ir, const char *file);
bool hw_ir_is_in_library(const hw_ir *ir, LLVMValueRef instruction);

void hw_ir_replace(LLVMValueRef instruction, LLVMValueRef value);
// Replaces a call with one that ends the program and names `what`.
void hw_ir_unmodelled(hw_ir *ir, LLVMValueRef call, const char *what);
void hw_ir_mark_invariant(hw_ir *ir, LLVMValueRef load);
bool hw_ir_is_invariant(LLVMValueRef at);
void hw_ir_add_attribute(hw_ir *ir, LLVMValueRef function, const char *name);
void hw_ir_drop_attribute(LLVMValueRef function, LLVMAttributeIndex index, const char *name);
void hw_ir_always_inline(hw_ir *ir, LLVMValueRef function);
LLVMValueRef hw_ir_new_function(hw_ir *ir, const char *name, LLVMTypeRef type);

// The instructions of a kernel whose values are the same in all threads that wait at one barrier.
// The caller frees the set.
GHashTable *hw_ir_uniform_values(LLVMValueRef thread);
void hw_ir_mark_idle_threads(hw_ir *ir, LLVMValueRef thread);

// The steps, in their order.

// Before the vendor's library is linked: marks the program's own arithmetic.
void hw_ir_note_rounding(hw_ir *ir);
void hw_ir_find_kernels(hw_ir *ir);
// Gives division, shifts and conversions the results that the GPU gives where C leaves them open.
void hw_ir_fix_arithmetic(hw_ir *ir);
// The calls that x86 code cannot make: intrinsics, inline assembly, the driver's functions.
GPtrArray *hw_ir_find_calls(hw_ir *ir);
void hw_ir_lower_calls(hw_ir *ir, GPtrArray *calls);
void hw_ir_inline_waits(hw_ir *ir);
void hw_ir_skip_argument_copies(hw_ir *ir);
// Adds the waits that keep lanes in step, and numbers all waits.
void hw_ir_order_waits(hw_ir *ir, LLVMValueRef function);
void hw_ir_check_accesses(hw_ir *ir, LLVMValueRef function);
void hw_ir_blur_results(hw_ir *ir, LLVMValueRef function);
void hw_ir_place_sites(hw_ir *ir);
void hw_ir_survey_kernels(hw_ir *ir);
// Moves the code of `function` to `thread`, which is an hw_thread of hooks.c.
void hw_ir_make_thread(hw_ir *ir, hw_ir_kernel *kernel);
void hw_ir_split_into_phases(hw_ir *ir, hw_ir_kernel *kernel);
void hw_ir_move_variables(hw_ir *ir);
void hw_ir_export(hw_ir *ir);

#endif
