// cuRAND's device API, with cuRAND's numbers for a seed. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_RANDOM_H
#define HW_SUPPORT_RANDOM_H
#include "random_counts.h"
#ifdef HW_RANDOM

// Sobol's sequence in Gray code order, after Antonov and Saleev. Point i is x, and c scrambles.
#define HW_SOBOL_STATE(name, Word)                                                                 \
    typedef struct name {                                                                          \
        Word i, x, c, direction_vectors[8 * sizeof(Word)];                                         \
    } name;
HW_SOBOL_STATE(hw_sobol32_state, unsigned)
HW_SOBOL_STATE(hw_scrambled_sobol32_state, unsigned)
HW_SOBOL_STATE(hw_sobol64_state, unsigned long long)
HW_SOBOL_STATE(hw_scrambled_sobol64_state, unsigned long long)
#undef HW_SOBOL_STATE

// hipRAND's functions, overloaded for these states.
#ifdef __cplusplus
extern "C++" {
#define HW_COUNT unsigned long long

HW_RANDOM void skipahead(HW_COUNT n, hw_xorwow_state *s) {
    hw_xorwow_skip(s, n);
}
HW_RANDOM void skipahead_sequence(HW_COUNT n, hw_xorwow_state *s) {
    hw_xorwow_skip_subsequences(s, n);
}
HW_RANDOM void hiprand_init(HW_COUNT seed, HW_COUNT subsequence, HW_COUNT offset,
                            hw_xorwow_state *s) {
    hw_xorwow_state local = hw_xorwow_seeded(seed);
    hw_xorwow_skip_subsequences(&local, subsequence);
    hw_xorwow_skip(&local, offset);
    *s = local;
}

HW_RANDOM void skipahead(HW_COUNT n, hw_mrg_state *s) {
    hw_mrg_skip(s, HW_MRG_NUMBERS, n);
}
HW_RANDOM void skipahead_subsequence(HW_COUNT n, hw_mrg_state *s) {
    hw_mrg_skip(s, HW_MRG_SUBSEQUENCES, n);
}
HW_RANDOM void skipahead_sequence(HW_COUNT n, hw_mrg_state *s) {
    hw_mrg_skip(s, HW_MRG_SEQUENCES, n);
}
HW_RANDOM void hiprand_init(HW_COUNT seed, HW_COUNT subsequence, HW_COUNT offset, hw_mrg_state *s) {
    hw_mrg_state local = hw_mrg_seeded(seed);
    skipahead_subsequence(subsequence, &local);
    skipahead(offset, &local);
    *s = local;
}

HW_RANDOM void skipahead(HW_COUNT n, hw_philox_state *s) {
    hw_philox_skip(s, 0, n);
}
HW_RANDOM void skipahead_sequence(HW_COUNT n, hw_philox_state *s) {
    hw_philox_skip(s, n, 0);
}
HW_RANDOM void hiprand_init(HW_COUNT seed, HW_COUNT subsequence, HW_COUNT offset,
                            hw_philox_state *s) {
    hw_philox_start(s, seed, subsequence, offset);
}

// Philox gives a single double only 32 bits.
HW_RANDOM double hiprand_uniform_double(hw_xorwow_state *s) {
    return hw_xorwow_double(s);
}
HW_RANDOM double hiprand_uniform_double(hw_mrg_state *s) {
    return hw_mrg_double(s);
}
HW_RANDOM double hiprand_uniform_double(hw_philox_state *s) {
    return hw_word_double(hw_philox_next(s), 0);
}

// A spare deviate serves only a call of the kind that made it.
#define HW_DEVIATES(name, Real, suffix, exponential)                                               \
    HW_RANDOM Real##2 hiprand_normal2##suffix(hw_##name##_state *s) {                              \
        Real pair[2];                                                                              \
        hw_##name##_##Real##_pair(s, pair);                                                        \
        return Real##2(pair[0], pair[1]);                                                          \
    }                                                                                              \
    HW_RANDOM Real##2 hiprand_log_normal2##suffix(hw_##name##_state *s, Real mean, Real spread) {  \
        Real##2 z = hiprand_normal2##suffix(s);                                                    \
        return Real##2(exponential(mean + spread * z.x), exponential(mean + spread * z.y));        \
    }                                                                                              \
    HW_RANDOM Real hiprand_normal##suffix(hw_##name##_state *s) {                                  \
        if (s->boxmuller_flag##suffix == 1)                                                        \
            return s->boxmuller_flag##suffix = 0, s->boxmuller_extra##suffix;                      \
        Real##2 z = hiprand_normal2##suffix(s);                                                    \
        return s->boxmuller_flag##suffix = 1, s->boxmuller_extra##suffix = z.y, z.x;               \
    }                                                                                              \
    HW_RANDOM Real hiprand_log_normal##suffix(hw_##name##_state *s, Real mean, Real spread) {      \
        if (s->boxmuller_flag##suffix == 2)                                                        \
            return s->boxmuller_flag##suffix = 0, s->boxmuller_extra##suffix;                      \
        Real##2 z = hiprand_log_normal2##suffix(s, mean, spread);                                  \
        return s->boxmuller_flag##suffix = 2, s->boxmuller_extra##suffix = z.y, z.x;               \
    }
