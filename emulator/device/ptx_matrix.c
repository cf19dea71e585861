// PTX's warp-wide matrix instructions. Products are summed exactly and rounded once.
#include "emulator/device/ptx.h"

#define ALL_LANES UINT32_MAX

// Lets the lanes read each other's `operands` until finish_sharing.
HW_INLINE void share(const u64 *operands) {
    hw_wait(&hw_here, HW_WAIT_MASKED, ALL_LANES, (uintptr_t)operands);
}

HW_INLINE void finish_sharing(void) {
    hw_wait(&hw_here, HW_WAIT_MASKED, ALL_LANES, 0);
}

HW_INLINE u64 operand_of(u32 lane, u32 index) {
    return ((const u64 *)hw_value(lane))[index];
}

// ldmatrix: lane 8 * m + r gives the address of row r of matrix m.
void hw_ptx_ldmatrix(u64 form, u64 count, const u64 *operands, u64 *results) {
    hw_wait(&hw_here, HW_WAIT_MASKED, ALL_LANES, operands[0]);
    u32 lane = hw_lane_number(), row = lane / 4, column = lane % 4 * 2;
    for (u32 m = 0; m < count; m++) {
        if (form & PTX_TRANSPOSE)
            results[m] = ((const u16 *)hw_value(8 * m + column))[row] |
                         (u32)((const u16 *)hw_value(8 * m + column + 1))[row] << 16;
        else
            results[m] = ((const u32 *)hw_value(8 * m + row))[column / 2];
    }
    finish_sharing();
}

// stmatrix: `operands` holds the address, and then the registers.
void hw_ptx_stmatrix(u64 form, u64 count, const u64 *operands) {
    hw_wait(&hw_here, HW_WAIT_MASKED, ALL_LANES, operands[0]);
    u32 lane = hw_lane_number();
    for (u32 i = 0; i < 2 * count; i++) {
        u32 row = lane / 4, column = lane % 4 * 2 + i % 2;
        u16 *line = (u16 *)hw_value(i / 2 * 8 + (form & PTX_TRANSPOSE ? column : row));
        line[form & PTX_TRANSPOSE ? row : column] = operands[1 + i / 2] >> i % 2 * 16;
    }
    finish_sharing();
}

INSTRUCTION(movmatrix) {
    hw_wait(&hw_here, HW_WAIT_MASKED, ALL_LANES, a);
    u32 row = hw_lane_number() / 4, column = hw_lane_number() % 4 * 2;
    u64 result = 0;
    for (u32 i = 0; i < 2; i++)
        result |= (u64)(u16)(hw_value((column + i) * 4 + row / 2) >> row % 2 * 16) << 16 * i;
    return result;
}

HW_INLINE u32 per_register(u32 type) {
    return type == PTX_F64 ? 1 : 32 / PTX_BITS(type);
}

static double unpacked(u32 type, u64 word, u32 index) {
    word >>= PTX_BITS(type) * (index % per_register(type));
    if (type == PTX_TF32)
        return as_float(word & 0xffffe000);
    return PTX_IS_REAL(type) ? real(0, type, word) : (double)(i64)extended(type, word);
}

static void pack(u64 form, u64 *results, u32 index, double value) {
    u32 type = PTX_TYPE(form), count = per_register(type);
    u64 bits = PTX_IS_REAL(type)      ? from_real(0, type, value)
               : form & PTX_SATFINITE ? saturated(type, (i64)value)
                                      : (u64)(i64)value;
    if (index % count == 0)
        results[index / count] = 0;
    results[index / count] |= low_bits(bits, PTX_BITS(type))
                              << PTX_BITS(type) * (index % count) % 64;
}

// Adds up products, and notes how large their rounding errors could be with other hardware.
typedef struct {
    double sum, magnitude;
    int has_fractions;
} total;

HW_INLINE void add_term(total *t, u64 form, double x, double y) {
    double term = PTX_VARIANT(form) == PTX_XOR ? x != y : x * y;
    t->sum += term;
    t->magnitude += __builtin_fabs(term);
    t->has_fractions |= term != __builtin_rint(term);
}

