// Finds the values of a kernel that cannot differ between the threads of a block.
#include "emulator/ir/flow.h"
#include "emulator/ir/ir.h"

typedef struct {
    hw_flow flow;
    GHashTable *varying;
    GPtrArray *waiting; // varying values whose users have yet to be looked at
    bool *is_parted;    // by place: only some of the threads may run the block
} analysis;

static void vary(analysis *a, LLVMValueRef value) {
    if (g_hash_table_add(a->varying, value))
        g_ptr_array_add(a->waiting, value);
}

static hw_flow_block *block_at(const analysis *a, unsigned place) {
    return a->flow.blocks->pdata[place];
}

static void vary_phis(analysis *a, unsigned place) {
    for (LLVMValueRef phi = LLVMGetFirstInstruction(block_at(a, place)->block); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi))
        vary(a, phi);
}

// Threads could wait at a barrier there in different rounds of any loop.
static void part(analysis *a, unsigned place) {
    if (a->is_parted[place])
        return;
    a->is_parted[place] = true;
    vary_phis(a, place);
    HW_EACH_IN_BLOCK (at, block_at(a, place)->block)
        if (hw_ir_calls(at, "hw_wait"))
            for (guint i = 0; i < a->flow.loops->len; i++)
                vary_phis(a, ((hw_loop *)a->flow.loops->pdata[i])->first);
}

static bool only_ends(const hw_flow_block *block) {
    return LLVMIsAUnreachableInst(LLVMGetBasicBlockTerminator(block->block)) ||
           LLVMIsAReturnInst(LLVMGetFirstInstruction(block->block));
}

// The ways on which threads are, after a branch at which they part.
typedef struct {
    const hw_flow_block *branch;
    bool *is_reached; // by place
    unsigned count;
    unsigned passed; // the last place that has been dealt with
} ways;

static void go_on_from(analysis *a, ways *w, const hw_flow_block *block);

// Some threads start a loop's next round without the others, so they meet only after it.
static void part_loop(analysis *a, ways *w, const hw_loop *loop) {
    for (unsigned place = loop->first; place < loop->end; place++) {
        part(a, place);
        w->count -= place > w->passed && w->is_reached[place];
        w->is_reached[place] = true;
    }
    w->passed = MAX(w->passed, loop->end - 1);
    for (unsigned place = loop->first; place < loop->end; place++)
        go_on_from(a, w, block_at(a, place));
}

static void go_on_from(analysis *a, ways *w, const hw_flow_block *block) {
    for (guint i = 0; i < block->successors->len; i++) {
        const hw_flow_block *next = block->successors->pdata[i];
        if (w->is_reached[next->place] || (only_ends(next) && !w->branch->loop))
            continue;
        if (next->place <= w->branch->place)
            part_loop(a, w, next->loop);
        else if (next->place > w->passed)
            w->is_reached[next->place] = true, w->count++;
    }
}

// Follows the ways in the flow's order, until one is left.
static void follow_branch(analysis *a, const hw_flow_block *branch) {
    g_autofree bool *is_reached = g_new0(bool, a->flow.blocks->len);
    ways w = {branch, is_reached, 0, branch->place};
    for (go_on_from(a, &w, branch); w.count;) {
        if (!is_reached[++w.passed])
            continue;
        vary_phis(a, w.passed);
        if (!--w.count)
            break;
        part(a, w.passed);
        go_on_from(a, &w, block_at(a, w.passed));
    }
}

static bool varies_by_itself(LLVMValueRef at) {
    const char *callee = hw_ir_callee(at);
    if (LLVMIsALoadInst(at))
        return !hw_ir_is_invariant(at);
    if (LLVMIsACallInst(at))
        return !g_str_has_prefix(callee, "hw_fixed_") && !g_str_has_prefix(callee, "llvm.umin") &&
               !g_str_has_prefix(callee, "llvm.smin") && !g_str_has_prefix(callee, "llvm.umax") &&
               !g_str_has_prefix(callee, "llvm.smax");
    return LLVMIsAAllocaInst(at) || hw_ir_accessed(at);
}

GHashTable *hw_ir_uniform_values(LLVMValueRef thread) {
    g_autoptr(GHashTable) varying = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) waiting = g_ptr_array_new(), all = hw_ir_instructions(thread);
    g_auto(hw_flow) flow = hw_flow_of(thread);
    bool *is_parted = g_new0(bool, flow.blocks->len);
    analysis a = {flow, varying, waiting, is_parted};
    vary(&a, LLVMGetParam(thread, HW_THREAD_X));
    for (guint i = 0; i < all->len; i++)
        if (varies_by_itself(all->pdata[i]))
            vary(&a, all->pdata[i]);
    while (waiting->len) {
        LLVMValueRef value = g_ptr_array_steal_index_fast(waiting, waiting->len - 1);
        HW_EACH_USE (use, value)
            vary(&a, LLVMGetUser(use));
        const hw_flow_block *block =
            LLVMIsATerminatorInst(value)
                ? g_hash_table_lookup(flow.by_block, LLVMGetInstructionParent(value))
                : NULL;
        if (block)
            follow_branch(&a, block);
    }
    g_free(is_parted);
    GHashTable *uniform = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < all->len; i++)
        if (!g_hash_table_contains(varying, all->pdata[i]))
            g_hash_table_add(uniform, all->pdata[i]);
    return uniform;
}