#define HW_PSEUDORANDOM(name)                                                                      \
    HW_RANDOM unsigned hiprand(hw_##name##_state *s) {                                             \
        return hw_##name##_bits(s);                                                                \
    }                                                                                              \
    HW_RANDOM float hiprand_uniform(hw_##name##_state *s) {                                        \
        return hw_##name##_float(s);                                                               \
    }                                                                                              \
    HW_DEVIATES(name, float, , expf)                                                               \
    HW_DEVIATES(name, double, _double, exp)
HW_PSEUDORANDOM(xorwow)
HW_PSEUDORANDOM(mrg)
HW_PSEUDORANDOM(philox)
#undef HW_PSEUDORANDOM
#undef HW_DEVIATES

HW_RANDOM uint4 hiprand4(hw_philox_state *s) {
    uint4 a = s->output;
    hw_philox_skip(s, 0, 4);
    uint4 b = s->output;
    if (s->STATE & 2)
        a = uint4(a.z, a.w, b.x, b.y), b.x = b.z;
    return s->STATE & 1 ? uint4(a.y, a.z, a.w, b.x) : a;
}
HW_RANDOM float4 hiprand_uniform4(hw_philox_state *s) {
    uint4 w = hiprand4(s);
    return float4(hw_unit_float(w.x), hw_unit_float(w.y), hw_unit_float(w.z), hw_unit_float(w.w));
}
HW_RANDOM double2 hiprand_uniform2_double(hw_philox_state *s) {
    uint4 w = hiprand4(s);
    return double2(hw_unit_double(w.x, w.y), hw_unit_double(w.z, w.w));
}

#define HW_TWO_PAIRS(Real, call)                                                                   \
    Real##2 first = call, second = call;                                                           \
    return Real##4(first.x, first.y, second.x, second.y)
HW_RANDOM double4 hiprand_uniform4_double(hw_philox_state *s) {
    HW_TWO_PAIRS(double, hiprand_uniform2_double(s));
}
HW_RANDOM float4 hiprand_normal4(hw_philox_state *s) {
    HW_TWO_PAIRS(float, hiprand_normal2(s));
}
HW_RANDOM double4 hiprand_normal4_double(hw_philox_state *s) {
    HW_TWO_PAIRS(double, hiprand_normal2_double(s));
}
HW_RANDOM float4 hiprand_log_normal4(hw_philox_state *s, float mean, float spread) {
    HW_TWO_PAIRS(float, hiprand_log_normal2(s, mean, spread));
}
HW_RANDOM double4 hiprand_log_normal4_double(hw_philox_state *s, double mean, double spread) {
    HW_TWO_PAIRS(double, hiprand_log_normal2_double(s, mean, spread));
}
#undef HW_TWO_PAIRS

