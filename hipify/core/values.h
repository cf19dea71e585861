// Follows values from threadIdx, the lane functions and constants through variables, macros,
// parameters and calls, to tell what an expression is in the threads of a block.
#ifndef HW_HIPIFY_CORE_VALUES_H
#define HW_HIPIFY_CORE_VALUES_H

#include "hipify/core/unit.h"

// False if the expression is not a number that the program fixes. `frame` may be NULL.
bool hw_constant(hw_unit *unit, hw_range expression, const hw_frame *frame, int64_t *number);

// Whether a variable is changed anywhere after its declaration.
bool hw_is_reassigned(hw_unit *unit, const hw_token *declared);

// The same as hw_constant for x, y and z of a launch's grid or block.
bool hw_constant_size(hw_unit *unit, hw_range expression, int64_t size[3]);

// The grid, block, shared memory and stream of the launch that starts at `chevrons`. Returns how
// many it has, or 0.
int hw_launch_configuration(const hw_token *chevrons, hw_range parts[4]);

typedef enum {
    HW_SAME_IN_WAVEFRONT,
    HW_SAME_IN_WARP,
    HW_MAY_DIFFER, // between the lanes of a warp
    HW_DIFFERS,
} hw_spread;

// Of the value, or with `as_truth` of whether it is 0, in the threads that get there.
hw_spread hw_spread_of(hw_unit *unit, hw_range expression, bool as_truth);
// The same, with tiles of up to 32 threads in the place of warps.
hw_spread hw_spread_in_tiles(hw_unit *unit, hw_range expression, bool as_truth, int tile);

// The most that it comes to, without a sign, in the threads that get there. False if not known.
bool hw_highest_of(hw_unit *unit, hw_range expression, uint64_t *highest);

enum { HW_WAVEFRONTS = 16 };

// A bit for each thread of a block.
typedef struct {
    uint64_t lanes[HW_WAVEFRONTS];
} hw_threads;

// The threads that may get to a token, by the conditions around it and around its function's calls.
hw_threads hw_threads_at(hw_unit *unit, const hw_token *token);

// The same by the conditions from `from` on.
hw_threads hw_threads_from(hw_unit *unit, const hw_token *token, const hw_token *from);

// The largest power of two, up to 64, such that at most one of so many neighbours gets to a token.
// Only the conditions from `from` on count, or all if that is NULL.
int hw_spacing_at(hw_unit *unit, const hw_token *token, const hw_token *from);

#endif
