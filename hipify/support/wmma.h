// CUDA's wmma, on matrix cores. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_WMMA_H
#define HW_SUPPORT_WMMA_H
#include "bfloat16.h"
#include "ptx_wmma.h"
#ifdef __HIP__

namespace hw_nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision {
struct tf32;
}
namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
} // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental

} // namespace wmma
} // namespace hw_nvcuda

namespace hw_port {
namespace matrix {

template <class Element> constexpr HW_ANYWHERE kind kind_of() {
    return std::is_same<Element, __half>::value ? f16
           : sizeof(Element) == 2               ? bf16
           : sizeof(Element) > 2                ? tf32
           : std::is_signed<Element>::value     ? s8
                                                : u8;
}

struct position {
    unsigned line, k; // a row of A or a column of B, and the place along it
};

// CUDA leaves the layout of a fragment open, so these are the ones that need no exchange between
// lanes. In all of them a lane has 8 sums of one column, and the lanes of a group of `Columns` have
// the same rows.
template <int Columns> struct sums_in_columns {
    enum { sum_count = 8 };
    static HW_DEVICE position of_sum(unsigned lane, int i) {
        return {lane / Columns * 8 + i, lane % Columns};
    }
};

// For MFMA's 4x4x4 products, the only ones that stay within half a wavefront. A lane has its whole
// column of B. Each quad of a group has a run of four rows of A, and gives it to all in its turn.
template <kind Kind, int Columns, int Depth> struct in_quads : sums_in_columns<Columns> {
    enum {
        a_count = 8 * Depth / Columns,
        b_count = Depth,
        a_run = a_count,
        b_run = b_count,
        a_words = a_count * bits_of(Kind) / 32,
        b_words = b_count * bits_of(Kind) / 32,
    };
    typedef vector<sum_of<Kind>, 8> sums;
    static HW_DEVICE position of_a(unsigned lane, int i) {
        unsigned start = lane % Columns / 4 * a_count;
        return {lane / Columns * 8 + start / Depth * 4 + lane % 4, start % Depth + i};
    }
    static HW_DEVICE position of_b(unsigned lane, int i) { return {lane % Columns, (unsigned)i}; }

    static HW_DEVICE sums by_shuffles(vector<unsigned, 8> a, vector<unsigned, 8> b, sums c) {
#pragma unroll
        for (int n = 0; n < 8 * b_words; n++) {
            int row = n / b_words, slot = row / 4 * b_words + n % b_words;
            c[row] = dot<Kind, Kind>(
                shuffle<unsigned>(a[slot % a_words], slot / a_words * 4 + row % 4, Columns),
                b[n % b_words], c[row]);
        }
        return c;
    }

#if HW_MATRIX_CORES == 9
    static __device__ __attribute__((noinline, cold)) sums alone(vector<unsigned, 8> a,
                                                                 vector<unsigned, 8> b, sums c) {
        return by_shuffles(a, b, c);
    }

    // clang-format off
#define HW_TURN(product, quad)                                                                     \
    case quad: part = __builtin_amdgcn_##product(x, y, part, Columns / 16 + 1, quad % (Columns / 4), 0); break;
#define HW_QUADS(Native, Part, product)                                                            \
    template <class Sums>                                                                          \
    HW_DEVICE Sums operator()(of_kind<Native>, registers<a_words> a, registers<b_words> b, Sums c) const { \
        auto upper = c.lo, lower = c.hi;                                                           \
        _Pragma("unroll") for (int n = 0; n < 2 * b_words * 4 / (int)sizeof(Part); n++) {                \
            int word = n / 2 * sizeof(Part) / 4, slot = n % 2 * b_words + word;                    \
            auto &part = n % 2 ? lower : upper;                                                    \
            Part x = a.template part<Part>(slot % a_words), y = b.template part<Part>(word);       \
            switch (slot / a_words) {                                                              \
                HW_TURN(product, 0) HW_TURN(product, 1) HW_TURN(product, 2) HW_TURN(product, 3)    \
                HW_TURN(product, 4) HW_TURN(product, 5) HW_TURN(product, 6) HW_TURN(product, 7)    \
            }                                                                                      \
        }                                                                                          \
        return __builtin_shufflevector(upper, lower, 0, 1, 2, 3, 4, 5, 6, 7);                      \
    }
    HW_QUADS(f16, square::halves, mfma_f32_4x4x4f16)
    HW_QUADS(bf16, square::shorts, mfma_f32_4x4x4bf16_1k)
    HW_QUADS(tf32, float, mfma_f32_4x4x1f32)
    HW_QUADS(s8, int, mfma_i32_4x4x4i8)
#undef HW_QUADS
#undef HW_TURN
    // clang-format on
#endif

    static HW_DEVICE sums multiply(registers<a_words> a, registers<b_words> b, sums c) {
        typedef vector<unsigned, 8> whole;
#if HW_MATRIX_CORES == 9
        auto upper = c.lo, lower = c.hi;
        if (may_use_cores()) {
            c = natively<Kind, Kind>::run(in_quads(), a, b, c);
            upper = c.lo, lower = c.hi;
        } else {
            c = alone(hw_port::bits<whole>(a), hw_port::bits<whole>(b), c);
            upper = c.lo, lower = c.hi;
            // Joined as one vector, the two ways would cost the first some copies.
            asm volatile("" : "+v"(upper), "+v"(lower));
        }
        return __builtin_shufflevector(upper, lower, 0, 1, 2, 3, 4, 5, 6, 7);
#else
        return by_shuffles(hw_port::bits<whole>(a), hw_port::bits<whole>(b), c);
#endif
    }
};

// For WMMA. A shape that is not square takes two squares, with a second set of A or of B.
template <kind Kind, int Columns> struct in_squares : sums_in_columns<Columns> {
    enum {
        run = HW_MATRIX_CORES == 11 ? 16 : 8,
        a_run = run,
        b_run = run,
        words = run * bits_of(Kind) / 32,
        a_count = Columns == 8 ? 2 * run : run,
        b_count = Columns == 32 ? 2 * run : run,
        a_words = a_count / run * words,
        b_words = b_count / run * words,
    };
    typedef vector<sum_of<Kind>, 8> sums;
    static HW_DEVICE unsigned k_of(unsigned lane, int i) { return lane / 16 * run % 16 + i % run; }
    static HW_DEVICE position of_a(unsigned lane, int i) {
        unsigned part = square::part_with(lane % 16);
        unsigned group = Columns == 8 ? 2 * part + i / run : Columns == 16 ? part : 0;
        return {8 * group + square::register_with(lane % 16), k_of(lane, i)};
    }
    static HW_DEVICE position of_b(unsigned lane, int i) {
        return {lane % 16 % Columns + i / run * 16, k_of(lane, i)};
    }
    static HW_DEVICE sums one(registers<a_words> a, registers<b_words> b, sums c, int set) {
        return natively<Kind, Kind>::run(
            square(), a.template part<registers<words>>(set * words % a_words),
            b.template part<registers<words>>(set * words % b_words), c);
    }
    static HW_DEVICE sums multiply(registers<a_words> a, registers<b_words> b, sums c) {
        sums first = one(a, b, c, 0), second = Columns == 16 ? first : one(a, b, c, 1);
        return hw_lane_id() & (Columns == 8 ? 8 : 16) ? second : first;
    }
};

// The shapes of 8 x 8, which are those of doubles and of integers smaller than a byte, have the
// layout of PTX's mma.
struct in_pairs {
    enum {
        a_count = 1,
        b_count = 1,
        a_run = 1,
        b_run = 1,
        a_words = 2,
        b_words = 2,
        sum_count = 2
    };
    typedef vector<double, 2> sums;
    static HW_DEVICE position of_a(unsigned lane, int) { return {lane / 4, lane % 4}; }
    static HW_DEVICE position of_b(unsigned lane, int) { return {lane / 4, lane % 4}; }
    static HW_DEVICE position of_sum(unsigned lane, int i) { return {lane / 4, lane % 4 * 2 + i}; }
    static HW_DEVICE sums multiply(registers<2> a, registers<2> b, sums c) {
        return product_of_doubles(hw_port::bits<double>(a), hw_port::bits<double>(b), c);
    }
};

// NVIDIA's layout, for a program that looks at single elements.
template <kind Kind, int Rows, int Columns, int Depth> struct in_tiles {
    typedef tiles<Rows, Columns, Depth> shape;
    enum {
        each = 32 / bits_of(Kind),
        a_run = each,
        b_run = each,
        a_count = Kind == f16 ? 16 : Rows * Depth / 32,
        b_count = Kind == f16 ? 16 : Columns * Depth / 32,
        a_words = a_count / each,
        b_words = b_count / each,
        sum_count = 8,
    };
    typedef vector<sum_of<Kind>, 8> sums;
    template <bool IsB> static HW_DEVICE position of_factor(unsigned lane, int i) {
        typedef typename shape::template factor_of<IsB, Kind> factor;
        int word = i / each % factor::count, height = factor::height, steps = factor::steps;
        return {(word / (height * steps) * height + word % height) * 8 + lane / 4,
                (word / height % steps * 4 + lane % 4) * each + i % each};
    }
    static HW_DEVICE position of_a(unsigned lane, int i) { return of_factor<false>(lane, i); }
    static HW_DEVICE position of_b(unsigned lane, int i) { return of_factor<true>(lane, i); }
    static HW_DEVICE position of_sum(unsigned, int i) {
        unsigned place = shape::place_of_sum(i, true, Columns);
        return {place / Columns, place % Columns};
    }
    static HW_DEVICE sums multiply(registers<a_words> a, registers<b_words> b, sums c) {
        return hw_port::bits<sums>(
            shape::template multiply<sum_of<Kind>, Kind, sum_of<Kind>>(a, b, c));
    }
};

#ifdef HW_SUPPORT_FRAGMENT_ORDER_H
template <class Element, int Rows, int Columns, int Depth>
using large_layout = in_tiles<kind_of<Element>(), Rows, Columns, Depth>;
#else
template <class Element, int, int Columns, int Depth>
using large_layout = typename std::conditional<(HW_MATRIX_CORES > 9 && sizeof(Element) < 4),
                                               in_squares<kind_of<Element>(), Columns>,
                                               in_quads<kind_of<Element>(), Columns, Depth>>::type;
#endif

template <class Element, int Rows, int Columns, int Depth>
using layout_for = typename std::conditional<Rows == 8 && Columns == 8, in_pairs,
                                             large_layout<Element, Rows, Columns, Depth>>::type;

template <class Sum, class Element> HW_DEVICE Sum as_sum(Element a) {
    return a;
}
template <class Sum> HW_DEVICE Sum as_sum(__half a) {
    return __half2float(a);
}
template <class Element, class Sum> HW_DEVICE void set_sum(Element &to, Sum sum) {
    to = sum;
}
HW_DEVICE void set_sum(__half &to, float sum) {
    to = __float2half(sum);
}

} // namespace matrix
} // namespace hw_port

