// CUDA's wmma, correct but with no matrix cores: use rocWMMA for speed. Written by hipwright; MIT
// licence.
#ifndef HW_SUPPORT_WMMA_H
#define HW_SUPPORT_WMMA_H
#include "bfloat16.h"
#include "warp.h"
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

// CUDA leaves the layout of a fragment open. Here lane l holds row l % Rows of A, column
// l % Columns of B, and elements l, l + 32, ... of an accumulator in row-major order.
template <class Use, int Rows, int Columns, int Depth, class Element, class Layout = void>
struct fragment {
    typedef typename std::conditional<std::is_same<Element, precision::tf32>::value, float,
                                      Element>::type element_type;
    typedef element_type storage_element_type;
    enum {
        num_elements = std::is_same<Use, accumulator>::value ? Rows * Columns / 32 : Depth,
        num_storage_elements = num_elements
    };
    element_type x[num_elements];

    // Where element `i` of this lane is in memory.
    static HW_DEVICE size_t offset(int i, unsigned stride, bool by_rows) {
        unsigned lane = hw_lane_id(), row = i, column = lane % Columns;
        if (std::is_same<Use, matrix_a>::value)
            row = lane % Rows, column = i;
        else if (std::is_same<Use, accumulator>::value)
            row = (lane + 32 * i) / Columns;
        return by_rows ? (size_t)row * stride + column : (size_t)column * stride + row;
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

HW_ANY_FRAGMENT
HW_DEVICE void load_matrix_sync(HW_FRAGMENT &to, const typename HW_FRAGMENT::element_type *from,
                                unsigned stride,
                                layout_t layout = std::is_same<Layout, col_major>::value
                                                      ? mem_col_major
                                                      : mem_row_major) {
    hw_syncwarp();
    for (int i = 0; i < to.num_elements; i++)
        to.x[i] = from[to.offset(i, stride, layout == mem_row_major)];
    hw_syncwarp();
}

HW_ANY_FRAGMENT
HW_DEVICE void store_matrix_sync(typename HW_FRAGMENT::element_type *to, const HW_FRAGMENT &from,
                                 unsigned stride, layout_t layout) {
    hw_syncwarp();
    for (int i = 0; i < from.num_elements; i++)
        to[from.offset(i, stride, layout == mem_row_major)] = from.x[i];
    hw_syncwarp();
}
#undef HW_FRAGMENT
#undef HW_ANY_FRAGMENT

// Rounds to 10 bits of fraction, with ties away from zero.
HW_DEVICE float __float_to_tf32(float a) {
    return hw::finite(a) ? hw::bits<float>((hw::bits<unsigned>(a) + 0x1000) & ~0x1fffu) : a;
}

// Tensor cores ignore the bits of a float that tf32 lacks.
HW_DEVICE float factor(float a) {
    return hw::bits<float>(hw::bits<unsigned>(a) & ~0x1fffu);
}
template <class Element> HW_DEVICE Element factor(Element a) {
    return a;
}

template <int Rows, int Columns, int Depth, class Result, class Left, class Right, class Addend>
HW_DEVICE void mma_sync(fragment<accumulator, Rows, Columns, Depth, Result> &d, const Left &a,
                        const Right &b, const Addend &c, bool saturate = false) {
    typedef typename std::conditional<
        std::is_integral<Result>::value, long long,
        typename std::conditional<sizeof(Result) == 8, double, float>::type>::type Sum;
    for (int i = 0; i < d.num_elements; i++) {
        unsigned row = (hw_lane_id() + 32 * i) / Columns;
        Sum sum = (Sum)c.x[i];
        for (int k = 0; k < Depth; k++)
            sum += (Sum)factor(hw::shuffle(a.x[k], row, 32)) * (Sum)factor(b.x[k]);
        if (saturate && std::is_integral<Result>::value)
            sum = hw::lesser<Sum>(hw::greater<Sum>(sum, -0x7fffffff - 1), 0x7fffffff);
        d.x[i] = (Result)sum;
    }
}

} // namespace wmma
} // namespace hw_nvcuda
#endif
#endif
