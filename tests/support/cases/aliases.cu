// What CUDA 13 or clang lacks is compared with the function that does the same.
#include <cuda_bf16.h>
#include "probe.h"
#ifdef PORTED
#define EITHER(ported, original) T(ported)
#else
#define EITHER(ported, original) T(original)
#endif
#define HOW __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE
__device__ u64 canonical(float2 v) { return canonical(v.x) << 32 | canonical(v.y); }
__global__ void run(Probe probe) {
    INPUTS;
    EITHER(__shfl(a, r, 8), __shfl_sync(~0u, a, r, 8)) EITHER(__shfl_up(a, 3), __shfl_up_sync(~0u, a, 3))
    EITHER(__shfl_down(a, 3), __shfl_down_sync(~0u, a, 3)) EITHER(__shfl_xor(a, 17), __shfl_xor_sync(~0u, a, 17))
    EITHER(__ballot(r & 1), __ballot_sync(~0u, r & 1)) EITHER(__activemask(), ~0u)
    EITHER(__any(r % 40 == 0), __any_sync(~0u, r % 40 == 0)) EITHER(__all(r % 40), __all_sync(~0u, r % 40))
    T(__fmaf_ieee_rn(x, y, z)) T(__fmaf_ieee_rz(x, y, z)) T(__fmaf_ieee_ru(x, y, z)) T(__fmaf_ieee_rd(x, y, z))

    u64 *own = probe.values + (SLOTS - 1) * THREADS + id, seen = A;
    T(__isLocal(own)) T(__cvta_global_to_generic(__cvta_generic_to_global(own)) == own)
    __nv_atomic_store_n(own, A, HOW); T(__nv_atomic_fetch_add(own, B, HOW)) T(__nv_atomic_fetch_and(own, C, HOW))
    T(__nv_atomic_fetch_or(own, A, HOW)) T(__nv_atomic_fetch_xor(own, B, HOW)) T(__nv_atomic_fetch_min(own, C, HOW))
    T(__nv_atomic_exchange_n(own, r & 1 ? A : B, HOW))
    T(__nv_atomic_compare_exchange_n(own, &seen, C, false, __NV_ATOMIC_RELAXED, HOW)) T(seen)
    T(__nv_atomic_compare_exchange(own, &seen, &B, false, __NV_ATOMIC_RELAXED, HOW)) T(seen)
    __nv_atomic_store(own, &C, HOW); __nv_atomic_add(own, A, HOW); __nv_atomic_sub(own, B, HOW); T(*own)
    __nv_atomic_or(own, A, HOW); __nv_atomic_and(own, B, HOW); __nv_atomic_xor(own, C, HOW); T(*own)
    __nv_atomic_max(own, A, HOW); __nv_atomic_min(own, B, HOW); __nv_atomic_thread_fence(HOW);
    __nv_atomic_load(own, &seen, HOW); T(seen)
    *(u32 *)own = a % 5; T(atomicInc_system((u32 *)own, r % 5)) T(atomicDec_system((u32 *)own, b % 5)) T(*(u32 *)own)

    __nv_bfloat162 P = as<__nv_bfloat162>(a), Q = as<__nv_bfloat162>(b);
    T(__bfloat1622float2(P)) T(__bfloat162float(P.y)) T(__bfloat162bfloat162(P.x)) T(__halves2bfloat162(P.y, Q.x))
    T(__low2bfloat16(P)) T(__high2bfloat16(P)) T(__low2bfloat162(P)) T(__high2bfloat162(P))
    T(__lows2bfloat162(P, Q)) T(__highs2bfloat162(P, Q)) T(__bfloat1622float2(__float22bfloat162_rn(make_float2(x, y))))
    __half2 H = as<__half2>(r);
    T(fabsf(__high2float(h2tanh(H)) - tanhf(__high2float(H))) > 0.01f)
    T(fabsf(__low2float(h2tanh_approx(H)) - tanhf(__low2float(H))) > 0.01f)
    T(fabsf((float)htanh_approx(__low2half(H)) - tanhf(__low2float(H))) > 0.01f)
}
