// Splits the text of an asm statement into PTX statements. It gives them no meaning.
#ifndef HW_HIPIFY_CORE_PTX_SYNTAX_H
#define HW_HIPIFY_CORE_PTX_SYNTAX_H

#include <glib.h>

typedef enum {
    HW_PTX_INSTRUCTION, // also a directive such as .reg
    HW_PTX_LABEL,       // `opcode` is its name
    HW_PTX_OPEN,
    HW_PTX_CLOSE,
} hw_ptx_kind;

typedef struct {
    hw_ptx_kind kind;
    char *guard;     // "p" or "!p" from @p or @!p; or NULL
    char *opcode;    // with its modifiers: "ld.global.u32", ".reg.pred"
    char **operands; // without white space: "%1", "[%2+4]", "{a,b}", "r|p"
} hw_ptx_statement;

// An array of hw_ptx_statement that owns their strings. Any text gives a result.
GArray *hw_ptx_split(const char *text);

#endif
