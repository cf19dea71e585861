// In a phase such as `if (threadIdx.x < n)`, a thread that does nothing shows that the rest of its
// row would do nothing either. It says so by HW_REST_IS_IDLE in the phase that it returns.
#include "emulator/ir/ir.h"

typedef struct {
    hw_ir *ir;
    LLVMValueRef thread, flag;
    GHashTable *uniform;
} marker;

static bool is_uniform(const marker *m, LLVMValueRef value) {
    return LLVMIsAConstant(value) || g_hash_table_contains(m->uniform, value);
}

static bool is_x(const marker *m, LLVMValueRef value) {
    return LLVMIsAZExtInst(value) || LLVMIsASExtInst(value)
               ? is_x(m, LLVMGetOperand(value, 0))
               : value == LLVMGetParam(m->thread, HW_THREAD_X);
}

// The result of a comparison that also holds for every greater x, or -1.
static int lasting_result(const marker *m, LLVMValueRef condition) {
    if (!LLVMIsAICmpInst(condition))
        return -1;
    bool is_first = is_x(m, LLVMGetOperand(condition, 0));
    LLVMValueRef bound = LLVMGetOperand(condition, is_first);
    if (!is_x(m, LLVMGetOperand(condition, !is_first)) || !is_uniform(m, bound))
        return -1;
    LLVMIntPredicate is = LLVMGetICmpPredicate(condition);
    if (is == LLVMIntEQ || is == LLVMIntNE)
        return LLVMIsAConstantInt(bound) && LLVMIsNull(bound) ? is == LLVMIntNE : -1;
    return is_first ==
           (is == LLVMIntUGT || is == LLVMIntUGE || is == LLVMIntSGT || is == LLVMIntSGE);
}

static bool has_effect(const marker *m, LLVMValueRef at) {
    if (LLVMIsAStoreInst(at))
        return !hw_ir_calls(hw_ir_base(hw_ir_accessed(at)), "hw_fixed_uniform");
    if (LLVMIsACallInst(at))
        return !is_uniform(m, at) && !hw_ir_calls(at, "hw_thread_index");
    return LLVMIsAFenceInst(at) || (hw_ir_accessed(at) && hw_ir_access_kind(at) != HW_ACCESS_READ);
}

static void mark_block(const marker *m, LLVMBasicBlockRef block) {
    hw_ir *ir = m->ir;
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block), none = hw_ir_u32(ir, 0);
    bool is_busy = false;
    HW_EACH_IN_BLOCK (at, block)
        is_busy |= has_effect(m, at);
    LLVMValueRef condition = LLVMGetNumSuccessors(end) > 1 ? LLVMGetOperand(end, 0) : NULL;
    bool parts = condition && !is_uniform(m, end);
    int lasting = parts ? lasting_result(m, condition) : -1;
    hw_ir_before(ir, end);
    LLVMValueRef flag = is_busy || (parts && lasting < 0)
                            ? none
                            : LLVMBuildLoad2(ir->builder, ir->i32, m->flag, "");
    if (lasting >= 0)
        flag = LLVMBuildSelect(ir->builder, condition, lasting ? flag : none, lasting ? none : flag,
                               "");
    LLVMBuildStore(ir->builder, flag, m->flag);
    if (LLVMIsAReturnInst(end))
        LLVMSetOperand(end, 0, LLVMBuildOr(ir->builder, LLVMGetOperand(end, 0), flag, ""));
}

void hw_ir_mark_idle_threads(hw_ir *ir, LLVMValueRef thread) {
    g_autoptr(GHashTable) uniform = hw_ir_uniform_values(thread);
    hw_ir_after(ir, NULL, thread);
    marker m = {ir, thread, LLVMBuildAlloca(ir->builder, ir->i32, ""), uniform};
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(thread); b; b = LLVMGetNextBasicBlock(b))
        mark_block(&m, b);
    hw_ir_after(ir, m.flag, thread);
    LLVMBuildStore(ir->builder, hw_ir_u32(ir, HW_REST_IS_IDLE), m.flag);
}
