// Stops a kernel whose lanes would have met at a warp function at different times. Written by
// hipwright; MIT licence.
#ifndef HW_SUPPORT_LATECOMERS_H
#define HW_SUPPORT_LATECOMERS_H
#include "turns.h"
#ifdef __HIP__

namespace hw {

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

    bool is_outermost;
    HW_DEVICE watch() : is_outermost(own().mark != mark()) {
        if (is_outermost)
            set(mark(), 0, 0);
    }
    HW_DEVICE ~watch() {
        if (is_outermost)
            set(0, 0, 0);
    }
};

struct watched_mask {
    unsigned mask;
    int line;
    HW_DEVICE unsigned from(unsigned sources) const {
        watch::note(mask, sources, line);
        return mask;
    }
    HW_DEVICE operator unsigned() const { return from(~0u); }
};

} // namespace hw

// Until the end of its block, the calls with a watched mask or tile look out for latecomers.
#ifdef __HIP_DEVICE_COMPILE__
#define HW_WATCH_LANES hw::watch hw_watch
#else
#define HW_WATCH_LANES (void)0
#endif

HW_DEVICE hw::watched_mask hw_watched(unsigned mask, int line = __builtin_LINE()) {
    return {mask, line};
}
template <class Tile, class = decltype(hw::lanes_of(std::declval<Tile>()))>
HW_DEVICE Tile &&hw_watched(Tile &&tile, int line = __builtin_LINE()) {
    hw::watch::note(hw::lanes_of(tile), ~0u, line);
    return static_cast<Tile &&>(tile);
}

// A shuffle misses only the lane that it reads.
#define HW_SHUFFLE(name, source)                                                                   \
    template <class Value>                                                                         \
    HW_DEVICE hw::shuffled<Value> name(hw::watched_mask mask, Value value, unsigned given,         \
                                       int width = 32) {                                           \
        unsigned own = hw_lane_id(), first = own & -width, lane = given & 31, other = source;      \
        return name(mask.from(other - first < (unsigned)width ? 1u << other : 0), value, given,    \
                    width);                                                                        \
    }
HW_SHUFFLE(hw_shfl_sync, first | (lane & (width - 1)))
HW_SHUFFLE(hw_shfl_up_sync, own - lane)
HW_SHUFFLE(hw_shfl_down_sync, own + lane)
HW_SHUFFLE(hw_shfl_xor_sync, own ^ lane)
#undef HW_SHUFFLE

#else
#define HW_WATCH_LANES (void)0
#endif
#endif
