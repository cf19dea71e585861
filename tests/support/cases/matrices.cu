#include <cuda_bf16.h>
#include <mma.h>
#include <type_traits>
#include "probe.h"
using namespace nvcuda;
// Small whole numbers, so that no sum depends on its order.
__device__ float number(u64 seed) { return (int)(mix(seed) % 15) - 7; }
__device__ u32 halves(u64 seed) { return as<u32>(__floats2half2_rn(number(seed), number(~seed))); }
__device__ u32 bfloats(u64 seed) { return as<u32>(__floats2bfloat162_rn(number(seed), number(~seed))); }
__device__ u32 tensor(u64 seed) { return as<u32>(number(seed)) | (number(seed) ? 0x1fff : 0); }
__device__ u32 eights(u64 seed) { return (mix(seed) & 0x84848484) | 0x40404040; }
__device__ u32 word(u64 seed) { return mix(seed); }
template <class In> __device__ float byte(u64 seed) { return (int)(mix(seed) % 256) - (std::is_signed<In>::value ? 128 : 0); }

// In every other block half of the warps stay away, so that each of the rest has a wavefront to itself.
#define TAKES_PART (blockIdx.x % 2 == 0 || t / 32 % 2 == blockIdx.x / 2 % 2)

__device__ char *room(int which, int t) {
    __shared__ __align__(32) char memory[3][BLOCK / 32][2048];
    return memory[which][t / 32];
}

template <int M, int N, int K, class Kind, class In, class Out, class LayoutA, class LayoutB>
__device__ void tile(Probe &probe, int t, u64 seed) {
    In *a = (In *)room(0, t), *b = (In *)room(1, t);
    Out *d = (Out *)room(2, t);
    constexpr bool a_by_rows = std::is_same<LayoutA, wmma::row_major>::value;
    constexpr bool b_by_rows = std::is_same<LayoutB, wmma::row_major>::value;
    constexpr int least = 16 / sizeof(In), a_line = a_by_rows ? K : M, b_line = b_by_rows ? N : K;
    for (int i = t % 32; i < 2048 / sizeof(In); i += 32) {
        a[i] = sizeof(In) == 1 ? (In)byte<In>(seed + i) : (In)number(seed + i);
        b[i] = sizeof(In) == 1 ? (In)byte<In>(seed - i) : (In)number(seed - i);
    }
    for (int i = t % 32; i < M * N; i += 32) d[i] = (Out)number(i);
    __syncthreads();
    if (TAKES_PART) {
        wmma::fragment<wmma::matrix_a, M, N, K, Kind, LayoutA> left;
        wmma::fragment<wmma::matrix_b, M, N, K, Kind, LayoutB> right;
        wmma::fragment<wmma::accumulator, M, N, K, Out> sum, start;
        wmma::load_matrix_sync(left, a, a_line < least ? least : a_line);
        wmma::load_matrix_sync(right, b, b_line < least ? least : b_line);
        wmma::load_matrix_sync(start, d, N, wmma::mem_row_major);
        wmma::fill_fragment(sum, (Out)(float)(t / 32));
        wmma::mma_sync(sum, left, right, sum);
        for (int i = 0; i < sum.num_elements; i++) sum.x[i] = (Out)((float)sum.x[i] + (float)start.x[i]);
        wmma::store_matrix_sync(d, sum, a_by_rows ? N : M, a_by_rows ? wmma::mem_row_major : wmma::mem_col_major);
    }
    __syncthreads();
    u64 all = 0;
    for (int i = t % 32; i < M * N; i += 32) all = mix(all + (int)(float)d[i]);
    T(all)
    __syncthreads();
}

template <int K, class Kind, class Multiply> __device__ void packed_tile(Probe &probe, int t, u64 seed, Multiply multiply) {
    u32 *words = (u32 *)room(0, t);
    int *d = (int *)room(2, t);
    for (int i = t % 32; i < 128; i += 32) words[i] = mix(seed + i), d[i] = i;
    __syncthreads();
    if (TAKES_PART) {
        wmma::fragment<wmma::matrix_a, 8, 8, K, Kind, wmma::row_major> left;
        wmma::fragment<wmma::matrix_b, 8, 8, K, Kind, wmma::col_major> right;
        wmma::fragment<wmma::accumulator, 8, 8, K, int> sum;
        wmma::load_matrix_sync(left, words, 2 * K);
        wmma::load_matrix_sync(right, words + 64, K);
        wmma::load_matrix_sync(sum, d, 8, wmma::mem_col_major);
        multiply(sum, left, right);
        wmma::fill_fragment(right, 13);
        multiply(sum, left, right);
        wmma::store_matrix_sync(d, sum, 8, wmma::mem_row_major);
    }
    __syncthreads();
    T(mix(d[t % 32]) + d[t % 32 + 32])
    __syncthreads();
}

