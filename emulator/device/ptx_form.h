// The modifiers of a PTX instruction, packed in the one constant that its model receives.
#ifndef HW_EMULATOR_DEVICE_PTX_FORM_H
#define HW_EMULATOR_DEVICE_PTX_FORM_H

#include <stdint.h>

// A type is its width in bits plus one of these, plus PTX_PAIR for two packed values.
enum {
    PTX_UNSIGNED = 0 << 7,
    PTX_SIGNED = 1 << 7,
    PTX_IEEE = 2 << 7,
    PTX_BRAIN = 3 << 7,
    PTX_TENSOR = 4 << 7,
    PTX_SHORT_RANGE = 5 << 7, // e4m3, whose sibling e5m2 is an IEEE type of 8 bits
    PTX_PAIR = 1 << 10,
    PTX_U32 = PTX_UNSIGNED + 32,
    PTX_F16 = PTX_IEEE + 16,
    PTX_F32 = PTX_IEEE + 32,
    PTX_F64 = PTX_IEEE + 64,
    PTX_BF16 = PTX_BRAIN + 16,
    PTX_E4M3 = PTX_SHORT_RANGE + 8,
    PTX_E5M2 = PTX_IEEE + 8,
    PTX_TF32 = PTX_TENSOR + 32,
};

#define PTX_BITS(type) ((type) & 127)
#define PTX_KIND(type) ((type) & (7 << 7))
#define PTX_IS_REAL(type) (PTX_KIND(type) >= PTX_IEEE)

// A comparison is the set of outcomes that make it true.
enum { PTX_LESS = 1, PTX_EQUAL = 2, PTX_GREATER = 4, PTX_UNORDERED = 8 };

// Which variant of an instruction is meant.
typedef enum {
    PTX_PLAIN,
    PTX_AND,
    PTX_OR,
    PTX_XOR,
    PTX_ADD,
    PTX_MIN,
    PTX_MAX,
    PTX_INC,
    PTX_DEC,
    PTX_EXCH,
    PTX_CAS,
    PTX_POPC,
    PTX_UP,
    PTX_DOWN,
    PTX_BFLY,
    PTX_IDX,
    PTX_ALL,
    PTX_ANY,
    PTX_UNI,
    PTX_BALLOT,
    PTX_ARRIVE,
    PTX_WARP,
    PTX_FINITE,
    PTX_INFINITE,
    PTX_NUMBER,
    PTX_NOTANUMBER,
    PTX_NORMAL,
    PTX_SUBNORMAL,
} ptx_variant;

typedef enum { PTX_GENERIC, PTX_GLOBAL, PTX_SHARED, PTX_LOCAL, PTX_CONST } ptx_space;

#define PTX_TYPE(form) ((uint32_t)(form) & 0x7ff)
#define PTX_SOURCE(form) ((uint32_t)((form) >> 11) & 0x7ff) // the second type, else the first
#define PTX_TEST(form) ((uint32_t)((form) >> 22) & 15)
#define PTX_VARIANT(form) ((ptx_variant)((form) >> 26 & 31))
#define PTX_ROUNDING(form) ((uint32_t)((form) >> 31) & 3)
#define PTX_SPACE(form) ((ptx_space)((form) >> 33 & 7))

#define PTX_WITH_SOURCE(type) ((uint64_t)(type) << 11)
#define PTX_WITH_TEST(test) ((uint64_t)(test) << 22)
#define PTX_WITH_VARIANT(variant) ((uint64_t)(variant) << 26)
#define PTX_WITH_ROUNDING(mode) ((uint64_t)(mode) << 31)
#define PTX_WITH_SPACE(space) ((uint64_t)(space) << 33)

#define PTX_FLAG(number) (UINT64_C(1) << (36 + (number)))
#define PTX_INTEGRAL PTX_FLAG(0)
#define PTX_FTZ PTX_FLAG(1)
#define PTX_SAT PTX_FLAG(2)
#define PTX_HI PTX_FLAG(3)
#define PTX_WIDE PTX_FLAG(4)
#define PTX_CC PTX_FLAG(5)
#define PTX_APPROX PTX_FLAG(6)
#define PTX_KEEP_NAN PTX_FLAG(7)
#define PTX_RELU PTX_FLAG(8)
#define PTX_SHIFTAMT PTX_FLAG(9)
#define PTX_LEFT PTX_FLAG(10)
#define PTX_CLAMP PTX_FLAG(11)
#define PTX_SYNC PTX_FLAG(12)
#define PTX_AWAY PTX_FLAG(13)
#define PTX_SATFINITE PTX_FLAG(14)
#define PTX_THIRD_SIGNED PTX_FLAG(15) // the third type of a video instruction is signed
#define PTX_STRONG PTX_FLAG(16)       // relaxed, acquire, release or volatile
#define PTX_RELEASE PTX_FLAG(17)
#define PTX_TRANSPOSE PTX_FLAG(18)
#define PTX_REDUCE PTX_FLAG(19)
#define PTX_SAME_SITE PTX_FLAG(20) // the barrier of __syncthreads
#define PTX_VOLATILE PTX_FLAG(21)
#define PTX_COLUMNS PTX_FLAG(22)
#define PTX_PACK PTX_FLAG(23)
#define PTX_PLUS_ONE PTX_FLAG(24)
#define PTX_SHIFT_7 PTX_FLAG(25)
#define PTX_SHIFT_8 PTX_FLAG(26) // together with the last, 15
#define PTX_PARITY PTX_FLAG(27)

#endif
