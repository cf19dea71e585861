// Build files give include paths that we do not see. This guesses the file that such a path finds.
#ifndef HW_PORT_GUESSER_H
#define HW_PORT_GUESSER_H

#include "port/inputs.h"

typedef struct hw_guesser hw_guesser;

// Will choose among those of the inputs that are files of whole folders.
hw_guesser *hw_guesser_new(const GPtrArray *inputs);
void hw_guesser_free(hw_guesser *guesser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(hw_guesser, hw_guesser_free)

// The nearest file whose path ends in the spelling, if only one is nearest; else NULL. At the same
// distance a usual place wins: a folder above the includer, or an `include` or `src` there. For the
// name of a toolkit header no other place counts.
hw_input *hw_guess(hw_guesser *guesser, const hw_input *includer, const hw_include *include);

#endif
