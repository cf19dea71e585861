// Stops a kernel whose lanes would have met at a warp function at different times. Written by
// hipwright; MIT licence.
#ifndef HW_SUPPORT_LATECOMERS_H
#define HW_SUPPORT_LATECOMERS_H
#include "turns.h"
#ifdef __HIP__

namespace hw_port {

// In CUDA a warp function waits until the lanes of its mask have come to it or have ended. A
// wavefront goes on without them, which is the same unless they come later.
struct watch {
    // Of a warp, in shared memory that nothing initializes. It counts only with the block's mark.
    struct record {
        unsigned mark, waiting, awaited;
    };
    static HW_DEVICE volatile record &own() {
        __shared__ record all[32];
        return all[hw_warp_id()];
    }
    static HW_DEVICE unsigned mark() { return mark_of_block() >> 32 | 1; }
    static HW_DEVICE void set(unsigned marked, unsigned waiting, unsigned awaited) {
        hw_syncwarp();
        if (hw_lane_id() == (unsigned)__builtin_ctz(hw_activemask())) {
            own().mark = marked;
            own().waiting = waiting;
            own().awaited = awaited;
        }
        hw_syncwarp();
    }

    // The caller gets its result from the lanes of `sources`.
    static HW_DEVICE void note(unsigned mask, unsigned sources, int line) {
        unsigned missing = mask & sources & ~hw_activemask(), missers = hw_ballot(missing != 0);
        unsigned awaited = own().awaited;
        if (__builtin_expect(!(missers | awaited), 1) || own().mark != mark())
            return;
        unsigned waiting = own().waiting;
        if (hw_any(awaited >> hw_lane_id() & 1 && mask & waiting))
            cannot_meet(line);
        if (missers)
            set(mark(), waiting | missers, awaited | hw_reduce_or_sync(hw_activemask(), missing));
    }

    // Whether the lanes that are here make up whole groups, of at least 4 and of more than `reach`.
    // Such groups work each for itself, though their mask names the warp.
    static HW_DEVICE bool has_groups(unsigned reach) {
        unsigned size = 1u << (32 - __builtin_clz(reach | 3));
        unsigned here = hw_activemask(), edges = here ^ here << 1;
        return size < 32 && !(edges & ~(~0u / ~(~0u << size)));
    }
};

// The lanes that a shuffle reads.
HW_DEVICE unsigned source(unsigned lane, unsigned width) {
    return lane - (hw_lane_id() & -width) < width ? 1u << lane : 0;
}
HW_DEVICE unsigned source_at(unsigned lane, unsigned width) {
    return source((hw_lane_id() & -width) | (lane & (width - 1)), width);
}
HW_DEVICE unsigned source_across(unsigned flip, unsigned width) {
    return source(hw_lane_id() ^ flip, width);
}
HW_DEVICE unsigned source_below(unsigned delta, unsigned width) {
    return watch::has_groups(delta) ? 0 : source(hw_lane_id() - delta, width);
}
HW_DEVICE unsigned source_above(unsigned delta, unsigned width) {
    return watch::has_groups(delta) ? 0 : source(hw_lane_id() + delta, width);
}

struct watched_mask {
    unsigned mask;
    int line;
    HW_DEVICE unsigned from(unsigned sources) const {
        watch::note(mask, sources, line);
        return mask;
    }
    HW_DEVICE unsigned for_groups() const { return from(watch::has_groups(0) ? 0 : ~0u); }
    HW_DEVICE operator unsigned() const { return from(~0u); }
};

#define HW_EACH_SHUFFLE(X)                                                                         \
    X(shfl, source_at)                                                                             \
    X(shfl_xor, source_across) X(shfl_up, source_below) X(shfl_down, source_above)

template <class Tile> struct watched_tile {
    const Tile &tile;
    watched_mask lanes;
#define HW_SHUFFLE(name, source)                                                                   \
    template <class Value> HW_DEVICE Value name(Value value, unsigned lane) const {                \
        lanes.from(source(lane & 31, lesser<unsigned>(tile.size(), 32)));                          \
        return tile.name(value, lane);                                                             \
    }
    HW_EACH_SHUFFLE(HW_SHUFFLE)
#undef HW_SHUFFLE
    HW_DEVICE unsigned ballot(int vote) const { return lanes.for_groups(), tile.ballot(vote); }
    HW_DEVICE int any(int vote) const { return lanes.from(~0u), tile.any(vote); }
    HW_DEVICE int all(int vote) const { return lanes.from(~0u), tile.all(vote); }
    HW_DEVICE void sync() const { lanes.for_groups(), tile.sync(); }
    HW_DEVICE const watched_tile *operator->() const { return this; }
};

} // namespace hw_port

HW_DEVICE hw_port::watched_mask hw_watched(unsigned mask, int line = __builtin_LINE()) {
    return {mask, line};
}
// For a function that the program has overloaded.
HW_DEVICE unsigned hw_watched_plain(unsigned mask, int line = __builtin_LINE()) {
    return hw_watched(mask, line).for_groups();
}
// A tile that is an argument.
template <class Tile, class = decltype(hw_port::lanes_of(std::declval<Tile>()))>
HW_DEVICE Tile &&hw_watched(Tile &&tile, int line = __builtin_LINE()) {
    hw_port::watch::note(hw_port::lanes_of(tile), ~0u, line);
    return static_cast<Tile &&>(tile);
}
// One whose member is called.
template <class Tile>
HW_DEVICE hw_port::watched_tile<Tile> hw_watched_tile(const Tile &tile,
                                                      int line = __builtin_LINE()) {
    return {tile, {hw_port::lanes_of(tile), line}};
}
template <class Tile>
HW_DEVICE hw_port::watched_tile<Tile> hw_watched_tile(Tile *tile, int line = __builtin_LINE()) {
    return {*tile, {hw_port::lanes_of(tile), line}};
}

#define HW_SHUFFLE(name, source)                                                                   \
    template <class Value>                                                                         \
    HW_DEVICE hw_port::shuffled<Value> hw_##name##_sync(hw_port::watched_mask mask, Value value,   \
                                                        unsigned lane, int width = 32) {           \
        return hw_##name##_sync(mask.from(hw_port::source(lane & 31, width)), value, lane, width); \
    }
HW_EACH_SHUFFLE(HW_SHUFFLE)
#undef HW_SHUFFLE
#undef HW_EACH_SHUFFLE

HW_DEVICE unsigned hw_ballot_sync(hw_port::watched_mask mask, int vote) {
    return hw_ballot_sync(mask.for_groups(), vote);
}
HW_DEVICE void hw_syncwarp(hw_port::watched_mask mask) {
    hw_syncwarp(mask.for_groups());
}
#endif

// Between these, the calls with a watched mask or tile look out for latecomers.
#ifdef __HIP_DEVICE_COMPILE__
#define HW_START_WATCH hw_port::watch::set(hw_port::watch::mark(), 0, 0)
#define HW_END_WATCH hw_port::watch::set(0, 0, 0)
#else
#define HW_START_WATCH (void)0
#define HW_END_WATCH (void)0
#endif
#endif
