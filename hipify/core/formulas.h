// Reads an expression, with all that its names stand for, into the nodes of terms.h.
#ifndef HW_HIPIFY_CORE_FORMULAS_H
#define HW_HIPIFY_CORE_FORMULAS_H

#include "hipify/core/terms.h"
#include "hipify/core/unit.h"

typedef struct {
    hw_unit *unit;
    int64_t block[3];  // the block's size, or zeros where it is not known
    GPtrArray *nodes;  // owns them
    GPtrArray *open;   // the declarations that are being read
    guint start;       // the first node of the expression at hand
    bool wants_number; // so that reading can stop at the first unknown
    bool has_unknown;
} hw_formulas;

hw_formulas hw_formulas_of(hw_unit *unit);
void hw_formulas_clear(hw_formulas *formulas);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(hw_formulas, hw_formulas_clear)

// What cannot be followed becomes an unknown that differs between threads. `frame` may be NULL.
const hw_node *hw_formula(hw_formulas *formulas, hw_range expression, const hw_frame *frame);

// What holds wherever a token is reached, by the conditions of its function from `from` on.
const hw_node *hw_guard_formula(hw_formulas *formulas, const hw_token *token, const hw_token *from,
                                const hw_frame *frame);

#endif
