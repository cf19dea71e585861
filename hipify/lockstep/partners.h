// What the rules about warp functions share: which calls can meet, and their masks.
#ifndef HW_HIPIFY_LOCKSTEP_PARTNERS_H
#define HW_HIPIFY_LOCKSTEP_PARTNERS_H

#include "hipify/lockstep/waits.h"

// An hw_test for a call of the same warp function as `call`, which may name the same lanes.
bool hw_is_like(hw_unit *unit, const hw_token *token, const hw_frame *frame, const void *call);
const hw_token *hw_find_like(hw_unit *unit, hw_range range, const hw_token *call);

// Whether code is looked at for the first time for this warp function and mask.
bool hw_is_new(hw_lockstep *l, const hw_token *code, const hw_token *call);

// How many neighbouring lanes may meet in a call, at most.
int hw_lanes_of(hw_unit *unit, const hw_token *call);
// It has no first token for a tile or a whole warp.
hw_range hw_mask_of(const hw_token *call);
// The position of the function's parameter that is the mask, or -1.
int hw_position_of_mask(hw_unit *unit, const hw_function *function, hw_range mask);
// What the mask is where the function is called, if it is a parameter. Else the same.
hw_range hw_mask_at_call(hw_unit *unit, const hw_function *function, hw_range mask,
                         const hw_token *call);

// Passes a mask through the function `check`, once.
void hw_check_mask(hw_lockstep *l, hw_range mask, const char *check, hw_bits support);
// The same for a call's own mask or tile.
void hw_check_call(hw_lockstep *l, const hw_token *call, const char *check, hw_bits support);

// Whether the call is a match whose groups go on to make their atomics together. Smaller groups
// come to the same sums.
bool hw_only_merges(hw_unit *unit, const hw_token *call, hw_range range);

#endif
