// CUDA's functions on bytes and half-words packed in a 32-bit word. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_SIMD_H
#define HW_SUPPORT_SIMD_H
#include "base.h"
#ifdef __HIP__

namespace hw_port {

template <class Part> HW_ANYWHERE int part(unsigned word, unsigned i) {
    return (Part)(word >> 8 * sizeof(Part) * i);
}

template <class Part> HW_ANYWHERE int saturated(int value) {
    return lesser<int>(greater<int>(value, (std::numeric_limits<Part>::min)()),
                       (std::numeric_limits<Part>::max)());
}

template <class Part, class Operation>
HW_ANYWHERE unsigned each_part(unsigned a, unsigned b, unsigned c, Operation operation) {
    unsigned result = 0;
    for (unsigned i = 0; i < 4 / sizeof(Part); i++) {
        int value = operation(part<Part>(a, i), part<Part>(b, i), part<Part>(c, i));
        result |= (value & ~0u >> (32 - 8 * sizeof(Part))) << 8 * sizeof(Part) * i;
    }
    return result;
}

template <class Part> HW_ANYWHERE unsigned sum_of_differences(unsigned a, unsigned b) {
    unsigned sum = 0;
    for (unsigned i = 0; i < 4 / sizeof(Part); i++)
        sum += __builtin_abs(part<Part>(a, i) - part<Part>(b, i));
    return sum;
}

// The parts of `a` times the bytes of `b` from number `first` on, plus `c`.
template <class Part, class Byte>
HW_ANYWHERE unsigned dot(unsigned a, unsigned b, unsigned c, unsigned first = 0) {
    for (unsigned i = 0; i < 4 / sizeof(Part); i++)
        c += (unsigned)part<Part>(a, i) * part<Byte>(b, first + i);
    return c;
}

} // namespace hw_port

// clang-format off
#define HW_PACKED(name, Type, result)                                                              \
    HW_ANYWHERE unsigned name(unsigned x, unsigned y = 0, unsigned z = 0) {                        \
        typedef Type Part;                                                                         \
        return hw_port::each_part<Part>(x, y, z, [](int a, int b, int c) -> int {                       \
            return (void)b, (void)c, (result);                                                     \
        });                                                                                        \
    }
#define HW_SIGNED(name, result) HW_PACKED(name##2, short, result) HW_PACKED(name##4, signed char, result)
#define HW_UNSIGNED(name, result) HW_PACKED(name##2, unsigned short, result) HW_PACKED(name##4, unsigned char, result)
#define HW_BOTH(name, result) HW_SIGNED(name##s, result) HW_UNSIGNED(name##u, result)
#define HW_COMPARE(kind, name, test) kind(hw_vset##name, (test)) kind(hw_vcmp##name, -(test))
HW_SIGNED(hw_vabs, __builtin_abs(a))
HW_SIGNED(hw_vabsss, hw_port::saturated<Part>(__builtin_abs(a)))
HW_SIGNED(hw_vneg, -a)
HW_SIGNED(hw_vnegss, hw_port::saturated<Part>(-a))
HW_SIGNED(hw_vadd, a + b)
HW_SIGNED(hw_vsub, a - b)
HW_SIGNED(hw_vaddss, hw_port::saturated<Part>(a + b))
HW_SIGNED(hw_vsubss, hw_port::saturated<Part>(a - b))
HW_SIGNED(hw_vavgs, (a + b + (a + b >= 0)) >> 1)
HW_UNSIGNED(hw_vaddus, hw_port::saturated<Part>(a + b))
HW_UNSIGNED(hw_vsubus, hw_port::saturated<Part>(a - b))
HW_UNSIGNED(hw_vavgu, (a + b + 1) >> 1)
HW_UNSIGNED(hw_vhaddu, (a + b) >> 1)
HW_BOTH(hw_vabsdiff, __builtin_abs(a - b))
HW_BOTH(hw_vmin, hw_port::lesser(a, b))
HW_BOTH(hw_vmax, hw_port::greater(a, b))
HW_COMPARE(HW_UNSIGNED, eq, a == b)
HW_COMPARE(HW_UNSIGNED, ne, a != b)
HW_COMPARE(HW_BOTH, lt, a < b)
HW_COMPARE(HW_BOTH, le, a <= b)
HW_COMPARE(HW_BOTH, gt, a > b)
HW_COMPARE(HW_BOTH, ge, a >= b)
HW_ANYWHERE unsigned hw_vsads2(unsigned a, unsigned b) { return hw_port::sum_of_differences<short>(a, b); }
HW_ANYWHERE unsigned hw_vsadu2(unsigned a, unsigned b) { return hw_port::sum_of_differences<unsigned short>(a, b); }
HW_ANYWHERE unsigned hw_vsads4(unsigned a, unsigned b) { return hw_port::sum_of_differences<signed char>(a, b); }
HW_ANYWHERE unsigned hw_vsadu4(unsigned a, unsigned b) { return hw_port::sum_of_differences<unsigned char>(a, b); }

