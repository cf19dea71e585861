// Device functions that HIP lacks or defines differently. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_DEVICE_H
#define HW_SUPPORT_DEVICE_H
#include "base.h"
#ifdef __HIP__

// HIP's return unsigned, so that `__ffs(x) - 1 < 0` would never hold.
HW_DEVICE int hw_ffs(int x) {
    return __builtin_ffs(x);
}
HW_DEVICE int hw_ffsll(long long x) {
    return __builtin_ffsll(x);
}
HW_DEVICE int hw_popc(unsigned x) {
    return __builtin_popcount(x);
}
HW_DEVICE int hw_popcll(unsigned long long x) {
    return __builtin_popcountll(x);
}

HW_DEVICE unsigned hw_fns(unsigned mask, unsigned base, int offset) {
    if (offset == 0)
        return base < 32 && mask >> base & 1 ? base : ~0u;
    for (int step = offset > 0 ? 1 : -1; base < 32; base += step)
        if (mask >> base & 1 && (offset -= step) == 0)
            return base;
    return ~0u;
}

// HIP's returns int, which would be sign-extended.
HW_DEVICE unsigned hw_umul24(unsigned a, unsigned b) {
    return __umul24(a, b);
}
// HIP's lets the compiler assume that the product fits.
HW_DEVICE int hw_mul24(int a, int b) {
    return (int)((unsigned)((int)((unsigned)a << 8) >> 8) *
                 (unsigned)((int)((unsigned)b << 8) >> 8));
}

// HIP's overflow.
HW_DEVICE int hw_rhadd(int a, int b) {
    return (a | b) - ((a ^ b) >> 1);
}
HW_DEVICE unsigned hw_uhadd(unsigned a, unsigned b) {
    return (a & b) + ((a ^ b) >> 1);
}
HW_DEVICE unsigned hw_urhadd(unsigned a, unsigned b) {
    return (a | b) - ((a ^ b) >> 1);
}
HW_DEVICE unsigned hw_sad(int a, int b, unsigned c) {
    return (a < b ? (unsigned)b - (unsigned)a : (unsigned)a - (unsigned)b) + c;
}

// HIP's take subnormal numbers for zero.
HW_ANYWHERE float hw_expf(float x) {
    return __builtin_exp2f(1.44269504f * x);
}
HW_ANYWHERE float hw_exp10f(float x) {
    return __builtin_exp2f(3.32192809f * x);
}
HW_ANYWHERE float hw_log2f(float x) {
    return __builtin_log2f(x);
}

// HIP's are the full functions. CUDA's give NaN for a negative base, and 0 for a huge divisor.
HW_ANYWHERE float hw_powf(float x, float y) {
    return __builtin_exp2f(y * __builtin_log2f(x));
}
HW_DEVICE float hw_fdividef(float x, float y) {
    return __builtin_fabsf(y) > 8.5070592e37f ? x * __builtin_copysignf(0, y) : x / y;
}

// NaN gives 0.
HW_DEVICE float hw_saturatef(float x) {
    return x > 0 ? __builtin_fminf(x, 1) : 0;
}

HW_ANYWHERE unsigned hw_umin(unsigned a, unsigned b) {
    return hw_port::lesser(a, b);
}
HW_ANYWHERE unsigned hw_umax(unsigned a, unsigned b) {
    return hw_port::greater(a, b);
}
HW_ANYWHERE long long hw_llmin(long long a, long long b) {
    return hw_port::lesser(a, b);
}
HW_ANYWHERE long long hw_llmax(long long a, long long b) {
    return hw_port::greater(a, b);
}
HW_ANYWHERE unsigned long long hw_ullmin(unsigned long long a, unsigned long long b) {
    return hw_port::lesser(a, b);
}
HW_ANYWHERE unsigned long long hw_ullmax(unsigned long long a, unsigned long long b) {
    return hw_port::greater(a, b);
}

HW_DEVICE void hw_brkpt(int = 0) {
    __builtin_debugtrap();
}
HW_DEVICE void hw_assertfail(const char *condition, const char *file, unsigned line,
                             const char *function, size_t) {
    __assert_fail(condition, file, line, function);
}

// One s_sleep unit is 64 cycles, or about 40 ns. CUDA promises only 0 to twice the time.
HW_DEVICE void hw_nanosleep(unsigned nanoseconds) {
    for (unsigned left = hw_port::lesser(nanoseconds, 1000000u) / 64 + 1; left; left--)
        __builtin_amdgcn_s_sleep(1);
}

#endif
#endif
