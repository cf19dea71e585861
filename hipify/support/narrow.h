// What half and bfloat16 share: one definition of each function for both. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_NARROW_H
#define HW_SUPPORT_NARROW_H
#include "memory.h"
#include "preferred.h"
#include "rounding.h"
#ifdef __HIP__

namespace hw_port {

// Specialised for each 16-bit type, with `pair`, `widen` and `nearest`.
template <class Narrow> struct format;

template <class Narrow> struct __attribute__((may_alias)) halves {
    Narrow x, y;
};

template <class Narrow> HW_ANYWHERE float widen(Narrow a) {
    return format<Narrow>::widen(a);
}

template <class Narrow> HW_ANYWHERE typename format<Narrow>::pair join(Narrow x, Narrow y) {
    return hw_port::bits<typename format<Narrow>::pair>(halves<Narrow>{x, y});
}

// Rounds once: the float in between is rounded to odd, which cannot make or break a tie.
template <class Narrow, rounding Mode> HW_ANYWHERE Narrow narrow(float a) {

    if (a != a)
        return hw_port::bits<Narrow>((short)0x7fff);
    Narrow nearest = format<Narrow>::nearest(a);
    float back = widen(nearest);
    bool is_negative = hw_port::bits<short>(nearest) < 0;
    bool up = a > back && (Mode == upward || (Mode == to_zero && is_negative));
    bool down = a < back && (Mode == downward || (Mode == to_zero && !is_negative));
    return hw_port::bits<Narrow>(
        (short)(hw_port::bits<short>(nearest) + (up == down          ? 0
                                                 : up != is_negative ? 1
                                                                     : -1)));
}
template <class Narrow, rounding Mode> HW_ANYWHERE Narrow narrow(double a) {
    float cut = to_float<to_zero>(a);
    return narrow<Narrow, Mode>(hw_port::bits<float>(hw_port::bits<int>(cut) | (cut != a)));
}
template <class Narrow, rounding Mode, class Integer> HW_ANYWHERE Narrow narrow(Integer a) {
    typedef typename std::conditional<sizeof(Integer) < 4, int, Integer>::type Wide;
    float cut = to_real<float, to_zero, Wide>(a);
    return narrow<Narrow, Mode>(hw_port::bits<float>(hw_port::bits<int>(cut) | ((Wide)cut != a)));
}

// The product is exact in a double, and the sum is rounded to odd.
template <class Narrow> HW_ANYWHERE Narrow fused_narrow(Narrow a, Narrow b, Narrow c) {
    double sum = (double)widen(a) * widen(b), error = widen(c);
    two_sum(sum, error);
    if (finite(sum) && error != 0)
        sum = hw_port::bits<double>(hw_port::bits<long long>(directed<to_zero>(sum, error)) | 1);
    return narrow<Narrow, to_nearest>(sum);
}

template <class Narrow>
HW_ANYWHERE Narrow extreme(Narrow a, Narrow b, bool largest, bool nan_wins) {
    float x = widen(a), y = widen(b);
    if (x != x || y != y)
        return nan_wins || (x != x && y != y) ? hw_port::bits<Narrow>((short)0x7fff)
               : x != x                       ? b
                                              : a;
    return (x == y ? hw_port::bits<short>(a) < hw_port::bits<short>(b) : x < y) == largest ? b : a;
}

template <class Narrow> HW_ANYWHERE Narrow clamped(Narrow a, float most) {
    float x = widen(a);
    return x > most ? narrow<Narrow, to_nearest>(most)
           : x > 0  ? a
                    : hw_port::bits<Narrow>((short)0);
}

} // namespace hw_port

// A cast of a half or a bfloat16 to a small integer saturates. Any other type stays as it is.
template <class Integer, class Other,
          class = typename std::enable_if<!std::is_scalar<Other>::value>::type>
HW_ANYWHERE const Other &hw_saturated(const Other &a) {
    return a;
}
template <class Integer, class Other,
          class = typename std::enable_if<std::is_scalar<Other>::value>::type>
HW_ANYWHERE constexpr Other hw_saturated(Other a) {
    return a;
}

// clang-format off
#define HW_NARROW_CONVERSIONS(suffix, Mode, Narrow, name, Integer, integer)                        \
    HW_ANYWHERE Integer hw_##name##2##integer##_##suffix(Narrow a) { return hw_port::to_integer<Integer, Mode>(hw_port::widen(a)); } \
    HW_ANYWHERE Narrow hw_##integer##2##name##_##suffix(Integer a) { return hw_port::narrow<Narrow, Mode>(a); }
#define HW_FROM_FLOAT(suffix, Mode, Narrow, name)                                                  \
    HW_ANYWHERE Narrow hw_float2##name##_##suffix(float a) { return hw_port::narrow<Narrow, Mode>(a); }