// The DPX functions.
#define HW_WHOLE(name, Type, result)                                                               \
    HW_ANYWHERE Type name(Type a, Type b, Type c = 0) { typedef Type Part; return (void)c, (Part)(result); }
#define HW_DPX_SIGNED(name, tail, result) HW_WHOLE(name##_s32##tail, int, result) HW_PACKED(name##_s16x2##tail, short, result)
#define HW_DPX(name, result)                                                                       \
    HW_DPX_SIGNED(name, , result) HW_DPX_SIGNED(name, _relu, hw_port::greater<Part>(result, 0))         \
    HW_WHOLE(name##_u32, unsigned, result) HW_PACKED(name##_u16x2, unsigned short, result)
#define HW_CHOICE(name, Type, Half, suffix, test)                                                  \
    HW_ANYWHERE Type name##suffix##32(Type a, Type b, bool *first) { return (*first = a test b) ? a : b; } \
    HW_ANYWHERE unsigned name##suffix##16x2(unsigned a, unsigned b, bool *high, bool *low) {       \
        *high = hw_port::part<Half>(a, 1) test hw_port::part<Half>(b, 1);                                    \
        *low = hw_port::part<Half>(a, 0) test hw_port::part<Half>(b, 0);                                     \
        return ((*high ? a : b) & 0xffff0000) | ((*low ? a : b) & 0xffff);                         \
    }
#define HW_EXTREMES(which, pick, test)                                                             \
    HW_DPX_SIGNED(hw_vi##which, _relu, hw_port::greater<Part>(pick<Part>(a, b), 0))                     \
    HW_DPX(hw_vi##which##3, pick<Part>(pick<Part>(a, b), c))                                       \
    HW_DPX(hw_viadd##which, pick<Part>((unsigned)a + b, c))                                        \
    HW_CHOICE(hw_vib##which, int, short, _s, test) HW_CHOICE(hw_vib##which, unsigned, unsigned short, _u, test)
HW_EXTREMES(max, hw_port::greater, >=)
HW_EXTREMES(min, hw_port::lesser, <=)

#define HW_DOTS(Word, Half, Byte, Halves, Bytes)                                                   \
    HW_DEVICE Word hw_dp4a(Word a, Word b, Word c) { return hw_port::dot<Byte, Byte>(a, b, c); }        \
    HW_DEVICE Word hw_dp2a_lo(Word a, Word b, Word c) { return hw_port::dot<Half, Byte>(a, b, c); }     \
    HW_DEVICE Word hw_dp2a_hi(Word a, Word b, Word c) { return hw_port::dot<Half, Byte>(a, b, c, 2); }  \
    HW_DEVICE Word hw_dp4a(Bytes a, Bytes b, Word c) { return hw_dp4a(hw_port::bits<Word>(a), hw_port::bits<Word>(b), c); } \
    HW_DEVICE Word hw_dp2a_lo(Halves a, Bytes b, Word c) { return hw_dp2a_lo(hw_port::bits<Word>(a), hw_port::bits<Word>(b), c); } \
    HW_DEVICE Word hw_dp2a_hi(Halves a, Bytes b, Word c) { return hw_dp2a_hi(hw_port::bits<Word>(a), hw_port::bits<Word>(b), c); }
HW_DOTS(int, short, signed char, short2, char4)
HW_DOTS(unsigned, unsigned short, unsigned char, ushort2, uchar4)
// clang-format on

#undef HW_PACKED
#undef HW_SIGNED
#undef HW_UNSIGNED
#undef HW_BOTH
#undef HW_COMPARE
#undef HW_WHOLE
#undef HW_DPX_SIGNED
#undef HW_DPX
#undef HW_CHOICE
#undef HW_EXTREMES
#undef HW_DOTS
#endif
#endif