#define NEXT } T(sum_up(f, h, n)) if (TAKES_PART) {
__device__ u64 sum_up(const float *f, const u32 *h, const int *n) {
    u64 all = 0;
    for (int i = 0; i < 8; i++) {
        half2 pair = as<half2>(h[i / 2]);
        all = mix(mix(mix(all + (int)f[i]) + n[i / 2]) + (int)(i % 2 ? __high2float(pair) : __low2float(pair)));
    }
    return all;
}

__global__ void run(Probe probe) {
    INPUTS;
    namespace small = wmma::experimental;
    auto nibbles = [](auto &d, auto &a, auto &b) { wmma::mma_sync(d, a, b, d); };
    packed_tile<32, small::precision::s4>(probe, t, warp_r, nibbles);
    packed_tile<32, small::precision::u4>(probe, t, warp_r, nibbles);
    packed_tile<128, small::precision::b1>(probe, t, warp_r, [](auto &d, auto &a, auto &b) { wmma::bmma_sync(d, a, b, d); });
    packed_tile<128, small::precision::b1>(probe, t, warp_r, [](auto &d, auto &a, auto &b) { wmma::bmma_sync(d, a, b, d, small::bmmaBitOpAND); });
    tile<16, 16, 16, half, half, float, wmma::row_major, wmma::row_major>(probe, t, warp_r);
    tile<16, 16, 16, half, half, half, wmma::col_major, wmma::col_major>(probe, t, warp_r);
    tile<16, 16, 16, __nv_bfloat16, __nv_bfloat16, float, wmma::row_major, wmma::col_major>(probe, t, warp_r);
    tile<16, 16, 16, signed char, signed char, int, wmma::col_major, wmma::row_major>(probe, t, warp_r);
    tile<16, 16, 16, unsigned char, unsigned char, int, wmma::row_major, wmma::row_major>(probe, t, warp_r);
    tile<32, 8, 16, half, half, float, wmma::row_major, wmma::col_major>(probe, t, warp_r);
    tile<32, 8, 16, half, half, half, wmma::col_major, wmma::row_major>(probe, t, warp_r);
    tile<32, 8, 16, __nv_bfloat16, __nv_bfloat16, float, wmma::row_major, wmma::row_major>(probe, t, warp_r);
    tile<32, 8, 16, signed char, signed char, int, wmma::col_major, wmma::col_major>(probe, t, warp_r);
    tile<32, 8, 16, unsigned char, unsigned char, int, wmma::row_major, wmma::col_major>(probe, t, warp_r);
    tile<8, 32, 16, half, half, float, wmma::col_major, wmma::row_major>(probe, t, warp_r);
    tile<8, 32, 16, half, half, half, wmma::row_major, wmma::row_major>(probe, t, warp_r);
    tile<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float, wmma::col_major, wmma::col_major>(probe, t, warp_r);
    tile<8, 32, 16, signed char, signed char, int, wmma::row_major, wmma::col_major>(probe, t, warp_r);
    tile<8, 32, 16, unsigned char, unsigned char, int, wmma::col_major, wmma::row_major>(probe, t, warp_r);
    tile<16, 16, 8, wmma::precision::tf32, float, float, wmma::row_major, wmma::col_major>(probe, t, warp_r);
    tile<16, 16, 8, wmma::precision::tf32, float, float, wmma::col_major, wmma::row_major>(probe, t, warp_r);
    tile<8, 8, 4, double, double, double, wmma::row_major, wmma::col_major>(probe, t, warp_r);
    float f[8] = {number(r), 1, 2, 3, 4, 5, 6, 7};
    u32 h[4] = {halves(r), halves(a), halves(b), halves(c)};
    int n[4] = {(int)r % 99, 1, 2, 3};
    double d[2] = {number(a), 1};
    u32 *rows = (u32 *)room(0, t), row = __cvta_generic_to_shared(rows + 4 * (lane * 7 % 32));
    for (int i = lane; i < 128; i += 32) rows[i] = mix(r + i);
    __syncthreads();
    if (TAKES_PART) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]) : "r"(halves(r + 0)), "r"(halves(r + 1)), "r"(halves(r + 2)), "r"(halves(r + 3)), "r"(halves(r + 4)), "r"(halves(r + 5))); NEXT
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]) : "r"(halves(r + 9)), "r"(halves(r + 10)), "r"(halves(r + 11))); NEXT
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};" : "+r"(h[0]), "+r"(h[1]) : "r"(halves(r + 18)), "r"(halves(r + 19)), "r"(halves(r + 20)), "r"(halves(r + 21)), "r"(halves(r + 22)), "r"(halves(r + 23))); NEXT
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]) : "r"(bfloats(r + 27)), "r"(bfloats(r + 28)), "r"(bfloats(r + 29)), "r"(bfloats(r + 30)), "r"(bfloats(r + 31)), "r"(bfloats(r + 32))); NEXT
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]) : "r"(tensor(r + 36)), "r"(tensor(r + 37)), "r"(tensor(r + 38)), "r"(tensor(r + 39)), "r"(tensor(r + 40)), "r"(tensor(r + 41))); NEXT
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]) : "r"(tensor(r + 45)), "r"(tensor(r + 46)), "r"(tensor(r + 47))); NEXT
    asm volatile("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e5m2.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]) : "r"(eights(r + 54)), "r"(eights(r + 55)), "r"(eights(r + 56)), "r"(eights(r + 57)), "r"(eights(r + 58)), "r"(eights(r + 59))); NEXT
    asm volatile("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]) : "r"(eights(r + 63)), "r"(eights(r + 64)), "r"(eights(r + 65)), "r"(eights(r + 66)), "r"(eights(r + 67)), "r"(eights(r + 68))); NEXT
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.u8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};" : "+r"(n[0]), "+r"(n[1]) : "r"(word(r + 72)), "r"(word(r + 73))); NEXT
    asm volatile("mma.sync.aligned.m16n8k16.row.col.s32.s8.u8.s32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" : "+r"(n[0]), "+r"(n[1]), "+r"(n[2]), "+r"(n[3]) : "r"(word(r + 81)), "r"(word(r + 82)), "r"(word(r + 83))); NEXT
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+r"(n[0]), "+r"(n[1]), "+r"(n[2]), "+r"(n[3]) : "r"(word(r + 90)), "r"(word(r + 91)), "r"(word(r + 92)), "r"(word(r + 93)), "r"(word(r + 94)), "r"(word(r + 95))); NEXT
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.u8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+r"(n[0]), "+r"(n[1]), "+r"(n[2]), "+r"(n[3]) : "r"(word(r + 99)), "r"(word(r + 100)), "r"(word(r + 101)), "r"(word(r + 102)), "r"(word(r + 103)), "r"(word(r + 104))); NEXT
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+r"(n[0]), "+r"(n[1]), "+r"(n[2]), "+r"(n[3]) : "r"(word(r + 108)), "r"(word(r + 109)), "r"(word(r + 110)), "r"(word(r + 111)), "r"(word(r + 112)), "r"(word(r + 113))); NEXT
    asm volatile("mma.sync.aligned.m8n8k32.row.col.s32.s4.u4.s32 {%0,%1}, {%2}, {%3}, {%0,%1};" : "+r"(n[0]), "+r"(n[1]) : "r"(word(r + 117)), "r"(word(r + 118))); NEXT
    asm volatile("mma.sync.aligned.m16n8k64.row.col.s32.u4.s4.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+r"(n[0]), "+r"(n[1]), "+r"(n[2]), "+r"(n[3]) : "r"(word(r + 126)), "r"(word(r + 127)), "r"(word(r + 128)), "r"(word(r + 129)), "r"(word(r + 130)), "r"(word(r + 131))); NEXT
    asm volatile("mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32.xor.popc {%0,%1}, {%2}, {%3}, {%0,%1};" : "+r"(n[0]), "+r"(n[1]) : "r"(word(r + 135)), "r"(word(r + 136))); NEXT
    asm volatile("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : "+r"(n[0]), "+r"(n[1]), "+r"(n[2]), "+r"(n[3]) : "r"(word(r + 144)), "r"(word(r + 145)), "r"(word(r + 146)), "r"(word(r + 147)), "r"(word(r + 148)), "r"(word(r + 149))); NEXT
    n[0] = 0x7fffff00, n[3] = -0x7fffff00;
    asm volatile("mma.sync.aligned.m16n8k16.row.col.satfinite.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" : "+r"(n[0]), "+r"(n[1]), "+r"(n[2]), "+r"(n[3]) : "r"(word(r + 162)), "r"(word(r + 163)), "r"(word(r + 164))); NEXT
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {%0,%1,%2,%3,%4,%5,%6,%7}, {%8,%9}, {%10,%11}, {%0,%1,%2,%3,%4,%5,%6,%7};" : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3]), "+f"(f[4]), "+f"(f[5]), "+f"(f[6]), "+f"(f[7]) : "r"(halves(r + 171)), "r"(halves(r + 172)), "r"(halves(r + 173)), "r"(halves(r + 174))); NEXT
    asm volatile("mma.sync.aligned.m8n8k4.col.row.f16.f16.f16.f16 {%0,%1,%2,%3}, {%4,%5}, {%6,%7}, {%0,%1,%2,%3};" : "+r"(h[0]), "+r"(h[1]), "+r"(h[2]), "+r"(h[3]) : "r"(halves(r + 180)), "r"(halves(r + 181)), "r"(halves(r + 182)), "r"(halves(r + 183))); NEXT
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};" : "+d"(d[0]), "+d"(d[1]) : "d"((double)number(r)), "d"((double)number(~r)));
    f[0] = d[0], f[1] = d[1]; NEXT
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(n[0]) : "r"(r)); NEXT
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(n[0]), "=r"(n[1]), "=r"(n[2]), "=r"(n[3]) : "r"(row)); NEXT
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];" : "=r"(n[0]), "=r"(n[1]) : "r"(row)); NEXT
    asm volatile("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%0], {%1,%2};" :: "r"(row), "r"(a), "r"(r) : "memory");
    __syncwarp();
    for (int i = 0; i < 4; i++) n[i] = rows[4 * lane + i];
    NEXT
    }
}
