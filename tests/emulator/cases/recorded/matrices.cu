// wmma, mma.sync, ldmatrix and cp.async, on small whole numbers so that every sum is exact.
#include "table.cuh"
#include <cuda_bf16.h>
#include <cuda_pipeline.h>
#include <mma.h>
using namespace nvcuda;
#define U(...) ROW(INTEGERS, u32, __VA_ARGS__)
__device__ u32 halves(u32 x) { return bits<u32>(__floats2half2_rn(x % 7 - 3.0f, x / 7 % 5)); }
__device__ u32 bfloats(u32 x) { return bits<u32>(__floats2bfloat162_rn(x % 7 - 3.0f, x / 7 % 5)); }
__device__ u32 floats(u32 x) { return bits<u32>(x % 9 - 4.0f); }
__device__ u32 same(u32 x) { return x; }
#define MMA(name, text, T, t, pack) \
    __device__ u64 name(u32 a, u32 b, u32 c) { \
        T d[4] = {T(c % 3), 1, 2, T(c % 5)}; \
        asm(text " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+" t(d[0]), "+" t(d[1]), "+" t(d[2]), "+" t(d[3]) \
            : "r"(pack(a)), "r"(pack(a / 3)), "r"(pack(a + c)), "r"(pack(a ^ 9)), "r"(pack(b)), "r"(pack(b + a))); \
        return (i64)d[0] + 1000 * ((i64)d[1] + 1000 * ((i64)d[2] + 1000 * (i64)d[3])); \
    } \
    U(name(a, b, c))
MMA(mma_f16, "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32", float, "f", halves)
MMA(mma_bf16, "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32", float, "f", bfloats)
MMA(mma_tf32, "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32", float, "f", floats)
MMA(mma_s8, "mma.sync.aligned.m16n8k32.row.col.s32.s8.u8.s32", int, "r", same)
__device__ u64 mma_into_halves(u32 a, u32 b, u32 c) {
    u32 d[2] = {halves(c), halves(a)};
    asm("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, {%0,%1};" : "+r"(d[0]), "+r"(d[1]) : "r"(halves(a)), "r"(halves(c)), "r"(halves(b)));
    return d[0] | (u64)d[1] << 32;
}
U(mma_into_halves(a, b, c))
#define LDMATRIX(name, text) \
    __device__ u64 name(u32 a) { \
        __shared__ __align__(16) u32 rows[128][4]; \
        for (int k = 0; k < 4; k++) rows[threadIdx.x][k] = a * (2 * k + 1) + threadIdx.x; \
        __syncthreads(); \
        u32 d[4], at = __cvta_generic_to_shared(rows[threadIdx.x ^ 5]); \
        asm volatile(text " {%0,%1,%2,%3}, [%4];" : "=r"(d[0]), "=r"(d[1]), "=r"(d[2]), "=r"(d[3]) : "r"(at) : "memory"); \
        return d[0] + 3 * d[1] + ((u64)(d[2] + 3 * d[3]) << 32); \
    } \
    U(name(a))
LDMATRIX(ldmatrix, "ldmatrix.sync.aligned.m8n8.x4.shared.b16") LDMATRIX(ldmatrix_transposed, "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16")
template <typename In, typename Out, int M, int N, typename ALayout> __device__ u64 product(u32 a, u32 b) {
    __shared__ __align__(32) char memory[2][512 * sizeof(In)], sums[256 * sizeof(Out)];
    In *x = (In *)memory[0], *y = (In *)memory[1];
    Out *z = (Out *)sums;
    for (int k = threadIdx.x; k < 512; k += 128) x[k] = In(int((a + k / 128) % 5) - 2), y[k] = In(int((b + k) % 3));
    __syncthreads();
    if (threadIdx.x < 32) {
        wmma::fragment<wmma::matrix_a, M, N, 16, In, ALayout> fa;
        wmma::fragment<wmma::matrix_b, M, N, 16, In, wmma::col_major> fb;
        wmma::fragment<wmma::accumulator, M, N, 16, Out> fc;
        wmma::fill_fragment(fc, Out(1));
        wmma::load_matrix_sync(fa, x, 16);
        wmma::load_matrix_sync(fb, y, 16);
        wmma::mma_sync(fc, fa, fb, fc);
        wmma::store_matrix_sync(z, fc, N, wmma::mem_row_major);
    }
    __syncthreads();
    return (i64)(float)z[threadIdx.x] * 1000 + (i64)(float)z[threadIdx.x + 128];
}
U(product<__half, float, 16, 16, wmma::row_major>(a, b)) U(product<__half, __half, 16, 16, wmma::col_major>(a, b))
U(product<__half, float, 32, 8, wmma::row_major>(a, b)) U(product<__nv_bfloat16, float, 8, 32, wmma::row_major>(a, b))
U(product<signed char, int, 16, 16, wmma::row_major>(a, b))
__device__ u64 copied(const u64 *from) {
    __shared__ u64 box[128];
    __pipeline_memcpy_async(box + threadIdx.x, from, 8);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    return box[127 - threadIdx.x];
}
U(copied(in + i))
