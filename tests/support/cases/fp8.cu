#include <cuda_fp8.h>
#include "probe.h"
// Which NaN comes out is not specified.
__device__ u32 e4m3(u32 bits) { return (bits & 0x7f) == 0x7f ? 0x7f : bits; }
__device__ u32 e5m2(u32 bits) { return (bits & 0x7f) > 0x7c ? 0x7f : bits; }
#define BYTES(format, w) (format((w) & 255) | format((w) >> 8 & 255) << 8 | format((u32)(w) >> 16 & 255) << 16 | format((u32)(w) >> 24) << 24)
#define ENCODE(format, FORMAT, how)                                                                \
    T(format(__nv_cvt_float_to_fp8(near, how, FORMAT))) T(format(__nv_cvt_float_to_fp8(x, how, FORMAT))) \
    T(format(__nv_cvt_double_to_fp8(beside, how, FORMAT))) T(format(__nv_cvt_double_to_fp8(X, how, FORMAT))) \
    T(format(__nv_cvt_halfraw_to_fp8(h.x, how, FORMAT))) T(format(__nv_cvt_bfloat16raw_to_fp8(g.x, how, FORMAT))) \
    T(BYTES(format, __nv_cvt_float2_to_fp8x2(make_float2(near, x), how, FORMAT)))                  \
    T(BYTES(format, __nv_cvt_halfraw2_to_fp8x2(h, how, FORMAT)))
#define CONSTRUCT(format, One, Two, Four)                                                          \
    T(format(One(near).__x)) T(format(One(beside).__x)) T(format(One(h.x).__x)) T(format(One(g.y).__x)) \
    T(One((int)r >> lane).__x) T(One(A >> lane * 2).__x) T(One((short)r).__x)                      \
    T(BYTES(format, Two(h).__x)) T(BYTES(format, Two(g).__x)) T(BYTES(format, Two(make_double2(beside, X)).__x)) \
    T(BYTES(format, Four(h, as<__half2>(a)).__x)) T(BYTES(format, Four(g, as<__nv_bfloat162>(b)).__x)) \
    T(BYTES(format, Four(make_float4(near, x, y, -near)).__x))
#define WIDEN(FORMAT, One, Two, Four) {                                                            \
    One one = as<One>(id);                                                                         \
    T((float)one) T((double)one) T((float)(__half)one) T((float)(__nv_bfloat16)one) T((bool)one)   \
    T((signed char)one) T((unsigned char)one) T((short)one) T((unsigned short)one) T((int)one)     \
    T((unsigned)one) T((long long)one) T((u64)one)                                                 \
    T((float)__half(__nv_cvt_fp8_to_halfraw(one.__x, FORMAT)))                                     \
    T(((float2)as<Two>(r)).y) T((float)((__half2)as<Two>(r)).x) T((float)((__half2)as<Two>(r)).y)  \
    T(((float4)as<Four>(r)).x) T(((float4)as<Four>(r)).z) T(((float4)as<Four>(r)).w)               \
}
__global__ void run(Probe probe) {
    INPUTS;
    // Over the whole range of both formats, and often on a tie, which `beside` just misses.
    float near = as<float>(r & (id & 1 ? 0x807c0000u : 0x807fffffu) | (108 + id % 37) << 23);
    double beside = near * (1 + (id % 3 - 1) * 0x1p-40);
    __half2 h = as<__half2>(r);
    __nv_bfloat162 g = as<__nv_bfloat162>(as<u32>(near) >> 16 | a & 0xffff0000u);
    ENCODE(e4m3, __NV_E4M3, __NV_SATFINITE)
    ENCODE(e4m3, __NV_E4M3, __NV_NOSAT)
    ENCODE(e5m2, __NV_E5M2, __NV_SATFINITE)
    ENCODE(e5m2, __NV_E5M2, __NV_NOSAT)
    CONSTRUCT(e4m3, __nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3)
    CONSTRUCT(e5m2, __nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2)
    WIDEN(__NV_E4M3, __nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3)
    WIDEN(__NV_E5M2, __nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2)
}
