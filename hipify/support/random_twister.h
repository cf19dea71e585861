// MT19937 in cuRAND's subsequences and order. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_RANDOM_TWISTER_H
#define HW_SUPPORT_RANDOM_TWISTER_H
#include "random_engines.h"
#ifdef HW_RANDOM
#include <stdlib.h>
#include <string.h>

// From Matsumoto and Nishimura, "Mersenne Twister" (1998). cuRAND has 8192 of them, 2^2048 numbers
// apart. A round gives every word of each, and then all are renewed.
enum {
    HW_TWISTER_WORDS = 624,
    HW_TWISTER_DEGREE = 19937,
    HW_TWISTERS = 8192,
    HW_TWISTER_ROUND = HW_TWISTERS * HW_TWISTER_WORDS
};

typedef struct hw_twister {
    unsigned words[HW_TWISTER_WORDS];
} hw_twister;

// The word 624 places after the first, from that, the next one, and the one 397 places after it.
HW_RANDOM unsigned hw_twist(unsigned first, unsigned second, unsigned middle) {
    return middle ^ ((first & 0x80000000) | (second & 0x7fffffff)) >> 1 ^
           (-(second & 1) & 0x9908b0df);
}

HW_RANDOM void hw_twister_renew(hw_twister *t) {
    for (int i = 0; i < HW_TWISTER_WORDS; i++)
        t->words[i] = hw_twist(t->words[i], t->words[(i + 1) % HW_TWISTER_WORDS],
                               t->words[(i + 397) % HW_TWISTER_WORDS]);
}

// A round has 78 rows, to which each generator gives eight words. Its words are 11 runs of 56,
// which lie seven to a column, and the 8 between those runs, which make the first row.
HW_RANDOM unsigned hw_twister_word(const hw_twister *twisters, uint64_t position) {
    const unsigned short singles[8] = {0, 113, 170, 283, 340, 397, 510, 567};
    const unsigned short runs[11] = {1, 57, 114, 171, 227, 284, 341, 398, 454, 511, 568};
    unsigned at = position % HW_TWISTER_ROUND, row = at / (8 * HW_TWISTERS), column = at % 8;
    unsigned i = row ? runs[(row - 1) / 7] + 7 * column + (row - 1) % 7 : singles[column];
    unsigned word = twisters[at / 8 % HW_TWISTERS].words[i];
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c5680;
    word ^= word << 15 & 0xefc60000;
    return word ^ word >> 18;
}

// Squares a polynomial over bits, modulo the recurrence's characteristic polynomial. There must be
// room for the whole square. No other term is within 64 of the leading one, so a word goes at once.
enum { HW_JUMP_WORDS = HW_TWISTER_DEGREE / 64 + 1 };

static inline void hw_twister_square(uint64_t *p) {
    static const unsigned short lower_terms[134] = {
        0,     1189,  1416,  1585,  1643,  1870,  2493,  2773,  3000,  3227,  3454,  3681,  3908,
        4135,  4362,  4753,  5661,  6337,  6569,  7129,  7477,  7525,  7583,  7752,  7979,  8206,
        9505,  9901,  9969,  10128, 10693, 10761, 10920, 11089, 11147, 11157, 11215, 11321, 11374,
        11384, 11485, 11611, 11712, 11717, 11838, 11881, 11944, 11997, 12277, 12335, 12393, 12504,
        12509, 12620, 12673, 12731, 12736, 12789, 12905, 12958, 12963, 13137, 13185, 13190, 13243,
        13301, 13412, 13528, 13533, 13639, 13697, 13760, 13813, 13866, 14093, 14151, 14209, 14320,
        14325, 14436, 14547, 14552, 14605, 14721, 14774, 14779, 14953, 15001, 15006, 15059, 15117,
        15228, 15344, 15349, 15455, 15513, 15576, 15629, 15682, 15909, 15967, 16025, 16136, 16141,
        16252, 16363, 16368, 16421, 16537, 16590, 16595, 16817, 16822, 16875, 16933, 17044, 17160,
        17271, 17329, 17445, 17498, 17725, 17783, 17841, 17952, 18068, 18179, 18237, 18406, 18633,
        18691, 18860, 19087, 19314};
    for (int i = 2 * HW_JUMP_WORDS; i--;) {
        uint64_t half = p[i / 2] >> i % 2 * 32;
        p[i] = 0;
        for (int bit = 0; bit < 32; bit++)
            p[i] |= (half >> bit & 1) << 2 * bit;
    }
    for (int i = HW_JUMP_WORDS; i--;) {
        const int shift = HW_TWISTER_DEGREE % 64;
        uint64_t *top = p + HW_JUMP_WORDS - 1 + i,
                 excess = top[0] >> shift | top[1] << (64 - shift);
        top[0] ^= excess << shift, top[1] = 0;
        for (int k = 0; excess && k < 134; k++) {
            unsigned word = i + lower_terms[k] / 64, bit = lower_terms[k] % 64;
            p[word] ^= excess << bit, p[word + 1] ^= excess >> 1 >> (63 - bit);
        }
    }
}

