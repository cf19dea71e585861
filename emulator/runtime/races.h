// The history of accesses in which races.c looks for races.
#ifndef HW_EMULATOR_RUNTIME_RACES_H
#define HW_EMULATOR_RUNTIME_RACES_H

#include "emulator/runtime/runtime.h"

enum { HW_WORD = 4 };

typedef struct {
    uint32_t time, thread;
    uint32_t site : 28, bytes : 4;
} hw_access;

// For each word: the last write, the last read, and a read by another thread before it.
typedef struct {
    hw_access write, reads[2];
} hw_word_history;

// Of a whole word.
static inline hw_access hw_access_now(const hw_site *site) {
    const hw_lane *lane = hw_emu_self;
    return (hw_access){hw_now, hw_block_of(lane)->first_thread + lane->row + lane->index[0],
                       site->id, (1 << HW_WORD) - 1};
}

// All that is in shared memory is one block's, so its last barrier settles what came before.
static inline uint32_t hw_start_of_races(const hw_region *region) {
    return region->kind == HW_MEMORY_SHARED ? hw_block_of(hw_emu_self)->barrier_at
                                            : hw_current->started_at;
}

static inline bool hw_may_race(const hw_access *earlier, const hw_access *now, uint32_t since) {
    return earlier->time - since <= now->time - since && earlier->thread != now->thread;
}

static inline void hw_add_read(hw_word_history *word, hw_access now) {
    if (word->reads[0].thread != now.thread)
        word->reads[1] = word->reads[0];
    word->reads[0] = now;
}

#endif
