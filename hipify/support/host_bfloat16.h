// The bfloat16 types for g++, which cannot read ROCm 7's header. They are laid out and passed as
// ROCm's are. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_HOST_BFLOAT16_H
#define HW_SUPPORT_HOST_BFLOAT16_H
#if defined(__HIP_PLATFORM_AMD__) && defined(__cplusplus) && !defined(__clang__)
#include <hip/hip_version.h>
#if HIP_VERSION_MAJOR >= 7
#define _HIP_INCLUDE_HIP_AMD_DETAIL_HIP_BF16_H_
#include <hip/hip_vector_types.h>
#include <math.h>
#include <type_traits>

typedef struct {
    unsigned short x;
} __hip_bfloat16_raw;
typedef struct __attribute__((aligned(4))) {
    unsigned short x, y;
} __hip_bfloat162_raw;

struct __hip_bfloat16 {
    __hip_bfloat16() = default;
    constexpr __hip_bfloat16(const __hip_bfloat16_raw &raw) : __x(raw.x) {}
    // Rounds once: the float in between is rounded to odd.
    template <class Number,
              class = typename std::enable_if<std::is_arithmetic<Number>::value>::type>
    __hip_bfloat16(Number number) {
        long double exact = number;
        float near = (float)exact;
        unsigned word;
        __builtin_memcpy(&word, &near, sizeof word);
        word = (word - (fabsl(near) > fabsl(exact))) | (near != exact);
        __x = exact != exact ? 0x7fff : (word + 0x7fff + (word >> 16 & 1)) >> 16;
    }
    operator __hip_bfloat16_raw() const { return {__x}; }
    operator float() const {
        unsigned word = (unsigned)__x << 16;
        float value;
        __builtin_memcpy(&value, &word, sizeof value);
        return value;
    }

  protected:
    unsigned short __x;
};

struct __attribute__((aligned(4))) __hip_bfloat162 {
    __hip_bfloat16 x, y;
    __hip_bfloat162() = default;
    __hip_bfloat162(const __hip_bfloat162 &other) : x(other.x), y(other.y) {}
    __hip_bfloat162(const __hip_bfloat162_raw &raw)
        : x(__hip_bfloat16_raw{raw.x}), y(__hip_bfloat16_raw{raw.y}) {}
    constexpr __hip_bfloat162(const __hip_bfloat16 &low, const __hip_bfloat16 &high)
        : x(low), y(high) {}
    __hip_bfloat162 &operator=(const __hip_bfloat162 &) = default;
    operator __hip_bfloat162_raw() const {
        return {__hip_bfloat16_raw(x).x, __hip_bfloat16_raw(y).x};
    }
    operator float2() const { return make_float2(x, y); }
};

// clang-format off
#define HW_ONE __hip_bfloat16
#define HW_TWO __hip_bfloat162
inline float __bfloat162float(HW_ONE a) { return a; }
inline HW_ONE __float2bfloat16(float a) { return a; }
inline HW_ONE hw_double2bfloat16(double a) { return a; }
inline float2 __bfloat1622float2(HW_TWO a) { return a; }
inline HW_TWO __float22bfloat162_rn(float2 a) { return {a.x, a.y}; }
inline HW_TWO hw_floats2bfloat162_rn(float x, float y) { return {x, y}; }
inline HW_TWO hw_float2bfloat162_rn(float a) { return {a, a}; }
inline HW_TWO hw_make_bfloat162(HW_ONE x, HW_ONE y) { return {x, y}; }
inline HW_TWO __halves2bfloat162(HW_ONE x, HW_ONE y) { return {x, y}; }
inline HW_TWO __bfloat162bfloat162(HW_ONE a) { return {a, a}; }
inline HW_ONE __low2bfloat16(HW_TWO a) { return a.x; }
inline HW_ONE __high2bfloat16(HW_TWO a) { return a.y; }
inline float __low2float(HW_TWO a) { return a.x; }
inline float __high2float(HW_TWO a) { return a.y; }
inline unsigned short hw_bfloat16_as_ushort(HW_ONE a) { return __hip_bfloat16_raw(a).x; }
inline short hw_bfloat16_as_short(HW_ONE a) { return (short)hw_bfloat16_as_ushort(a); }
inline HW_ONE hw_ushort_as_bfloat16(unsigned short a) { return __hip_bfloat16_raw{a}; }
inline HW_ONE hw_short_as_bfloat16(short a) { return hw_ushort_as_bfloat16(a); }

#define HW_EXACTLY template <class One, class = typename std::enable_if<std::is_same<One, HW_ONE>::value>::type>
#define HW_ARITHMETIC(op)                                                                          \
    HW_EXACTLY One operator op(One a, One b) { return (float)a op (float)b; }                      \
    inline HW_TWO operator op(HW_TWO a, HW_TWO b) { return {a.x op b.x, a.y op b.y}; }             \
    inline HW_ONE &operator op##=(HW_ONE &a, HW_ONE b) { return a = a op b; }                      \
    inline HW_TWO &operator op##=(HW_TWO &a, HW_TWO b) { return a = a op b; }
HW_ARITHMETIC(+) HW_ARITHMETIC(-) HW_ARITHMETIC(*) HW_ARITHMETIC(/)
HW_EXACTLY One operator-(One a) { return -(float)a; }
#undef HW_ARITHMETIC
#undef HW_EXACTLY
#undef HW_ONE
#undef HW_TWO
// clang-format on

#endif
#endif
#endif
