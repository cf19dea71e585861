/* Activations of vectors, within 3 units in the last place. */
#pragma once

#include "../simd.h"

INLINE vec expm1_vec(vec x) {
    const vec limit = splat(87), rounder = splat(0x1.8p23f);
    x = choose(x > limit, limit, choose(x < -limit, -limit, x));
    const vec shifted = x * 1.44269504f + rounder, n = shifted - rounder;
    const vec r = x - n * 0.693359375f + n * 2.12194440e-4f; /* ln 2, in two parts */
    vec series = r * (1.0f / 5040) + 1.0f / 720;
    series = (((series * r + 1.0f / 120) * r + 1.0f / 24) * r + 1.0f / 6) * r + 0.5f;
    const vec power = (vec)((((ivec)shifted + 127) & 0xff) << 23);
    return power * (series * r * r + r) + (power - 1.0f);
}

INLINE vec sigmoid_vec(vec x) {
    return 1.0f / (2.0f + expm1_vec(-x));
}

INLINE vec tanh_vec(vec x) {
    const vec grown = expm1_vec(x + x);
    return grown / (grown + 2.0f);
}