// A function `one` of a, b and c, and the same as `two` on pairs.
#define HW_NARROW_1(Narrow, Pair, one, two, result)                                                \
    HW_DEVICE Narrow one(Narrow a) { return result; }                                              \
    HW_DEVICE Pair two(Pair pa) {                                                                  \
        auto a = hw_port::bits<hw_port::halves<Narrow>>(pa);                                                 \
        return hw_port::join(one(a.x), one(a.y));                                                       \
    }
#define HW_NARROW_2(Narrow, Pair, one, two, result)                                                \
    HW_ANYWHERE Narrow one(Narrow a, Narrow b) { return result; }                                  \
    HW_ANYWHERE Pair two(Pair pa, Pair pb) {                                                       \
        auto a = hw_port::bits<hw_port::halves<Narrow>>(pa), b = hw_port::bits<hw_port::halves<Narrow>>(pb);           \
        return hw_port::join(one(a.x, b.x), one(a.y, b.y));                                             \
    }
#define HW_NARROW_3(Narrow, Pair, one, two, result)                                                \
    HW_DEVICE Narrow one(Narrow a, Narrow b, Narrow c) { return result; }                          \
    HW_DEVICE Pair two(Pair pa, Pair pb, Pair pc) {                                                \
        auto a = hw_port::bits<hw_port::halves<Narrow>>(pa), b = hw_port::bits<hw_port::halves<Narrow>>(pb);           \
        auto c = hw_port::bits<hw_port::halves<Narrow>>(pc);                                                 \
        return hw_port::join(one(a.x, b.x, c.x), one(a.y, b.y, c.y));                                   \
    }
