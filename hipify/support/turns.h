// Lanes that wait for each other, on hardware that runs them in lockstep. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_TURNS_H
#define HW_SUPPORT_TURNS_H
#include "warp.h"
#ifdef __HIP__

namespace hw_port {

// The compiler puts code from which a loop can only be left behind that loop, where it waits for
// the lanes that are still inside. It cannot copy this destructor, so every way out of the object's
// block stays in the loop.
struct rejoining {
    HW_DEVICE ~rejoining() { hw_syncwarp(); }
};

struct turns {
    unsigned width, round = -1u;
    unsigned long long waiting = 0;
    bool is_done = false, kept = false;
    explicit HW_DEVICE turns(unsigned lanes) : width(lanes) {}
    HW_DEVICE bool remain() {
        round++;
        return (waiting = __ballot(!is_done));
    }
};

struct turn : rejoining {
    bool is_mine;
    explicit HW_DEVICE turn(turns &all)
        : is_mine(!all.is_done && (wave_lane() ^ __builtin_ctzll(all.waiting)) < all.width) {
        all.is_done |= is_mine;
    }
    explicit HW_DEVICE operator bool() const { return is_mine; }
};

// The arguments of a shuffle or vote, and then its result.
struct meeting {
    unsigned long long value = 0;
    unsigned lane = 0, round = 0;
    int width = 32;
    bool kept = false;
    HW_DEVICE void offer(unsigned = ~0u) {}
    HW_DEVICE void offer(unsigned, int vote) { value = vote != 0; }
    template <class Value>
    HW_DEVICE void offer(unsigned, Value given, unsigned from, int lanes = 32) {
        value = hw_port::bits<unsigned long long>(shuffled<Value>(given));
        lane = from;
        width = lanes;
    }
    template <class Value> HW_DEVICE Value result(Value *) const {
        return hw_port::bits<Value>(value);
    }
    HW_DEVICE void result(void *) const {}
};

HW_DEVICE void cannot_meet(int line) {
    if (hw_lane_id() == (unsigned)__builtin_ctz(hw_activemask()))
        printf("line %d: lanes of one warp come to a warp function by different ways, so that they "
               "cannot meet on an AMD GPU [HW1017]\n",
               line);
    __builtin_trap();
}

// The mask of a tile of cooperative groups.
template <class Tile> HW_DEVICE auto lanes_of(const Tile &tile) -> decltype(tile.size(), 0u) {
    return tile.size() < 32 ? ~(~0u << tile.size()) << (hw_lane_id() & -tile.size()) : ~0u;
}
template <class Tile> HW_DEVICE unsigned lanes_of(const Tile *tile) {
    return lanes_of(*tile);
}

} // namespace hw_port

// Runs a block for `lanes` neighbouring lanes at a time, so that the holder of a lock goes on.
#define HW_TAKE_TURNS(lanes)                                                                       \
    for (hw_port::turns hw_turns(lanes); hw_turns.remain();)                                       \
        if (hw_port::turn hw_turn{hw_turns})

// Runs a block, and runs it again for the lanes that have left it by one of the next macros.
#define HW_UNTIL_ALL_PASS() HW_TAKE_TURNS(64)
#define HW_NOT_YET (void)(hw_turns.is_done = false)
#define HW_TRY_LATER                                                                               \
    __extension__({                                                                                \
        HW_NOT_YET;                                                                                \
        continue;                                                                                  \
    })
#define HW_RESUME_LATER                                                                            \
    __extension__({                                                                                \
        HW_NOT_YET;                                                                                \
        break;                                                                                     \
    })
#define HW_IF_RESUMING (hw_turns.is_done ? (void)0 : HW_TRY_LATER)
#define HW_TRY_LATER_AS_WARP (hw_any(!hw_turns.is_done) ? HW_TRY_LATER : (void)0)
#define HW_LET_OTHERS_PASS (hw_turns.round ? (void)0 : HW_TRY_LATER)

// Keeps a block within the loop that it is the body of.
#define HW_STAY_IN_LOOP hw_port::rejoining hw_rejoining

// Runs a block up to its HW_MEETs, makes `call` with all lanes, and runs the block to its end.
#define HW_MEETING(call)                                                                           \
    for (hw_port::meeting hw_turns; hw_turns.round < 2;                                            \
         hw_turns.value = hw_turns.round++ ? 0 : (call))
#define HW_OFFERED hw_turns.value, hw_turns.lane, hw_turns.width
#define HW_MEET(function, ...)                                                                     \
    __extension__({                                                                                \
        if (!hw_turns.round) {                                                                     \
            hw_turns.offer(__VA_ARGS__);                                                           \
            continue;                                                                              \
        }                                                                                          \
        hw_turns.result((decltype(function(__VA_ARGS__)) *)nullptr);                               \
    })

// In a block that is run again: a condition that is evaluated, or code that is run, only at first.
#define HW_ONCE(...) (hw_turns.round ? hw_turns.kept : hw_turns.kept = bool(__VA_ARGS__))
#define HW_AT_FIRST() if (!hw_turns.round)

// The mask of a call that lanes in another branch might have to join.
HW_DEVICE unsigned hw_all_here(unsigned mask, int line = __builtin_LINE()) {
    unsigned missing = mask & ~hw_activemask();
    unsigned threads = HW_BLOCK_X * blockDim.y * blockDim.z;
    if (missing && hw_warp_id() * 32 + __builtin_ctz(missing) < threads)
        hw_port::cannot_meet(line);
    return mask;
}

template <class Tile, class = decltype(hw_port::lanes_of(std::declval<Tile>()))>
HW_DEVICE Tile &&hw_all_here(Tile &&tile, int line = __builtin_LINE()) {
    hw_all_here(hw_port::lanes_of(tile), line);
    return static_cast<Tile &&>(tile);
}

// Of a call's arguments, which start with its mask.
#define HW_MASK_OF(...) HW_FIRST_OF(__VA_ARGS__, 0)
#define HW_FIRST_OF(mask, ...) mask
#define HW_WITH_MASK(check, ...) !check(HW_MASK_OF(__VA_ARGS__)) ? 0 : __VA_ARGS__

// A condition whose first branch waits for the lanes of a mask.
HW_DEVICE bool hw_same_in_mask(bool value, unsigned mask, int line = __builtin_LINE()) {
    unsigned others = hw_port::own_half(__ballot(!value));
    if (value && mask >> hw_lane_id() & 1 && mask & others)
        hw_port::cannot_meet(line);
    return value;
}

// A condition whose branches both wait for the whole warp, or for a tile of it.
template <class Value>
HW_DEVICE Value hw_same_in_warp(Value value, unsigned tile = 32, int line = __builtin_LINE()) {
    unsigned present = hw_activemask(), alike = hw_match_any_sync(present, value);
    if (present & ~alike & ~0u >> (32 - tile) << (hw_lane_id() & -tile))
        hw_port::cannot_meet(line);
    return value;
}

#endif
#endif
