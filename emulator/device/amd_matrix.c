// AMD's matrix instructions, with the layouts that AMD's Matrix Instruction Calculator gives.
// Products are summed exactly and rounded once.
#include "emulator/device/numbers.h"

#define AMDGCN(name) hw_model_llvm_amdgcn_##name
#define VECTOR(type, count) type __attribute__((vector_size(sizeof(type) * (count))))

typedef enum { HALF, BRAIN, SINGLE, TENSOR, DOUBLE, SIGNED_BYTE, BYTE } format;
typedef enum { CDNA, RDNA3, RDNA4 } family;

typedef struct {
    family family;
    u32 size, depth; // size x size x depth; MFMA makes 16 products of size 4 at once
    format a, b;
    u32 broadcast_bits, broadcast_block; // CBSZ and ABID
} instruction;

typedef struct {
    const void *a, *b;
} factors;

static double element(format type, const void *registers, u32 index) {
    switch (type) {
    case HALF:
        return from_half(((const u16 *)registers)[index]);
    case BRAIN:
        return from_bfloat(((const u16 *)registers)[index]);
    case SINGLE:
    case TENSOR:
        return as_float(((const u32 *)registers)[index] & (type == TENSOR ? ~0x1fffu : ~0u));
    case DOUBLE:
        return as_double(((const u64 *)registers)[index]);
    default:
        return type == BYTE ? ((const u8 *)registers)[index] : ((const int8_t *)registers)[index];
    }
}

// Element k of a row of A or a column of B. `line` is the first lane that holds any of that.
static double factor(const instruction *in, int is_b, u32 line, u32 k) {
    u32 run = in->family == RDNA3 || in->size == 4 ? in->depth
              : in->family == CDNA                 ? in->depth / 4
              : in->a >= SIGNED_BYTE               ? 8
                                                   : 4;
    u32 holders = in->family == RDNA4 ? 2 : 4;
    const factors *given = (const factors *)hw_value(line + k / run % holders * 16);
    return element(is_b ? in->b : in->a, is_b ? given->b : given->a,
                   k / (run * holders) * run + k % run);
}

static u32 row_of(const instruction *in, u32 lane, u32 index) {
    if (in->size == 4) {
        u32 block = lane / 4 >> in->broadcast_bits << in->broadcast_bits;
        return 4 * (block + in->broadcast_block) + index;
    }
    return in->family == RDNA3   ? 2 * index + lane / 16
           : in->family == RDNA4 ? lane / 16 * 8 + index
           : in->a == DOUBLE     ? 4 * index + lane / 16
                                 : lane / 16 * 4 + index;
}

// On gfx11 both halves of the wavefront must give the same factors.
static int is_repeated(const instruction *in, const factors *own) {
    const factors *other = (const factors *)hw_value(hw_lane_number() ^ 16);
    u32 bytes = in->a >= SIGNED_BYTE ? 16 : 32;
    for (u32 i = 0; i < bytes; i++)
        if (((const u8 *)own->a)[i] != ((const u8 *)other->a)[i] ||
            ((const u8 *)own->b)[i] != ((const u8 *)other->b)[i])
            return 0;
    return 1;
}

HW_INLINE void multiply(instruction in, factors own, double *sums) {
    u32 lane = hw_lane_number();
    if (hw_wait(&hw_here, HW_WAIT_CONVERGE, 0, (uintptr_t)&own) !=
        ~UINT64_C(0) >> (64 - hw_lane_count))
        hw_emu_unmodelled(
            &hw_here,
            "a matrix instruction with lanes switched off, whose registers it would overwrite,");
    if (in.family == RDNA3 && !is_repeated(&in, &own))
        hw_emu_unmodelled(&hw_here, "WMMA with other factors in lanes 16 to 31 than in 0 to 15");
    for (u32 i = 0; i < (in.family == CDNA ? 4 : 8); i++)
        for (u32 k = 0; k < in.depth; k++)
            sums[i] += factor(&in, 0, row_of(&in, lane, i), k) *
                       factor(&in, 1, in.size == 4 ? lane : lane % 16, k);
    hw_wait(&hw_here, HW_WAIT_CONVERGE, 0, 0);
}

