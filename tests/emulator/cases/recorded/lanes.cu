// Shuffles, votes and matches, with whole and partial masks, and barriers that count.
#include "table.cuh"
#define LANE (threadIdx.x % 32)
#define U(...) ROW(INTEGERS, u32, __VA_ARGS__)
#define W(...) ROW(INTEGERS, u64, __VA_ARGS__)
U(__shfl_sync(~0u, a, b)) U(__shfl_sync(~0u, a, b, 8)) U(__shfl_up_sync(~0u, a, b % 40)) U(__shfl_up_sync(~0u, a, 3, 4))
U(__shfl_down_sync(~0u, a, b % 40)) U(__shfl_down_sync(~0u, a, 5, 16)) U(__shfl_xor_sync(~0u, a, b % 32, 8)) W(__shfl_xor_sync(~0u, a, 17))
U(__ballot_sync(~0u, a & 1)) U(__all_sync(~0u, b < 300)) U(__any_sync(~0u, b == 7)) U(__uni_sync(~0u, b < 300))
U(__match_any_sync(~0u, a % 5)) W(__match_any_sync(~0u, a >> 62)) U(__reduce_add_sync(~0u, a)) U(__reduce_min_sync(~0u, (int)a)) U(__reduce_max_sync(~0u, a))
U(__syncthreads_count(a & 1)) U(__syncthreads_and(i % 1024 != 77)) U(__syncthreads_or(i % 1024 == 77))

__device__ u64 all_match(u32 a) { int same; u32 mask = __match_all_sync(~0u, a, &same); return mask + ((u64)same << 32); }
U(all_match(b < 300))
// Each quarter of a warp names only itself.
U(__ballot_sync(0xffu << (LANE & 24), a & 1)) U(__reduce_xor_sync(0xffu << (LANE & 24), a))
// The two sides of a branch meet in one operation.
__device__ u32 across(u32 a, u32 b) { if (LANE % 3) return __shfl_xor_sync(~0u, a, 1) + 1; return __shfl_xor_sync(~0u, b, 1); }
U(across(a, b))
// Lanes leave a loop one by one.
__device__ u32 rounds(u32 a) {
    u32 sum = 0;
    for (u32 n = 0, mask = ~0u; mask = __ballot_sync(mask, n < a % 7), n < a % 7; n++) sum = sum * 31 + __shfl_sync(mask, a + n, __ffs(mask) - 1);
    return sum;
}
U(rounds(a))
__device__ u32 active_in_branch(u32 a) { u32 mask = 0; if (a % 3 == 0) mask = __activemask(); __syncwarp(); return mask; }
U(active_in_branch(a))
// Lanes that have returned are not waited for.
ROW_(__COUNTER__, INTEGERS, u32, "ballot after returns", out[i] = 0; if (LANE >= 20) return; out[i] = __ballot_sync(~0u, 1))
ROW_(__COUNTER__, INTEGERS, u32, "shuffle from a lane that has returned", out[i] = 0; if (LANE >= 20) return; out[i] = __shfl_down_sync(~0u, a, 4))
ROW_(__COUNTER__, INTEGERS, u32, "barrier after returns", out[i] = 0; if (threadIdx.x >= 70) return; out[i] = __syncthreads_count(1))
__device__ u32 unsynchronized_sum(u32 a) {
    __shared__ volatile u32 s[128 + 16];
    u32 t = threadIdx.x;
    s[t] = a;
    for (int step = 16; step; step /= 2) if (LANE < step) s[t] += s[t + step];
    return s[t & ~31];
}
U(unsynchronized_sum(a))
template <typename F> __device__ u32 after_atomics(u32 start, F apply) {
    __shared__ u32 cell;
    if (threadIdx.x == 0) cell = start;
    __syncthreads();
    apply(&cell);
    __syncthreads();
    return cell;
}
U(after_atomics(3, [](u32 *p) { atomicInc(p, 50); })) U(after_atomics(3, [](u32 *p) { atomicDec(p, 50); }))
U(after_atomics(0, [=](u32 *p) { atomicMax(p, a); })) U(after_atomics(0, [=](u32 *p) { atomicMin_block((int *)p, (int)a); }))
U(after_atomics(0, [=](u32 *p) { atomicMax_block(p, a); })) U(after_atomics(0, [=](u32 *p) { atomicMin_system(p + 0, a); }))
U(after_atomics(0, [=](u32 *p) { for (u32 old = *p, seen; (seen = atomicCAS(p, old, old + a)) != old;) old = seen; }))
