/* The vector loops over one chunk. A chunk goes by in tiles: fp32 lists are used where they lie,
 * and the others through buffers that stay in the first-level cache. */
#include "cpu.h"

#include <immintrin.h>
#include <stdalign.h>

enum { TILE = 256 };

INLINE float float_from_bits(uint32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

INLINE uint16_t round_to_bf16(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

static void widen_fp16(float *restrict to, const _Float16 *restrict from, int count) {
    int i = 0;
#ifdef __F16C__
    for (; i + 8 <= count; i += 8)
        _mm256_storeu_ps(to + i, _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)(from + i))));
#endif
    for (; i < count; i++)
        to[i] = from[i];
}

static void narrow_fp16(_Float16 *restrict to, const float *restrict from, int count) {
    int i = 0;
#ifdef __F16C__
    for (; i + 8 <= count; i += 8)
        _mm_storeu_si128((__m128i *)(to + i),
                         _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT));
#endif
    for (; i < count; i++)
        to[i] = (_Float16)from[i];
}

static void widen(float *restrict to, hw_dtype dtype, const void *from, int64_t start, int count) {
    if (dtype == HW_F16)
        widen_fp16(to, (const _Float16 *)from + start, count);
    else if (dtype == HW_BF16)
        for (int i = 0; i < count; i++)
            to[i] = float_from_bits((uint32_t)((const uint16_t *)from)[start + i] << 16);
    else
        for (int i = 0; i < count; i++)
            to[i] = ((const double *)from)[start + i];
}

static void narrow(hw_dtype dtype, void *to, int64_t start, const float *restrict from, int count) {
    if (dtype == HW_F16)
        narrow_fp16((_Float16 *)to + start, from, count);
    else if (dtype == HW_BF16)
        for (int i = 0; i < count; i++)
            ((uint16_t *)to)[start + i] = round_to_bf16(from[i]);
    else
        for (int i = 0; i < count; i++)
            ((double *)to)[start + i] = from[i];
}

INLINE bool has(uint32_t mask, int list) {
    return mask >> list & 1;
}

INLINE const float *read_tile(const cpu_chunk *chunk, int k, int64_t start, int count,
                              float *buffer) {
    static const alignas(64) float zeros[TILE];
    if (!has(chunk->reads, k))
        return zeros;
    if (chunk->dtype[k] == HW_F32)
        return (const float *)chunk->data[k] + start;
    widen(buffer, chunk->dtype[k], chunk->data[k], start, count);
    return buffer;
}

INLINE bool for_each_tile(const cpu_chunk *chunk, int lists, hw_span_functor functor,
                          const void *args) {
    alignas(64) float buffers[HW_MAX_LISTS][TILE];
    hw_span span = {.tensor = chunk->tensor};
    bool overflowed = false;
    for (int64_t start = 0; start < chunk->count; start += TILE) {
        span.count = smaller(chunk->count - start, TILE);
        for (int k = 0; k < lists; k++) {
            const bool in_place = has(chunk->writes, k) && chunk->dtype[k] == HW_F32;
            span.in[k] = read_tile(chunk, k, start, span.count, buffers[k]);
            span.out[k] = in_place ? (float *)chunk->data[k] + start : buffers[k];
        }
        overflowed |= functor(&span, args);
        for (int k = 0; k < lists; k++)
            if (has(chunk->writes, k) && chunk->dtype[k] != HW_F32)
                narrow(chunk->dtype[k], chunk->data[k], start, buffers[k], span.count);
    }
    return overflowed;
}

/* Lists may be the same memory, but element i only ever meets element i. */
#ifdef __clang__
#define INDEPENDENT_ITERATIONS _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

/* The lists that each rule writes when no option adds to them. A job that writes just those, all in
 * fp32, takes its chunk as one span; that spares it the stores that are thrown away. */
