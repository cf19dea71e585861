// What a token does to memory that threads share, and to the other threads.
#ifndef HW_HIPIFY_LOCKSTEP_ACCESSES_H
#define HW_HIPIFY_LOCKSTEP_ACCESSES_H

#include "hipify/core/values.h"

typedef enum {
    HW_NO_ACCESS,
    HW_WATCHES, // reads in a way that sees other threads' writes
    HW_WRITES,
    HW_TRIES, // swaps atomically, and uses what was there
} hw_access_kind;

typedef struct {
    hw_access_kind kind;
    hw_range address;
    hw_range expected; // of a compare-and-swap
} hw_access;

// These take a lock or a semaphore only if their result is compared.
#define HW_COUNTING_ATOMICS "atomicAdd atomicSub atomicMax atomicMin atomicAnd"

// The token is an atomic function or member, an `asm`, an assignment's operator or a variable.
hw_access hw_access_at(hw_unit *unit, const hw_token *token);

// Whether the text of an `asm` has that in it.
bool hw_has_text_in(const hw_token *keyword, const char *text);

// What stands before the `.` or `->` of a member.
hw_range hw_object_of(const hw_token *member);

// Whether the object before a member may be one of libcu++'s atomics, barriers or pipelines.
bool hw_may_be_shared_object(hw_unit *unit, const hw_token *member);

// The variable, array or member that an address is in, past local pointers and the parameters of
// `frame`, or NULL. Places that are spelled alike are taken to be one.
const hw_token *hw_place_of(hw_unit *unit, hw_range address, const hw_frame *frame);
// What the place of a function is in the caller.
const hw_token *hw_place_at_call(hw_unit *unit, const hw_function *function, const hw_token *place,
                                 const hw_token *call);

// As a place, it stands for any that is written atomically or as volatile, through a pointer.
extern const hw_token *const hw_any_flag;
// Whether a place is reached through a pointer that comes from elsewhere.
bool hw_may_have_other_name(hw_unit *unit, const hw_token *place);

// Whether an atomic swap stores 0.
bool hw_clears(const hw_token *swap);

// These return the first token of the range that does it, itself or through calls, or NULL.
// With no place, a write to any counts. A release is a write other than an attempt to take a lock;
// `inner` gets the write itself, and may be NULL.
const hw_token *hw_find_write(hw_unit *unit, hw_range range, const hw_token *place);
const hw_token *hw_find_release(hw_unit *unit, hw_range range, const hw_token *place,
                                const hw_token **inner);
const hw_token *hw_find_effect(hw_unit *unit, hw_range range);

typedef enum {
    HW_ALONE = 0,
    HW_WITH_SOME_LANES = 1,
    HW_WITH_WARP = 2,
    HW_WITH_BLOCK = 4,
    HW_WITH_LANES = HW_WITH_SOME_LANES | HW_WITH_WARP,
} hw_company;

#define HW_GROUP_CALLS "sync shfl shfl_up shfl_down shfl_xor any all ballot reduce"
// The size of the tile for which one of those is called, or 0.
int hw_tile_at(hw_unit *unit, const hw_token *call);

// Whom a call waits for.
hw_company hw_company_at(hw_unit *unit, const hw_token *token, const hw_frame *frame);
const hw_token *hw_find_company(hw_unit *unit, hw_range range, int companies);

#endif
