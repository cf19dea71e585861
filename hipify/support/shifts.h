// Shifts by the width of a type or more. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_SHIFTS_H
#define HW_SUPPORT_SHIFTS_H
// C++ leaves them open. NVIDIA's GPUs shift all bits out, and AMD's use the low bits of the count.
#include "preferred.h"
#ifdef __HIP__
extern "C++" {
#include <type_traits>

namespace hw_port {
template <class Count> struct shift {
    Count count;
    constexpr operator Count() const { return count; }
    // The host's pass has the same types, since they may be part of a kernel's name.
    template <class Result> constexpr bool empties() const {
#ifdef __HIP_DEVICE_COMPILE__
        return (unsigned)count >= 8 * sizeof(Result);
#else
        return false;
#endif
    }
};

template <bool Holds> using only_if = typename std::enable_if<Holds, int>::type;
template <class Type> using decayed = typename std::decay<Type>::type;

template <class Count, only_if<std::is_integral<Count>::value> = 0>
constexpr shift<Count> as_shift(Count count) {
    return {count};
}
template <class Count, only_if<std::is_enum<Count>::value> = 0>
constexpr Count as_shift(Count count) {
    return count;
}
template <class Count, only_if<!std::is_integral<decayed<Count>>::value &&
                               !std::is_enum<decayed<Count>>::value> = 0>
constexpr Count &&as_shift(Count &&count) {
    return static_cast<Count &&>(count);
}

template <class Value, class Count, only_if<std::is_integral<Value>::value> = 0>
constexpr auto operator<<(Value value, shift<Count> by) -> decltype(+value) {
    return by.template empties<decltype(+value)>() ? 0 : value << (unsigned)by.count;
}
template <class Value, class Count, only_if<std::is_integral<Value>::value> = 0>
constexpr auto operator>>(Value value, shift<Count> by) -> decltype(+value) {
    return by.template empties<decltype(+value)>() ? value >> (8 * sizeof(+value) - 1) >> 1
                                                   : value >> (unsigned)by.count;
}
template <class Value, class Count, only_if<std::is_integral<Value>::value> = 0>
constexpr Value &operator<<=(Value &value, shift<Count> by) {
    return value = (Value)(value << by);
}
template <class Value, class Count, only_if<std::is_integral<Value>::value> = 0>
constexpr Value &operator>>=(Value &value, shift<Count> by) {
    return value = (Value)(value >> by);
}

// Any other type gets the plain count, and wins against the program's templates to do so.
// clang-format off
#define HW_PLAIN_SHIFT(op)                                                                         \
    template <class Value, class Count, only_if<!std::is_integral<decayed<Value>>::value> = 0>     \
    HW_PREFERRED HW_PREFERRED HW_PREFERRED HW_PREFERRED                                            \
    constexpr auto operator op(Value &&value, shift<Count> by) -> decltype(static_cast<Value &&>(value) op by.count) { \
        return static_cast<Value &&>(value) op by.count;                                           \
    }
HW_PLAIN_SHIFT(<<) HW_PLAIN_SHIFT(>>) HW_PLAIN_SHIFT(<<=) HW_PLAIN_SHIFT(>>=)
#undef HW_PLAIN_SHIFT
// clang-format on
} // namespace hw_port
}
#define HW_SHIFT(...) hw_port::as_shift((__VA_ARGS__))
#else
#define HW_SHIFT(...) (__VA_ARGS__)
#endif
#endif
