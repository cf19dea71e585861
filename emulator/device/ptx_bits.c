// PTX's instructions on bits, bytes and packed integers.
#include "emulator/device/ptx.h"

#define TYPE PTX_TYPE(form)
#define BITS PTX_BITS(PTX_TYPE(form))

INSTRUCTION(and) {
    return a & b;
}
INSTRUCTION(or) {
    return a | b;
}
INSTRUCTION(xor) {
    return a ^ b;
}
INSTRUCTION(not) {
    return ~a;
}
INSTRUCTION(cnot) {
    return low_bits(a, BITS) == 0;
}
INSTRUCTION(popc) {
    return __builtin_popcountll(low_bits(a, BITS));
}
INSTRUCTION(clz) {
    return __builtin_clzg(low_bits(a, BITS), 64) - (64 - BITS);
}
INSTRUCTION(brev) {
    return __builtin_bitreverse64(a) >> (64 - BITS);
}

INSTRUCTION(lop3) {
    u64 result = 0;
#pragma unroll
    for (int row = 0; row < 8; row++)
        if (d >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

INSTRUCTION(shl) {
    return (u32)b >= BITS ? 0 : a << (u32)b;
}

INSTRUCTION(shr) {
    if (is_signed(TYPE))
        return (u64)((i64)extended(TYPE, a) >> ((u32)b > 63 ? 63 : (u32)b));
    return (u32)b >= BITS ? 0 : extended(TYPE, a) >> (u32)b;
}

HW_INLINE u32 shift_count(u64 form, u32 count) {
    return !(form & PTX_CLAMP) ? count & 31 : count > 32 ? 32 : count;
}

INSTRUCTION(shf) {
    u64 both = b << 32 | (u32)a;
    return form & PTX_LEFT ? both << shift_count(form, c) >> 32 : both >> shift_count(form, c);
}

INSTRUCTION(bmsk) {
    return low_bits(UINT64_MAX, shift_count(form, b)) << shift_count(form, a);
}

INSTRUCTION(szext) {
    u32 count = shift_count(form, b);
    return count ? extended(PTX_KIND(TYPE) + count, a) : 0;
}

INSTRUCTION(bfind) {
    a = extended(TYPE, a);
    if (is_signed(TYPE) && (i64)a < 0)
        a = ~a;
    if (a == 0)
        return UINT32_MAX;
    u32 place = 63 - __builtin_clzll(a);
    return form & PTX_SHIFTAMT ? BITS - 1 - place : place;
}

INSTRUCTION(bfe) {
    u32 start = b & 0xff, length = c & 0xff;
    if (length == 0)
        return 0;
    return extended(PTX_KIND(TYPE) + (length > 64 ? 64 : length), hw_ptx_shr(form, a, start, 0, 0));
}

INSTRUCTION(bfi) {
    u32 start = c & 0xff;
    if (start >= BITS)
        return b;
    u64 field = low_bits(UINT64_MAX, d & 0xff) << start;
    return (b & ~field) | (a << start & field);
}

INSTRUCTION(fns) {
    u32 base = (u32)b;
    i32 offset = (i32)c;
    if (offset == 0)
        return base < 32 && (a >> base & 1) ? base : UINT32_MAX;
    u32 left = offset > 0 ? offset : -(u32)offset;
    for (u32 place = base; place < 32; place += offset > 0 ? 1 : -1)
        if ((a >> place & 1) && --left == 0)
            return place;
    return UINT32_MAX;
}

INSTRUCTION(prmt) {
    u64 bytes = b << 32 | (u32)a, result = 0;
#pragma unroll
    for (int i = 0; i < 4; i++) {
        u32 selector = c >> 4 * i;
        u8 byte = bytes >> 8 * (selector & 7);
        result |= (u64)(selector & 8 ? (byte & 0x80 ? 0xff : 0) : byte) << 8 * i;
    }
    return result;
}

HW_INLINE i64 element(u32 type, u32 width, u64 packed, u32 index) {
    return (i64)extended(PTX_KIND(type) + width, packed >> width * index);
}

INSTRUCTION(dp4a) {
#pragma unroll
    for (u32 i = 0; i < 4; i++)
        c += element(TYPE, 8, a, i) * element(PTX_SOURCE(form), 8, b, i);
    return c;
}

INSTRUCTION(dp2a) {
#pragma unroll
    for (u32 i = 0; i < 2; i++)
        c += element(TYPE, 16, a, i) * element(PTX_SOURCE(form), 8, b, i + (form & PTX_HI ? 2 : 0));
    return c;
}

typedef enum { SUM, DIFFERENCE, AVERAGE, DISTANCE, SMALLER, LARGER, TEST } video_operation;

HW_INLINE i64 video_element(u64 form, video_operation operation, i64 x, i64 y) {
    switch (operation) {
    case SUM:
        return x + y;
    case DIFFERENCE:
        return x - y;
    case AVERAGE:
        return x + y >= 0 ? (x + y + 1) >> 1 : (x + y) >> 1;
    case DISTANCE:
        return x > y ? x - y : y - x;
    case SMALLER:
        return x < y ? x : y;
    case LARGER:
        return x > y ? x : y;
    default:
        return (PTX_TEST(form) & (x < y ? PTX_LESS : x > y ? PTX_GREATER : PTX_EQUAL)) != 0;
    }
}

// The second operation of a video instruction, which takes in its third operand.
HW_INLINE u64 video_merge(u64 form, i64 result, u64 c) {
    ptx_variant how = PTX_VARIANT(form);
    if (how == PTX_PLAIN)
        return result;
    video_operation operation = how == PTX_ADD ? SUM : how == PTX_MIN ? SMALLER : LARGER;
    return video_element(form, operation, result, (i64)extended(TYPE, c));
}

// A scalar one ends with that, or else replaces a part of c: its width and start, a byte each.
HW_INLINE u64 video_finish(u64 form, i64 result, u64 c, u64 part) {
    u32 width = part ? part >> 8 : 32;
    if (form & PTX_SAT)
        result = (i64)saturated(PTX_KIND(TYPE) + width, result);
    return hw_ptx_bfi(PTX_U32, video_merge(form, result, c), c, part & 31, width);
}

HW_INLINE u32 third_type(u64 form) {
    return form & PTX_THIRD_SIGNED ? PTX_SIGNED : PTX_UNSIGNED;
}

HW_INLINE u64 video(u64 form, video_operation operation, u32 width, u64 a, u64 b, u64 c, u64 part) {
    // A test names no result type.
    u32 a_type = operation == TEST ? TYPE : PTX_SOURCE(form);
    u32 b_type = operation == TEST ? PTX_SOURCE(form) : third_type(form);
    form &= operation == TEST ? ~(u64)PTX_SIGNED : UINT64_MAX;
    if (width == 32)
        return video_finish(
            form,
            video_element(form, operation, element(a_type, 32, a, 0), element(b_type, 32, b, 0)), c,
            part);
    u64 packed = 0;
    i64 sum = 0;
#pragma unroll
    for (u32 i = 0; i < 4; i++) {
        if (i * width >= 32)
            break;
        i64 result = video_element(form, operation, element(a_type, width, a, i),
                                   element(b_type, width, b, i));
        if (form & PTX_SAT)
            result = (i64)saturated(PTX_KIND(TYPE) + width, result);
        sum += result;
        packed |= low_bits(result, width) << width * i;
    }
    return PTX_VARIANT(form) == PTX_PLAIN ? packed : video_merge(form, sum, c);
}

#define VIDEO(name, operation)                                                                     \
    INSTRUCTION(name) {                                                                            \
        return video(form, operation, 32, a, b, c, d);                                             \
    }                                                                                              \
    INSTRUCTION(name##2) {                                                                         \
        return video(form, operation, 16, a, b, c, 0);                                             \
    }                                                                                              \
    INSTRUCTION(name##4) {                                                                         \
        return video(form, operation, 8, a, b, c, 0);                                              \
    }

VIDEO(vadd, SUM)
VIDEO(vsub, DIFFERENCE)
VIDEO(vavrg, AVERAGE)
VIDEO(vabsdiff, DISTANCE)
VIDEO(vmin, SMALLER)
VIDEO(vmax, LARGER)
VIDEO(vset, TEST)

// The result has 34 bits before it saturates.
INSTRUCTION(vshl) {
    u64 shifted = extended(PTX_SOURCE(form), a) << shift_count(form, b);
    return video_finish(form, (i64)extended(PTX_SIGNED + 34, shifted), c, d);
}

INSTRUCTION(vshr) {
    return video_finish(form, (i64)extended(PTX_SOURCE(form), a) >> shift_count(form, b), c, d);
}

// The factors, and not the first type, say whether the sum is signed.
INSTRUCTION(vmad) {
    u32 type = (is_signed(PTX_SOURCE(form)) ? PTX_SIGNED : third_type(form)) + 32;
    __int128 sum = exact(PTX_SOURCE(form), a) * exact(third_type(form) + 32, b) + exact(type, c) +
                   !!(form & PTX_PLUS_ONE);
    sum >>= (form & PTX_SHIFT_7 ? 7 : 0) + (form & PTX_SHIFT_8 ? 8 : 0);
    return form & PTX_SAT ? saturated(type, sum) : (u64)sum;
}
