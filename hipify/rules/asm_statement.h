// The parts of an asm statement. Branches of an #if may each give a piece of it.
#ifndef HW_HIPIFY_RULES_ASM_STATEMENT_H
#define HW_HIPIFY_RULES_ASM_STATEMENT_H

#include "hipify/core/unit.h"

enum { HW_MAX_ASM_TEXTS = 8 };

typedef struct {
    const hw_token *keyword, *open;
    bool is_volatile;
    hw_range texts[HW_MAX_ASM_TEXTS]; // before the first colon, in each branch that has that colon
    const hw_token *operands[HW_MAX_ARGUMENTS]; // the opening parenthesis of each
    int text_count, count, outputs;
    // Those that a later branch gives in the place of operand `number`.
    struct {
        const hw_token *open;
        int number;
    } others[HW_MAX_ARGUMENTS];
    int other_count;
    bool is_literal; // the text is string literals alone
    bool is_split;   // a directive stands among the operands
    bool is_understood;
} hw_asm;

// Returns false if no statement starts at the keyword.
bool hw_read_asm(hw_unit *unit, const hw_token *keyword, hw_asm *statement);

#endif