// Jumps as in Haramoto and others, "Efficient jump ahead for F2-linear random number generators"
// (2008): Horner's rule applies x^n to a state, eight coefficients at a time.
typedef struct hw_twister_jump {
    uint64_t polynomial[2 * HW_JUMP_WORDS];
    hw_twister multiples[256]; // the state, times each polynomial of eight coefficients
    unsigned trail[HW_TWISTER_WORDS + 64 * HW_JUMP_WORDS];
} hw_twister_jump;

static inline void hw_twister_add(unsigned *sum, const unsigned *a, const unsigned *b) {
    typedef unsigned four __attribute__((vector_size(16), aligned(4), may_alias));
#pragma GCC unroll 12
    for (int i = 0; i < HW_TWISTER_WORDS / 4; i++)
        ((four *)sum)[i] = ((const four *)a)[i] ^ ((const four *)b)[i];
}

// Takes eight steps from the state at `words`, and returns where the state is then.
static inline unsigned *hw_twister_advance(unsigned *words) {
    for (int i = 0; i < 8; i++)
        words[HW_TWISTER_WORDS + i] = hw_twist(words[i], words[i + 1], words[i + 397]);
    return words + 8;
}

static inline void hw_twister_leap(hw_twister_jump *jump, const hw_twister *from, hw_twister *to) {
    unsigned *sum = jump->trail;
    memcpy(sum, from, sizeof *from);
    hw_twister_advance(sum);
    for (int i = 1; i < 256; i++)
        hw_twister_add(jump->multiples[i].words, jump->multiples[i & (i - 1)].words,
                       sum + __builtin_ctz(i));
    memset(sum, 0, sizeof *from);
    for (int i = 8 * HW_JUMP_WORDS; i--;) {
        sum = hw_twister_advance(sum);
        hw_twister_add(sum, sum, jump->multiples[jump->polynomial[i / 8] >> i % 8 * 8 & 255].words);
    }
    memcpy(to, sum, sizeof *to);
}

// Makes all generators ready for their first round. Returns 0 if memory is short.
static inline int hw_twisters_seed(hw_twister *twisters, unsigned seed) {
    hw_twister_jump *jump = (hw_twister_jump *)calloc(1, sizeof *jump);
    if (!jump)
        return 0;
    jump->polynomial[0] = 2;
    for (int i = 0; i < 2048; i++)
        hw_twister_square(jump->polynomial);
    for (unsigned i = 0; i < HW_TWISTER_WORDS; i++)
        twisters->words[i] = seed, seed = 1812433253 * (seed ^ seed >> 30) + i + 1;
    hw_twister_renew(twisters);
    for (int i = 1; i < HW_TWISTERS; i++)
        hw_twister_leap(jump, twisters + i - 1, twisters + i);
    free(jump);
    return 1;
}

#endif
#endif