namespace hw_nvcuda {
namespace wmma {

template <class Use, int Rows, int Columns, int Depth, class Element, class Layout = void>
struct fragment {
    typedef typename std::conditional<std::is_same<Element, precision::tf32>::value, float,
                                      Element>::type element_type;
    typedef element_type storage_element_type;
    typedef hw_port::matrix::layout_for<element_type, Rows, Columns, Depth> hw_layout;
    static constexpr bool hw_is_a = std::is_same<Use, matrix_a>::value,
                          hw_is_b = std::is_same<Use, matrix_b>::value;
    enum {
        num_elements = hw_is_a   ? (int)hw_layout::a_count
                       : hw_is_b ? (int)hw_layout::b_count
                                 : (int)hw_layout::sum_count,
        num_storage_elements = num_elements
    };
    element_type x[num_elements];

    // Where element `i` of this lane is in memory.
    static HW_DEVICE unsigned hw_offset(int i, unsigned stride, bool by_rows) {
        unsigned lane = hw_lane_id();
        hw_port::matrix::position at = hw_is_a   ? hw_layout::of_a(lane, i)
                                       : hw_is_b ? hw_layout::of_b(lane, i)
                                                 : hw_layout::of_sum(lane, i);
        return by_rows != hw_is_b ? at.line * stride + at.k : at.k * stride + at.line;
    }
};

#define HW_FRAGMENT fragment<Use, Rows, Columns, Depth, Element, Layout>
#define HW_ANY_FRAGMENT                                                                            \
    template <class Use, int Rows, int Columns, int Depth, class Element, class Layout>

HW_ANY_FRAGMENT
HW_DEVICE void fill_fragment(HW_FRAGMENT &to, typename HW_FRAGMENT::element_type value) {
    for (auto &element : to.x)
        element = value;
}

// Where k runs along memory, a lane reads runs of it. CUDA asks for lines that start at multiples
// of 16 bytes.
HW_ANY_FRAGMENT
HW_DEVICE void load_matrix_sync(HW_FRAGMENT &to, const typename HW_FRAGMENT::element_type *from,
                                unsigned stride,
                                layout_t layout = std::is_same<Layout, col_major>::value
                                                      ? mem_col_major
                                                      : mem_row_major) {
    typedef HW_FRAGMENT given;
    constexpr int run =
        given::hw_is_a && std::is_same<Layout, row_major>::value   ? (int)given::hw_layout::a_run
        : given::hw_is_b && std::is_same<Layout, col_major>::value ? (int)given::hw_layout::b_run
                                                                   : 1;
    constexpr size_t bytes = run * sizeof *from;
    hw_syncwarp();
#pragma unroll
    for (int i = 0; i < to.num_elements; i += run)
        __builtin_memcpy(
            (void *)&to.x[i],
            __builtin_assume_aligned(from + to.hw_offset(i, stride, layout == mem_row_major),
                                     bytes < 16 ? bytes : 16),
            bytes);
    hw_syncwarp();
}

HW_ANY_FRAGMENT
HW_DEVICE void store_matrix_sync(typename HW_FRAGMENT::element_type *to, const HW_FRAGMENT &from,
                                 unsigned stride, layout_t layout) {
    hw_syncwarp();
#pragma unroll
    for (int i = 0; i < from.num_elements; i++)
        to[from.hw_offset(i, stride, layout == mem_row_major)] = from.x[i];
    hw_syncwarp();
}
#undef HW_FRAGMENT
#undef HW_ANY_FRAGMENT

// A factor of integers smaller than a byte: one word of a row of A, or of a column of B.
template <hw_port::matrix::kind Kind, class Element, class Word> struct hw_packed {
    typedef Element element_type;
    typedef Word storage_element_type;
    enum { num_elements = 32 / hw_port::matrix::bits_of(Kind), num_storage_elements = 1 };
    Word x[1];

    template <hw_port::matrix::kind As = Kind, class Sums>
    HW_DEVICE void hw_multiply(const hw_packed &b, const Sums &c, Sums &d, bool saturate) const {
        typedef hw_port::ptx::vec<unsigned, 1> word;
        d = hw_port::bits<Sums>(hw_port::matrix::mma<8, int, As, As, int>(
            hw_port::bits<word>(x), hw_port::bits<word>(b.x), c, saturate));
    }
};
#define HW_PACKED(name, Depth, Word)                                                               \
    template <class Use, class Layout>                                                             \
    struct fragment<Use, 8, 8, Depth, experimental::precision::name, Layout>                       \
        : hw_packed<hw_port::matrix::name, experimental::precision::name, Word> {};
HW_PACKED(u4, 32, unsigned)
HW_PACKED(s4, 32, int)
HW_PACKED(b1, 128, unsigned)
#undef HW_PACKED

template <hw_port::matrix::kind Kind, class Element, class Word>
HW_DEVICE void fill_fragment(hw_packed<Kind, Element, Word> &to, unsigned value) {
    constexpr unsigned ones = (1 << hw_port::matrix::bits_of(Kind)) - 1;
    to.x[0] = (value & ones) * (~0u / ones);
}

template <hw_port::matrix::kind Kind, class Element, class Word>
HW_DEVICE void load_matrix_sync(hw_packed<Kind, Element, Word> &to, const void *from,
                                unsigned stride) {
    unsigned lane = hw_lane_id();
    hw_syncwarp();
    __builtin_memcpy(to.x, (const Word *)from + lane / 4 * (stride / to.num_elements) + lane % 4,
                     4);
    hw_syncwarp();
}

template <class Left, class Right>
HW_DEVICE void mma_sync(fragment<accumulator, 8, 8, 32, int> &d, const Left &a, const Right &b,
                        const fragment<accumulator, 8, 8, 32, int> &c, bool saturate = false) {
    a.hw_multiply(b, c, d, saturate);
}

template <class Left, class Right, class Sums>
HW_DEVICE void bmma_sync(Sums &d, const Left &a, const Right &b, const Sums &c,
                         experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
                         experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
    if (operation == experimental::bmmaBitOpXOR)
        a.template hw_multiply<hw_port::matrix::b1_xor>(b, c, d, false);
    else
        a.hw_multiply(b, c, d, false);
}

// Rounds to 10 bits of fraction, with ties away from zero.
HW_DEVICE float __float_to_tf32(float a) {
    return hw_port::finite(a)
               ? hw_port::bits<float>((hw_port::bits<unsigned>(a) + 0x1000) & ~0x1fffu)
               : a;
}

template <int Rows, int Columns, int Depth, class Result, class Left, class Right, class Addend>
HW_DEVICE void mma_sync(fragment<accumulator, Rows, Columns, Depth, Result> &d, const Left &a,
                        const Right &b, const Addend &c, bool saturate = false) {
    using namespace hw_port::matrix;
    typedef typename Left::hw_layout layout;
    typename layout::sums sums;
    typedef typename std::remove_reference<decltype(+sums[0])>::type Sum;
    saturate &= std::is_integral<Sum>::value;
#pragma unroll
    for (int i = 0; i < d.num_elements; i++)
        sums[i] = saturate ? 0 : as_sum<Sum>(c.x[i]);
    sums = layout::multiply(hw_port::bits<registers<layout::a_words>>(a.x),
                            hw_port::bits<registers<layout::b_words>>(b.x), sums);
#pragma unroll
    for (int i = 0; i < d.num_elements; i++) {
        long long exact = (long long)sums[i] + (long long)as_sum<Sum>(c.x[i]);
        set_sum(d.x[i], saturate ? (Sum)hw_port::lesser(hw_port::greater(exact, -0x80000000ll),
                                                        0x7fffffffll)
                                 : (Sum)sums[i]);
    }
}

} // namespace wmma
} // namespace hw_nvcuda
#endif
#endif
