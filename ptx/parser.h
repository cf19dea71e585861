// Parses the PTX of an asm statement, and gives it no meaning. The translator and the emulator each
// have their own, so that `verify` compares two implementations.
#ifndef HW_PTX_PARSER_H
#define HW_PTX_PARSER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// How the text names the asm statement's operands.
typedef enum {
    HW_PTX_OF_SOURCE = '%', // %0; the caller has made each %% a %
    HW_PTX_OF_LLVM = '$',   // $0 or ${0:x}
} hw_ptx_spelling;

typedef enum {
    HW_PTX_UNREAD,   // only its text is known: `(1+2)*3`, a mistake, or more than 8 levels deep
    HW_PTX_NAME,     // a register, a label, or the sink _
    HW_PTX_ARGUMENT, // operand number `integer` of the asm statement
    HW_PTX_INTEGER,
    HW_PTX_REAL,
    HW_PTX_RANGE,   // r<3>, of `integer` registers
    HW_PTX_NOT,     // !p
    HW_PTX_VECTOR,  // {a, b}
    HW_PTX_ADDRESS, // [a], or [texture, {x, y}]
    HW_PTX_SUM,     // a + b; in a - 4 the second part is -4
    HW_PTX_PAIR,    // d | p
} hw_ptx_operand_kind;

typedef struct {
    hw_ptx_operand_kind kind;
    char *text; // without blanks, comments and selector; may be empty
    uint64_t integer;
    double real;
    int width; // 32 for 0f... and 64 for 0d..., whose bits are in `integer`; else 0
    int part_width, part_start; // in bits, of a register with a selector such as .h1; else 0
    GPtrArray *parts;           // of hw_ptx_operand; at least one from HW_PTX_NOT on
} hw_ptx_operand;

typedef enum {
    HW_PTX_INSTRUCTION, // or a directive other than the next two
    HW_PTX_DECLARATION, // .reg
    HW_PTX_PRAGMA,
    HW_PTX_LABEL,
    HW_PTX_OPEN,
    HW_PTX_CLOSE,
} hw_ptx_statement_kind;

typedef struct {
    hw_ptx_statement_kind kind;
    char *name;            // a label's, "ld.global.u32" or ".reg.pred"; NULL for a brace
    hw_ptx_operand *guard; // @p, or NULL
    GPtrArray *operands;   // of hw_ptx_operand
    bool is_whole;         // it has a name and its semicolon, and nothing in it is HW_PTX_UNREAD
} hw_ptx_statement;

// An array of hw_ptx_statement that owns all that is in them. Any text gives a result.
GArray *hw_ptx_parse(const char *text, hw_ptx_spelling spelling);

// The names that a declaration gives, up to `most` for each range: r<3> is r0, r1 and r2. The array
// owns them.
GPtrArray *hw_ptx_declared(const hw_ptx_statement *declaration, unsigned most);

#endif
