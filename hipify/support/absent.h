// What has no counterpart stops the compiler only if it ends up in the program. Written by
// hipwright; MIT licence.
#ifndef HW_SUPPORT_ABSENT_H
#define HW_SUPPORT_ABSENT_H
#include "sides.h"

// Stands for a status that HIP never returns. A constant would make compilers warn of comparisons.
static inline HW_ON_BOTH_SIDES unsigned short hw_no_status(void) {
    return 0xffff;
}

#ifdef __cplusplus

extern "C++" {
namespace hw_port {

// Stands for a function, its result or a constant in code that must still be well formed.
struct absent {
    template <class... Arguments> HW_ON_BOTH_SIDES absent operator()(Arguments &&...) const {
        return {};
    }
    template <class Any> HW_ON_BOTH_SIDES operator Any() const { __builtin_trap(); }
    template <class Any> HW_ON_BOTH_SIDES bool operator==(const Any &) const { return false; }
    template <class Any> HW_ON_BOTH_SIDES bool operator!=(const Any &) const { return true; }
};

#define HW_STOPS __attribute__((error("a CUDA type with no counterpart in ROCm is used [HW1001]")))

// Stands for a type, of which no object can be made. `Number` tells the types apart.
template <unsigned Number> struct alignas(64) absent_type {
    HW_ON_BOTH_SIDES HW_STOPS absent_type();
    HW_ON_BOTH_SIDES HW_STOPS absent_type(int);
    HW_ON_BOTH_SIDES HW_STOPS operator int() const;
    char bytes[128];
};

#undef HW_STOPS

} // namespace hw_port
}

// `number` tells the messages apart.
#define HW_NOT_PORTED(number, message)                                                             \
    __extension__({                                                                                \
        extern HW_ON_BOTH_SIDES __attribute__((error(message))) void hw_not_ported_##number();     \
        hw_not_ported_##number();                                                                  \
        hw_port::absent();                                                                         \
    })

// What follows it in parentheses is left out.
#define HW_DROPPED(...)

#endif
#endif
