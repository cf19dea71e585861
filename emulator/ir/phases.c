// Makes a kernel whose only waits are __syncthreads return at each of them, and go on from there at
// its next call. A block is then a few loops over its threads, with no stack for each. What a
// thread needs after a barrier is kept in its frame, or once for the block if all have the same.
#include "emulator/ir/ir.h"

#include <llvm-c/Transforms/PassBuilder.h>

enum { MOST_FRAME_BYTES = 256 << 10, MOST_ALIGNMENT = 64, MOST_COPIES = 3 };

// LLVM names a variable after the value that it has made it for.
static const char uniform_name[] = "hw.uniform";

typedef struct {
    hw_ir *ir;
    hw_ir_kernel *kernel;
    LLVMBasicBlockRef prologue; // runs at every call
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
    g_autoptr(GPtrArray) all = hw_ir_instructions(p->kernel->thread);
    uint64_t bytes = 0;
    for (guint i = 0; i < all->len; i++) {
        LLVMValueRef at = all->pdata[i];
        if (hw_ir_calls(at, "hw_wait"))
            g_ptr_array_add(p->waits, at);
        if (hw_ir_calls(at, "hw_wait") && !is_plain_barrier(at))
            return false;
        if (!LLVMIsAAllocaInst(at))
            continue;
        if (LLVMGetInstructionParent(at) != LLVMGetEntryBasicBlock(p->kernel->thread) ||
            LLVMGetOperand(at, 0) != hw_ir_u32(p->ir, 1) || LLVMGetAlignment(at) > MOST_ALIGNMENT)
            return false;
        bytes += LLVMABISizeOfType(p->ir->layout, LLVMGetAllocatedType(at));
    }
    return p->waits->len && p->waits->len < HW_PHASE_DONE && bytes < MOST_FRAME_BYTES;
}

static void run_on_kernel(const phasing *p, const char *passes) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPassesOnFunction(p->kernel->thread, passes, NULL, options);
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

static uint64_t make_room(phasing *p, uint64_t *used, LLVMValueRef variable) {
    unsigned alignment = MIN(LLVMGetAlignment(variable), MOST_ALIGNMENT);
    uint64_t start = (*used + alignment - 1) / alignment * alignment;
    *used = start + LLVMABISizeOfType(p->ir->layout, LLVMGetAllocatedType(variable));
    p->alignment = MAX(p->alignment, alignment);
    return start;
}

static LLVMValueRef place_in(const hw_ir *ir, LLVMValueRef area, uint64_t start) {
    LLVMValueRef offset = hw_ir_u64(ir, start);
    return LLVMBuildGEP2(ir->builder, ir->i8, area, &offset, 1, "");
}

static LLVMValueRef new_slot(phasing *p, LLVMValueRef variable) {
    LLVMValueRef frame = LLVMGetParam(p->kernel->thread, HW_THREAD_FRAME);
    LLVMPositionBuilderBefore(p->ir->builder, LLVMGetBasicBlockTerminator(p->prologue));
    return hw_ir_coerce(p->ir,
                        place_in(p->ir, frame, make_room(p, &p->kernel->frame_bytes, variable)),
                        LLVMTypeOf(variable));
}

static LLVMValueRef uniform_slot(phasing *p, uint64_t start, bool is_after) {
    hw_ir *ir = p->ir;
    LLVMPositionBuilderBefore(ir->builder, LLVMGetBasicBlockTerminator(p->prologue));
    return place_in(ir, hw_ir_call(ir, ir->pointer, "hw_fixed_uniform", hw_ir_u32(ir, is_after)),
                    start);
}

static bool is_cheaper_to_repeat(const phasing *p, LLVMValueRef at) {
    if (!hw_ir_calls(at, "hw_thread_index") && !g_str_has_prefix(hw_ir_callee(at), "hw_fixed_") &&
        !LLVMIsAGetElementPtrInst(at) && !LLVMIsACastInst(at) && !hw_ir_is_invariant(at))
        return false;
    for (int i = 0; i < LLVMGetNumOperands(at); i++)
        if (LLVMIsAInstruction(LLVMGetOperand(at, i)) &&
            LLVMGetInstructionParent(LLVMGetOperand(at, i)) != p->prologue)
            return false;
    return true;
}

