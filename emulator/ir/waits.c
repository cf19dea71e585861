// Lanes run one after another until they wait, and those at the earliest wait go on first. That
// is lockstep as far as a program can tell, provided that there is a wait wherever it could tell:
// at volatile accesses and fences, between writing a shared variable and reading it, and at the
// end of each round of a loop that holds a wait.
#include "emulator/ir/flow.h"
#include "emulator/ir/ir.h"

#include <string.h>

enum {
    BYPASS_BITS = 64,
    READ_SHIFT = 32, // from the bit of a variable that was written to that of one that was read
};

static bool is_wait(LLVMValueRef instruction) {
    return hw_ir_calls(instruction, "hw_wait");
}

static hw_wait_kind kind_of(LLVMValueRef wait) {
    return LLVMConstIntGetZExtValue(LLVMGetOperand(wait, 1));
}

// The HW_ACCESS_ bits of an instruction, unless only its own thread can see what it touches.
static uint32_t visible_access(LLVMValueRef instruction) {
    LLVMValueRef pointer = hw_ir_accessed(instruction);
    if (pointer)
        return LLVMIsAAllocaInst(hw_ir_base(pointer)) ? 0 : hw_ir_access_kind(instruction);
    if (LLVMIsAMemIntrinsic(instruction))
        return HW_ACCESS_READ | HW_ACCESS_WRITE;
    if (!LLVMIsACallInst(instruction) || LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
        return 0;
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    bool opaque = !LLVMIsAFunction(callee) || !LLVMIsDeclaration(callee);
    return opaque ? HW_ACCESS_READ | HW_ACCESS_WRITE : 0;
}

static bool may_wait(LLVMValueRef instruction) {
    return is_wait(instruction) || LLVMIsAFenceInst(instruction) ||
           (hw_ir_accessed(instruction) &&
            (hw_ir_access_kind(instruction) & (HW_ACCESS_VOLATILE | HW_ACCESS_ATOMIC)));
}

static void inline_with_callers(hw_ir *ir, LLVMValueRef function, GHashTable *done) {
    if (!g_hash_table_add(done, function))
        return;
    hw_ir_always_inline(ir, function);
    // Else a call between two branches on one condition is copied into both.
    hw_ir_add_attribute(ir, function, "convergent");
    HW_EACH_USE (use, function)
        if (LLVMIsACallInst(LLVMGetUser(use)))
            inline_with_callers(ir, hw_ir_function_of(LLVMGetUser(use)), done);
}

void hw_ir_inline_waits(hw_ir *ir) {
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    HW_EACH_FUNCTION (function, ir) {
        g_autoptr(GPtrArray) instructions = hw_ir_instructions(function);
        for (guint i = 0; i < instructions->len; i++)
            if (may_wait(instructions->pdata[i]))
                inline_with_callers(ir, function, done);
    }
}

static void add_wait(hw_ir *ir, LLVMValueRef before, hw_wait_kind kind, LLVMValueRef value) {
    hw_ir_before(ir, before);
    hw_ir_call(ir, ir->i64, "hw_wait", hw_ir_here(ir), hw_ir_u32(ir, kind), hw_ir_u64(ir, 0),
               value ? value : hw_ir_u64(ir, 0));
}

// Whether a wait stands next to a fence, with no access between them.
static bool adjoins_wait(LLVMValueRef fence, LLVMValueRef (*step)(LLVMValueRef)) {
    for (LLVMValueRef at = step(fence); at && !visible_access(at); at = step(at))
        if (is_wait(at))
            return kind_of(at) != HW_WAIT_MASKED;
    return false;
}

static bool has_scope(hw_ir *ir, LLVMValueRef fence, const char *scope) {
    return LLVMGetAtomicSyncScopeID(fence) == LLVMGetSyncScopeID(ir->context, scope, strlen(scope));
}

// The fences that are part of a barrier have no effect beyond it, and are dropped.
static void order_fence(hw_ir *ir, LLVMValueRef fence) {
    bool adjoins = adjoins_wait(fence, LLVMGetPreviousInstruction) ||
                   adjoins_wait(fence, LLVMGetNextInstruction);
    if (!adjoins)
        add_wait(ir, fence, HW_WAIT_CONVERGE, NULL);
    if (has_scope(ir, fence, "wavefront") || (adjoins && has_scope(ir, fence, "workgroup")))
        LLVMInstructionEraseFromParent(fence);
}

static void order_accesses(hw_ir *ir, LLVMBasicBlockRef block) {
    uint32_t since_wait = HW_ACCESS_READ | HW_ACCESS_WRITE;
    for (LLVMValueRef at = LLVMGetFirstInstruction(block), next; at; at = next) {
        next = LLVMGetNextInstruction(at);
        uint32_t access = visible_access(at);
        uint32_t conflicts = access & HW_ACCESS_WRITE ? ~0u : HW_ACCESS_WRITE;
        if (is_wait(at)) {
            since_wait = 0;
        } else if (LLVMIsAFenceInst(at)) {
            order_fence(ir, at);
            since_wait = 0;
        } else if ((access & HW_ACCESS_VOLATILE) && (since_wait & conflicts)) {
            add_wait(ir, at, HW_WAIT_STEP, NULL);
            since_wait = 0;
        }
        since_wait |= access;
    }
}

static hw_flow_block *block_at(const hw_flow *flow, unsigned place) {
    return flow->blocks->pdata[place];
}

// A bit for the shared variable that a pointer is known to point into; variables may share a bit.
static uint64_t shared_bit(LLVMValueRef pointer) {
    LLVMValueRef base = pointer ? hw_ir_base(pointer) : NULL;
    if (!base || !LLVMIsAGlobalVariable(base) || hw_ir_space(base) != HW_SPACE_SHARED)
        return 0;
    return UINT64_C(1) << (LLVMIsDeclaration(base) ? 0 : g_str_hash(hw_ir_name(base)) % READ_SHIFT);
}

// Follows the shared variables touched since the last wait through a block. With `ir`, adds a wait
// before each read of one that was written. ROCm's libraries also count on a wavefront's reads
// coming before its next write.
static uint64_t follow_shared(hw_ir *ir, LLVMBasicBlockRef block, uint64_t touched) {
    HW_EACH_IN_BLOCK (at, block) {
        bool copies = LLVMIsAMemCpyInst(at);
        uint64_t source = shared_bit(copies                ? LLVMGetOperand(at, 1)
                                     : LLVMIsALoadInst(at) ? hw_ir_accessed(at)
                                                           : NULL);
        uint64_t target = shared_bit(copies                 ? LLVMGetOperand(at, 0)
                                     : LLVMIsAStoreInst(at) ? hw_ir_accessed(at)
                                                            : NULL);
        bool conflicts = ir && (source & touched || (target << READ_SHIFT & touched &&
                                                     ir->job->amd && hw_ir_is_in_library(ir, at)));
        if (conflicts)
            add_wait(ir, at, HW_WAIT_STEP, NULL);
        touched = (conflicts || is_wait(at) ? 0 : touched) | target | source << READ_SHIFT;
    }
    return touched;
}

// What has been touched when each loop comes around, by the place of its header.
static uint64_t *carried_by_loops(const hw_flow *flow) {
    unsigned count = flow->blocks->len;
    uint64_t *carried = g_new0(uint64_t, count);
    for (guint l = 0; l < flow->loops->len; l++) {
        const hw_loop *loop = flow->loops->pdata[l];
        g_autofree uint64_t *at_entry = g_new0(uint64_t, loop->end - loop->first);
        for (unsigned place = loop->first; place < MIN(loop->end, count); place++) {
            const hw_flow_block *block = block_at(flow, place);
            uint64_t touched =
                follow_shared(NULL, block->block, at_entry[place - loop->first] | carried[place]);
            for (guint i = 0; i < block->successors->len; i++) {
                const hw_flow_block *next = block->successors->pdata[i];
                if (next->place == loop->first)
                    carried[loop->first] |= touched;
                else if (hw_loop_holds(loop, next))
                    at_entry[next->place - loop->first] |= touched;
            }
        }
    }
    return carried;
}

// Code from before __syncwarp passes values through shared memory with nothing to mark the place.
static void order_shared_accesses(hw_ir *ir, const hw_flow *flow) {
    g_autofree uint64_t *at_entry = carried_by_loops(flow);
    for (unsigned place = 0; place < flow->blocks->len; place++) {
        const hw_flow_block *block = block_at(flow, place);
        uint64_t touched = follow_shared(ir, block->block, at_entry[place]);
        for (guint i = 0; i < block->successors->len; i++)
            at_entry[((hw_flow_block *)block->successors->pdata[i])->place] |= touched;
    }
}

static bool polls(const hw_flow *flow, const hw_loop *loop) {
    for (unsigned place = loop->first; place < loop->end; place++)
        if (block_at(flow, place)->loop == loop)
            HW_EACH_IN_BLOCK (instruction, block_at(flow, place)->block)
                if (visible_access(instruction) & HW_ACCESS_WATCHES)
                    return true;
    return false;
}

// Lanes in different rounds could meet at a wait that takes whoever is there, unless the loop is
// one straight line, in which every lane passes every wait in every round.
static bool rounds_could_merge(const hw_flow *flow, const hw_loop *loop) {
    bool converges = false, branches = false;
    for (unsigned place = loop->first; place < loop->end; place++) {
        const hw_flow_block *block = block_at(flow, place);
        unsigned ways = 0;
        for (guint i = 0; i < block->successors->len; i++)
            ways += hw_loop_holds(loop, block->successors->pdata[i]);
        branches |= ways > 1;
        HW_EACH_IN_BLOCK (at, block->block)
            converges |=
                is_wait(at) && kind_of(at) <= HW_WAIT_POLL && kind_of(at) != HW_WAIT_MASKED;
    }
    return converges && branches;
}

// A digest of the values that a loop carries into its next round.
static LLVMValueRef carried_state(hw_ir *ir, LLVMBasicBlockRef header, LLVMBasicBlockRef latch) {
    LLVMValueRef digest = hw_ir_u64(ir, 0), factor = hw_ir_u64(ir, UINT64_C(0x9e3779b97f4a7c15));
    hw_ir_before(ir, LLVMGetBasicBlockTerminator(latch));
    for (LLVMValueRef phi = LLVMGetFirstInstruction(header); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(phi)) {
        LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(phi));
        if (kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind)
            continue;
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            if (LLVMGetIncomingBlock(phi, i) != latch)
                continue;
            LLVMValueRef value = LLVMBuildFreeze(ir->builder, LLVMGetIncomingValue(phi, i), "");
            digest = LLVMBuildXor(ir->builder, digest, hw_ir_coerce(ir, value, ir->i64), "");
            digest = LLVMBuildMul(ir->builder, digest, factor, "");
        }
    }
    return digest;
}

