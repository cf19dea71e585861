// Which lanes are active together, and what lanes read from each other.
#include "check.h"
#define ACTIVE __ballot(1)
__device__ __noinline__ u64 out_of_line() { return ACTIVE; }
int main() {
    check("branch", DEVICE { return l < 16 ? ACTIVE : ~ACTIVE; }, HOST { return l < 16 ? 0xffff : ~WHERE(m >= 16); });
    check("after a branch", DEVICE { u64 x = 0; if (l & 1) x = ACTIVE; return x ^ ACTIVE; }, HOST { return l & 1 ? WHERE(!(m & 1)) : WHERE(true); });
    check("trip counts", DEVICE { u64 x = 0; for (int i = 0; i <= l % 5; i++) x = x * 3 + ACTIVE; return x + ACTIVE; },
          HOST { u64 x = 0; for (int i = 0; i <= l % 5; i++) x = x * 3 + WHERE(m % 5 >= i); return x + WHERE(true); });
    check("continue", DEVICE { u64 x = 0; for (int i = 0; i < 4; i++) { if ((l + i) % 3 == 0) continue; x = x * 3 + ACTIVE; } return x; },
          HOST { u64 x = 0; for (int i = 0; i < 4; i++) if ((l + i) % 3) x = x * 3 + WHERE((m + i) % 3); return x; });
    check("nested loops", DEVICE { u64 x = 0; for (int i = 0; i < l % 3; i++) for (int j = 0; j < (l + i) % 4; j++) x = x * 3 + ACTIVE; return x; },
          HOST { u64 x = 0; for (int i = 0; i < l % 3; i++) for (int j = 0; j < (l + i) % 4; j++) x = x * 3 + WHERE(i < m % 3 && j < (m + i) % 4); return x; });
    check("early return", DEVICE { if (l % 4 == 1) return 0; return ACTIVE; }, HOST { return l % 4 == 1 ? 0 : WHERE(m % 4 != 1); });
    check("fallthrough", DEVICE { u64 x = 0; switch (l % 3) { case 0: x = ACTIVE; case 1: x = x * 3 + ACTIVE; } return x; },
          HOST { return l % 3 == 2 ? 0 : (l % 3 ? 0 : 3 * WHERE(m % 3 == 0)) + WHERE(m % 3 < 2); });
    check("calls", DEVICE { return l & 2 ? out_of_line() : out_of_line() + 1; }, HOST { return l & 2 ? WHERE(m & 2) : WHERE(!(m & 2)) + 1; });
    check("shuffle", DEVICE { return __shfl_down(l, 3) + 100 * __shfl_xor(l, 1, 8); }, HOST { return (l + 3 < W ? l + 3 : l) + 100 * (l ^ 1); });
    check("inactive source", DEVICE { return l < 8 ? __builtin_amdgcn_ds_bpermute(4 * (l + 4), l + 1) : 0; }, HOST { return l < 4 ? l + 5 : 0; });
    check("permute", DEVICE { return __builtin_amdgcn_ds_permute(4 * (l ^ 5), l); }, HOST { return l ^ 5; });
    check("any and all", DEVICE { return __any(l == 7) + 2 * __all(l < 32); }, HOST { return W == 32 ? 3 : 1; });
    check("mbcnt", DEVICE { return __builtin_amdgcn_mbcnt_hi(0xf, __builtin_amdgcn_mbcnt_lo(0xff, 1)); }, HOST { return 1 + std::min(l, 8) + std::max(0, std::min(l - 32, 4)); });
    check("readlane", DEVICE { return l < 3 ? 0 : __builtin_amdgcn_readfirstlane(l) + 10 * __builtin_amdgcn_readlane(l * 2, 9); }, HOST { return l < 3 ? 0 : 183; });
    check("swizzle", DEVICE { return __builtin_amdgcn_ds_swizzle(l, 0x401f) + 100 * __builtin_amdgcn_ds_swizzle(l, 0x801b); }, HOST { return (l ^ 16) + 100 * (l ^ 3); });
    check("row_shr", DEVICE { return __builtin_amdgcn_update_dpp(99, l, 0x112, 0xf, 0xf, false); }, HOST { return l % 16 < 2 ? 99 : l - 2; });
    check("row_shl with masks", DEVICE { return __builtin_amdgcn_update_dpp(99, l, 0x103, 0x5, 0xe, true); },
          HOST { return l / 16 % 2 || l % 16 < 4 ? 99 : l % 16 > 12 ? 0 : l + 3; });
    check("wave barrier", DEVICE {
        __shared__ int box[128];
        box[threadIdx.x] = l;
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
        __builtin_amdgcn_wave_barrier();
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
        return box[threadIdx.x ^ 9];
    }, HOST { return l ^ 9; });
    check("unmarked exchange", DEVICE { __shared__ int box[128]; box[threadIdx.x] = l; return box[threadIdx.x ^ 9]; }, HOST { return l ^ 9; });
    check("wrapping index", DEVICE { __shared__ int box[129]; box[threadIdx.x] = l; return (box + threadIdx.x + 1)[~(threadIdx.x / 128)]; }, HOST { return l; });
    check("volatile scan", DEVICE {
        __shared__ volatile int box[128];
        box[threadIdx.x] = 1;
        for (int step = 1; step < warpSize; step *= 2) if (l >= step) box[threadIdx.x] += box[threadIdx.x - step];
        return box[threadIdx.x];
    }, HOST { return l + 1; });
    check("counting barriers", DEVICE { return __syncthreads_count(threadIdx.x < 70) + 1000 * __syncthreads_or(threadIdx.x == 99); }, HOST { return 1070; });
    return verdict();
}
