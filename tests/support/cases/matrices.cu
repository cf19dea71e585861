#include <cuda_bf16.h>
#include <mma.h>
#include "probe.h"
using namespace nvcuda;
// Small whole numbers, so that no sum depends on its order.
__device__ float number(u64 seed) { return (int)(mix(seed) % 15) - 7; }
__device__ u32 halves(u64 seed) { return as<u32>(__floats2half2_rn(number(seed), number(~seed))); }
__device__ u32 bfloats(u64 seed) { return as<u32>(__floats2bfloat162_rn(number(seed), number(~seed))); }

template <int M, int N, class In, class Out, class LayoutA, class LayoutB>
__device__ void multiply(Probe &probe, int t, u64 seed, wmma::layout_t layout) {
    __shared__ __align__(32) In a[32 * 32], b[32 * 32];
    __shared__ __align__(32) Out d[BLOCK / 32][32 * 32];
    for (int i = t; i < 32 * 32; i += BLOCK) {
        a[i] = (In)number(seed + i), b[i] = (In)number(seed - i);
        for (auto &matrix : d) matrix[i] = (Out)number(i);
    }
    __syncthreads();
    wmma::fragment<wmma::matrix_a, M, N, 16, In, LayoutA> left;
    wmma::fragment<wmma::matrix_b, M, N, 16, In, LayoutB> right;
    wmma::fragment<wmma::accumulator, M, N, 16, Out> sum, start;
    wmma::load_matrix_sync(left, a, 32);
    wmma::load_matrix_sync(right, b, 32);
    wmma::load_matrix_sync(start, d[t / 32], 32, wmma::mem_row_major);
    wmma::fill_fragment(sum, (Out)(float)(t / 32));
    wmma::mma_sync(sum, left, right, sum);
    for (int i = 0; i < sum.num_elements; i++) sum.x[i] = (Out)((float)sum.x[i] + (float)start.x[i]);
    wmma::store_matrix_sync(d[t / 32], sum, 32, layout);
    __syncthreads();
    u64 all = 0;
    for (int i = 0; i < 32; i++) all = mix(all + (int)(float)d[t / 32][t % 32 * 32 + i]);
    T(all)
    __syncthreads();
}

__global__ void run(Probe probe) {
    INPUTS;
    multiply<16, 16, half, float, wmma::row_major, wmma::col_major>(probe, t, blockIdx.x, wmma::mem_row_major);
    multiply<32, 8, half, half, wmma::col_major, wmma::row_major>(probe, t, blockIdx.x, wmma::mem_col_major);
    float d[4] = {number(r), 1, 2, 3};
    u32 h[2] = {halves(r), halves(a)};
    int n[4] = {(int)r % 99, 1, 2, 3};
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(halves(r + 1)), "r"(halves(r + 2)), "r"(halves(r + 3)), "r"(halves(r + 4)), "r"(halves(r + 5)), "r"(halves(r + 6)));
    T((int)d[0]) T((int)d[1]) T((int)d[2]) T((int)d[3])
    asm("mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(bfloats(r + 1)), "r"(bfloats(r + 2)), "r"(bfloats(r + 3)));
    T((int)d[0]) T((int)d[3])
    asm("mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(as<u32>(number(r + 1))), "r"(as<u32>(number(r + 2))), "r"(as<u32>(number(r + 3))));
    T((int)d[1]) T((int)d[2])
    asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, {%0,%1};"
        : "+r"(h[0]), "+r"(h[1]) : "r"(halves(r + 1)), "r"(halves(r + 2)), "r"(halves(r + 3)));
    T((int)__low2float(as<half2>(h[0]))) T((int)__high2float(as<half2>(h[1])))
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
        : "+r"(n[0]), "+r"(n[1]), "+r"(n[2]), "+r"(n[3]) : "r"(a), "r"(b), "r"(c), "r"(r), "r"(r * 3), "r"(r * 7));
    T(n[0]) T(n[1]) T(n[2]) T(n[3])
}
