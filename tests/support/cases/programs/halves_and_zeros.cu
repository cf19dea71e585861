// Raw halves, braces that are assigned to halves, conversions of them, and {0} in templates.
#include <cassert>
#include <cstdint>
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define CHECK(condition) ((condition) ? 0 : (printf("line %d\n", __LINE__), ++*failures))

const int hw = 28 * 28;
template <class To, class From> __host__ __device__ To bits(From);
#define APPLIED(name, function) __device__ half name(half given) { return function(given); }
#define FORWARDED(function) APPLIED(forwarded, function)
#define SMALLER umin
#define GETTER(name) __device__ int name() const { return 1; }
struct Range { GETTER(umax) };
__device__ int highest(Range range) { return range.umax(); }
APPLIED(squashed, htanh) FORWARDED(htanh)
__device__ unsigned smaller(unsigned a) { return SMALLER(a, 3u); }
typedef unsigned long ullong;
__constant__ __half_raw table[2] = {{0x3c00}, {0x4000}};
__device__ half lowest() { return __half_raw{0xfbff}; }
__device__ half from_bits(unsigned short bits) {
    __half_raw raw = {bits}, copy{raw};
    return copy;
}
__device__ unsigned __lanemask_lt() { return 5; }
__device__ float atomicMax_block(float *, float) { return 6; }
template <class To> __device__ To rounded(float);
template <> int rounded<int>(float given) { return given; }

template <class To, class From> __device__ To cast(From from) { return static_cast<To>(from); }
template <class To> __device__ To counted(int64_t count) { return static_cast<To>(count); }
template <class Value> __device__ Value zero() { return {0}; }
template <class Value> __device__ void clear(Value *out) {
    Value one = {0}, row[2] = {0}, other[2] = {{0}, {0}};
    out[0] = {0};
    out[1] = one, out[2] = row[1], out[3] = other[1];
}
struct Traits { typedef float4 vector; };
template <class Given> __device__ float first() {
    typename Given::vector v = {0};
    return v.x;
}

__device__ __nv_bfloat16 widened(half given) { return __float2bfloat16(given); }
__device__ __nv_bfloat16 widened(const int &given) { return given; }
template <int Value> struct number {};
template <int Value> __device__ __nv_bfloat16 widened(number<Value>) { return Value; }
__device__ __nv_bfloat16 max(__nv_bfloat16 a, __nv_bfloat16 b) { return a > b ? a : b; }

// Namesakes of what is converted elsewhere.
struct Narrow { half scale; };
struct Wide { float scale; };
template <int blockDim> __device__ int first_of_block() { return blockIdx.x * blockDim + 1; }
struct __align__(16) Vec4 {
    float x;
    __device__ Vec4() : x(1) {}
};
template <class> struct Same { typedef Vec4 type; };
__device__ float operator*(Same<int>::type a, float b) { return a.x * b; }

__global__ void check(int *failures, int64_t many) {
    CHECK(float(lowest()) == -65504 && float(from_bits(0x3c00)) == 1 && table[1].x == 0x4000);
    half large = 300.f, small = 2.f;
    half2 pair;
    pair = {large, small};
    int8_t narrow = large;
    CHECK(float(pair.y) == 2 && narrow == 127 && cast<int8_t>(large) == 127);
    CHECK((int8_t)hrint(large) == 127 && (int8_t)(large * small) == 127 && cast<int8_t>(300) == 44);
    __nv_bfloat16 wide = __nv_bfloat16(many);
    CHECK(float(wide) == 0x1.02p60f && float(counted<__nv_bfloat16>(many)) == 0x1.02p60f);
    int count = (1 << 30) + (1 << 22) + (many & 1);
    wide = count;
    CHECK(float(wide) == 0x1.02p30f && float((__nv_bfloat16)count) == 0x1.02p30f);
    CHECK(float(widened(small)) == 2 && float(widened(3)) == 3 && float(widened(number<4>())) == 4);
    alignas(8) __nv_bfloat16 four[4];
    uint32_t word = 0x40003f80;
    int64_t words = 0x40003f80ll << 32, odd = 1001;
    *(int64_t *)four = words;
    *(uint32_t *)&four[0] = word;
    CHECK(float(four[0]) == 1 && float(four[1]) == 2 && float(four[2]) == 1 && max(odd, odd) == 1001);
    count = 1000;
    CHECK(float((__nv_bfloat16)count++) == 1000 && max(count, count) == 1001);
    Wide other;
    other.scale = {1.0001f};
    CHECK(other.scale == 1.0001f && first_of_block<64>() == 1 && Vec4() * 2 == 2);
    float4 vectors[4];
    int *pointers[4];
    clear(vectors), clear(pointers);
    CHECK(vectors[3].w == 0 && !pointers[0] && zero<int2>().y == 0 && first<Traits>() == 0);
    assert(float4{1}.y == 0);
    CHECK(hw + __shfl_sync(1, 1, 0) == 785 && sizeof(ullong) == 8 && __lanemask_lt() == 5);
    CHECK(atomicMax_block(&vectors->x, 1.f) == 6 && rounded<int>(2.5f) == 2);
}

int main() {
    int *failures;
    cudaMallocManaged(&failures, sizeof *failures);
    *failures = 0;
    check<<<1, 1>>>(failures, (1ll << 60) + (1ll << 52) + 1);
    cudaDeviceSynchronize();
    puts(*failures ? "FAIL" : "PASS");
}
