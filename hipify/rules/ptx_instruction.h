// One PTX instruction, taken apart and matched with its row of names/ptx.tsv.
#ifndef HW_HIPIFY_RULES_PTX_INSTRUCTION_H
#define HW_HIPIFY_RULES_PTX_INSTRUCTION_H

#include "hipify/core/names.h"

#include <glib.h>

enum { HW_PTX_MAX_TYPES = 4 };

typedef struct {
    char key[64];                    // the opcode and the modifiers that choose the row
    char types[HW_PTX_MAX_TYPES][8]; // b32 is given as u32
    int type_count;
    char shape[16];         // of wmma, as template arguments
    bool by_columns;        // its matrix in memory
    int lanes;              // 2 for .v2
    const char *rounding;   // a hw_port::rounding
    const char *comparison; // a C++ operator
    const char *fence;      // the call that orders memory at its scope
    char second;            // of a video instruction: '+', '<', '>' or 0
    bool saturates;         // likewise
    bool has_policy;        // as its last operand
    bool is_shared, is_coherent, acquires, releases, flushes;
    const hw_ptx_row *row; // NULL if there is none
} hw_ptx_instruction;

hw_ptx_instruction hw_ptx_match(const char *opcode);

#endif
