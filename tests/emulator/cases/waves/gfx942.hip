// What ROCm's headers do only for gfx942. On the host they convert fp8 in software.
#include "check.h"
#include <cstring>
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <rocprim/device/device_scan.hpp>
#if __HIP_DEVICE_COMPILE__ && !(__gfx942__ && HIP_FP8_CVT_FAST_PATH)
#error not the instructions of gfx942
#endif
__host__ __device__ u64 mix(u64 sum, unsigned x) { return sum * 1000003 + x; }
__host__ __device__ unsigned bits(float x) { return x != x ? 1 : __builtin_bit_cast(unsigned, x); }
// The lanes share the floats with 7 bits of fraction, which include each tie, and their neighbours.
// The host's code misrounds some numbers below 2^-31, and overflows before it rounds.
template <__hip_fp8_interpretation_t format> __host__ __device__ u64 narrowed(int lane) {
    u64 sum = 0;
    for (unsigned i = lane; i < 1 << 17; i += 64) {
        float x = __builtin_bit_cast(float, i >> 1 << 16 | (i & 1));
        if (x == 0 || !(fabsf(x) < 0x1p-31f)) sum = mix(sum, __hip_cvt_float_to_fp8(x, __HIP_SATFINITE, format));
        if (fabsf(x) >= 65536) sum = mix(sum, __hip_cvt_float_to_fp8(x, __HIP_NOSAT, format));
    }
    return mix(sum, __hip_cvt_float2_to_fp8x2({lane * 0.3f, lane * -1.7f}, __HIP_NOSAT, format));
}
template <typename One, typename Two> __host__ __device__ u64 widened(int lane) {
    u64 sum = 0;
    for (int i = lane; i < 256; i += 64) {
        One one;
        Two two;
        one.__x = i, two.__x = i << 8 | (255 - i);
        sum = mix(mix(mix(sum, bits(one)), bits(float2(two).x)), bits(float2(two).y));
    }
    return sum;
}
#define SAME(...) check(#__VA_ARGS__, DEVICE { return __VA_ARGS__(l); }, HOST { return __VA_ARGS__(l); })
__managed__ __half2 halves;
__managed__ __hip_bfloat162 brains;
// Blocks pass values of 8 bytes on through 128-bit flags, and larger ones behind fences.
template <typename T> void check_scan() {
    constexpr size_t count = 30000;
    T *v;
    void *scratch;
    size_t bytes;
    hipMallocManaged(&v, count * sizeof(T));
    for (size_t i = 0; i < count; i++) v[i] = T(1);
    rocprim::inclusive_scan(nullptr, bytes, v, v, count);
    hipMalloc(&scratch, bytes);
    rocprim::inclusive_scan(scratch, bytes, v, v, count);
    hipDeviceSynchronize();
    for (size_t i = 0; i < count; i++) failures += v[i] != T(i + 1);
}
int main() {
    hipDeviceProp_t is;
    hipGetDeviceProperties(&is, 0);
    printf("%s %d.%d\n", is.gcnArchName, is.major, is.minor);
    SAME(narrowed<__HIP_E4M3_FNUZ>);
    SAME(narrowed<__HIP_E5M2_FNUZ>);
    SAME(widened<__hip_fp8_e4m3_fnuz, __hip_fp8x2_e4m3_fnuz>);
    SAME(widened<__hip_fp8_e5m2_fnuz, __hip_fp8x2_e5m2_fnuz>);
    check("processor", DEVICE { return __smid(); }, HOST { return 0; });
    check("packed atomics", DEVICE {
        unsafeAtomicAdd(&halves, __floats2half2_rn(1, 2));
        unsafeAtomicAdd(&brains, __float22bfloat162_rn({1, 2}));
        __syncthreads();
        return __low2float(halves) + 1000 * __high2float(halves) + 1e6 * (__low2float(brains) + 1000 * __high2float(brains));
    }, HOST { return 256128256128; });
    check_scan<u64>();
    check_scan<__uint128_t>();
    return verdict();
}
