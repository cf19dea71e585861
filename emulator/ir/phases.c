// Makes a kernel whose only waits are __syncthreads return at each of them, and go on from there at
// its next call. A block is then a few loops over its threads, with no stack for each. What a
// thread needs after a barrier is kept in its frame, which starts with the number of its next
// phase.
#include "emulator/ir/ir.h"

#include <llvm-c/Transforms/PassBuilder.h>

enum { MOST_FRAME_BYTES = 256 << 10, MOST_ALIGNMENT = 64 };

typedef struct {
    hw_ir *ir;
    hw_ir_kernel *kernel;
    LLVMBasicBlockRef prologue; // runs at every call
    LLVMValueRef frame;
    GPtrArray *waits;
    GHashTable *resumed;   // the blocks that follow a barrier
    GHashTable *positions; // of the loads and stores, in order
    unsigned alignment;
} phasing;

static bool is_plain_barrier(LLVMValueRef wait) {
    return LLVMConstIntGetZExtValue(LLVMGetOperand(wait, 1)) == HW_WAIT_BARRIER &&
           !LLVMGetFirstUse(wait);
}

static bool find_barriers(phasing *p) {
    g_autoptr(GPtrArray) all = hw_ir_instructions(p->kernel->function);
    uint64_t bytes = 0;
    for (guint i = 0; i < all->len; i++) {
        LLVMValueRef at = all->pdata[i];
        if (hw_ir_calls(at, "hw_wait"))
            g_ptr_array_add(p->waits, at);
        if (hw_ir_calls(at, "hw_wait") && !is_plain_barrier(at))
            return false;
        if (!LLVMIsAAllocaInst(at))
            continue;
        if (LLVMGetInstructionParent(at) != LLVMGetEntryBasicBlock(p->kernel->function) ||
            LLVMGetOperand(at, 0) != hw_ir_u32(p->ir, 1) || LLVMGetAlignment(at) > MOST_ALIGNMENT)
            return false;
        bytes += LLVMABISizeOfType(p->ir->layout, LLVMGetAllocatedType(at));
    }
    return p->waits->len && p->waits->len < HW_PHASE_DONE && bytes < MOST_FRAME_BYTES;
}

static void run_on_kernel(const phasing *p, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPassesOnFunction(p->kernel->function, passes, NULL, options);
    if (failure)
        g_error("%s", LLVMGetErrorMessage(failure));
    LLVMDisposePassBuilderOptions(options);
}

static void move_to_builder(const hw_ir *ir, LLVMValueRef instruction) {
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilder(ir->builder, instruction);
}

static void build_at_end(const hw_ir *ir, LLVMBasicBlockRef block) {
    LLVMPositionBuilderAtEnd(ir->builder, block);
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
}

static LLVMValueRef new_slot(phasing *p, LLVMValueRef variable) {
    hw_ir *ir = p->ir;
    unsigned alignment = MIN(LLVMGetAlignment(variable), MOST_ALIGNMENT);
    uint64_t start = (p->kernel->frame_bytes + alignment - 1) / alignment * alignment;
    p->kernel->frame_bytes = start + LLVMABISizeOfType(ir->layout, LLVMGetAllocatedType(variable));
    p->alignment = MAX(p->alignment, alignment);
    LLVMValueRef offset = hw_ir_u64(ir, start);
    LLVMPositionBuilderBefore(ir->builder, LLVMGetBasicBlockTerminator(p->prologue));
    return hw_ir_coerce(ir, LLVMBuildGEP2(ir->builder, ir->i8, p->frame, &offset, 1, ""),
                        LLVMTypeOf(variable));
}

static bool is_cheaper_to_repeat(LLVMValueRef call) {
    if (!hw_ir_calls(call, "hw_thread_index") && !g_str_has_prefix(hw_ir_callee(call), "hw_fixed_"))
        return false;
    return !LLVMGetNumArgOperands(call) || !LLVMIsAInstruction(LLVMGetOperand(call, 0));
}

