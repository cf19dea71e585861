// Runs of statements that a port puts into one of the blocks of support/turns.h.
#ifndef HW_HIPIFY_LOCKSTEP_REGIONS_H
#define HW_HIPIFY_LOCKSTEP_REGIONS_H

#include "hipify/core/edits.h"
#include "hipify/lockstep/accesses.h"

typedef enum { HW_TURNS, HW_RETRIES, HW_RESUMPTION, HW_DEFERRAL, HW_MEETING } hw_region_kind;

typedef struct {
    hw_region_kind kind;
    hw_range range;
    const hw_token *site; // what waits
    int width;            // of a turn
    hw_source *file;
} hw_region;

// Statements that look out for latecomers.
typedef struct {
    hw_range range;
    hw_source *file;
} hw_watch;

typedef struct {
    hw_unit unit;     // of the file that is being read
    GArray *regions;  // hw_region, of all files
    GArray *watches;  // hw_watch, of all files
    GHashTable *done; // the tokens that have had their edit or message
    GHashTable *seen; // for hw_is_new: a 64-bit key to the file that was being read
} hw_lockstep;

// Whether the statement is such a block already.
static inline bool hw_is_region(hw_range statement) {
    return hw_is_one_of(statement.first, "HW_TAKE_TURNS HW_UNTIL_ALL_PASS");
}

// False if the statements cannot be made a block. Turns may take in more statements for that.
bool hw_add_region(hw_lockstep *l, hw_region region);
// Whether lanes take turns at the token.
bool hw_is_in_turns(const hw_lockstep *l, const hw_token *token);
// Joins the regions that overlap, and makes the edits.
void hw_write_regions(hw_lockstep *l);

// The support function for a warp function, or for a member of a tile. The caller frees it.
char *hw_warp_function_for(const hw_token *call);

// Puts text at the start of a block, or of a statement that it makes one.
void hw_prepend(hw_lockstep *l, hw_range statement, const char *text);
// Whether a statement is a branch or a loop's body, without braces.
static inline bool hw_is_bare(hw_range statement) {
    return hw_is_one_of(statement.first - 1, ") else do");
}
// The first `break` or `continue` that leaves the range, or NULL.
const hw_token *hw_find_escape(hw_range range);
// The first name that a statement declares, or NULL.
const hw_token *hw_first_declared(hw_range statement);

// Whether the lanes that get from the start of `range` to `site` can do so again, to no effect.
// The condition of an `if` at the start does not count.
bool hw_can_repeat(hw_unit *unit, hw_range range, const hw_token *site);
// Has that condition evaluated only once.
void hw_keep_condition(hw_lockstep *l, hw_range range);

void hw_refuse_lock(hw_lockstep *l, const hw_token *site, const char *problem);
void hw_refuse_wait(hw_lockstep *l, const hw_token *site, const char *problem);

#endif
