// The program's operators, macros and names win over HIP's wherever they do in CUDA.
#include <cstdio>
#include <cuComplex.h>

#define CHECK(...) ((__VA_ARGS__) ? 0 : (printf("line %d\n", __LINE__), ++*failures))

__host__ __device__ cuDoubleComplex operator/(double, const cuDoubleComplex &);
__host__ __device__ cuDoubleComplex operator/(const double s, const cuDoubleComplex &z) {
    double n = z.x * z.x + z.y * z.y;
    return make_cuDoubleComplex(s * z.x / n, -s * z.y / n);
}

// Each of these says which overload was chosen.
struct Scale {
    __host__ __device__ Scale(double) {}
};
enum Step { ONE = 1 };
inline __host__ __device__ int operator+(float2, int) { return 1; }
inline __host__ __device__ int operator+(float2, double) { return 2; }
inline __host__ __device__ int operator+(float2, Scale) { return 3; }
inline __host__ __device__ auto operator-(float2, Scale) -> int { return 4; }
inline __host__ __device__ void operator*=(float2 &z, float) { z.x = 5; }
inline __device__ int operator==(int3, unsigned) { return 6; }
inline int operator/(int3, float) { return 7; }

namespace geometry {
inline __host__ __device__ int operator*(float4, float) { return 8; }
__device__ int scaled(float4 p) { return p * 0.5; }
} // namespace geometry
namespace {
__host__ __device__ int operator*(float, float3) { return 9; }
} // namespace

#define COMPLEX(T, S)                                                                              \
    inline __host__ __device__ T operator*(const T &a, const T &b) {                               \
        T r;                                                                                       \
        r.x = a.x * b.x - a.y * b.y, r.y = a.x * b.y + a.y * b.x;                                  \
        return r;                                                                                  \
    }                                                                                              \
    inline __host__ __device__ int operator-(S, T) { return 10; }
COMPLEX(float2, float)
COMPLEX(double2, double)
#define BOTH_FORMS(op, rank)                                                                       \
    inline __host__ __device__ int operator op(short##rank, short) { return 11; }                  \
    inline __host__ __device__ int operator op##=(short##rank &, short) { return 12; }
BOTH_FORMS(+, 2)

// ROCm's headers have these names too.
const unsigned MASK1 = 0x55555555u;
#ifndef MASK2
#define MASK2 0x33333333u
#endif
int texture = 13;
__device__ double powi(float, int) { return 14; }

template <class T> __host__ __device__ T largest() { return 0; }
template <> __device__ int largest<int>() { return 15 + threadIdx.z; }

// The library's own switch is off.
#if defined(MYLIB_USE_HIP) || __CUDA_ARCH__ >= 600
#define BY_VALUE 16
#else
#define BY_VALUE 0
#endif
#define MYLIB_WITH_ROCM 0
#ifndef __CUDACC__
#define BY_TEST 0
#elif MYLIB_WITH_ROCM || !defined __CUDA_ARCH__
#define BY_TEST 0
#else
#define BY_TEST 17
#endif

__host__ __device__ void operators(int *failures) {
    float2 z = make_float2(1, 2);
    CHECK((1 / make_cuDoubleComplex(1, 1)).y == -0.5);
    CHECK(z + 1 == 1), CHECK(z + 'a' == 1), CHECK(z + ONE == 1), CHECK(z + true == 1);
    CHECK(z + 1.0 == 2), CHECK(z + 1.0f == 2), CHECK(z + Scale(1) == 3), CHECK(z - 1 == 4);
    CHECK(2 * make_float3(1, 2, 3) == 9);
    CHECK((z * z).x == -3), CHECK(1 - z == 10), CHECK(1.0f - make_double2(0, 0) == 10);
    z *= 2.0;
    CHECK(z.x == 5 && z.y == 2);
    short2 pair = make_short2(1, 2);
    CHECK(pair + 1 == 11), CHECK((pair += 1) == 12);
}

__global__ void on_device(int *failures) {
    atomicAdd(failures + 1, 1);
    if (threadIdx.x || threadIdx.y || blockIdx.x || blockIdx.y)
        return;
    operators(failures);
    CHECK((make_int3(0, 0, 0) == 1) == 6), CHECK(geometry::scaled(make_float4(1, 2, 3, 4)) == 8);
    CHECK(__popc(MASK1 & MASK2) == 8 && MASK2 == 0x33333333u), CHECK(powi(2.0, 3) == 14);
    CHECK(largest<int>() == 15), CHECK(BY_VALUE == 16), CHECK(BY_TEST == 17);
}

int main() {
    int *failures;
    cudaMallocManaged(&failures, 2 * sizeof *failures);
    failures[0] = failures[1] = 0;
    operators(failures);
    on_device<<<{2, 3}, {4, 5}>>>(failures);
    cudaDeviceSynchronize();
    CHECK(failures[1] == 120), CHECK(make_int3(1, 1, 1) / 2 == 7), CHECK(texture == 13);
    puts(*failures ? "FAIL" : "PASS");
}
