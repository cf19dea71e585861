// Strongly connected components (Tarjan), applied again inside each with its header's edges cut.
#include "emulator/ir/flow.h"

typedef struct {
    const hw_loop *loop;
    const hw_flow_block *header;
    unsigned visits;
    GPtrArray *stack;
    GPtrArray *components; // last in the order first; each ends with its header
} search;

static void visit(search *s, hw_flow_block *block) {
    block->visit = block->lowest = ++s->visits;
    block->on_stack = true;
    g_ptr_array_add(s->stack, block);
    for (guint i = block->successors->len; i--;) {
        hw_flow_block *next = block->successors->pdata[i];
        if (next->loop != s->loop || next == s->header)
            continue;
        if (!next->visit)
            visit(s, next);
        if (next->on_stack)
            block->lowest = MIN(block->lowest, next->lowest);
    }
    if (block->lowest != block->visit)
        return;
    GPtrArray *component = g_ptr_array_new();
    for (hw_flow_block *member = NULL; member != block;) {
        member = g_ptr_array_steal_index(s->stack, s->stack->len - 1);
        member->on_stack = false;
        g_ptr_array_add(component, member);
    }
    g_ptr_array_add(s->components, component);
}

static void arrange(hw_flow *flow, hw_flow_block *start, const hw_loop *loop);

static void arrange_loop(hw_flow *flow, GPtrArray *members) {
    hw_loop *loop = g_new(hw_loop, 1);
    for (guint i = 0; i < members->len; i++) {
        hw_flow_block *member = members->pdata[i];
        member->loop = loop;
        member->visit = 0;
    }
    loop->first = flow->blocks->len;
    arrange(flow, members->pdata[members->len - 1], loop);
    loop->end = flow->blocks->len;
    g_ptr_array_add(flow->loops, loop);
}

static void arrange(hw_flow *flow, hw_flow_block *start, const hw_loop *loop) {
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    g_autoptr(GPtrArray) components =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    visit(&(search){loop, start, 0, stack, components}, start);
    for (guint i = components->len; i--;) {
        GPtrArray *members = components->pdata[i];
        hw_flow_block *block = members->pdata[0];
        if (members->len > 1 ||
            (block != start && g_ptr_array_find(block->successors, block, NULL))) {
            arrange_loop(flow, members);
        } else {
            block->place = flow->blocks->len;
            g_ptr_array_add(flow->blocks, block);
        }
    }
}

static void free_block(void *block) {
    g_ptr_array_unref(((hw_flow_block *)block)->successors);
    g_free(block);
}

static hw_flow_block *node_of(hw_flow *flow, LLVMBasicBlockRef block) {
    hw_flow_block *node = g_hash_table_lookup(flow->by_block, block);
    if (!node) {
        node = g_new0(hw_flow_block, 1);
        node->block = block;
        node->successors = g_ptr_array_new();
        g_hash_table_insert(flow->by_block, block, node);
    }
    return node;
}

hw_flow hw_flow_of(LLVMValueRef function) {
    hw_flow flow = {g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free),
                    g_hash_table_new_full(NULL, NULL, NULL, free_block)};
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b)) {
        LLVMValueRef end = LLVMGetBasicBlockTerminator(b);
        for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
            g_ptr_array_add(node_of(&flow, b)->successors,
                            node_of(&flow, LLVMGetSuccessor(end, i)));
    }
    arrange(&flow, node_of(&flow, LLVMGetEntryBasicBlock(function)), NULL);
    return flow;
}

void hw_flow_clear(hw_flow *flow) {
    g_ptr_array_unref(flow->blocks);
    g_ptr_array_unref(flow->loops);
    g_hash_table_unref(flow->by_block);
}