#define FROM_u32(x) (double)(i32)(x)
#define FROM_float(x) (double)(x)
#define FROM_double(x) (x)
#define TO_u32(x) (u32)(i64)(x)
#define TO_float(x) (float)(x)
#define TO_double(x) (x)

#define MULTIPLY(Sum, count, ...)                                                                  \
    double sums[count];                                                                            \
    for (int i = 0; i < (count); i++)                                                              \
        sums[i] = FROM_##Sum(c[i]);                                                                \
    multiply((instruction){__VA_ARGS__}, (factors){&a, &b}, sums);                                 \
    for (int i = 0; i < (count); i++)                                                              \
        c[i] = TO_##Sum(sums[i]);                                                                  \
    return c

#define MFMA(name, Factor, Sum, size, depth, type)                                                 \
    VECTOR(Sum, 4)                                                                                 \
    AMDGCN(mfma_##name)(Factor a, Factor b, VECTOR(Sum, 4) c, u32 bits, u32 block, u32 pattern) {  \
        if (pattern || ((size) != 4 && bits))                                                      \
            hw_emu_unmodelled(&hw_here, "this modifier of an MFMA");                               \
        MULTIPLY(Sum, 4, CDNA, size, depth, type, type, bits, block);                              \
    }

MFMA(f32_4x4x1f32, u32, float, 4, 1, SINGLE)
MFMA(f32_4x4x4f16, u64, float, 4, 4, HALF)
MFMA(f32_4x4x4bf16_1k, u64, float, 4, 4, BRAIN)
MFMA(i32_4x4x4i8, u32, u32, 4, 4, SIGNED_BYTE)
MFMA(f32_16x16x4f32, u32, float, 16, 4, SINGLE)
MFMA(f32_16x16x8_xf32, u64, float, 16, 8, TENSOR)
MFMA(f32_16x16x16f16, u64, float, 16, 16, HALF)
MFMA(f32_16x16x16bf16_1k, u64, float, 16, 16, BRAIN)
MFMA(i32_16x16x16i8, u32, u32, 16, 16, SIGNED_BYTE)
MFMA(i32_16x16x32_i8, u64, u32, 16, 32, SIGNED_BYTE)
MFMA(f64_16x16x4f64, u64, double, 16, 4, DOUBLE)

#define WMMA(name, Factor, family, type)                                                           \
    VECTOR(float, 8) AMDGCN(wmma_f32_16x16x16_##name)(Factor a, Factor b, VECTOR(float, 8) c) {    \
        MULTIPLY(float, 8, family, 16, 16, type, type, 0, 0);                                      \
    }
#define WMMA_OF_BYTES(name, Factor, family)                                                        \
    VECTOR(u32, 8)                                                                                 \
    AMDGCN(wmma_i32_16x16x16_##name)(u32 a_is_signed, Factor a, u32 b_is_signed, Factor b,         \
                                     VECTOR(u32, 8) c, u32 clamps) {                               \
        if (clamps & 1)                                                                            \
            hw_emu_unmodelled(&hw_here, "a WMMA that clamps");                                     \
        MULTIPLY(u32, 8, family, 16, 16, a_is_signed & 1 ? SIGNED_BYTE : BYTE,                     \
                 b_is_signed & 1 ? SIGNED_BYTE : BYTE, 0, 0);                                      \
    }

WMMA(f16_v8f32_v16f16, VECTOR(u32, 8), RDNA3, HALF)
WMMA(bf16_v8f32_v16i16, VECTOR(u32, 8), RDNA3, BRAIN)
WMMA_OF_BYTES(iu8_v8i32_v4i32, VECTOR(u32, 4), RDNA3)
WMMA(f16_v8f32_v8f16, VECTOR(u32, 4), RDNA4, HALF)
WMMA(bf16_v8f32_v8i16, VECTOR(u32, 4), RDNA4, BRAIN)
WMMA_OF_BYTES(iu8_v8i32_v2i32, u64, RDNA4)
