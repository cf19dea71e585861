// PTX's matrix instructions, whose registers have NVIDIA's layouts. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_MMA_H
#define HW_SUPPORT_MMA_H
#include "matrix_cores.h"
#include "ptx.h"
#ifdef __HIP__

namespace hw_port {
namespace matrix {

// Lanes 8m to 8m + 7 give the addresses of the rows of matrix m. With the lanes in groups of four,
// a lane has two neighbours of row `group`, or of that column if the matrix is transposed.
HW_DEVICE unsigned short *element_at(unsigned rows, int m, int i, bool transposed) {
    unsigned lane = hw_lane_id(), along = lane % 4 * 2 + i, across = lane / 4;
    unsigned row = shuffle(rows, 8 * m + (transposed ? along : across), 32);
    return (unsigned short *)hw_cvta_shared_to_generic(row + 2 * (transposed ? across : along));
}

HW_DEVICE unsigned read_half(const void *from) {
    typedef unsigned short __attribute__((may_alias)) half_word;
    return *(const half_word *)from;
}

template <int Count> HW_DEVICE ptx::vec<unsigned, Count> load(char *row, bool transposed) {
    typedef unsigned __attribute__((may_alias)) word;
    ptx::vec<unsigned, Count> result;
    unsigned rows = hw_cvta_generic_to_shared(row);
    hw_syncwarp();
    // Each lane of a group fetches the address of its row in one matrix, and shares it.
    unsigned lane = hw_lane_id(), fetched = shuffle(rows, lane % 4 * 8 + lane / 4, 32);
#pragma unroll
    for (int m = 0; m < Count; m++)
        result.at[m] =
            transposed
                ? read_half(element_at(rows, m, 0, true)) | read_half(element_at(rows, m, 1, true))
                                                                << 16
                : *(const word *)hw_cvta_shared_to_generic(shuffle(fetched, m, 4) + lane % 4 * 4);
    hw_syncwarp();
    return result;
}

template <int Count>
HW_DEVICE void store(char *row, ptx::vec<unsigned, Count> values, bool transposed) {
    unsigned rows = hw_cvta_generic_to_shared(row);
    hw_syncwarp();
#pragma unroll
    for (int i = 0; i < 2 * Count; i++) {
        unsigned short value = values.at[i / 2] >> i % 2 * 16;
        __builtin_memcpy(element_at(rows, i / 2, i % 2, transposed), &value, 2);
    }
    hw_syncwarp();
}

// movmatrix
HW_DEVICE unsigned transposed(unsigned pair) {
    unsigned lane = hw_lane_id(), from = lane % 4 * 8 + lane / 8, shift = lane / 4 % 2 * 16;
    return (shuffle(pair, from, 32) >> shift & 0xffff) | shuffle(pair, from + 4, 32) >> shift << 16;
}

// The shapes of mma with 8 columns. With the lanes in groups of four, a lane holds parts of row
// `group` of A, with 16 rows also of row `group + 8`, and of column `group` of B. Each register of
// B is one step along k. It has two neighbouring sums of each of its rows.
template <kind Left, kind Right, int Halves, int Steps> struct product {
    typedef vector<sum_of<Left>, 2 * Halves> sums;
    typedef vector<unsigned, 4> factor;

    static HW_DEVICE sums by_shuffles(factor a, factor b) {
        sums result = {};
        unsigned lane = hw_lane_id();
#pragma nounroll
        for (unsigned peer = 0; peer < 4; peer++) {
#pragma unroll
            for (int n = 0; n < 2 * Halves * Steps; n++) {
                int step = n / (2 * Halves), i = n % (2 * Halves);
                result[i] = dot<Left, Right>(
                    shuffle<unsigned>(a[Halves * step + i / 2], peer, 4),
                    shuffle<unsigned>(b[step], (lane % 4 * 2 + i % 2) * 4 + peer, 32), result[i]);
            }
        }
        return result;
    }

    static __device__ __attribute__((noinline, cold)) sums alone(factor a, factor b) {
        return by_shuffles(a, b);
    }

    // What a lane gives to a square: the registers of one, two or all four lanes of a group.
    enum { peers = HW_MATRIX_CORES == 9 ? 1 : HW_MATRIX_CORES == 11 ? 4 : 2 };
    static HW_DEVICE registers<peers * Steps> gather(factor from, int first, int stride,
                                                     unsigned group) {
        registers<peers * Steps> all;
        unsigned peer = wave_lane() / 16 * peers % 4;
#pragma unroll
        for (int i = 0; i < peers * Steps; i++)
            all.at[i] = read_wave_lane<unsigned>(from[first + i % Steps * stride],
                                                 4 * group + peer + i / Steps);
        return all;
    }

    // Each square is the transposed product with 8 rows of A. On a wavefront of 64 lanes it has
    // those of both warps, and the columns of both, and a lane keeps the sums of its row's warp.
    static HW_DEVICE sums on_cores(factor a, factor b, std::true_type) {
        constexpr bool is_wide = HW_MATRIX_CORES == 9;
        unsigned lane = wave_lane(), i = lane % 16;
        unsigned part = square::part_with(i), place = square::register_with(i);
        auto columns =
            gather(b, 0, 1, is_wide ? place / 2 * 8 + 2 * part + place % 2 : 4 * part + place % 4);
        unsigned holder = is_wide ? lane % 4 * 16 + lane / 4 : lane % 4 * 8 + lane / 4;
        sums result;
#pragma unroll
        for (int half = 0; half < Halves; half++) {
            auto all = natively<Right, Left>::run(square(), columns,
                                                  gather(a, half, Halves, is_wide ? i : i % 8),
                                                  vector<sum_of<Left>, square::results>());
            // Choosing by a mask keeps the compiler from indexing the registers at run time.
            auto words = hw_port::bits<registers<4>>(all);
            unsigned first = -(unsigned)(i < 8);
#pragma unroll
            for (int n = 0; n < 2; n++)
                result[2 * half + n] = hw_port::bits<sum_of<Left>>(
                    read_wave_lane((words.at[n] & first) | (words.at[2 + n] & ~first), holder));
        }
        return result;
    }
    static HW_DEVICE sums on_cores(factor a, factor b, std::false_type) {
        return by_shuffles(a, b);
    }

    static HW_DEVICE sums of(factor a, factor b) {
        return !has_cores_for(Left) || may_use_cores()
                   ? on_cores(a, b, std::integral_constant<bool, has_cores_for(Left)>())
                   : alone(a, b);
    }
};

HW_DEVICE float plus(float sum, float addend, bool) {
    return sum + addend;
}
HW_DEVICE float plus(float sum, __half addend, bool) {
    return sum + __half2float(addend);
}
HW_DEVICE int plus(int sum, int addend, bool saturates) {
    return saturates ? ptx::saturate<int>((long long)sum + addend) : (int)((unsigned)sum + addend);
}
template <class Sum> HW_DEVICE void round_to(Sum &to, Sum sum) {
    to = sum;
}
HW_DEVICE void round_to(__half &to, float sum) {
    to = __float2half(sum);
}

// `Rows` is 8 or 16.
template <int Rows, class Result, kind Left, kind Right, class Addend, int Count, int Steps,
          class C>
HW_DEVICE ptx::vec<Result, Rows / 4> mma(ptx::vec<unsigned, Count> a, ptx::vec<unsigned, Steps> b,
                                         C c, bool saturates = false) {
    static_assert(Count == Rows / 8 * Steps, "the operands do not suit the shape");
    typedef product<Left, Right, Rows / 8, Steps> shape;
    auto sums = shape::of(hw_port::bits<typename shape::factor>(a),
                          hw_port::bits<typename shape::factor>(b));
    auto addends = hw_port::bits<ptx::vec<Addend, Rows / 4>>(c);
    ptx::vec<Result, Rows / 4> result;
#pragma unroll
    for (int i = 0; i < Rows / 4; i++)
        round_to(result.at[i], plus(sums[i], addends.at[i], saturates));
    return result;
}

HW_DEVICE ptx::vec<double, 2> mma_of_doubles(double a, double b, ptx::vec<double, 2> c) {
    return hw_port::bits<ptx::vec<double, 2>>(
        product_of_doubles(a, b, hw_port::bits<vector<double, 2>>(c)));
}

// Volta's m8n8k4 is four products, each of lanes 4q to 4q + 3 and of those 16 above. A lane holds a
// whole row of A, or else one k of four rows; and the same of B's columns.
HW_DEVICE float volta_element(ptx::vec<unsigned, 2> own, bool is_whole, unsigned line, unsigned k) {
    unsigned from = (hw_lane_id() & 12) + line / 4 * 16 + (is_whole ? line % 4 : k);
    unsigned long long four = shuffle(hw_port::bits<unsigned long long>(own), from, 32);
    return element<f16>(four >> 16 * (is_whole ? k : line % 4), 0);
}
template <class Sum> HW_DEVICE unsigned volta_place(unsigned lane, unsigned i) {
    return sizeof(Sum) == 2 ? 8 * (lane / 16 * 4 + lane % 4) + i
                            : 8 * (lane / 16 * 4 + (lane & 1) + (i & 2)) + (i & 5) + (lane & 2);
}
template <class Sum, class C>
HW_DEVICE ptx::vec<Sum, 8> volta_mma(ptx::vec<unsigned, 2> a, bool by_rows, ptx::vec<unsigned, 2> b,
                                     bool by_columns, C c) {
    auto sums = hw_port::bits<ptx::vec<Sum, 8>>(c);
#pragma unroll
    for (unsigned i = 0; i < 8; i++) {
        unsigned place = volta_place<Sum>(hw_lane_id(), i);
        float sum = 0;
        for (unsigned k = 0; k < 4; k++)
            sum += volta_element(a, by_rows, place / 8, k) *
                   volta_element(b, by_columns, place % 8, k);
        round_to(sums.at[i], plus(sum, sums.at[i], false));
    }
    return sums;
}

} // namespace matrix
} // namespace hw_port
#endif
#endif
