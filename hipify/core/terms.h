// What an integer expression comes to in each thread of a block, with unknown parts kept as
// symbols.
#ifndef HW_HIPIFY_CORE_TERMS_H
#define HW_HIPIFY_CORE_TERMS_H

#include "hipify/core/token.h"

// The sum of an unknown and a number. Equal terms have equal values.
typedef struct {
    uint64_t symbol; // 0 if the value is known
    int64_t number;
    bool is_aligned; // the unknown is a multiple of 32, and not negative
} hw_term;

typedef enum {
    HW_TERM,       // `term`, in every thread
    HW_THREAD,     // the thread's place in its block
    HW_OPERATION,  // `a` and `b` under the binary operator `sign`
    HW_CHOICE,     // `a` ? `b` : `c`
    HW_DEPENDENT,  // an unknown that follows from `term`, `a` and `b`
    HW_EITHER,     // `a` or `b`
    HW_MULTIPLE_OF // some multiple of `a`
} hw_node_kind;

typedef struct hw_node {
    hw_node_kind kind;
    char sign[3];
    hw_term term;
    const struct hw_node *a, *b, *c;
    bool varies;    // it has an HW_THREAD in it
    bool by_lanes;  // and may differ among 32 neighbours
    bool is_opaque; // it is a different unknown in each thread
} hw_node;

hw_term hw_term_in(const hw_node *node, int thread);

static inline bool hw_same_term(hw_term a, hw_term b) {
    return a.symbol == b.symbol && a.number == b.number;
}

#endif