static void pack_total(u64 form, u64 *results, u32 index, total t, double addend) {
    u32 type = PTX_TYPE(form);
    add_term(&t, 0, addend, 1);
    if (hw_is_blurring() && PTX_IS_REAL(type) && (t.has_fractions || t.magnitude > 0x1p24))
        t.sum = hw_emu_blur(HW_BY_TERMS | (type == PTX_F64 ? HW_IN_DOUBLE : 0), t.sum, t.magnitude,
                            0, 0);
    pack(form, results, index, t.sum);
}

// The sum over k of A[row][k] * B[k][column], from the fragments of mma's layouts. Each register
// holds neighbours along k; four lanes hold a row's share of one slice of k.
static total dot(u64 form, u32 b_type, u32 rows, u32 depth, u32 row, u32 column) {
    u32 a_type = PTX_SOURCE(form), each = per_register(a_type),
        a_registers = rows * depth / 32 / each;
    total sum = {0};
    for (u32 k = 0; k < depth; k++) {
        u32 slice = k / (4 * each), holder = k / each % 4;
        u64 a = operand_of(row % 8 * 4 + holder, slice * (rows / 8) + row / 8);
        u64 b = operand_of(column * 4 + holder, a_registers + slice);
        add_term(&sum, form, unpacked(a_type, a, k), unpacked(b_type, b, k));
    }
    return sum;
}

// mma.sync with a row-major A and a column-major B of 8 columns; `operands` holds A, B, then C.
void hw_ptx_mma(u64 form, u64 b_type, u64 c_type, u64 rows, u64 depth, const u64 *operands,
                u64 *results) {
    u32 a_type = PTX_SOURCE(form), lane = hw_lane_number();
    const u64 *addends = operands + (rows + 8) * depth / 32 / per_register(a_type);
    share(operands);
    for (u32 i = 0; i < rows / 4; i++) {
        total sum = dot(form, b_type, rows, depth, lane / 4 + i / 2 * 8, lane % 4 * 2 + i % 2);
        pack_total(form, results, i, sum, unpacked(c_type, addends[i / per_register(c_type)], i));
    }
    finish_sharing();
}

// In the m8n8k4 product of halves, each four lanes and those 16 above make a product of their own.
// A lane's four elements run along k, or else across it.
static double element_of_quads(u32 first_register, int runs_along, u32 line, u32 k) {
    u32 lane = hw_lane_number() % 16 / 4 * 4 + (line < 4 ? 0 : 16) + (runs_along ? line % 4 : k);
    u32 index = runs_along ? k : line % 4;
    return unpacked(PTX_F16, operand_of(lane, first_register + index / 2), index);
}

void hw_ptx_mma_of_quads(u64 form, u64 layouts, const u64 *operands, u64 *results) {
    u32 type = PTX_TYPE(form), lane = hw_lane_number();
    share(operands);
    for (u32 i = 0; i < 8; i++) {
        u32 row = (type == PTX_F16 ? lane % 4 : (lane & 1) + (i & 2)) + (lane < 16 ? 0 : 4);
        u32 column = type == PTX_F16 ? i : (i & 4) + (lane & 2) + (i & 1);
        total sum = {0};
        for (u32 k = 0; k < 4; k++)
            add_term(&sum, form, element_of_quads(0, !(layouts & 2), row, k),
                     element_of_quads(2, (int)layouts & 1, column, k));
        pack_total(form, results, i, sum, unpacked(type, operands[4 + i / per_register(type)], i));
    }
    finish_sharing();
}

// PTX leaves the layout of wmma's fragments open, but programs count on it. This is the one that
// ptxas gives for sm_80: tiles of 8 x 8 as for mma, and halves repeated to fill 8 registers.

typedef struct {
    u32 rows, columns, depth;
} shape;

typedef struct {
    u32 row, column;
} cell;

HW_INLINE shape shape_of(u64 bytes) {
    return (shape){bytes >> 16, bytes >> 8 & 0xff, bytes & 0xff};
}

// The factor with 16 lines for each mma has two tiles above each other before it goes on along k.
HW_INLINE u32 tiles_high(shape s, u32 role) {
    return s.rows * s.columns > 64 && (role == 'b') == (s.rows < s.columns) ? 2 : 1;
}