// The kernel's own variables are in memory because their addresses are taken, so they move whole.
static void build_prologue(phasing *p) {
    hw_ir *ir = p->ir;
    g_autoptr(GPtrArray) all = hw_ir_instructions(p->kernel->function);
    LLVMBasicBlockRef start = LLVMGetEntryBasicBlock(p->kernel->function);
    build_at_end(ir, p->prologue = LLVMInsertBasicBlockInContext(ir->context, start, ""));
    p->frame = hw_ir_call_with(ir, ir->pointer, "hw_thread_frame", NULL, 0);
    for (guint i = 0; i < all->len; i++)
        if (is_cheaper_to_repeat(all->pdata[i]) && LLVMGetInstructionParent(all->pdata[i]) == start)
            move_to_builder(ir, all->pdata[i]);
    LLVMBuildBr(ir->builder, start);
    for (guint i = 0; i < all->len; i++) {
        LLVMValueRef at = all->pdata[i];
        if (g_str_has_prefix(hw_ir_callee(at), "llvm.lifetime."))
            LLVMInstructionEraseFromParent(at);
        else if (LLVMIsAAllocaInst(at))
            hw_ir_replace(at, new_slot(p, at));
    }
}

// There are no phi nodes to mend.
static void split_after(phasing *p, LLVMValueRef wait) {
    LLVMBasicBlockRef rest = LLVMAppendBasicBlockInContext(p->ir->context, p->kernel->function, "");
    g_hash_table_add(p->resumed, rest);
    build_at_end(p->ir, rest);
    while (LLVMGetNextInstruction(wait))
        move_to_builder(p->ir, LLVMGetNextInstruction(wait));
    build_at_end(p->ir, LLVMGetInstructionParent(wait));
    LLVMBuildBr(p->ir->builder, rest);
}

// Adds to `found` the blocks after a barrier from which a load of `variable` comes before a store.
static void find_where_needed(const phasing *p, LLVMValueRef variable, GPtrArray *found) {
    g_autoptr(GHashTable) first_stores = g_hash_table_new(NULL, NULL),
                          seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    HW_EACH_USE (use, variable) {
        LLVMValueRef store = LLVMIsAStoreInst(LLVMGetUser(use));
        if (!store)
            continue;
        LLVMBasicBlockRef block = LLVMGetInstructionParent(store);
        void *own = g_hash_table_lookup(p->positions, store),
             *other = g_hash_table_lookup(first_stores, block);
        g_hash_table_insert(first_stores, block, other && other < own ? other : own);
    }
    if (g_hash_table_size(first_stores) == 1 && g_hash_table_contains(first_stores, p->prologue))
        return;
    HW_EACH_USE (use, variable) {
        LLVMBasicBlockRef block = LLVMGetInstructionParent(LLVMGetUser(use));
        void *store = g_hash_table_lookup(first_stores, block);
        if ((!store || g_hash_table_lookup(p->positions, LLVMGetUser(use)) < store) &&
            g_hash_table_add(seen, block))
            g_ptr_array_add(waiting, block);
    }
    while (waiting->len) {
        LLVMBasicBlockRef block = g_ptr_array_steal_index_fast(waiting, waiting->len - 1);
        if (g_hash_table_contains(p->resumed, block))
            g_ptr_array_add(found, block);
        HW_EACH_USE (use, LLVMBasicBlockAsValue(block)) {
            LLVMBasicBlockRef before = LLVMGetInstructionParent(LLVMGetUser(use));
            if (!g_hash_table_contains(first_stores, before) && g_hash_table_add(seen, before))
                g_ptr_array_add(waiting, before);
        }
    }
}

