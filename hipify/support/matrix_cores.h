// AMD's matrix instructions, on registers of packed numbers. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_MATRIX_CORES_H
#define HW_SUPPORT_MATRIX_CORES_H
#include "warp.h"
#ifdef __HIP__

// The generation of the GPU's matrix cores: 9 has MFMA, 11 and 12 have WMMA, and 0 has none.
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
#define HW_MATRIX_CORES 9
#elif defined(__GFX11__) && __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32)
#define HW_MATRIX_CORES 11
#elif defined(__GFX12__) && __has_builtin(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12)
#define HW_MATRIX_CORES 12
#else
#define HW_MATRIX_CORES 0
#endif

namespace hw_port {
namespace matrix {

template <class Element, int Count> struct vector_of {
    typedef Element type __attribute__((ext_vector_type(Count)));
};
template <class Element, int Count> using vector = typename vector_of<Element, Count>::type;

// What a factor's registers hold. The bits of b1 are multiplied, and those of b1_xor compared.
enum kind { f16, bf16, tf32, e4m3, e5m2, s8, u8, s4, u4, b1, b1_xor };

constexpr HW_ANYWHERE int bits_of(kind k) {
    return k == tf32 ? 32 : k <= bf16 ? 16 : k <= u8 ? 8 : k <= u4 ? 4 : 1;
}
template <kind Kind> using sum_of = typename std::conditional<Kind >= s8, int, float>::type;
template <kind Kind> struct of_kind {};

template <int Count> struct registers {
    unsigned at[Count];
    // Those from `first` on as a Part, with zeros after the last.
    template <class Part> HW_DEVICE Part part(int first) const {
        registers<sizeof(Part) / 4> taken = {};
#pragma unroll
        for (int i = 0; i < (int)sizeof(Part) / 4; i++)
            taken.at[i] = first + i < Count ? at[(first + i) % Count] : 0;
        return bits<Part>(taken);
    }
    HW_DEVICE registers masked(unsigned mask) const {
        registers kept;
#pragma unroll
        for (int i = 0; i < Count; i++)
            kept.at[i] = at[i] & mask;
        return kept;
    }
};

// Tensor cores ignore the bits of a float that tf32 lacks.
constexpr unsigned tf32_bits = ~0x1fffu;

// The value of element `index` of a register. Both 8-bit formats are exact as halves.
template <kind Kind> HW_DEVICE sum_of<Kind> element(unsigned word, int index) {
    constexpr int width = bits_of(Kind);
    unsigned top = word >> width * index % 32 << (32 - width);
    if (Kind == e4m3)
        return top << 1 == 0xfe000000
                   ? __builtin_nanf("")
                   : (float)bits<_Float16>((short)((top >> 16 & 0x8000) | (top >> 17 & 0x3f80))) *
                         256;
    return Kind == f16 || Kind == e5m2    ? (sum_of<Kind>)bits<_Float16>((short)(top >> 16))
           : Kind == bf16 || Kind == tf32 ? (sum_of<Kind>)bits<float>(top & tf32_bits)
           : Kind == s8 || Kind == s4     ? (sum_of<Kind>)((int)top >> (32 - width))
                                          : (sum_of<Kind>)(top >> (32 - width));
}

// Adds the products of two registers' elements, without matrix cores.
template <kind Left, kind Right>
HW_DEVICE sum_of<Left> dot(unsigned a, unsigned b, sum_of<Left> sum) {
    if (Left >= b1)
        return sum + __builtin_popcount(Left == b1 ? a & b : a ^ b);
#pragma unroll
    for (int i = 0; i < 32 / bits_of(Left); i++)
        sum += element<Left>(a, i) * element<Right>(b, i);
    return sum;
}

constexpr HW_ANYWHERE bool has_cores_for(kind k) {
    return HW_MATRIX_CORES && k < b1 && (k != tf32 || HW_MATRIX_CORES == 9);
}

// An MFMA writes the registers of all 64 lanes, even of those that are switched off and whose
// registers hold other values. So a warp that runs without its neighbour must do without.
HW_DEVICE bool may_use_cores() {
    return HW_MATRIX_CORES != 9 || __builtin_expect(__ballot(1) == ~0ull, 1);
}

// The kinds that cores lack are widened to f16 or s8, in twice as many registers.
template <kind Kind, int Count> HW_DEVICE registers<2 * Count> widened(registers<Count> narrow) {
    registers<2 * Count> wide;
#pragma unroll
    for (int i = 0; i < 2 * Count; i++) {
        unsigned word = narrow.at[i / 2], nibbles = word >> i % 2 * 4 & 0x0f0f0f0f;
        vector<_Float16, 2> pair = {(_Float16)element<Kind>(word, i % 2 * 2),
                                    (_Float16)element<Kind>(word, i % 2 * 2 + 1)};
        wide.at[i] = Kind < s8    ? bits<unsigned>(pair)
                     : Kind == s4 ? nibbles | (nibbles & 0x08080808) * 30
                                  : nibbles;
    }
    return wide;
}

// Brings two factors to the kinds that `multiply(of_kind, x, y, sums)` takes: f16, bf16, tf32 and
// s8. An unsigned byte is its seven low bits, minus its top bit read as a signed byte.
template <kind Left, kind Right,
          int How = Left <= tf32                 ? 0
                    : Left <= e5m2 || Left >= s4 ? 1
                    : Left == u8                 ? 2
                    : Right == u8                ? 3
                                                 : 0>
struct natively {
    template <class Multiply, class X, class Y, class Sums>
    static HW_DEVICE Sums run(Multiply multiply, X x, Y y, Sums sums) {
        constexpr unsigned mask = Left == tf32 ? tf32_bits : ~0u;
        return multiply(of_kind<Left>(), x.masked(mask), y.masked(mask), sums);
    }
};
template <kind Left, kind Right> struct natively<Left, Right, 1> {
    template <class Multiply, class X, class Y, class Sums>
    static HW_DEVICE Sums run(Multiply multiply, X x, Y y, Sums sums) {
        return multiply(of_kind<(Left < s8 ? f16 : s8)>(), widened<Left>(x), widened<Right>(y),
                        sums);
    }
};
template <kind Left, kind Right> struct natively<Left, Right, 2> {
    template <class Multiply, class X, class Y, class Sums>
    static HW_DEVICE Sums run(Multiply multiply, X x, Y y, Sums sums) {
        return natively<s8, Right>::run(multiply, x.masked(0x7f7f7f7f), y, sums) -
               natively<s8, Right>::run(multiply, x.masked(0x80808080), y, Sums());
    }
};
template <kind Left, kind Right> struct natively<Left, Right, 3> {
    template <class Multiply, class X, class Y, class Sums>
    static HW_DEVICE Sums run(Multiply multiply, X x, Y y, Sums sums) {
        return multiply(of_kind<s8>(), x, y.masked(0x7f7f7f7f), sums) -
               multiply(of_kind<s8>(), x, y.masked(0x80808080), Sums());
    }
};

// The product of 16 rows and 16 columns. Lane l gives some of row l % 16 in x, and the same
// positions along k of column l % 16 in y: a quarter with MFMA, all on gfx11, and half on gfx12. It
// gets some of column l % 16 of the result.
struct square {
    enum { results = HW_MATRIX_CORES == 9 ? 4 : 8 };
    // Where a row of the result is: l / 16, and the register.
    static HW_DEVICE unsigned part_with(unsigned row) {
        return HW_MATRIX_CORES == 11 ? row % 2 : row / results;
    }
    static HW_DEVICE unsigned register_with(unsigned row) {
        return HW_MATRIX_CORES == 11 ? row / 2 : row % results;
    }
    // clang-format off
#define HW_SQUARE(Kind, Part, product)                                                             \
    template <int Count, class Sums>                                                               \
    HW_DEVICE Sums operator()(of_kind<Kind>, registers<Count> left, registers<Count> right, Sums sums) const { \
        _Pragma("unroll") for (int i = 0; i < Count; i += sizeof(Part) / 4) {                            \
            Part x = left.template part<Part>(i), y = right.template part<Part>(i);                \
            sums = __builtin_amdgcn_##product;                                                     \
        }                                                                                          \
        return sums;                                                                               \
    }
#if HW_MATRIX_CORES == 9
    typedef vector<_Float16, 4> halves;
    typedef vector<short, 4> shorts;
    typedef vector<float, 2> floats;
    HW_SQUARE(f16, halves, mfma_f32_16x16x16f16(x, y, sums, 0, 0, 0))
    HW_SQUARE(bf16, shorts, mfma_f32_16x16x16bf16_1k(x, y, sums, 0, 0, 0))
#ifdef __gfx90a__
    HW_SQUARE(s8, int, mfma_i32_16x16x16i8(x, y, sums, 0, 0, 0))
#else
    HW_SQUARE(s8, long, mfma_i32_16x16x32_i8(x, y, sums, 0, 0, 0))
#endif
#ifdef __gfx942__
    HW_SQUARE(tf32, floats, mfma_f32_16x16x8_xf32(x, y, sums, 0, 0, 0))
#else
    HW_SQUARE(tf32, float, mfma_f32_16x16x4f32(x, y, sums, 0, 0, 0))
#endif
#elif HW_MATRIX_CORES == 11
    typedef vector<_Float16, 16> halves;
    typedef vector<short, 16> shorts;
    typedef vector<int, 4> bytes;
    HW_SQUARE(f16, halves, wmma_f32_16x16x16_f16_w32(x, y, sums))
    HW_SQUARE(bf16, shorts, wmma_f32_16x16x16_bf16_w32(x, y, sums))
    HW_SQUARE(s8, bytes, wmma_i32_16x16x16_iu8_w32(true, x, true, y, sums, false))
#elif HW_MATRIX_CORES == 12
    typedef vector<_Float16, 8> halves;
    typedef vector<short, 8> shorts;
    typedef vector<int, 2> bytes;
    HW_SQUARE(f16, halves, wmma_f32_16x16x16_f16_w32_gfx12(x, y, sums))
    HW_SQUARE(bf16, shorts, wmma_f32_16x16x16_bf16_w32_gfx12(x, y, sums))
    HW_SQUARE(s8, bytes, wmma_i32_16x16x16_iu8_w32_gfx12(true, x, true, y, sums, false))
#endif
#undef HW_SQUARE
    // clang-format on
};

// One element of A's row `lane / 4`, and one of B's column `lane / 4`, both at k = lane % 4. A lane
// has the sums of that row in columns 2 * (lane % 4) and the next.
HW_DEVICE vector<double, 2> product_of_doubles(double a, double b, vector<double, 2> sums) {
    unsigned lane = wave_lane();
#if HW_MATRIX_CORES == 9
    if (may_use_cores()) {
        unsigned i = lane % 16, k = lane / 16, column = i % 4 * 2 + i / 4 % 2;
        vector<double, 4> all = __builtin_amdgcn_mfma_f64_16x16x4f64(
            read_wave_lane(b, i / 8 * 32 + 4 * column + k), read_wave_lane(a, 4 * i + k),
            vector<double, 4>(), 0, 0, 0);
        return sums + read_wave_lane(i < 8 ? all.xy : all.zw, lane % 4 * 16 + lane / 4);
    }
#endif
#pragma unroll
    for (unsigned k = 0; k < 4; k++) {
#pragma unroll
        for (unsigned i = 0; i < 2; i++)
            sums[i] = __builtin_fma(shuffle(a, k, 4), shuffle(b, (lane % 4 * 2 + i) * 4 + k, 32),
                                    sums[i]);
    }
    return sums;
}

} // namespace matrix
} // namespace hw_port
#endif
#endif
