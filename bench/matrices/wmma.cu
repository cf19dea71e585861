// Each warp multiplies a 32 x 32 tile of halves, from row-major A and column-major B.
#include <mma.h>
using namespace nvcuda;

extern "C" __global__ __launch_bounds__(256) void gemm(const half *a, const half *b, float *c,
                                                       int n, int depth) {
    int row = (blockIdx.y * 8 + threadIdx.x / 32) * 32, column = blockIdx.x * 32;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2][2];
    for (int i = 0; i < 4; i++)
        wmma::fill_fragment(sums[i / 2][i % 2], 0);
#pragma unroll 1
    for (int k = 0; k < depth; k += 16) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left[2];
        wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right[2];
        for (int i = 0; i < 2; i++) {
            wmma::load_matrix_sync(left[i], a + (row + 16 * i) * depth + k, depth);
            wmma::load_matrix_sync(right[i], b + (column + 16 * i) * depth + k, depth);
        }
#pragma unroll
        for (int i = 0; i < 4; i++)
            wmma::mma_sync(sums[i / 2][i % 2], left[i / 2], right[i % 2], sums[i / 2][i % 2]);
    }
    for (int i = 0; i < 4; i++)
        wmma::store_matrix_sync(c + (row + i / 2 * 16) * n + column + i % 2 * 16,
                                sums[i / 2][i % 2], n, wmma::mem_row_major);
}