// Each value goes to the frame where it is made, and comes back after the barriers that it
// outlasts.
static void keep_in_frame(phasing *p, LLVMValueRef variable) {
    hw_ir *ir = p->ir;
    g_autoptr(GPtrArray) needed = g_ptr_array_new();
    find_where_needed(p, variable, needed);
    if (!needed->len)
        return;
    LLVMValueRef slot = new_slot(p, variable);
    HW_EACH_USE (use, variable) {
        if (!LLVMIsAStoreInst(LLVMGetUser(use)))
            continue;
        LLVMPositionBuilderBefore(ir->builder, LLVMGetUser(use));
        LLVMSetAlignment(LLVMBuildStore(ir->builder, LLVMGetOperand(LLVMGetUser(use), 0), slot), 1);
    }
    for (guint i = 0; i < needed->len; i++) {
        LLVMPositionBuilderBefore(ir->builder, LLVMGetFirstInstruction(needed->pdata[i]));
        LLVMValueRef value = LLVMBuildLoad2(ir->builder, LLVMGetAllocatedType(variable), slot, "");
        LLVMSetAlignment(value, 1);
        LLVMBuildStore(ir->builder, value, variable);
    }
}

static void end_phase(const phasing *p, LLVMBasicBlockRef block, uint32_t next) {
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(block));
    build_at_end(p->ir, block);
    LLVMBuildStore(p->ir->builder, hw_ir_u32(p->ir, next), p->frame);
    LLVMBuildRetVoid(p->ir->builder);
}

static void connect_phases(phasing *p) {
    hw_ir *ir = p->ir;
    LLVMValueRef function = p->kernel->function, jump = LLVMGetBasicBlockTerminator(p->prologue);
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b))
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(b)))
            end_phase(p, b, HW_PHASE_DONE);
    LLVMBasicBlockRef start = LLVMGetSuccessor(jump, 0),
                      done = LLVMAppendBasicBlockInContext(ir->context, function, "");
    build_at_end(ir, done);
    LLVMBuildRetVoid(ir->builder);
    LLVMInstructionEraseFromParent(jump);
    build_at_end(ir, p->prologue);
    LLVMValueRef choice =
        LLVMBuildSwitch(ir->builder, LLVMBuildLoad2(ir->builder, ir->i32, p->frame, ""), done, 0);
    LLVMAddCase(choice, hw_ir_u32(ir, 0), start);
    for (guint i = 0; i < p->waits->len; i++) {
        LLVMValueRef wait = p->waits->pdata[i];
        LLVMBasicBlockRef block = LLVMGetInstructionParent(wait);
        LLVMAddCase(choice, hw_ir_u32(ir, i + 1),
                    LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block), 0));
        g_ptr_array_add(p->kernel->barriers, LLVMGetOperand(wait, 0));
        LLVMInstructionEraseFromParent(wait);
        end_phase(p, block, i + 1);
    }
}

void hw_ir_split_into_phases(hw_ir *ir, hw_ir_kernel *kernel) {
    g_autoptr(GPtrArray) waits = g_ptr_array_new();
    g_autoptr(GHashTable) resumed = g_hash_table_new(NULL, NULL),
                          positions = g_hash_table_new(NULL, NULL);
    phasing p = {ir,
                 kernel,
                 .waits = waits,
                 .resumed = resumed,
                 .positions = positions,
                 .alignment = sizeof(uint64_t)};
    if (kernel->needs_own_lanes || !find_barriers(&p))
        return;
    kernel->waits = false;
    kernel->frame_bytes = sizeof(uint32_t);
    build_prologue(&p);
    run_on_kernel(&p, "reg2mem");
    for (guint i = 0; i < waits->len; i++)
        split_after(&p, waits->pdata[i]);
    run_on_kernel(&p, "reg2mem");
    g_autoptr(GPtrArray) all = hw_ir_instructions(kernel->function);
    for (guint i = 0; i < all->len; i++)
        g_hash_table_insert(positions, all->pdata[i], GUINT_TO_POINTER(i + 1));
    for (guint i = 0; i < all->len; i++)
        if (LLVMIsAAllocaInst(all->pdata[i]))
            keep_in_frame(&p, all->pdata[i]);
    connect_phases(&p);
    run_on_kernel(&p, "sroa,adce");
    kernel->frame_bytes += -kernel->frame_bytes % p.alignment;
}