enum {
    USUAL_scale = 0x02,
    USUAL_axpby = 0x04,
    USUAL_sgd = 0x06,
    USUAL_adam = 0x0e,
    USUAL_adagrad = 0x06,
    USUAL_novograd = 0x06,
    USUAL_lamb_direction = 0x0d,
    USUAL_lamb_step = 0x02,
};

INLINE bool as_one_span(const cpu_chunk *chunk, uint32_t reads, uint32_t writes, hw_span *span) {
    bool usual = chunk->reads == reads && chunk->writes == writes;
    *span = (hw_span){.count = chunk->count, .tensor = chunk->tensor};
    for (int k = 0; k < HW_MAX_LISTS; k++) {
        usual &= !has(reads | writes, k) || chunk->dtype[k] == HW_F32;
        span->in[k] = span->out[k] = (float *)chunk->data[k];
    }
    return usual;
}

#define DEFINE_LOOPS(name, lists, may_read, may_write)                                             \
    INLINE bool name##_loop(const hw_span span, const hw_##name##_rule rule, uint32_t writes) {    \
        int overflowed = 0;                                                                        \
        INDEPENDENT_ITERATIONS                                                                     \
        for (int64_t i = 0; i < span.count; i++) {                                                 \
            float x[lists];                                                                        \
            for (int k = 0; k < lists; k++)                                                        \
                x[k] = has(may_read, k) ? span.in[k][i] : 0;                                       \
            overflowed |= hw_##name##_update(&rule, x);                                            \
            for (int k = 0; k < lists; k++)                                                        \
                if (has(writes, k))                                                                \
                    span.out[k][i] = x[k];                                                         \
        }                                                                                          \
        return overflowed;                                                                         \
    }                                                                                              \
    INLINE bool name##_tile(const hw_span *span, const void *rule) {                               \
        return name##_loop(*span, *(const hw_##name##_rule *)rule, may_write);                     \
    }                                                                                              \
    static bool name##_chunk(const cpu_chunk *chunk, const void *rule) {                           \
        hw_##name##_rule prepared = *(const hw_##name##_rule *)rule;                               \
        hw_##name##_prepare(&prepared, chunk->tensor);                                             \
        hw_span whole;                                                                             \
        if (as_one_span(chunk, may_read, USUAL_##name, &whole))                                    \
            return name##_loop(whole, prepared, USUAL_##name);                                     \
        return for_each_tile(chunk, lists, name##_tile, &prepared);                                \
    }
HW_RULES(DEFINE_LOOPS)

static bool apply(const cpu_chunk *chunk, hw_span_functor functor, const void *args) {
    return for_each_tile(chunk, HW_MAX_LISTS, functor, args);
}

/* Each position of the tile has its own running value, which keeps the sums short and the order of
 * the additions the same at every vector width. */
INLINE float fold_terms(const cpu_chunk *chunk, float scale, bool maximum) {
    alignas(64) float buffer[TILE], folded[TILE] = {0};
    for (int64_t start = 0; start < chunk->count; start += TILE) {
        const int count = smaller(chunk->count - start, TILE);
        const float *x = read_tile(chunk, 0, start, count, buffer);
        for (int i = 0; i < count; i++) {
            const float term = hw_norm_term(maximum, x[i] * scale);
            folded[i] = HW_NORM_FOLD(maximum, folded[i], term);
        }
    }
    for (int half = TILE / 2; half > 0; half /= 2)
        for (int i = 0; i < half; i++)
            folded[i] = HW_NORM_FOLD(maximum, folded[i], folded[i + half]);
    return folded[0];
}

static float fold(const cpu_chunk *chunk, const hw_norm_rule *rule) {
    const float scale = rule->inv_scale ? *rule->inv_scale : 1;
    return rule->maximum ? fold_terms(chunk, scale, true) : fold_terms(chunk, scale, false);
}

#define INITIALISE_MEMBER(name, lists, may_read, may_write) .name = name##_chunk,
const chunk_functions FOR_THIS_LEVEL(chunk_functions) = {
    .apply = apply, .fold = fold, HW_RULES(INITIALISE_MEMBER)};
