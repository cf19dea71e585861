#include <cuda_fp8.h>
#include "probe.h"
// Which NaN comes out is not specified. Infinities differ, which gets a warning.
__device__ u32 e4m3(u32 bits) { return (bits & 0x7f) == 0x7f ? 0x7f : bits; }
__device__ u32 e5m2(u32 bits) { return (bits & 0x7f) > 0x7c ? 0x7f : bits; }
__global__ void run(Probe probe) {
    INPUTS;
    float near = as<float>(a & 0x87ffffffu | 0x38000000u) * (1 << lane % 16);
    T(e4m3(__nv_cvt_float_to_fp8(near, __NV_SATFINITE, __NV_E4M3))) T(e5m2(__nv_cvt_float_to_fp8(near, __NV_SATFINITE, __NV_E5M2)))
    T(e4m3(__nv_cvt_float_to_fp8(near, __NV_NOSAT, __NV_E4M3))) T(e4m3(__nv_cvt_double_to_fp8(near, __NV_SATFINITE, __NV_E4M3)))
    T(e4m3(__nv_fp8_e4m3(near).__x)) T(e5m2(__nv_fp8_e5m2(near).__x))
    T((float)as<__nv_fp8_e4m3>((char)r)) T((float)as<__nv_fp8_e5m2>((char)(r & 0xfb)))
}
