// Vectors as plain structures, and overloads that HIP lacks.
#include <cuComplex.h>
#include "probe.h"
typedef float4 Four;
#define TWO 1, 2
__device__ u64 canonical(float4 v) { return mix(as<u64>(v)) + as<u64>(make_float2(v.z, v.w)); }
__device__ u64 canonical(uint3 v) { return v.x + 1000 * v.y + 1000000 * v.z; }
__device__ float2 one(float v) { if (v > 0) return {v}; return {-1}; }
__device__ uint3 same(uint3 v) { return v; }
__constant__ int2 pairs[3] = {1, 2, 3}, more[2][2] = {{{4}, {5, 6}}, {7}}, none[2][2] = {0};

struct Derived : float3 { __device__ Derived() { x = 1; } };
__device__ auto unnamed(float2) -> float2 { return {}; }

typedef Four Again;
struct Pair { int x, y; };
struct Body {
    __device__ Body(float a) : mass{a}, place{a} {}
    __device__ float4 get() const { return {mass}; }
    float mass;
    float3 place;
};
class Scale {
    float by = 3;
    friend __device__ float2 operator*(const Scale &s, float2 v);
};
__device__ float2 operator*(const Scale &s, float2 v) { return {s.by * v.x, v.y}; }
__device__ int local_alias(float4 v) {
    { using vec = float4; v = vec{1}; }
    { Pair v; v = {5}; if (v.y) return -1; }
    Pair vec{7, 8};
    return vec.y + v.y;
}
template <class vec> __device__ vec nothing() { return vec{0}; }
template <class Any, int N> __device__ Any unit_of(float scale) {
    Any one{1}, scaled = {scale}, copy{one};
    return N == 0 ? copy : N == 1 ? scaled : Any{-2.5};
}
template <class Any> __device__ Any reckoned(float a, const float *__restrict__ p, int which) {
    float rows[2][2] = {{a, 2}, {3, a}};
    Any sum{a + 1}, element{p[which % 2]}, mixed = {(float)which * (rows[1][which % 2] - .5f)};
    return which == 0 ? sum : which == 1 ? element : mixed;
}
template <class Any, class Given> __device__ Any widened(const Given &given, size_t n, int which) {
    float low = given, high = given + 1, *p = &high;
    Any all[] = {Any{given}, Any{high}, Any{*p}, Any{(float)n}, Any{static_cast<float>(n)},
                 Any{float(threadIdx.x)}, Any{(low > 9 ? low : high)}, Any{2 * fabsf(low)}};
    return all[which];
}
template <class Any> struct Named { enum Small : Any { one }; enum class Sum : Any { two = 1 + 1 }; };
struct Bump { int &n; __device__ Bump(int &n) : n(n) { n++; } Bump(const Bump &) = delete; };
template <class Any, class Array> __device__ int bumped(int n) {
    Any bump{n};
    Array some{2};
    return n + some[0] + some[1];
}
__constant__ float2 thirds[2] = {1.f / 3, 1.f, 2.f / 3, 3.f};

__global__ void run(Probe probe) {
    INPUTS;
    float f = r % 100;
    float4 first{1.f}, zero = {0}, two = {f, 2}, copy{two}, named = {.y = f, .w = 3}, by_macro = {TWO};
    T(first) T(zero) T(two) T(copy) T(named) T(by_macro) T(Four{f}) T((float4){-2}) T(one(f - 50))
    copy = {f + 1}; T(copy)
    Again again{f}; T(again) T(Body(f).place.z) T(Body(f).get()) T(Scale() * make_float2(f, 1))
    T(local_alias(two)) T(nothing<int>()) T(thirds[r % 2])
    cuComplex unit = {1}; T(unit)
    T(unit_of<cuComplex, 0>(f)) T(unit_of<float4, 1>(f)) T(unit_of<float2, 2>(f)) T(unit_of<double, 1>(f))
    T(bumped<Bump, char[2]>(r % 9)) T(unit_of<const float2, 0>(f))
    float both[2] = {f, -f};
    T(reckoned<float2>(f, both, r % 4)) T(reckoned<double>(f, both, r % 4))
    T(widened<float2>(f, r % 7, r % 8)) T(widened<double>(f, r % 7, r % 8))
    T((int)Named<char>::Sum::two)
    T(pairs[r % 3]) T(more[r % 2][r / 2 % 2]) T(none[1][1])
    uint3 thread = threadIdx; T(thread) T(same(blockIdx))

    long long *own = (long long *)probe.values + (SLOTS - 1) * THREADS + id;
    *own = A; T(atomicAnd(own, (long long)B)) T(atomicOr(own, (long long)C)) T(atomicXor(own, (long long)A))
    T(atomicMin(own, (long long)B)) T(atomicMax(own, (long long)C)) T(*own)
    float sine, cosine;
    sincos(f, &sine, &cosine); T(fabsf(sine - sinf(f)) < 1e-5f)
    sincospi(f, &sine, &cosine); T(cosine)
}
