// Generators that give cuRAND's numbers for a seed. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_RANDOM_ENGINES_H
#define HW_SUPPORT_RANDOM_ENGINES_H
#if defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)
#include <hip/hip_runtime.h>
#include <math.h>
#include <stdint.h>

#ifdef __HIP__
#define HW_RANDOM __host__ __device__ inline
#elif defined(__cplusplus)
#define HW_RANDOM inline
#else
#define HW_RANDOM static inline
// hipRAND's header names this type, which HIP has only in C++.
typedef struct hw_half_bits __half;
#endif

// The states have cuRAND's sizes and members. A normal deviate comes with a second, which is kept.
#define HW_SPARE_DEVIATES                                                                          \
    int boxmuller_flag, boxmuller_flag_double;                                                     \
    float boxmuller_extra;                                                                         \
    double boxmuller_extra_double;

typedef struct hw_xorwow_state {
    unsigned d, v[5];
    HW_SPARE_DEVIATES
} hw_xorwow_state;

typedef struct hw_mrg_state {
    unsigned s1[3], s2[3];
    HW_SPARE_DEVIATES
} hw_mrg_state;

typedef struct hw_philox_state {
    uint4 ctr, output;
    uint2 key;
    unsigned STATE; // how many words of the output are used up
    HW_SPARE_DEVIATES
} hw_philox_state;
#undef HW_SPARE_DEVIATES

// XORWOW, from Marsaglia, "Xorshift RNGs" (2003): a linear map on 160 bits, plus a counter.
HW_RANDOM void hw_xorshift(unsigned v[5]) {
    unsigned oldest = v[0] ^ v[0] >> 2, newest = v[4];
    for (int i = 0; i < 4; i++)
        v[i] = v[i + 1];
    v[4] = newest ^ newest << 4 ^ oldest ^ oldest << 1;
}

HW_RANDOM unsigned hw_xorwow_next(hw_xorwow_state *s) {
    hw_xorshift(s->v);
    return (s->d += 362437) + s->v[4];
}

// n steps of the map equal the polynomial x^n, modulo the map's characteristic polynomial, applied
// to the state. Coefficients are bits, the lowest first.
typedef struct hw_polynomial {
    unsigned words[5];
} hw_polynomial;

HW_RANDOM void hw_xorwow_apply(unsigned v[5], hw_polynomial jump) {
    unsigned power[5] = {v[0], v[1], v[2], v[3], v[4]}, sum[5] = {0, 0, 0, 0, 0};
    for (int word = 0; word < 5; word++)
        for (int bit = 0; bit < 32; bit++, hw_xorshift(power))
            for (int i = 0; i < 5; i++)
                sum[i] ^= power[i] & -(jump.words[word] >> bit & 1);
    for (int i = 0; i < 5; i++)
        v[i] = sum[i];
}

HW_RANDOM hw_polynomial hw_xorwow_square(hw_polynomial a) {
    const unsigned x_to_160[5] = {0x00060001, 0x08610030, 0x00062121, 0x0f3c0035, 0x00000f0e};
    hw_polynomial sum = {{0, 0, 0, 0, 0}};
    for (int word = 4; word >= 0; word--)
        for (int bit = 31; bit >= 0; bit--) {
            unsigned overflow = -(sum.words[4] >> 31), taken = -(a.words[word] >> bit & 1);
            for (int i = 4; i >= 0; i--)
                sum.words[i] = (sum.words[i] << 1 | (i ? sum.words[i - 1] >> 31 : 0)) ^
                               (x_to_160[i] & overflow) ^ (a.words[i] & taken);
        }
    return sum;
}

HW_RANDOM void hw_xorwow_repeat(unsigned v[5], hw_polynomial jump, uint64_t times) {
    while (times) {
        if (times & 1)
            hw_xorwow_apply(v, jump);
        if (times >>= 1)
            jump = hw_xorwow_square(jump);
    }
}

HW_RANDOM void hw_xorwow_skip(hw_xorwow_state *s, uint64_t count) {
    const hw_polynomial x_to_256 = {{0xbebd3534, 0x7064f5bc, 0x20be29eb, 0x536d5b32, 0x063a0069}};
    for (unsigned i = 0; i < (count & 255); i++)
        hw_xorshift(s->v);
    hw_xorwow_repeat(s->v, x_to_256, count >> 8);
    s->d += 362437 * (unsigned)count;
}

