// Brings an output folder up to date with the ports.
#ifndef HW_PORT_WRITER_H
#define HW_PORT_WRITER_H

#include "cleaner/outcomes.h"
#include "port/inputs.h"

typedef struct {
    hw_output *output;
    const char *name; // of the folder, for messages
    const char *real;
    const hw_root *in_place; // the root that is its own output, or NULL
} hw_target;

// Writes the wanted inputs and their support headers, and removes outputs whose source is gone.
void hw_write_outputs(hw_inputs *inputs, const hw_target *target, hw_outcomes *outcomes);

// What an input's output holds. The bytes last as long as the input.
GBytes *hw_output_bytes(const hw_input *input, GError **error);

// The support headers that the wanted inputs need, and the place of one in an output.
hw_bits hw_support_needed(const hw_inputs *inputs);
char *hw_support_path(size_t header);

#endif
