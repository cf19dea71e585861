// PTX's wmma, as tiles of its mma. Written by hipwright; MIT licence.
#ifndef HW_SUPPORT_PTX_WMMA_H
#define HW_SUPPORT_PTX_WMMA_H
#include "mma.h"
#ifdef __HIP__

namespace hw_port {
namespace matrix {

// One factor has tiles of 16 lines, and the other of 8. With 8 rows and 32 columns, the first is B,
// and the sums are transposed. A stride of ~0 is one that was left out.
template <int Rows, int Columns, int Depth> struct tiles {
    enum {
        is_turned = Rows < Columns,
        halves = Rows == 8 && Columns == 8 ? 1 : 2,
        sum_count = Rows * Columns / 32,
        tile_count = sum_count / (2 * halves),
    };

    // A fragment of halves has 8 registers, whatever it needs.
    template <bool IsB, int Bits, bool IsHalf = false> struct factor {
        enum {
            lines = IsB ? Columns : Rows,
            word_bits = Bits > 32 ? Bits : 32,
            steps = Depth * Bits / (4 * word_bits),
            height = IsB == is_turned ? halves : 1,
            count = lines / 8 * steps,
        };
        typedef typename chunk<word_bits / 8>::type word;
        typedef ptx::vec<word, IsHalf ? 8 : count> registers;

        static HW_DEVICE registers load(const char *from, bool by_rows, unsigned stride) {
            typedef typename chunk<(Bits + 7) / 8>::type element;
            constexpr int each = word_bits / Bits;
            bool is_along = by_rows != IsB;
            size_t apart = stride != ~0u ? stride : is_along ? Depth : lines;
            registers all = {};
            hw_syncwarp();
#pragma unroll
            for (int i = 0; i < count; i++) {
                unsigned line = (i / (height * steps) * height + i % height) * 8 + hw_lane_id() / 4;
                unsigned k = (i / height % steps * 4 + hw_lane_id() % 4) * each;
                if (is_along)
                    __builtin_memcpy(
                        &all.at[i],
                        __builtin_assume_aligned(from + (line * apart + k) * Bits / 8, 4),
                        sizeof(word));
                for (int n = 0; !is_along && n < each; n++) {
                    element one;
                    __builtin_memcpy(&one, from + ((k + n) * apart + line) * sizeof one,
                                     sizeof one);
                    all.at[i] |= (word)one << n * Bits;
                }
            }
#pragma unroll
            for (int i = count; IsHalf && i < 8; i++)
                all.at[i] = all.at[i % count];
            hw_syncwarp();
            return all;
        }

        template <class Given>
        static HW_DEVICE ptx::vec<unsigned, height * steps> tile(Given all, int number) {
            ptx::vec<unsigned, height * steps> part;
#pragma unroll
            for (int i = 0; i < height * steps; i++)
                part.at[i] = all.at[(number * height * steps + i) % count];
            return part;
        }
    };

    template <bool IsB, kind Kind> using factor_of = factor<IsB, bits_of(Kind), Kind == f16>;

    static HW_DEVICE size_t place_of_sum(int i, bool by_rows, unsigned stride) {
        unsigned tile = i / (2 * halves), lane = hw_lane_id();
        unsigned x = (Rows == Columns ? 0 : 16 * tile) + i % (2 * halves) / 2 * 8 + lane / 4;
        unsigned y = (Rows == Columns ? 8 * tile : 0) + lane % 4 * 2 + i % 2;
        size_t apart = stride != ~0u ? stride : by_rows ? Columns : Rows;
        return by_rows != is_turned ? x * apart + y : y * apart + x;
    }

    template <class Sum>
    static HW_DEVICE ptx::vec<Sum, sum_count> load(const char *from, bool by_rows,
                                                   unsigned stride) {
        ptx::vec<Sum, sum_count> sums;
        hw_syncwarp();
#pragma unroll
        for (int i = 0; i < sum_count; i++)
            __builtin_memcpy((void *)&sums.at[i],
                             (const Sum *)from + place_of_sum(i, by_rows, stride), sizeof(Sum));
        hw_syncwarp();
        return sums;
    }

    template <class Sum, class Given>
    static HW_DEVICE void store(char *to, Given given, bool by_rows, unsigned stride) {
        auto sums = hw_port::bits<ptx::vec<Sum, sum_count>>(given);
        hw_syncwarp();
#pragma unroll
        for (int i = 0; i < sum_count; i++)
            __builtin_memcpy((void *)((Sum *)to + place_of_sum(i, by_rows, stride)), &sums.at[i],
                             sizeof(Sum));
        hw_syncwarp();
    }

    template <class Result, kind Kind, class Addend, class A, class B, class C>
    static HW_DEVICE ptx::vec<Result, sum_count> multiply(A a, B b, C c, bool saturates = false) {
        typedef factor_of<is_turned, Kind> tall;
        typedef factor_of<!is_turned, Kind> narrow;
        typedef ptx::vec<unsigned, 8> whole;
        whole x = is_turned ? hw_port::bits<whole>(b) : hw_port::bits<whole>(a),
              y = is_turned ? hw_port::bits<whole>(a) : hw_port::bits<whole>(b);
        auto addends = hw_port::bits<ptx::vec<ptx::vec<Addend, 2 * halves>, tile_count>>(c);
        ptx::vec<ptx::vec<Result, 2 * halves>, tile_count> sums;
#pragma unroll
        for (int i = 0; i < tile_count; i++)
            sums.at[i] = mma<8 * halves, Result, Kind, Kind, Addend>(
                tall::tile(x, i), narrow::tile(y, i), addends.at[i], saturates);
        return hw_port::bits<ptx::vec<Result, sum_count>>(sums);
    }
};

} // namespace matrix
} // namespace hw_port
#endif
#endif
