// Compiles PTX into calls of the models in emulator/device.
#ifndef HW_EMULATOR_IR_PTX_H
#define HW_EMULATOR_IR_PTX_H

#include "emulator/device/ptx_form.h"
#include "emulator/ir/ir.h"
#include "ptx/parser.h"

// Replaces `call` with the PTX in `text`, whose operands are the call's results and then its
// arguments. `ties`, if given, holds for each argument the result that starts with its value, or
// -1. `registers` maps names to the registers that earlier statements in the function declared.
// PTX that is not modelled becomes a call that says so.
void hw_ir_ptx_lower(hw_ir *ir, LLVMValueRef call, const char *text, const int *ties,
                     GHashTable *registers);

// The PTX that a call of an llvm.nvvm intrinsic stands for. The caller frees it.
char *hw_ir_ptx_of_intrinsic(const hw_ir *ir, LLVMValueRef call);

// An instruction's name, taken apart.
typedef struct {
    char opcode[16];
    uint64_t form;
    uint32_t types[4], type_count;
    uint32_t rows, columns, depth; // m16n8k16
    uint32_t fetch;                // of a texture: its hw_fetch bits and dimensions
    uint32_t layouts;              // a bit for each .col, none for .row; the last is the lowest
    bool has_policy;               // as its last operand
    const char *action;            // of an mbarrier, as its model is named; or NULL
    char role;                     // of a matrix: 'a' to 'd'
    enum { HW_PTX_NO_STEP, HW_PTX_LOAD, HW_PTX_STORE, HW_PTX_MULTIPLY, HW_PTX_AWAIT } step;
} hw_ptx_name;

// False if a modifier is not modelled.
bool hw_ir_ptx_decode(const char *text, hw_ptx_name *name);

// The state of compiling one piece of PTX, for ptx.c and ptx_emit.c.
typedef struct hw_ptx_compiler hw_ptx_compiler;

// Operands are 64-bit words. `type` says how a literal is meant.
LLVMValueRef hw_ir_ptx_read(hw_ptx_compiler *c, const hw_ptx_operand *operand, uint32_t type);
void hw_ir_ptx_write(hw_ptx_compiler *c, const hw_ptx_operand *operand, LLVMValueRef value);

// Builds any instruction but a branch; false if it is not modelled.
bool hw_ir_ptx_emit(hw_ir *ir, hw_ptx_compiler *c, const hw_ptx_name *name, GPtrArray *operands);

#endif
