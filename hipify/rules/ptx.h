// Writes PTX as C++ over hipwright_support/ptx.h, by the rows of names/ptx.tsv.
#ifndef HW_HIPIFY_RULES_PTX_H
#define HW_HIPIFY_RULES_PTX_H

#include "hipify/core/names.h"
#include "ptx/parser.h"

// The C++ calls the asm statement's operands hw_0, hw_1 and so on, and the carry flag hw_carry.
typedef struct {
    // Given:
    int operand_count;
    bool is_volatile;
    bool has_warps_apart;
    // Found:
    GString *code;
    char *problem; // what could not be ported, or NULL; owned
    bool sets_carry;
    bool needs_carry; // reads the flag before setting it
    bool uses_named_barriers;
    hw_bits support;
} hw_ptx_port;

// Whether the statements are PTX, as opposed to the host's assembly.
bool hw_is_ptx(const GArray *statements);

// Whether they are in the assembly language of AMD's GPUs.
bool hw_is_amd_assembly(const GArray *statements);

// Appends to `port->code`, or sets `port->problem`.
void hw_port_ptx(hw_ptx_port *port, const GArray *statements);

#endif