// A subsequence is 2^67 long, which leaves the counter as it is. Each row is the square of the
// last.
HW_RANDOM void hw_xorwow_skip_subsequences(hw_xorwow_state *s, uint64_t count) {
    static const unsigned jumps[24][5] = {
        {0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2},
        {0x5f39c379, 0x95e20ba6, 0x20e9ff72, 0x1244ce5e, 0xe8fd228f},
        {0xa7474d19, 0x37c549e0, 0x140877d2, 0x24c43924, 0xcd52ebec},
        {0xe0360ec5, 0xb1c96c24, 0xdbb91766, 0x666ff5dc, 0xf19a7e52},
        {0xfcc8f692, 0x35aa698a, 0x04ebbf85, 0x448304b0, 0x082f3fd5},
        {0x48c289bd, 0xe851cf98, 0x845ad581, 0xfd70752a, 0x2c3e63f6},
        {0xe502f5b3, 0x77859d31, 0x97e1cbb3, 0xea09047a, 0x61d5f37e},
        {0xb89326d0, 0x5a8655a9, 0xfb6e98f5, 0x02102162, 0x7e6fcf6f},
        {0xb3a15db4, 0xc6df3330, 0x1a8be751, 0xf1e4b221, 0x6bb61c05},
        {0x133de1d0, 0x361e4422, 0xc6131fcf, 0xd9719f45, 0x9658a164},
        {0x19e2bee8, 0xf8974218, 0x4e65536a, 0xa2570336, 0xe9b88082},
        {0x7863644b, 0x2a21ce84, 0x112e86f1, 0xed01ce0e, 0xba143e84},
        {0x0e2cae2e, 0xd1011279, 0x58923768, 0x2bf650ba, 0xc985bcda},
        {0x213a286a, 0x6596b510, 0x6fc10eae, 0x38a13547, 0x11c7749e},
        {0x146281e7, 0xa45b4452, 0xafa8c695, 0x74a0ac94, 0x4b250e0a},
        {0x2306bc52, 0x790f3b4c, 0x2fe473b9, 0xbc81d7c0, 0x093efe98},
        {0x89658c8b, 0xf3914315, 0xa73fe84b, 0x3c5fadb6, 0xadba8dd6},
        {0x09e49814, 0x09caf5ed, 0x6b2460d9, 0x1b9981c1, 0x2d1fefc3},
        {0x82161afc, 0x9bb13c55, 0xfd20d7fb, 0x306d90b9, 0x92bf386f},
        {0x96d32350, 0x0e081864, 0x69faa798, 0xe7faecf5, 0xf1f951be},
        {0x3e9058c1, 0x71da9705, 0xe2cb1f2b, 0x73456536, 0xbd6501b6},
        {0x990ffc6e, 0xbfdd1b5d, 0xc83e520b, 0xe972936a, 0xac79abb9},
        {0xb1321eb5, 0xb06d01a2, 0x51532012, 0x8fb59962, 0x141d3b0b},
        {0x3257dfe1, 0xd8a3d601, 0x3a58c735, 0x845f36e4, 0x0112c611}};
    for (int row = 0; count; row++, count >>= 1) {
        const unsigned *w = jumps[row];
        hw_polynomial jump = {{w[0], w[1], w[2], w[3], w[4]}};
        hw_xorwow_repeat(s->v, jump, row < 23 ? count & 1 : count);
        if (row == 23)
            break;
    }
}

