// The PTX that an asm statement can stand for. Macros and #if may put its text together, and
// constant operands may be pieces of an instruction's name.
#ifndef HW_HIPIFY_RULES_PTX_FORMS_H
#define HW_HIPIFY_RULES_PTX_FORMS_H

#include "hipify/rules/asm_statement.h"

typedef struct {
    char *ptx;
    char *condition; // in C++, on hw_text and the operands; "" if it always holds
} hw_ptx_form;

// An array of hw_ptx_form that owns their strings; NULL if there are too many.
GArray *hw_ptx_forms_of(hw_unit *unit, const hw_asm *statement);

#endif
