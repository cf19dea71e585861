// The e8m0 types, on the host and in a kernel.
#include <cmath>
#include <cstdio>
#include <cuda_fp8.h>
#define CHECK(condition) ((condition) ? 0 : (printf("line %d\n", __LINE__), ++*failures))

struct __CUDA_ALIGN__(16) block { __nv_fp8_e8m0 scale; };
static_assert(alignof(block) == 16, "");

template <class Given> __host__ __device__ int code(Given);
// To nvcc this is the template itself.
template <class Given> __host__ __device__ int code<Given>(Given given) { return __nv_fp8_e8m0(given).__x; }
template <class Wanted> __host__ __device__ Wanted as(int code) {
    __nv_fp8_e8m0 scale;
    scale.__x = code;
    return Wanted(scale);
}

__host__ __device__ void check(int *failures, float one) {
    CHECK(code(one) == 127 && code(-1.01f * one) == 128 && code(0 * one) == 0 && code(NAN) == 255);
    CHECK(code(0x1p-127f * one) == 0 && code(0x1.1p-127f * one) == 1 && code(INFINITY * one) == 254);
    CHECK(code(0x1.0000000001p3 * one) == 131 && code(1e300 * one) == 254 && code(1e-300 * one) == 0);
    CHECK(code(-5) == 130 && code(1ll << 60) == 187 && code((1ull << 60) + 1) == 188 && code('\2') == 128);
    CHECK(code(__half(3 * one)) == 129 && code(__nv_bfloat16(0.3f * one)) == 126);
    CHECK(__nv_cvt_float_to_e8m0(3e38f * one, __NV_NOSAT, cudaRoundPosInf) == 255);
    CHECK(__nv_cvt_float_to_e8m0(3e38f * one, __NV_NOSAT, cudaRoundZero) == 254);
    CHECK(__nv_cvt_double_to_e8m0(1e300 * one, __NV_NOSAT, cudaRoundZero) == 254);
    CHECK(__nv_cvt_double_to_e8m0(INFINITY * one, __NV_NOSAT, cudaRoundZero) == 255);
    CHECK(__nv_cvt_double2_to_e8m0x2(make_double2(3 * one, 0.3), __NV_SATFINITE, cudaRoundZero) == 0x7d80);
    CHECK(as<float>(0) == 0x1p-127f && as<int>(200) == 0x7fffffff && as<short>(126) == 0 && as<bool>(0));
    CHECK(as<unsigned char>(255) == 0 && float(as<__half>(143)) == INFINITY && as<double>(130) == 8);
    float4 four = float4(__nv_fp8x4_e8m0(make_float4(one, 3, 0.2f, -9)));
    CHECK(four.x == 1 && four.y == 4 && four.z == 0.25f && four.w == 16);
    __nv_fp8x2_e8m0 two(__floats2bfloat162_rn(5 * one, 0.5f));
    CHECK(two.__x == 0x7e82 && __high2float(__half2(two)) == 0.5f && __nv_fp8x2_e8m0(__half2(two)).__x == two.__x);
}

__global__ void kernel(int *failures, float one) { check(failures, one); }

int main() {
    int *failures;
    cudaMallocManaged(&failures, sizeof *failures);
    *failures = 0;
    check(failures, 1);
    kernel<<<1, 1>>>(failures, 1);
    cudaDeviceSynchronize();
    puts(*failures ? "FAIL" : "PASS");
}
