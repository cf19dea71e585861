// ROCm's math library, conversions, half, printf, the heap, symbols and cooperative launches.
#include "check.h"
#include <cmath>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
__constant__ int table[4] = {1, 2, 3, 4};
__managed__ int both = 5;
template <typename T> __host__ __device__ T functions(int which, T x) {
    switch (which) {
    case 0: return sin(x);
    case 1: return cos(x * T(1e20));
    case 2: return exp(x);
    case 3: return log(x);
    case 4: return pow(x, T(2.7));
    case 5: return atan2(x, T(-0.3));
    case 6: return tanh(x);
    case 7: return erf(x);
    case 8: return cbrt(x);
    case 9: return fmod(x * 1000, T(0.7));
    case 10: return hypot(x, T(3));
    default: return tgamma(x);
    }
}
template <typename T> __global__ void evaluate(T *v) { v[blockIdx.x * 64 + threadIdx.x] = functions(blockIdx.x, v[blockIdx.x * 64 + threadIdx.x]); }
template <typename T> void check_functions(T tolerance) {
    T *v;
    hipMallocManaged(&v, 12 * 64 * sizeof(T));
    for (int i = 0; i < 12 * 64; i++) v[i] = T(0.01 + i % 64 * 0.13);
    evaluate<<<12, 64>>>(v);
    hipDeviceSynchronize();
    for (int i = 0; i < 12 * 64; i++) {
        T want = functions(i / 64, T(0.01 + i % 64 * 0.13));
        if (!(std::fabs(v[i] - want) <= tolerance * std::fabs(want))) printf("FAIL function %d: %g, not %g\n", i / 64, v[i], want), failures++;
    }
}
__global__ void rotate(int *v) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    int i = blockIdx.x * 64 + threadIdx.x;
    v[i] = i;
    grid.sync();
    v[256 + i] = v[255 - i] + both;
}
__global__ void speak() { printf("%5d|%-4s|%.2f|%llx|%c\n", -3, "ab", 2.5f, 1ull << 40, 'z'); }
struct Shape { __device__ virtual int sides() const = 0; };
struct Square : Shape { __device__ int sides() const override { return 4; } };
__device__ int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
int main() {
    check_functions(2e-6f);
    check_functions(4e-15);
    check("saturation", DEVICE { return (unsigned)(int)(3e9f + l) + (u64)(unsigned)(-1.0f - l); }, HOST { return 0x7fffffff; });
    check("shift counts", DEVICE { return 1u << (32 + l % 2); }, HOST { return 1 + l % 2; });
    check("division by zero", DEVICE { return 7u / (l / 64u); }, HOST { return 0xffffffff; });
    check("half", DEVICE { return __high2float(__h2div(__hfma2(__floats2half2_rn(1, l), __float2half2_rn(6), __float2half2_rn(2)), __float2half2_rn(2))); }, HOST { return 3 * l + 1; });
    check("wide product", DEVICE { u64 r = 0x1fffffffeull + l, carry;
#ifdef __GFX9__
        asm volatile("v_mad_u64_u32 %0, %1, %2, %3, %4" : "=v"(r), "=s"(carry) : "r"(~0u), "v"(2u), "v"((u64)l));
#endif
        return r; }, HOST { return 0x1fffffffeull + l; });
    check("heap", DEVICE { int *p = (int *)malloc(8); p[1] = l; int x = p[1]; free(p); return x; }, HOST { return l; });
    check("calls", DEVICE { Square s; Shape *volatile p = &s; return p->sides() + factorial(l % 5); }, HOST { return 4 + (int)std::tgamma(l % 5 + 1); });
    int nine = 9, *v;
    hipMemcpyToSymbol(HIP_SYMBOL(table), &nine, 4, 8);
    check("constants", DEVICE { return table[l % 4]; }, HOST { return l % 4 == 2 ? 9 : l % 4 + 1; });
    hipMallocManaged(&v, 512 * sizeof(int));
    void *arguments[] = {&v};
    both++;
    failures += hipLaunchCooperativeKernel((const void *)rotate, 4, 64, arguments, 0, 0) || hipDeviceSynchronize() || v[256] != 261 || v[511] != 6;
    speak<<<1, 1>>>();
    hipDeviceSynchronize();
    return verdict();
}
