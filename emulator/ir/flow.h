// The blocks of a function in the order in which a GPU runs diverged lanes: a block comes after
// all that lead to it, and a loop's blocks stand together, before whatever follows the loop.
#ifndef HW_EMULATOR_IR_FLOW_H
#define HW_EMULATOR_IR_FLOW_H

#include <glib.h>
#include <llvm-c/Core.h>
#include <stdbool.h>

// The blocks at the places from `first`, its header, up to but not including `end`.
typedef struct {
    unsigned first, end;
} hw_loop;

typedef struct hw_flow_block {
    LLVMBasicBlockRef block;
    unsigned place;
    hw_loop *loop; // the innermost, or NULL
    GPtrArray *successors;
    // For finding loops.
    unsigned visit, lowest;
    bool on_stack;
} hw_flow_block;

typedef struct {
    GPtrArray *blocks; // the reachable hw_flow_block, in order
    GPtrArray *loops;  // of hw_loop, inner ones first
    GHashTable *by_block;
} hw_flow;

hw_flow hw_flow_of(LLVMValueRef function);
void hw_flow_clear(hw_flow *flow);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_flow, hw_flow_clear)

static inline bool hw_loop_holds(const hw_loop *loop, const hw_flow_block *block) {
    return block->place >= loop->first && block->place < loop->end;
}

#endif