// The kernel's own variables are in memory because their addresses are taken, so they move whole.
static void build_prologue(phasing *p) {
    hw_ir *ir = p->ir;
    g_autoptr(GPtrArray) all = hw_ir_instructions(p->kernel->thread);
    LLVMBasicBlockRef start = LLVMGetEntryBasicBlock(p->kernel->thread);
    build_at_end(ir, p->prologue = LLVMInsertBasicBlockInContext(ir->context, start, ""));
    for (guint i = 0; i < all->len; i++)
        if (LLVMGetInstructionParent(all->pdata[i]) == start &&
            is_cheaper_to_repeat(p, all->pdata[i]))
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
    LLVMBasicBlockRef rest = LLVMAppendBasicBlockInContext(p->ir->context, p->kernel->thread, "");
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
    bool is_uniform = g_str_has_prefix(hw_ir_name(variable), uniform_name);
    uint64_t start = is_uniform ? make_room(p, &p->kernel->uniform_bytes, variable) : 0;
    LLVMValueRef slot = is_uniform ? uniform_slot(p, start, true) : new_slot(p, variable),
                 source = is_uniform ? uniform_slot(p, start, false) : slot;
    HW_EACH_USE (use, variable) {
        if (!LLVMIsAStoreInst(LLVMGetUser(use)))
            continue;
        LLVMPositionBuilderBefore(ir->builder, LLVMGetUser(use));
        LLVMSetAlignment(LLVMBuildStore(ir->builder, LLVMGetOperand(LLVMGetUser(use), 0), slot), 1);
    }
    for (guint i = 0; i < needed->len; i++) {
        LLVMPositionBuilderBefore(ir->builder, LLVMGetFirstInstruction(needed->pdata[i]));
        LLVMValueRef value =
            LLVMBuildLoad2(ir->builder, LLVMGetAllocatedType(variable), source, "");
        LLVMSetAlignment(value, 1);
        if (is_uniform)
            hw_ir_mark_invariant(ir, value);
        LLVMBuildStore(ir->builder, value, variable);
    }
}

static void connect_phases(phasing *p) {
    hw_ir *ir = p->ir;
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(p->prologue);
    LLVMBasicBlockRef start = LLVMGetSuccessor(jump, 0);
    LLVMInstructionEraseFromParent(jump);
    build_at_end(ir, p->prologue);
    LLVMValueRef choice =
        LLVMBuildSwitch(ir->builder, LLVMGetParam(p->kernel->thread, HW_THREAD_PHASE), start, 0);
    for (guint i = 0; i < p->waits->len; i++) {
        LLVMValueRef wait = p->waits->pdata[i];
        LLVMBasicBlockRef block = LLVMGetInstructionParent(wait);
        LLVMAddCase(choice, hw_ir_u32(ir, i + 1),
                    LLVMGetSuccessor(LLVMGetBasicBlockTerminator(block), 0));
        g_ptr_array_add(p->kernel->barriers, LLVMGetOperand(wait, 0));
        LLVMInstructionEraseFromParent(wait);
        LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(block));
        build_at_end(ir, block);
        LLVMBuildRet(ir->builder, hw_ir_u32(ir, i + 1));
    }
}

static bool has_long_phases(const phasing *p) {
    LLVMValueRef choice = LLVMGetBasicBlockTerminator(p->prologue);
    size_t reached = 0;
    for (unsigned phase = 0; phase < LLVMGetNumSuccessors(choice); phase++) {
        g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
        g_autoptr(GPtrArray) blocks = g_ptr_array_new();
        g_ptr_array_add(blocks, LLVMGetSuccessor(choice, phase));
        for (guint i = 0; i < blocks->len; i++) {
            LLVMValueRef end = LLVMGetBasicBlockTerminator(blocks->pdata[i]);
            for (unsigned n = 0; n < LLVMGetNumSuccessors(end); n++)
                if (g_hash_table_add(seen, LLVMGetSuccessor(end, n)))
                    g_ptr_array_add(blocks, LLVMGetSuccessor(end, n));
        }
        reached += blocks->len;
    }
    return reached > (size_t)MOST_COPIES * LLVMCountBasicBlocks(p->kernel->thread);
}

static void name_uniform_values(const phasing *p) {
    g_autoptr(GHashTable) uniform = hw_ir_uniform_values(p->kernel->thread);
    g_autoptr(GPtrArray) all = hw_ir_instructions(p->kernel->thread);
    for (guint i = 0; i < all->len; i++)
        if (g_hash_table_contains(uniform, all->pdata[i]) && LLVMGetFirstUse(all->pdata[i]))
            LLVMSetValueName2(all->pdata[i], uniform_name, strlen(uniform_name));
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
    name_uniform_values(&p);
    build_prologue(&p);
    run_on_kernel(&p, "reg2mem");
    for (guint i = 0; i < waits->len; i++)
        split_after(&p, waits->pdata[i]);
    run_on_kernel(&p, "reg2mem");
    g_autoptr(GPtrArray) all = hw_ir_instructions(kernel->thread);
    for (guint i = 0; i < all->len; i++)
        g_hash_table_insert(positions, all->pdata[i], GUINT_TO_POINTER(i + 1));
    for (guint i = 0; i < all->len; i++)
        if (LLVMIsAAllocaInst(all->pdata[i]))
            keep_in_frame(&p, all->pdata[i]);
    connect_phases(&p);
    kernel->has_long_phases = has_long_phases(&p);
    run_on_kernel(&p, "sroa,adce");
    hw_ir_mark_idle_threads(ir, kernel->thread);
    run_on_kernel(&p, "sroa");
    kernel->frame_bytes += -kernel->frame_bytes % p.alignment;
}