// Marsaglia's initial state, changed by the two halves of the seed as cuRAND changes it.
HW_RANDOM hw_xorwow_state hw_xorwow_seeded(uint64_t seed) {
    unsigned low = ((unsigned)seed ^ 0xaad26b49) * 1099087573;
    unsigned high = ((unsigned)(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
    hw_xorwow_state s = {
        6615241 + low + high,
        {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
        0,
        0,
        0,
        0};
    return s;
}

// MRG32k3a, from L'Ecuyer, "Good parameters and implementations for combined multiple recursive
// random number generators" (1999). Its numbers go from 1 to the first modulus.
#define HW_MRG_M1 UINT64_C(4294967087)
#define HW_MRG_M2 UINT64_C(4294944443)

HW_RANDOM unsigned hw_mrg_next(hw_mrg_state *s) {
    unsigned x = (UINT64_C(1403580) * s->s1[1] + 810728 * (HW_MRG_M1 - s->s1[0])) % HW_MRG_M1;
    unsigned y = (UINT64_C(527612) * s->s2[2] + 1370589 * (HW_MRG_M2 - s->s2[0])) % HW_MRG_M2;
    s->s1[0] = s->s1[1], s->s1[1] = s->s1[2], s->s1[2] = x;
    s->s2[0] = s->s2[1], s->s2[1] = s->s2[2], s->s2[2] = y;
    return x - y + (x > y ? 0 : (unsigned)HW_MRG_M1);
}

// b = a b, where a is 3 by 3 and b has `columns` columns. They may be the same.
HW_RANDOM void hw_mrg_multiply(const unsigned *a, unsigned *b, int columns, uint64_t modulus) {
    unsigned product[9];
    for (int i = 0; i < 3 * columns; i++) {
        uint64_t sum = 0;
        for (int k = 0; k < 3; k++)
            sum += (uint64_t)a[i / columns * 3 + k] * b[k * columns + i % columns] % modulus;
        product[i] = sum % modulus;
    }
    for (int i = 0; i < 3 * columns; i++)
        b[i] = product[i];
}

// Steps of 1, 2^76 and 2^127, with the matrices of the two recurrences for each.
enum { HW_MRG_NUMBERS, HW_MRG_SUBSEQUENCES, HW_MRG_SEQUENCES };

HW_RANDOM void hw_mrg_skip(hw_mrg_state *s, int step, uint64_t count) {
    static const unsigned matrices[3][2][9] = {
        {{0u, 1u, 0u, 0u, 0u, 1u, 4294156359u, 1403580u, 0u},
         {0u, 1u, 0u, 0u, 0u, 1u, 4293573854u, 0u, 527612u}},
        {{82758667u, 1871391091u, 4127413238u, 3672831523u, 69195019u, 1871391091u, 3672091415u,
          3528743235u, 69195019u},
         {1511326704u, 3759209742u, 1610795712u, 4292754251u, 1511326704u, 3889917532u, 3859662829u,
          4292754251u, 3708466080u}},
        {{2427906178u, 3580155704u, 949770784u, 226153695u, 1230515664u, 3580155704u, 1988835001u,
          986791581u, 1230515664u},
         {1464411153u, 277697599u, 1610723613u, 32183930u, 1464411153u, 1022607788u, 2824425944u,
          32183930u, 2093834863u}}};
    unsigned a[9], b[9];
    for (int i = 0; i < 9; i++)
        a[i] = matrices[step][0][i], b[i] = matrices[step][1][i];
    while (count) {
        if (count & 1)
            hw_mrg_multiply(a, s->s1, 1, HW_MRG_M1), hw_mrg_multiply(b, s->s2, 1, HW_MRG_M2);
        if (count >>= 1)
            hw_mrg_multiply(a, a, 3, HW_MRG_M1), hw_mrg_multiply(b, b, 3, HW_MRG_M2);
    }
}

// L'Ecuyer's initial state of 12345s, scaled by the two halves of the seed as cuRAND scales it.
HW_RANDOM hw_mrg_state hw_mrg_seeded(uint64_t seed) {
    uint64_t halves = seed ? seed ^ UINT64_C(0xaaaaaaaa55555555) : UINT64_C(0x100000001);
    uint64_t scaled[2] = {(halves & 0xffffffff) * 12345, (halves >> 32) * 12345};
    hw_mrg_state s = {{0, 0, 0}, {0, 0, 0}, 0, 0, 0, 0};
    for (int i = 0; i < 3; i++)
        s.s1[i] = scaled[i % 2] % HW_MRG_M1, s.s2[i] = scaled[1 - i % 2] % HW_MRG_M2;
    return s;
}

// Philox4x32-10, from Salmon and others, "Parallel random numbers: as easy as 1, 2, 3" (2011).
HW_RANDOM uint4 hw_philox(uint4 counter, uint2 key) {
    for (int round = 0; round < 10; round++, key.x += 0x9e3779b9, key.y += 0xbb67ae85) {
        uint64_t a = UINT64_C(0xd2511f53) * counter.x, b = UINT64_C(0xcd9e8d57) * counter.z;
        counter.x = (unsigned)(b >> 32) ^ counter.y ^ key.x, counter.y = (unsigned)b;
        counter.z = (unsigned)(a >> 32) ^ counter.w ^ key.y, counter.w = (unsigned)a;
    }
    return counter;
}

// The counter's lower half counts blocks of four words, and its upper half subsequences.
HW_RANDOM void hw_philox_skip(hw_philox_state *s, uint64_t subsequences, uint64_t count) {
    uint64_t blocks = count / 4 + (s->STATE + count % 4) / 4;
    uint64_t low = ((uint64_t)s->ctr.y << 32 | s->ctr.x) + blocks;
    uint64_t high = ((uint64_t)s->ctr.w << 32 | s->ctr.z) + subsequences + (low < blocks);
    s->ctr.x = (unsigned)low, s->ctr.y = (unsigned)(low >> 32);
    s->ctr.z = (unsigned)high, s->ctr.w = (unsigned)(high >> 32);
    s->STATE = (s->STATE + count) % 4;
    s->output = hw_philox(s->ctr, s->key);
}

HW_RANDOM void hw_philox_start(hw_philox_state *s, uint64_t seed, uint64_t subsequence,
                               uint64_t offset) {
    s->ctr.x = s->ctr.y = s->ctr.z = s->ctr.w = s->STATE = 0;
    s->key.x = (unsigned)seed, s->key.y = (unsigned)(seed >> 32);
    s->boxmuller_flag = s->boxmuller_flag_double = 0;
    s->boxmuller_extra_double = s->boxmuller_extra = 0;
    hw_philox_skip(s, subsequence, offset);
}

HW_RANDOM unsigned hw_philox_next(hw_philox_state *s) {
    unsigned used = s->STATE;
    unsigned word = used == 0   ? s->output.x
                    : used == 1 ? s->output.y
                    : used == 2 ? s->output.z
                                : s->output.w;
    if (used < 3)
        s->STATE++;
    else
        hw_philox_skip(s, 0, 1);
    return word;
}

// The distributions, from a generator's words. Uniform numbers are above 0 and at most 1.
#define HW_TO_MINUS_32 (1 / 4294967296.0)

HW_RANDOM float hw_unit_float(unsigned word) {
    return ((float)word + 0.5f) * (float)HW_TO_MINUS_32;
}
HW_RANDOM double hw_unit_double(unsigned low, unsigned high) {
    return ((double)((uint64_t)high << 21 ^ low) + 0.5) * (HW_TO_MINUS_32 / (1 << 21));
}
HW_RANDOM double hw_mrg_unit(unsigned number) {
    return number * (1.0 / HW_MRG_M1);
}
HW_RANDOM unsigned hw_mrg_word(unsigned number) {
    return (unsigned)(number * 1.000000048662);
}

// Box and Muller's two normal deviates, from a uniform number and an angle.
HW_RANDOM void hw_deviates(float unit, float angle, float pair[2]) {
    float radius = sqrtf(-2 * logf(unit));
    pair[0] = radius * sinf(angle), pair[1] = radius * cosf(angle);
}
HW_RANDOM float hw_angle(unsigned word) {
    const float step = 6.2831855f * (float)HW_TO_MINUS_32;
    return fmaf((float)word, step, step / 2);
}
HW_RANDOM void hw_deviates_double(double unit, double turns, double pair[2]) {
    double radius = sqrt(-2 * log(unit));
#ifdef __HIP_DEVICE_COMPILE__
    sincospi(2 * turns, &pair[0], &pair[1]);
#else
    pair[0] = sin(6.283185307179586 * turns), pair[1] = cos(6.283185307179586 * turns);
#endif
    pair[0] *= radius, pair[1] *= radius;
}

// Each pseudorandom generator as a source of words, of uniform numbers and of pairs of deviates.
#define HW_WORD_SOURCE(name)                                                                       \
    HW_RANDOM unsigned hw_##name##_bits(hw_##name##_state *s) {                                    \
        return hw_##name##_next(s);                                                                \
    }                                                                                              \
    HW_RANDOM float hw_##name##_float(hw_##name##_state *s) {                                      \
        return hw_unit_float(hw_##name##_next(s));                                                 \
    }                                                                                              \
    HW_RANDOM double hw_##name##_double(hw_##name##_state *s) {                                    \
        unsigned low = hw_##name##_next(s);                                                        \
        return hw_unit_double(low, hw_##name##_next(s));                                           \
    }                                                                                              \
    HW_RANDOM void hw_##name##_float_pair(hw_##name##_state *s, float pair[2]) {                   \
        float unit = hw_##name##_float(s);                                                         \
        hw_deviates(unit, hw_angle(hw_##name##_next(s)), pair);                                    \
    }                                                                                              \
    HW_RANDOM void hw_##name##_double_pair(hw_##name##_state *s, double pair[2]) {                 \
        double unit = hw_##name##_double(s);                                                       \
        hw_deviates_double(unit, hw_##name##_double(s), pair);                                     \
    }
HW_WORD_SOURCE(xorwow)
HW_WORD_SOURCE(philox)
#undef HW_WORD_SOURCE

HW_RANDOM unsigned hw_mrg_bits(hw_mrg_state *s) {
    return hw_mrg_word(hw_mrg_next(s));
}
HW_RANDOM double hw_mrg_double(hw_mrg_state *s) {
    return hw_mrg_unit(hw_mrg_next(s));
}
HW_RANDOM float hw_mrg_float(hw_mrg_state *s) {
    return (float)hw_mrg_double(s);
}
HW_RANDOM void hw_mrg_float_pair(hw_mrg_state *s, float pair[2]) {
    float unit = hw_mrg_float(s);
    hw_deviates(unit, hw_mrg_float(s) * 6.2831855f, pair);
}
HW_RANDOM void hw_mrg_double_pair(hw_mrg_state *s, double pair[2]) {
    double unit = hw_mrg_double(s);
    hw_deviates_double(unit, hw_mrg_double(s), pair);
}

// The other generators make each result of one word, which has 32 bits or, if it is wide, 64.
HW_RANDOM float hw_word_float(uint64_t word, int is_wide) {
    return hw_unit_float((unsigned)(is_wide ? word >> 32 : word));
}
HW_RANDOM double hw_word_middle(uint64_t word, int is_wide) {
    return is_wide ? hw_unit_double(word >> 11 & 0x1fffff, (unsigned)(word >> 32))
                   : ((unsigned)word + 0.5) * HW_TO_MINUS_32;
}
HW_RANDOM double hw_word_double(uint64_t word, int is_wide) {
    return is_wide ? hw_word_middle(word, 1) : ((unsigned)word + 1.0) * HW_TO_MINUS_32;
}

// The inverse of erfc, for y up to about 1. The host's library has none, so there Halley's method
// refines formula 26.2.22 of Abramowitz and Stegun.
HW_RANDOM double hw_inverse_erfc(double y) {
#ifdef __HIP_DEVICE_COMPILE__
    return erfcinv(y);
#else
    double t = sqrt(-2 * log(y / 2));
    double x = (t - (2.30753 + 0.27061 * t) / (1 + (0.99229 + 0.04481 * t) * t)) / sqrt(2.0);
    for (int round = 0; round < 3; round++) {
        double step = (erfc(x) - y) * exp(x * x) * 0.8862269254527580;
        x += step / (1 - x * step);
    }
    return y == 1 ? 0 : x;
#endif
}

// A word's normal deviate inverts the distribution function, in the nearer tail.
HW_RANDOM float hw_word_deviate(uint64_t word, int is_wide) {
    unsigned top = (unsigned)(is_wide ? word >> 32 : word);
    int is_upper = top > 0x80000000;
    float tails = 2 * hw_unit_float(is_upper ? ~top : top);
#ifdef __HIP_DEVICE_COMPILE__
    return (is_upper ? 1.4142135f : -1.4142135f) * erfcinvf(tails);
#else
    return (is_upper ? 1.4142135f : -1.4142135f) * (float)hw_inverse_erfc(tails);
#endif
}
HW_RANDOM double hw_word_deviate_double(uint64_t word, int is_wide) {
    int is_upper = word > (is_wide ? UINT64_C(0x80000000000007ff) : 0x80000000);
    double tails = 2 * hw_word_middle(is_upper ? ~word : word, is_wide);
    return (is_upper ? 1.4142135623730951 : -1.4142135623730951) * hw_inverse_erfc(tails);
}

#endif
#endif
