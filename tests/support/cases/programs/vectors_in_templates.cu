// Operators for any types, packs of one number, the layouts of structures, and conversions of
// members and results.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cstddef>
#include <cstdio>

namespace complex {
template <class T> __host__ __device__ T operator*(T a, T b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }
template <class T> __host__ __device__ T &operator*=(T &a, const T &b) { return a = a * b; }
template <class V, class S> __host__ __device__ auto operator/(V a, S b) -> decltype(a.x / b, V()) {
    a.x = a.x / b, a.y = a.y / b;
    return a;
}
template <class A, class B> __host__ __device__ bool operator==(const A &a, const B &b) { return a.x == b.x; }
__host__ __device__ int2 operator*(int2 a, int2 b) { return {a.x + b.x, 0}; }

__host__ __device__ int wrong(float one) {
    const float2 i = {0, one};
    double2 d = {0, 2};
    int2 n = {3, 5};
    d *= d;
    return ((i * i).x != -1) + (d.x != -4) + ((n * n).x != 6) + ((n / 0.5).y != 10) + !(i == float2{0, 7});
}
}

template <class T, class... Values> __host__ __device__ T made(Values... values) { return T{values...}; }

template <class... Parts> struct Shape { int first; };
template <class... Parts> Shape<Parts...> shape_of(Parts... parts) { return {parts...}; }
template <class Shape> Shape copy_of(Shape shape) { return shape; }

typedef double4 quad;
struct record { int tag; double4 position; };
struct aliased { char tag; quad a, b; };
template <class T> struct tagged { short tag; T value; };
struct __align__(32) wide { float v[8]; };
struct mixed { char tag; double4 position; wide w; };
struct alignas(16) stated { int tag; double4 position; };
struct outer { char tag; quad position; mixed inner; };
template <class First, class Second> struct both { char tag; First first; Second second; };
typedef both<long4, wide> unlike;
static_assert(offsetof(mixed, position) == 16 && offsetof(outer, position) == 16 && offsetof(outer, inner) == 64, "");
static_assert(offsetof(unlike, first) == 16 && offsetof(unlike, second) == 64 && sizeof(both<char, short>) == 4, "");
static_assert(sizeof(mixed) == 96 && sizeof(stated) == 48, "");
static_assert(sizeof(record) == 48 && offsetof(aliased, b) == 48 && sizeof(tagged<longlong4>) == 48, "");

struct cell { __half small; dim3 size; uint3 index; };
__host__ __device__ __half halved(float x) { return __float2half(x / 2); }

__global__ void kernel(int *wrong, cell c, record r) {
    __nv_bfloat16 a(c.small), b = (__nv_bfloat16)halved(3), e = __nv_bfloat16(__float2half(4));
    c.index = c.size;
    *wrong += complex::wrong(1) + (made<float4>(2.f).w != 0) + (made<int>(3) != 3) + (made<int2>(1, 2).y != 2) +
              (float(a) + float(b) + float(e) != 6.5f) + (c.index.y != 2) + (r.position.w != 4);
}

int main() {
    int *wrong;
    cudaMallocManaged(&wrong, 4);
    *wrong = complex::wrong(1);
    cell c;
    c.small = halved(2), c.size = dim3(1, 2, 3);
    kernel<<<1, 1>>>(wrong, c, record{0, {1, 2, 3, 4}});
    puts(cudaDeviceSynchronize() == cudaSuccess && !*wrong ? "PASS" : "FAIL");
}