#ifdef __HIP__
namespace hw_port {
template <class State, class Word> HW_RANDOM void sobol_skip(State *s, Word count) {
    s->i += count, s->x = s->c;
    for (Word gray = s->i ^ s->i >> 1; gray; gray &= gray - 1)
        s->x ^= s->direction_vectors[__builtin_ctzll(gray)];
}
template <class State, class Word>
HW_RANDOM void sobol_start(State *s, const Word *directions, Word scramble, Word offset) {
    for (unsigned bit = 0; bit < 8 * sizeof(Word); bit++)
        s->direction_vectors[bit] = directions[bit];
    s->i = 0, s->c = scramble;
    sobol_skip(s, offset);
}
template <class Word, class State> HW_RANDOM Word sobol_next(State *s) {
    Word point = s->x, top = (Word)1 << (8 * sizeof(Word) - 1);
    s->x ^= s->direction_vectors[__builtin_ctzll(++s->i | top)];
    return point;
}

// Inverts Poisson's distribution function, summing from where its terms begin to matter.
__device__ inline unsigned poisson_quantile(double unit, double mean) {
    double count = floor(fmax(0.0, mean - 10 * sqrt(mean))), last = mean + 9 * sqrt(mean) + 20;
    double term = exp((count ? count * log(mean) : 0) - mean - lgamma(count + 1));
    for (; unit > term && count < last; term *= mean / ++count)
        unit -= term;
    return (unsigned)count;
}

__device__ inline unsigned poisson_of_word(uint64_t word, bool is_wide, double mean) {
    return mean < 1000 ? poisson_quantile(hw_word_middle(word, is_wide), mean)
                       : hw_normal_count(hw_word_deviate_double(word, is_wide), mean);
}

// A logistic curve that is close to Poisson's distribution function, with cuRAND's coefficients.
// Each step is rounded as cuRAND rounds it, since one other decision shifts all later numbers.
struct poisson_envelope {
    float mean, slope, shift;
    __device__ static float exponential(float x) { return exp2f((float)(x * 1.4426950408889634)); }
    __device__ static float logarithm(float x) { return (float)(log2f(x) * 0.6931471805599453); }
    __device__ explicit poisson_envelope(float around)
        : mean(around), slope(1.43248035f * rsqrtf(around - 0.124009793f) + 0.000253610749f),
          shift(0.210967349f * rsqrtf(around - 1.97381164f) + 0.942017341f) {}
    __device__ float below(float x) const {
        float root = 1 + exponential(slope * (mean - x) - shift);
        return 1 / (root * root);
    }
    __device__ float inverse(float unit) const {
        return -(shift + logarithm(rsqrtf(unit) - 1)) * (1 / slope) + mean;
    }
    // Poisson's own probability, with Stirling's series. It is no number for a negative count.
    __device__ float exact(float count) const {
        double n = count + 1.0;
        double stirling = (n - 0.5) * log(n) - n + 0.9189385332046728 +
                          (1 - (1 - 2 / (7 * n * n)) / (30 * n * n)) / (12 * n);
        return exponential(count * logarithm(mean) - mean - (float)stirling);
    }
};

template <class State> __device__ inline unsigned poisson_by_rejection(State *s, float mean) {
    for (const poisson_envelope curve(mean);;) {
        float count = floorf(curve.inverse(hiprand_uniform(s)));
        float bound = 1.3f * (curve.below(count + 1) - curve.below(count));
        if (hiprand_uniform(s) * bound < curve.exact(count) && bound >= 1e-20)
            return (unsigned)count;
    }
}

// Small means take Knuth's product of uniform numbers, and large ones the normal approximation.
template <class State> __device__ inline unsigned poisson(State *s, double mean) {
    if (mean > 4000)
        return hw_normal_count(hiprand_normal_double(s), mean);
    if (mean >= 64)
        return poisson_by_rejection(s, (float)mean);
    unsigned count = 0;
    for (float rest = expf((float)mean); (rest *= hiprand_uniform(s)) > 1;)
        count++;
    return count;
}

__device__ inline uint4 normal_counts(hw_philox_state *s, double mean) {
    double4 z = hiprand_normal4_double(s);
    return uint4(hw_normal_count(z.x, mean), hw_normal_count(z.y, mean), hw_normal_count(z.z, mean),
                 hw_normal_count(z.w, mean));
}
} // namespace hw_port

