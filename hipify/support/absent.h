// What has no counterpart stops the compiler only if it ends up in the program. Written by
// hipwright; MIT licence.
#ifndef HW_SUPPORT_ABSENT_H
#define HW_SUPPORT_ABSENT_H
#include "sides.h"
#ifdef __cplusplus

extern "C++" {
namespace hw {

// Stands for a function, its result or a constant in code that must still be well formed.
struct absent {
    template <class... Arguments> HW_ON_BOTH_SIDES absent operator()(Arguments &&...) const {
        return {};
    }
    template <class Any> HW_ON_BOTH_SIDES operator Any() const { __builtin_trap(); }
    template <class Any> HW_ON_BOTH_SIDES bool operator==(const Any &) const { return false; }
    template <class Any> HW_ON_BOTH_SIDES bool operator!=(const Any &) const { return true; }
};

} // namespace hw
}

// `number` tells the messages apart.
#define HW_NOT_PORTED(number, message)                                                             \
    __extension__({                                                                                \
        extern HW_ON_BOTH_SIDES __attribute__((error(message))) void hw_not_ported_##number();     \
        hw_not_ported_##number();                                                                  \
        hw::absent();                                                                              \
    })

// What follows it in parentheses is left out.
#define HW_DROPPED(...)

#endif
#endif
