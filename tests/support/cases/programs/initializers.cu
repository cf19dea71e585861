// Vectors take CUDA's initializers wherever they stand, and its types take its conversions.
#include <array>
#include <cstdio>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define CHECK(...) ((__VA_ARGS__) ? 0 : (printf("line %d\n", __LINE__), ++*failures))
#define CORNERS 2
#define BOTH_VALUES 4, 5

struct float4;
typedef float real;
struct Sphere {
    float3 centre;
    real radius;
};
typedef struct {
    char name[4];
    const int *tag;
    int2 corners[CORNERS];
    enum { ROUND, FLAT } kind;
    unsigned bits : 3;
} Box;
namespace scene {
template <class Weight> struct Body {
    Sphere hull;
    Weight mass;
};
} // namespace scene
struct Point : float2 {};
struct Tagged {
    int tag;
    union {
        uchar4 bytes;
        unsigned word;
    };
};
struct Built {
    __host__ __device__ Built(int n) : v{1}, w{2, 3, 4}, n(n) {}
    float2 v, w[2];
    int n;
};
struct Outer {
    Built built;
    cuComplex z;
};

// Its first member takes both values.
struct Counted {
    std::array<int, 2> counts;
    float2 at;
} counted = {1, 2};

__constant__ Sphere spheres[] = {{0, 0, 5, 1}, {1, 2, 3, 4}, 5, 6, 7, 8};
__constant__ float1 single = {87};
__device__ struct {
    int count;
    float2 at;
} unnamed = {1, 2, 3};

__host__ __device__ float seven() { return 7; }
__host__ __device__ Sphere unit(float x) { return {x, 0, 0, 1}; }
template <class T> __host__ __device__ T from_call() { T v = {seven()}; return v; }
template <class T> __host__ __device__ T from_macro() { return T{BOTH_VALUES}; }
template <class T, class S> __host__ __device__ T from_member(S s) { return T{s.bits}; }

__host__ __device__ void initializers(int *failures) {
    float x = 1, y = 2;
    float3 centre = make_float3(7, 8, 9);
    Sphere a = {x, y, seven(), 4}, b = {centre, 5}, c = {{1, 2}, 6}, zero = {0};
    CHECK(a.centre.z == 7 && a.radius == 4 && b.centre.y == 8 && b.radius == 5);
    CHECK(c.centre.z == 0 && c.radius == 6 && zero.radius == 0 && unit(3).radius == 1);
    Box box = {"abc", 0, 1, 2, 3, 4, Box::FLAT, 5};
    CHECK(box.name[2] == 'c' && box.corners[1].x == 3 && box.kind == Box::FLAT && box.bits == 5);
    scene::Body<double> bodies[] = {{1, 2, 3, 4, 5.5}, {b, 6.5}, make_float3(1, 1, 2), 3, 7.5};
    CHECK(bodies[0].mass == 5.5 && bodies[1].hull.radius == 5 && bodies[2].hull.centre.z == 2);
    bodies[1].hull.centre = {3};
    bodies[2].hull = {1, 2, 3, 9};
    CHECK(bodies[1].hull.centre.x == 3 && !bodies[1].hull.centre.y && bodies[2].hull.radius == 9);
    Point p{1, 2};
    Tagged tagged = {1, 2, 3}, named = {.tag = 1, .bytes = {.y = 4}};
    CHECK(p.y == 2 && tagged.word == 0x302 && named.word == 0x400);
    Outer outer = {9, 1, 2};
    CHECK(outer.built.n == 9 && outer.built.w[1].x == 4 && !outer.built.v.y && outer.z.y == 2);
#ifndef __CUDA_ARCH__
    struct float4 *made = new float4[2]{{1}, {2, 3}};
    CHECK(made[0].y == 0 && made[1].y == 3);
    delete[] made;
#endif
    CHECK(from_call<float3>().x == 7 && from_call<float3>().z == 0 && from_call<float>() == 7);
    CHECK(from_macro<int2>().y == 5 && from_member<uint2>(box).y == 0);
    CHECK(from_member<unsigned>(box) == 5);
}

// The member that is declared last is not the one that is meant.
struct Halves {
    __half data;
    __device__ void fill(__half value);
};
struct Bfloats {
    __nv_bfloat16 data;
};
__device__ void Halves::fill(__half value) { data = value; }

template <class To, class From> __device__ To cast(const From *from) { return static_cast<To>(from[0]); }

struct Ball { float3 centre; float radius; };
__device__ float last_of(float4 v) { return v.w; }
__device__ float radius_of(int, const Ball &ball) { return ball.radius; }

__global__ void on_device(int *failures) {
    initializers(failures);
    CHECK(spheres[1].radius == 4 && spheres[2].centre.y == 6 && single.x == 87);
    CHECK(unnamed.at.y == 3);
    uint3 size = blockDim;
    dim3 again(size);
    CHECK(again.z == 1 && static_cast<uint3>(again).x == 1);
    __half h = 1.5f;
    __nv_bfloat16 wide = (__nv_bfloat16)h;
    CHECK(float(wide) == 1.5f && float(__half(wide)) == 1.5f);
    Halves halves;
    halves.fill(1025);
    __half pair[2];
    pair[1] = static_cast<__half>(wide);
    CHECK(float(halves.data) == 1025 && float(pair[1]) == 1.5f);
    CHECK(float(cast<__half>(&wide)) == 1.5f && cast<int>(&single.x) == 87);
    long long many = (1ll << 40) + (1ll << 32) + 1; // just past a tie
    wide = many;
    CHECK(float(wide) == 0x1.02p40f && float(__nv_bfloat16(h + h)) == 3);
    struct { float many; } namesake = {0.5f};
    wide = namesake.many;
    CHECK(float(wide) == 0.5f);
    __half2_raw raw = __half2(h, h);
    raw.y += 0x400;
    CHECK(raw.x == 0x3e00 && __high2float(raw) == 3);
    CHECK(last_of({1}) == 0 && radius_of(1, {1, 2, 3, 4}) == 4);
    CHECK((long long)__mul24(50000 + *failures, 50000 + *failures) == -1794967296);
    CHECK(__sad(-2000000000 - *failures, 2000000000, 1) == 4000000001u);
}

int main() {
    int *failures;
    cudaMallocManaged(&failures, sizeof *failures);
    *failures = 0;
    initializers(failures);
    CHECK(counted.counts[1] == 2 && counted.at.x == 0);
    on_device<<<1, 1>>>(failures);
    cudaDeviceSynchronize();
    puts(*failures ? "FAIL" : "PASS");
}