#define HW_COUNTS(State)                                                                           \
    __device__ inline unsigned hiprand_poisson(State *s, double mean) {                            \
        return hw_port::poisson(s, mean);                                                          \
    }                                                                                              \
    __device__ inline unsigned hiprand_discrete(State *s, const hw_count_table *table) {           \
        return table->length ? hw_table_count(table, hw_word_double(hiprand(s), 0))                \
                             : hw_normal_count(hiprand_normal_double(s), table->mean);             \
    }
HW_COUNTS(hw_xorwow_state)
HW_COUNTS(hw_mrg_state)
HW_COUNTS(hw_philox_state)
#undef HW_COUNTS

#define HW_FOUR(call)                                                                              \
    uint4 {                                                                                        \
        call, call, call, call                                                                     \
    }
__device__ inline uint4 hiprand_poisson4(hw_philox_state *s, double mean) {
    return mean > 4000 ? hw_port::normal_counts(s, mean) : HW_FOUR(hiprand_poisson(s, mean));
}
__device__ inline uint4 hiprand_discrete4(hw_philox_state *s, const hw_count_table *table) {
    return table->length ? HW_FOUR(hiprand_discrete(s, table))
                         : hw_port::normal_counts(s, table->mean);
}
#undef HW_FOUR

// The distributions of a generator that makes each result of one word.
#define HW_RANDOM_FROM_WORDS(side, State, is_wide)                                                 \
    side float hiprand_uniform(State *s) {                                                         \
        return hw_word_float(hiprand(s), is_wide);                                                 \
    }                                                                                              \
    side double hiprand_uniform_double(State *s) {                                                 \
        return hw_word_double(hiprand(s), is_wide);                                                \
    }                                                                                              \
    side float hiprand_normal(State *s) {                                                          \
        return hw_word_deviate(hiprand(s), is_wide);                                               \
    }                                                                                              \
    side double hiprand_normal_double(State *s) {                                                  \
        return hw_word_deviate_double(hiprand(s), is_wide);                                        \
    }                                                                                              \
    side float hiprand_log_normal(State *s, float mean, float spread) {                            \
        return expf(mean + spread * hiprand_normal(s));                                            \
    }                                                                                              \
    side double hiprand_log_normal_double(State *s, double mean, double spread) {                  \
        return exp(mean + spread * hiprand_normal_double(s));                                      \
    }                                                                                              \
    __device__ inline unsigned hiprand_poisson(State *s, double mean) {                            \
        return hw_port::poisson_of_word(hiprand(s), is_wide, mean);                                \
    }                                                                                              \
    __device__ inline unsigned hiprand_discrete(State *s, const hw_count_table *table) {           \
        return table->length ? hw_table_count(table, hiprand_uniform_double(s))                    \
                             : hw_normal_count(hiprand_normal_double(s), table->mean);             \
    }

#define HW_QUASIRANDOM(State, Word)                                                                \
    HW_RANDOM void skipahead(Word n, State *s) {                                                   \
        hw_port::sobol_skip(s, n);                                                                 \
    }                                                                                              \
    HW_RANDOM Word hiprand(State *s) {                                                             \
        return hw_port::sobol_next<Word>(s);                                                       \
    }                                                                                              \
    HW_RANDOM_FROM_WORDS(HW_RANDOM, State, sizeof(Word) == 8)
#define HW_SOBOL(bits, Word)                                                                       \
    HW_QUASIRANDOM(hw_sobol##bits##_state, Word)                                                   \
    HW_QUASIRANDOM(hw_scrambled_sobol##bits##_state, Word)                                         \
    HW_RANDOM void hiprand_init(const Word *directions, Word offset, hw_sobol##bits##_state *s) {  \
        hw_port::sobol_start(s, directions, (Word)0, offset);                                      \
    }                                                                                              \
    HW_RANDOM void hiprand_init(const Word *directions, Word scramble, Word offset,                \
                                hw_scrambled_sobol##bits##_state *s) {                             \
        hw_port::sobol_start(s, directions, scramble, offset);                                     \
    }
HW_SOBOL(32, unsigned)
HW_SOBOL(64, unsigned long long)
#undef HW_SOBOL
#undef HW_QUASIRANDOM
#endif
#undef HW_COUNT
}
#endif

#endif
#endif
