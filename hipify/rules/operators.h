// The program's operators that are not members.
#ifndef HW_HIPIFY_RULES_OPERATORS_H
#define HW_HIPIFY_RULES_OPERATORS_H

#include "hipify/core/unit.h"

// The operators for which HIP has a vector with a scalar.
#define HW_WITH_SCALARS "+ - * / % ^ | & << >> == != += -= *= /="

typedef struct {
    const hw_token *keyword, *open;
    const hw_directive *macro; // whose body it is in, or NULL
    hw_range operands[HW_MAX_ARGUMENTS];
    int count;
} hw_operator;

// False for a member, a call, and anything that is not read with certainty.
bool hw_read_operator(hw_operator *o, const hw_token *keyword);
// The semicolon of a prototype, or the closing brace of a definition; else NULL.
const hw_token *hw_end_of_operator(const hw_operator *o);
bool hw_operator_has(const hw_operator *o, const char *word);
// An operand's type in the port, without a const that a copy does not need.
GString *hw_operand_type(hw_range operand);

// operator_classes.c: leads vectors to an operator on a class that they convert to.
void hw_lead_vectors_to(hw_unit *unit, const hw_operator *o, GHashTable *aliases);

#endif
