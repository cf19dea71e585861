// 16-bit floating point, as bits.
#ifndef HW_EMULATOR_RUNTIME_HALVES_H
#define HW_EMULATOR_RUNTIME_HALVES_H

#include <math.h>
#include <stdint.h>

static inline double hw_from_16_bits(uint16_t bits, int fraction_bits) {
    int top = (1 << (15 - fraction_bits)) - 1, exponent = bits >> fraction_bits & top;
    int fraction = bits & ((1 << fraction_bits) - 1);
    double size = exponent == top ? (fraction ? NAN : INFINITY)
                                  : ldexp(fraction + (exponent ? 1 << fraction_bits : 0),
                                          (exponent ? exponent : 1) - top / 2 - fraction_bits);
    return bits & 0x8000 ? -size : size;
}

// Rounds to nearest.
static inline uint16_t hw_to_16_bits(double x, int fraction_bits) {
    int top = (1 << (15 - fraction_bits)) - 1, sign = signbit(x) ? 0x8000 : 0;
    if (isnan(x))
        return 0x7fff;
    if (x == 0 || isinf(x))
        return sign | (x == 0 ? 0 : top << fraction_bits);
    int exponent = ilogb(x) < 1 - top / 2 ? 1 - top / 2 : ilogb(x);
    double bits = rint(ldexp(fabs(x), fraction_bits - exponent)) +
                  ldexp(exponent + (top >> 1) - 1, fraction_bits);
    return sign | (int)fmin(bits, top << fraction_bits);
}

static inline float hw_from_half(uint16_t bits) {
    return (float)hw_from_16_bits(bits, 10);
}
static inline float hw_from_bfloat(uint16_t bits) {
    return (float)hw_from_16_bits(bits, 7);
}
static inline uint16_t hw_to_half(double x) {
    return hw_to_16_bits(x, 10);
}
static inline uint16_t hw_to_bfloat(double x) {
    return hw_to_16_bits(x, 7);
}

#endif