// Whether an instruction that writes changed anything, as 0 or 1.
static LLVMValueRef effect_of(hw_ir *ir, LLVMValueRef write) {
    LLVMBuilderRef b = ir->builder;
    if (LLVMIsAAtomicCmpXchgInst(write)) {
        LLVMValueRef differs =
            LLVMBuildICmp(b, LLVMIntNE, LLVMGetOperand(write, 1), LLVMGetOperand(write, 2), "");
        return LLVMBuildAnd(b, LLVMBuildExtractValue(b, write, 1, ""), differs, "");
    }
    if (!LLVMIsAAtomicRMWInst(write) || LLVMGetTypeKind(LLVMTypeOf(write)) != LLVMIntegerTypeKind)
        return LLVMConstInt(ir->i1, 1, 0);
    LLVMValueRef operand = LLVMGetOperand(write, 1);
    switch (LLVMGetAtomicRMWBinOp(write)) {
    case LLVMAtomicRMWBinOpXchg:
        return LLVMBuildICmp(b, LLVMIntNE, write, operand, "");
    case LLVMAtomicRMWBinOpOr:
        return LLVMBuildICmp(b, LLVMIntNE, write, LLVMBuildOr(b, write, operand, ""), "");
    case LLVMAtomicRMWBinOpAdd:
        return LLVMBuildIsNotNull(b, operand, "");
    default:
        return LLVMConstInt(ir->i1, 1, 0);
    }
}

