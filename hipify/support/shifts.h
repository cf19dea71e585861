// Shifts by the width of a type or more. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_SHIFTS_H
#define HW_SUPPORT_SHIFTS_H
// C++ leaves them open. NVIDIA's GPUs shift all bits out, and AMD's use the low bits of the count.
#ifdef __HIP_DEVICE_COMPILE__
extern "C++" {
#include <type_traits>

namespace hw_port {
template <class Count> struct shift {
    Count count;
    constexpr operator Count() const { return count; }
};

template <class Count, typename std::enable_if<std::is_integral<Count>::value, int>::type = 0>
constexpr shift<Count> as_shift(Count count) {
    return {count};
}
template <class Count, typename std::enable_if<!std::is_integral<Count>::value, int>::type = 0>
constexpr const Count &as_shift(const Count &count) {
    return count;
}

template <class Value>
using shifted = typename std::enable_if<std::is_scalar<Value>::value, decltype(Value() << 0)>::type;

template <class Value, class Count>
constexpr shifted<Value> operator<<(Value value, shift<Count> by) {
    return (unsigned)by.count < 8 * sizeof(shifted<Value>) ? value << (unsigned)by.count : 0;
}
template <class Value, class Count>
constexpr shifted<Value> operator>>(Value value, shift<Count> by) {
    return (unsigned)by.count < 8 * sizeof(shifted<Value>)
               ? value >> (unsigned)by.count
               : value >> (8 * sizeof(shifted<Value>) - 1) >> 1;
}
template <class Value, class Count, class = shifted<Value>>
constexpr Value &operator<<=(Value &value, shift<Count> by) {
    return value = (Value)(value << by);
}
template <class Value, class Count, class = shifted<Value>>
constexpr Value &operator>>=(Value &value, shift<Count> by) {
    return value = (Value)(value >> by);
}
} // namespace hw_port
}
#define HW_SHIFT(...) hw_port::as_shift((__VA_ARGS__))
#else
#define HW_SHIFT(...) (__VA_ARGS__)
#endif
#endif
