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
// A type in the port, without a const that a copy does not need; and that of an operand.
GString *hw_type_text(hw_range type);
GString *hw_operand_type(hw_range operand);
// The signatures of the prototypes that the file can see, as HW_CONVERTS takes them → the first of
// each.
GHashTable *hw_visible_prototypes(const hw_source *source);

// hidden_vectors.c: whether a type comes from a trait, a condition, `decltype` or pasted names, or
// is a vector with more words around it.
bool hw_may_hide_vector(hw_unit *unit, hw_range type, GHashTable *aliases);
bool hw_is_own_class(hw_unit *unit, const hw_token *name);
// operator_templates.c: leads vectors to an operator template that takes any type.
void hw_lead_vectors_to_template(hw_unit *unit, const hw_token *keyword);
// operator_heads.c: the file's operators whose heads a macro gives.
bool hw_is_operator_head(const hw_token *keyword);
bool hw_head_may_take_vectors(hw_unit *unit, const hw_token *keyword, GHashTable *aliases);
void hw_port_operator_heads(hw_unit *unit);
// operator_classes.c: leads vectors to an operator on a class that they convert to.
void hw_lead_vectors_to(hw_unit *unit, const hw_operator *o, GHashTable *aliases);

#endif