#define HW_NARROW_OPERATION(Narrow, Pair, name, op)                                                \
    HW_NARROW_2(Narrow, Pair, hw_h##name##_rn, hw_h##name##2_rn, (hw_port::narrow<Narrow, hw_port::to_nearest>(hw_port::widen(a) op hw_port::widen(b)))) \
    HW_NARROW_2(Narrow, Pair, hw_h##name##_sat, hw_h##name##2_sat, hw_port::clamped(hw_h##name##_rn(a, b), 1))

// Ordered comparisons are false for NaN and unordered ones true, which HIP's do not always keep.
#define HW_NARROW_TEST(Narrow, Pair, name, test)                                                   \
    HW_ANYWHERE bool hw_h##name(Narrow na, Narrow nb) { float a = hw_port::widen(na), b = hw_port::widen(nb); return test; } \
    HW_ANYWHERE unsigned hw_h##name##2_mask(Pair pa, Pair pb) {                                    \
        auto a = hw_port::bits<hw_port::halves<Narrow>>(pa), b = hw_port::bits<hw_port::halves<Narrow>>(pb);           \
        return (hw_h##name(a.x, b.x) ? 0xffffu : 0) | (hw_h##name(a.y, b.y) ? 0xffff0000u : 0);    \
    }                                                                                              \
    HW_ANYWHERE bool hw_hb##name##2(Pair a, Pair b) { return hw_h##name##2_mask(a, b) == ~0u; }    \
    HW_ANYWHERE Pair hw_h##name##2(Pair a, Pair b) {                                               \
        Narrow one = hw_port::narrow<Narrow, hw_port::to_nearest>(1.0f);                                     \
        return hw_port::bits<Pair>(hw_h##name##2_mask(a, b) & hw_port::bits<unsigned>(hw_port::join(one, one)));  \
    }
#define HW_NARROW_TESTS(Narrow, Pair, name, op)                                                    \
    HW_NARROW_TEST(Narrow, Pair, name, a == a && b == b && a op b)                                 \
    HW_NARROW_TEST(Narrow, Pair, name##u, a != a || b != b || a op b)

// A comparison of pairs holds if it does for both. HIP's operators differ, also for NaN.
#define HW_NARROW_OPERATOR(Type, op, test) HW_ANYWHERE bool operator op(const Type &a, const Type &b) HW_SECOND { return test(a, b); }
#define HW_PAIR_OPERATORS(Pair)                                                                    \
    HW_NARROW_OPERATOR(Pair, !=, hw_hbneu2) HW_NARROW_OPERATOR(Pair, <, hw_hblt2) HW_NARROW_OPERATOR(Pair, >, hw_hbgt2) \
    HW_NARROW_OPERATOR(Pair, <=, hw_hble2) HW_NARROW_OPERATOR(Pair, >=, hw_hbge2)

#define HW_NARROW_FUNCTIONS(Narrow, Pair, name)                                                    \
    HW_ANYWHERE int hw_hisinf(Narrow a) { return __builtin_isinf(hw_port::widen(a)) ? hw_port::widen(a) < 0 ? -1 : 1 : 0; } \
    template <class Integer> HW_ANYWHERE Integer hw_saturated(Narrow a) { return hw_port::to_integer<Integer, hw_port::to_zero>(hw_port::widen(a)); } \
    HW_EACH_ROUNDING(HW_FROM_FLOAT, Narrow, name)                                                  \
    HW_EACH_ROUNDING(HW_NARROW_CONVERSIONS, Narrow, name, signed char, char)                       \
    HW_EACH_ROUNDING(HW_NARROW_CONVERSIONS, Narrow, name, unsigned char, uchar)                    \
    HW_EACH_ROUNDING(HW_NARROW_CONVERSIONS, Narrow, name, short, short)                            \
    HW_EACH_ROUNDING(HW_NARROW_CONVERSIONS, Narrow, name, unsigned short, ushort)                  \
    HW_EACH_ROUNDING(HW_NARROW_CONVERSIONS, Narrow, name, int, int)                                \
    HW_EACH_ROUNDING(HW_NARROW_CONVERSIONS, Narrow, name, unsigned, uint)                          \
    HW_EACH_ROUNDING(HW_NARROW_CONVERSIONS, Narrow, name, long long, ll)                           \
    HW_EACH_ROUNDING(HW_NARROW_CONVERSIONS, Narrow, name, unsigned long long, ull)                 \
    HW_ANYWHERE Narrow hw_double2##name(double a) { return hw_port::narrow<Narrow, hw_port::to_nearest>(a); } \
    HW_NARROW_OPERATION(Narrow, Pair, add, +)                                                      \
    HW_NARROW_OPERATION(Narrow, Pair, sub, -)                                                      \
    HW_NARROW_OPERATION(Narrow, Pair, mul, *)                                                      \
    HW_NARROW_2(Narrow, Pair, hw_hmax, hw_hmax2, hw_port::extreme(a, b, true, false))                   \
    HW_NARROW_2(Narrow, Pair, hw_hmin, hw_hmin2, hw_port::extreme(a, b, false, false))                  \
    HW_NARROW_2(Narrow, Pair, hw_hmax_nan, hw_hmax2_nan, hw_port::extreme(a, b, true, true))            \
    HW_NARROW_2(Narrow, Pair, hw_hmin_nan, hw_hmin2_nan, hw_port::extreme(a, b, false, true))           \
    HW_NARROW_3(Narrow, Pair, hw_hfma_sat, hw_hfma2_sat, hw_port::clamped(hw_port::fused_narrow(a, b, c), 1)) \
    HW_DEVICE Narrow hw_relu(Narrow a) { return hw_port::extreme(a, hw_port::bits<Narrow>((short)0), true, true); } \
    HW_NARROW_3(Narrow, Pair, hw_hfma_relu, hw_hfma2_relu, hw_relu(hw_port::fused_narrow(a, b, c)))     \
    HW_NARROW_1(Narrow, Pair, hw_htanh, hw_h2tanh, (hw_port::narrow<Narrow, hw_port::to_nearest>(tanhf(hw_port::widen(a))))) \
    HW_NARROW_TESTS(Narrow, Pair, eq, ==) HW_NARROW_TESTS(Narrow, Pair, ne, !=)                    \
    HW_NARROW_TESTS(Narrow, Pair, lt, <) HW_NARROW_TESTS(Narrow, Pair, le, <=)                     \
    HW_NARROW_TESTS(Narrow, Pair, gt, >) HW_NARROW_TESTS(Narrow, Pair, ge, >=)                     \
    HW_DEVICE Pair hw_hcmadd(Pair pa, Pair pb, Pair pc) {                                          \
        auto a = hw_port::bits<hw_port::halves<Narrow>>(pa), b = hw_port::bits<hw_port::halves<Narrow>>(pb);           \
        auto c = hw_port::bits<hw_port::halves<Narrow>>(pc);                                                 \
        Narrow negated = hw_port::bits<Narrow>((short)(hw_port::bits<short>(a.y) ^ 0x8000));                 \
        return hw_port::join(hw_port::fused_narrow(negated, b.y, hw_port::fused_narrow(a.x, b.x, c.x)),           \
                        hw_port::fused_narrow(a.y, b.x, hw_port::fused_narrow(a.x, b.y, c.y)));              \
    }                                                                                              \
    HW_FALLBACK HW_DEVICE Narrow atomicAdd(Narrow *address, Narrow value) {                        \
        return hw_port::bits<Narrow>(hw_port::atomic_16(address, [=](unsigned short old) {                   \
            return hw_port::bits<unsigned short>(hw_hadd_rn(hw_port::bits<Narrow>(old), value));             \
        }));                                                                                       \
    }                                                                                              \
    HW_FALLBACK HW_DEVICE Pair atomicAdd(Pair *address, Pair value) {                              \
        unsigned *word = (unsigned *)address, assumed;                                             \
        unsigned seen = __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);       \
        do {                                                                                       \
            assumed = seen;                                                                        \
            seen = atomicCAS(word, assumed, hw_port::bits<unsigned>(hw_hadd2_rn(hw_port::bits<Pair>(assumed), value))); \
        } while (seen != assumed);                                                                 \
        return hw_port::bits<Pair>(seen);                                                               \
    }
// clang-format on

#endif
#endif