static void count_effects(hw_ir *ir, LLVMBasicBlockRef block) {
    for (LLVMValueRef at = LLVMGetFirstInstruction(block), next; at; at = next) {
        next = LLVMGetNextInstruction(at);
        if (!LLVMIsAStoreInst(at) && !(visible_access(at) & HW_ACCESS_WRITE))
            continue;
        hw_ir_before(ir, next);
        hw_ir_call(ir, ir->none, "hw_note_effect", hw_ir_coerce(ir, effect_of(ir, at), ir->i64));
    }
}

// Lanes that leave a polling loop wait for those that are still in it, as on hardware.
static void rejoin_at(hw_ir *ir, LLVMBasicBlockRef exit) {
    LLVMValueRef first = LLVMGetFirstInstruction(exit);
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    if (!is_wait(first))
        add_wait(ir, first, HW_WAIT_STEP, NULL);
}

static void order_loop(hw_ir *ir, const hw_flow *flow, const hw_loop *loop) {
    bool polling = polls(flow, loop);
    if (!polling && !rounds_could_merge(flow, loop))
        return;
    hw_flow_block *header = block_at(flow, loop->first);
    for (unsigned place = loop->first; place < loop->end; place++) {
        const hw_flow_block *block = block_at(flow, place);
        if (polling)
            count_effects(ir, block->block);
        if (g_ptr_array_find(block->successors, header, NULL))
            add_wait(ir, LLVMGetBasicBlockTerminator(block->block),
                     polling ? HW_WAIT_POLL : HW_WAIT_STEP,
                     polling ? carried_state(ir, header->block, block->block) : NULL);
        for (guint i = 0; polling && i < block->successors->len; i++)
            if (!hw_loop_holds(loop, block->successors->pdata[i]))
                rejoin_at(ir, ((hw_flow_block *)block->successors->pdata[i])->block);
    }
}

