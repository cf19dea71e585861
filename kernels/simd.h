/* For the files named *_simd.c, each of which is compiled once per level of x86-64. */
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__AVX512F__)
#define LANES 16
#define FOR_THIS_LEVEL(name) name##_avx512
#elif defined(__AVX2__)
#define LANES 8
#define FOR_THIS_LEVEL(name) name##_avx2
#else
#define LANES 4
#define FOR_THIS_LEVEL(name) name##_sse2
#endif

#define FOR_EACH_LEVEL(name) name##_sse2, name##_avx2, name##_avx512

/* The position in FOR_EACH_LEVEL of the best that the processor has and HW_CPU_SIMD allows. */
static inline int simd_level(void) {
    const char *limit = getenv("HW_CPU_SIMD");
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("x86-64-v3") || (limit && strcmp(limit, "sse2") == 0))
        return 0;
    if (!__builtin_cpu_supports("x86-64-v4") || (limit && strcmp(limit, "avx2") == 0))
        return 1;
    return 2;
}

#define INLINE static inline __attribute__((always_inline))

typedef float vec __attribute__((vector_size(LANES * sizeof(float)), may_alias));
typedef int32_t ivec __attribute__((vector_size(LANES * sizeof(float))));

INLINE int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

INLINE vec splat(float x) {
    return x - (vec){0};
}

INLINE vec choose(ivec condition, vec yes, vec no) {
    return (vec)((condition & (ivec)yes) | (~condition & (ivec)no));
}

/* These move min(count, LANES) floats, at any alignment. The lanes beyond are loaded as 0. */
INLINE vec load_some(const float *from, int64_t count) {
    vec x = {0};
    if (__builtin_expect(count >= LANES, 1)) {
        vec whole;
        memcpy(&whole, from, sizeof whole);
        return whole;
    }
    memcpy(&x, from, count * sizeof *from);
    return x;
}

INLINE void store_some(float *to, vec x, int64_t count) {
    if (__builtin_expect(count >= LANES, 1)) {
        memcpy(to, &x, sizeof x);
    } else {
        const vec part = x;
        memcpy(to, &part, count * sizeof *to);
    }
}