HW_INLINE cell cell_of(shape s, u32 role, u32 type, u32 lane, u32 index) {
    if (role != 'a' && role != 'b') {
        u32 tile = index / 2, across = lane / 4, along = lane % 4 * 2 + index % 2;
        return s.rows < s.columns
                   ? (cell){along, 8 * tile + across}
                   : (cell){8 * (tile % (s.rows / 8)) + across, 8 * (tile / (s.rows / 8)) + along};
    }
    u32 each = per_register(type), steps = s.depth / (4 * each), high = tiles_high(s, role);
    u32 tile = index / each % ((role == 'a' ? s.rows : s.columns) / 8 * steps);
    u32 line = 8 * (tile / (high * steps) * high + tile % high) + lane / 4;
    u32 k = (tile / high % steps * 4 + lane % 4) * each + index % each;
    return role == 'a' ? (cell){line, k} : (cell){k, line};
}

static u64 load_element(const char *matrix, u32 bits, u64 index) {
    return bits < 8     ? low_bits(((const u8 *)matrix)[index * bits / 8] >> index * bits % 8, bits)
           : bits == 8  ? ((const u8 *)matrix)[index]
           : bits == 16 ? ((const u16 *)matrix)[index]
           : bits == 32 ? ((const u32 *)matrix)[index]
                        : ((const u64 *)matrix)[index];
}

HW_INLINE u64 place_of(u64 form, u64 sizes, u32 role, u32 stride, u32 index) {
    cell at = cell_of(shape_of(sizes), role, PTX_TYPE(form), hw_lane_number(), index);
    return form & PTX_COLUMNS ? (u64)at.column * stride + at.row : (u64)at.row * stride + at.column;
}

// `operands` holds the address and the stride.
void hw_ptx_wmma_load(u64 form, u64 sizes, u64 role, u64 registers, const u64 *operands,
                      u64 *results) {
    u32 bits = PTX_BITS(PTX_TYPE(form)), each = per_register(PTX_TYPE(form));
    finish_sharing();
    for (u32 r = 0; r < registers; r++) {
        results[r] = 0;
        for (u32 i = 0; i < each; i++)
            results[r] |= load_element((const char *)operands[0], bits,
                                       place_of(form, sizes, role, operands[1], r * each + i))
                          << bits * i;
    }
    finish_sharing();
}

// `operands` holds the address, the fragment and the stride.
void hw_ptx_wmma_store(u64 form, u64 sizes, u64 role, u64 registers, const u64 *operands) {
    u32 type = PTX_TYPE(form), each = per_register(type);
    finish_sharing();
    for (u32 i = 0; i < registers * each; i++) {
        u64 place = place_of(form, sizes, role, operands[1 + registers], i);
        u64 word = operands[1 + i / each];
        if (type == PTX_F16)
            ((_Float16 *)operands[0])[place] = (_Float16)from_half(word >> i % 2 * 16);
        else if (type == PTX_F32)
            ((float *)operands[0])[place] = as_float(word);
        else if (type == PTX_F64)
            ((double *)operands[0])[place] = as_double(word);
        else
            ((u32 *)operands[0])[place] = word;
    }
    finish_sharing();
}

static double factor_at(shape s, u32 role, u32 type, u32 first_register, u32 line, u32 k) {
    u32 each = per_register(type), steps = s.depth / (4 * each), high = tiles_high(s, role);
    u32 tile = (line / 8 / high * steps + k / (4 * each)) * high + line / 8 % high;
    return unpacked(type, operand_of(line % 8 * 4 + k / each % 4, first_register + tile), k % each);
}

// `sizes` is rows, columns and depth, a byte each; `operands` holds A, B, then C.
void hw_ptx_wmma_mma(u64 form, u64 c_type, u64 sizes, u64 a_registers, u64 b_registers,
                     const u64 *operands, u64 *results) {
    shape s = shape_of(sizes);
    u32 type = PTX_SOURCE(form);
    const u64 *addends = operands + a_registers + b_registers;
    share(operands);
    for (u32 i = 0; i < s.rows * s.columns / 32; i++) {
        cell at = cell_of(s, 'd', type, hw_lane_number(), i);
        total sum = {0};
        for (u32 k = 0; k < s.depth; k++) {
            double x = factor_at(s, 'a', type, 0, at.row, k);
            double y = factor_at(s, 'b', type, a_registers, at.column, k);
            add_term(&sum, form, x, y);
        }
        pack_total(form, results, i, sum, unpacked(c_type, addends[i / per_register(c_type)], i));
    }
    finish_sharing();
}
