// Parses the PTX of an inline assembly statement, as LLVM spells it: operands are $0, $1...
#ifndef HW_EMULATOR_IR_PTX_PARSE_H
#define HW_EMULATOR_IR_PTX_PARSE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    HW_PTX_NAME,     // a register, a label, or the sink "_"
    HW_PTX_ARGUMENT, // `integer` is its number
    HW_PTX_INTEGER,
    HW_PTX_REAL,
    HW_PTX_VECTOR,  // {a, b}
    HW_PTX_ADDRESS, // [a], or [texture, {x, y}]
    HW_PTX_SUM,     // a + b
    HW_PTX_PAIR,    // d | p
} hw_ptx_operand_kind;

typedef struct {
    hw_ptx_operand_kind kind;
    bool negated;   // !p
    bool is_single; // a literal of the form 0f..., whose bits are `integer`
    char *name;
    uint64_t integer;
    double real;
    GPtrArray *parts; // of hw_ptx_operand
} hw_ptx_operand;

typedef enum {
    HW_PTX_INSTRUCTION,
    HW_PTX_DECLARATION, // its operands name the registers
    HW_PTX_LABEL,
    HW_PTX_OPEN,
    HW_PTX_CLOSE,
} hw_ptx_statement_kind;

typedef struct {
    hw_ptx_statement_kind kind;
    char *name;            // of the label, or of the instruction with its modifiers
    hw_ptx_operand *guard; // @p, or NULL
    GPtrArray *operands;   // of hw_ptx_operand
} hw_ptx_statement;

// Returns an array of hw_ptx_statement that owns them, or NULL if the text is not understood.
GPtrArray *hw_ir_ptx_parse(const char *text);

#endif