// Numbers the waits of a block, and returns the bits of its barriers.
static uint64_t number_waits(hw_ir *ir, LLVMBasicBlockRef block) {
    uint64_t barriers = 0;
    HW_EACH_IN_BLOCK (at, block) {
        if (!is_wait(at))
            continue;
        uint32_t id = kind_of(at) == HW_WAIT_BARRIER ? ir->next_barrier++ : BYPASS_BITS;
        LLVMSetOperand(at, 0, hw_ir_site(ir, at, kind_of(at), ++ir->next_order, id));
        barriers |= id < BYPASS_BITS ? UINT64_C(1) << id : 0;
    }
    return barriers;
}

static bool writes(LLVMBasicBlockRef block) {
    HW_EACH_IN_BLOCK (at, block)
        if (hw_ir_accessed(at) && (visible_access(at) & HW_ACCESS_WRITE))
            return true;
    return false;
}

// A thread that returns early counts as having arrived at later barriers. One that goes around a
// barrier and on with the code after it has diverged, and this marks that code. In a loop the
// others might be at the barrier for a later round, so nothing follows from it there.
static void number_and_mark(hw_ir *ir, const hw_flow *flow) {
    unsigned count = flow->blocks->len;
    g_autofree uint64_t *may_follow = g_new0(uint64_t, count), *may_miss = g_new0(uint64_t, count);
    may_miss[0] = UINT64_MAX;
    for (unsigned place = 0; place < count; place++) {
        const hw_flow_block *block = block_at(flow, place);
        uint64_t own = number_waits(ir, block->block),
                 bypassed = may_follow[place] & may_miss[place];
        own = block->loop ? 0 : own;
        if (bypassed && writes(block->block)) {
            hw_ir_before(ir, LLVMGetBasicBlockTerminator(block->block));
            hw_ir_call(ir, ir->none, "hw_note_bypass", hw_ir_u64(ir, bypassed));
        }
        for (guint i = 0; i < block->successors->len; i++) {
            unsigned next = ((hw_flow_block *)block->successors->pdata[i])->place;
            if (next > place) {
                may_follow[next] |= may_follow[place] | own;
                may_miss[next] |= may_miss[place] & ~own;
            }
        }
    }
}

void hw_ir_order_waits(hw_ir *ir, LLVMValueRef function) {
    g_auto(hw_flow) flow = hw_flow_of(function);
    for (guint place = 0; place < flow.blocks->len; place++)
        order_accesses(ir, block_at(&flow, place)->block);
    order_shared_accesses(ir, &flow);
    for (guint i = 0; i < flow.loops->len; i++)
        order_loop(ir, &flow, flow.loops->pdata[i]);
    // Barriers have their bits kernel by kernel; the rare one that was not inlined has none.
    ir->next_barrier = LLVMGetLinkage(function) == LLVMExternalLinkage ? 0 : BYPASS_BITS;
    number_and_mark(ir, &flow);
}
