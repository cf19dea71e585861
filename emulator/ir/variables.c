// Moves shared variables into the block's window, and CUDA's managed ones behind a pointer.
#include "emulator/ir/ir.h"

#include <string.h>

typedef struct {
    hw_ir *ir;
    LLVMValueRef function;
    GHashTable *addresses; // variable to its address in this function
} mover;

static bool moves(const hw_ir *ir, LLVMValueRef value) {
    if (LLVMIsAGlobalVariable(value))
        return g_hash_table_contains(ir->slots, value) || g_hash_table_contains(ir->places, value);
    if (!LLVMIsAConstantExpr(value) && !LLVMIsAConstantStruct(value) &&
        !LLVMIsAConstantArray(value))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(value); i++)
        if (moves(ir, LLVMGetOperand(value, i)))
            return true;
    return false;
}

static LLVMValueRef address_of(hw_ir *ir, LLVMValueRef variable) {
    LLVMValueRef place = g_hash_table_lookup(ir->places, variable), address;
    if (place) {
        address = LLVMBuildLoad2(ir->builder, ir->pointer, place, "");
    } else {
        uint64_t slot = GPOINTER_TO_SIZE(g_hash_table_lookup(ir->slots, variable));
        LLVMValueRef offset = hw_ir_u64(ir, slot << HW_GRANULE_BITS);
        LLVMValueRef window = hw_ir_call_with(ir, ir->pointer, "hw_fixed_window", NULL, 0);
        address = LLVMBuildGEP2(ir->builder, ir->i8, window, &offset, 1, "");
    }
    return hw_ir_coerce(ir, address, LLVMTypeOf(variable));
}

static LLVMValueRef rebuilt(mover *m, LLVMValueRef constant);

static LLVMValueRef rebuild_expression(mover *m, LLVMValueRef constant) {
    LLVMBuilderRef b = m->ir->builder;
    int count = LLVMGetNumOperands(constant);
    LLVMValueRef *operands = g_newa0(LLVMValueRef, count + 2);
    for (int i = 0; i < count; i++)
        operands[i] = rebuilt(m, LLVMGetOperand(constant, i));
    if (!LLVMIsAConstantExpr(constant)) {
        LLVMValueRef whole = LLVMGetUndef(LLVMTypeOf(constant));
        for (int i = 0; i < count; i++)
            whole = LLVMBuildInsertValue(b, whole, operands[i], i, "");
        return whole;
    }
    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    if (opcode == LLVMGetElementPtr)
        return LLVMBuildGEP2(b, LLVMGetGEPSourceElementType(constant), operands[0], operands + 1,
                             count - 1, "");
    return count == 1 ? LLVMBuildCast(b, opcode, operands[0], LLVMTypeOf(constant), "")
                      : LLVMBuildBinOp(b, opcode, operands[0], operands[1], "");
}

// The instructions for a constant that names a moved variable, at the start of the function.
static LLVMValueRef rebuilt(mover *m, LLVMValueRef constant) {
    if (!moves(m->ir, constant))
        return constant;
    LLVMValueRef value = g_hash_table_lookup(m->addresses, constant);
    if (!value) {
        value = LLVMIsAGlobalVariable(constant) ? address_of(m->ir, constant)
                                                : rebuild_expression(m, constant);
        g_hash_table_insert(m->addresses, constant, value);
    }
    return value;
}

static void move_in(hw_ir *ir, LLVMValueRef function) {
    g_autoptr(GPtrArray) instructions = hw_ir_instructions(function);
    g_autoptr(GHashTable) addresses = g_hash_table_new(NULL, NULL);
    mover m = {ir, function, addresses};
    hw_ir_after(ir, NULL, function);
    for (guint n = 0; n < instructions->len; n++)
        for (int i = 0; i < LLVMGetNumOperands(instructions->pdata[n]); i++) {
            LLVMValueRef operand = LLVMGetOperand(instructions->pdata[n], i);
            if (moves(ir, operand))
                LLVMSetOperand(instructions->pdata[n], i, rebuilt(&m, operand));
        }
}

// threadIdx and its like are declared for their members, and hold nothing.
static void resolve_declaration(hw_ir *ir, LLVMValueRef variable) {
    if (LLVMGetLinkage(variable) != LLVMExternalWeakLinkage && LLVMGetFirstUse(variable) &&
        !g_str_has_prefix(hw_ir_name(variable), "_ZTVN10__cxxabiv1"))
        g_string_append_printf(ir->errors, "the device variable '%s' is defined in another file\n",
                               hw_ir_name(variable));
    LLVMTypeRef type = LLVMGlobalGetValueType(variable);
    if (LLVMTypeIsSized(type)) {
        LLVMSetLinkage(variable, LLVMInternalLinkage);
        LLVMSetInitializer(variable, LLVMConstNull(type));
    }
}

void hw_ir_move_variables(hw_ir *ir) {
    size_t next_slot = HW_RESERVED_SHARED_SLOT + 1;
    HW_EACH_GLOBAL (variable, ir) {
        if (hw_ir_space(variable) == HW_SPACE_SHARED) {
            size_t slot = LLVMIsDeclaration(variable) ? HW_DYNAMIC_SHARED_SLOT : next_slot++;
            g_hash_table_insert(ir->slots, variable, GSIZE_TO_POINTER(slot));
        } else if (LLVMIsDeclaration(variable)) {
            if (!g_str_has_prefix(hw_ir_name(variable), "hw_"))
                resolve_declaration(ir, variable);
        } else if (g_strcmp0(LLVMGetSection(variable), "hw_managed") == 0) {
            LLVMSetSection(variable, "");
            g_hash_table_insert(ir->places, variable,
                                hw_ir_private(ir, LLVMConstNull(ir->pointer)));
        }
    }
    if (next_slot > HW_SHARED_SLOTS)
        g_string_append_printf(ir->errors, "it has more than %d shared variables\n",
                               HW_SHARED_SLOTS - HW_RESERVED_SHARED_SLOT - 1);
    HW_EACH_FUNCTION (function, ir)
        if (!LLVMIsDeclaration(function))
            move_in(ir, function);
}
