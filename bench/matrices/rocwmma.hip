// wmma.cu with rocWMMA. A wavefront has the tiles of two warps, so it does the same work.
#include <rocwmma/rocwmma.hpp>
using namespace rocwmma;

extern "C" __global__ __launch_bounds__(256) void gemm(const float16_t *a, const float16_t *b,
                                                       float *c, int n, int depth) {
    int row = (blockIdx.y * 4 + threadIdx.x / 64) * 64, column = blockIdx.x * 32;
    fragment<accumulator, 16, 16, 16, float> sums[4][2];
    for (int i = 0; i < 8; i++)
        fill_fragment(sums[i / 2][i % 2], 0.0f);
#pragma unroll 1
    for (int k = 0; k < depth; k += 16) {
        fragment<matrix_a, 16, 16, 16, float16_t, row_major> left[4];
        fragment<matrix_b, 16, 16, 16, float16_t, col_major> right[2];
        for (int i = 0; i < 4; i++)
            load_matrix_sync(left[i], a + (row + 16 * i) * depth + k, depth);
        for (int i = 0; i < 2; i++)
            load_matrix_sync(right[i], b + (column + 16 * i) * depth + k, depth);
#pragma unroll
        for (int i = 0; i < 8; i++)
            mma_sync(sums[i / 2][i % 2], left[i / 2], right[i % 2], sums[i / 2][i % 2]);
    }
    for (int i = 0; i < 8; i++)
        store_matrix_sync(c + (row + i / 2 * 16) * n + column + i % 2 * 16, sums[i / 2][i % 2], n,
                          mem_row_major);
}
