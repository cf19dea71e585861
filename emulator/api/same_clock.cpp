// Linked into programs that are to be compared, so that all see the same times and random seeds.
// Every reading of a clock advances it by a millisecond.
#include "emulator/api/own_files.cpp"

#include <stddef.h>
#include <stdint.h>

#define STAND_IN(result, symbol, ...)                                                              \
    __attribute__((weak)) result same_##symbol(__VA_ARGS__) __asm__(#symbol);                      \
    result same_##symbol(__VA_ARGS__)

struct Time {
    int64_t seconds, fraction;
};

constexpr int64_t start = 1700000000;

static int64_t milliseconds() {
    static int64_t now;
    return __atomic_add_fetch(&now, 1, __ATOMIC_RELAXED);
}

// On the other machine all takes longer, but the calendar is the same.
static int64_t fine_milliseconds() {
    bool is_slower = hw_emu_is_other_machine();
    int64_t now = milliseconds();
    return is_slower ? 37 * now + now * now % 31 : now;
}

static uint32_t random_word() {
    static uint64_t state;
    uint64_t x = __atomic_add_fetch(&state, 0x9e3779b97f4a7c15, __ATOMIC_RELAXED);
    return (x ^ x >> 31) * 0xbf58476d1ce4e5b9 >> 32;
}

STAND_IN(int, clock_gettime, int, Time *time) {
    int64_t now = fine_milliseconds();
    *time = {start + now / 1000, now % 1000 * 1000000};
    return 0;
}

STAND_IN(int, gettimeofday, Time *time, void *) {
    int64_t now = fine_milliseconds();
    if (time)
        *time = {start + now / 1000, now % 1000 * 1000};
    return 0;
}

STAND_IN(int64_t, time, int64_t *result) {
    int64_t now = start + milliseconds() / 1000;
    return result ? *result = now : now;
}

STAND_IN(int64_t, clock) {
    return fine_milliseconds() * 1000;
}

// std::random_device
STAND_IN(uint32_t, _ZNSt13random_device9_M_getvalEv) {
    return random_word();
}

// The linker sends the program's own calls of these here; the C library's are left alone.
STAND_IN(int, __wrap_getpid) {
    return 1 << 22;
}

STAND_IN(int64_t, __wrap_getrandom, uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = random_word();
    return size;
}
