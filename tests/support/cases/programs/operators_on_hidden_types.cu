// The program's operators win where only the compiler sees that their operands are vectors.
#include <cstdio>
#include <type_traits>
#define BOTH __host__ __device__ inline
#define CHECK(condition) ((condition) ? 0 : (printf("line %d\n", __LINE__), ++failures))
#define JOINED(a, b) a##b
#define JOIN(a, b) JOINED(a, b)
#define NAMED(Number, name) typedef Number##2 name##2;
static int failures;

template <class Number> struct pair_of;
template <> struct pair_of<double> { typedef double2 type; };
template <> struct pair_of<short> { typedef short2 type; };
template <class Number> using pair = typename pair_of<Number>::type;

typedef pair_of<double>::type by_trait;
using by_condition = std::conditional_t<sizeof(int) == 4, float2, double2>;
typedef JOIN(long, 2) by_pasting;
#define BY_MACRO JOIN(char, 2)
NAMED(ushort, word)
typedef const float3 &by_reference;
typedef double3 in_list, *beside;
using by_value = decltype(make_uint2(0, 0));

BOTH int operator+(by_trait, double) { return 1; }
BOTH int operator*(by_trait, by_trait) { return 2; }
BOTH int operator+(by_condition, float) { return 3; }
BOTH int operator+(pair<short>, double) { return 4; }
BOTH int operator+(by_pasting, double) { return 5; }
BOTH int operator+(BY_MACRO, double) { return 6; }
BOTH int operator+(word2, double) { return 7; }
BOTH int operator+(by_reference, double) { return 8; }
BOTH int operator+(in_list, double) { return 9; }
BOTH int operator+(by_value, double) { return 10; }
BOTH int operator+(struct float4, double) { return 11; }
#define HEAD(op, Left, Right) BOTH int operator op(Left a, Right b)
#define NAME(op) BOTH int operator op
HEAD(+, const int4 &, double) { return 16 + a.x * b; }
NAME(*)(double, int4) { return 17; }
#define PASTING(op, Number) BOTH int operator op(Number##3 a, Number b)
PASTING(*, short) { return 18; }
BOTH int operator*(const int3 &, double);
HEAD(*, int3 const &, double) { return 19; }

// These take no vectors, so each must stay the function that its class has for a friend.
#define EQUALS(Class) BOTH bool operator==(const Class &a, const Class &b)
using real = std::conditional_t<true, float, double>;
class Own {
    int secret = 20;
    friend BOTH int operator*(const Own &, float);
    friend BOTH bool operator==(const Own &, const Own &);
};
BOTH int operator*(const Own &own, real) { return own.secret; }
EQUALS(Own) { return a.secret == b.secret; }
struct Launch { int gridDim; };

template <class Vector> BOTH int operator-(const Vector &, float) { return 12; }
template <class Vector> BOTH int operator-(decltype(Vector::x), const Vector &) { return 13; }
template <class Vector> BOTH int operator-(const Vector &, const Vector &) { return 14; }
template <class Vector, class Scalar> BOTH int operator/(const Vector &, Scalar) { return 15; }

BOTH uint3 operator*(uint3 a, uint3 b) { return make_uint3(a.x * b.x, a.y * b.y, 7); }
BOTH unsigned depth(uint3 size) { return size.z; }
#define ON_DEVICE __device__ inline
ON_DEVICE unsigned row() { return static_cast<uint3>(blockIdx).y; }
__global__ void indices(unsigned *out, uint3 given) {
    auto size = blockDim;
    size.x *= 2;
    uint3 chosen = given.x ? threadIdx : blockIdx, blocks = gridDim;
    *out = (gridDim * blockDim).z == 7 && (blockIdx * blockDim).x == 0 && depth(blockDim) == 1 &&
           size.x == 2 && chosen.x == 0 && given.y == 5 && blocks.x == 1 && !row();
}

int main() {
    CHECK(by_trait() + 1 == 1), CHECK(by_trait() * by_trait() == 2), CHECK(float2() + 1 == 3);
    CHECK(short2() + 1 == 4), CHECK(long2() + 1 == 5), CHECK(char2() + 1 == 6);
    CHECK(ushort2() + 1 == 7), CHECK(float3() + 1 == 8), CHECK(double3() + 1 == 9);
    CHECK(uint2() + 1 == 10), CHECK(float4() + 1 == 11);
    CHECK(int2() - 0.5 == 12), CHECK(0.5 - int2() == 13), CHECK(int2() - int2() == 14);
    CHECK(int2() / 2 == 15), CHECK(int4() + 1 == 16), CHECK(1 * int4() == 17);
    CHECK(short3() * 1 == 18), CHECK(int3() * 1 == 19), CHECK(Own() * 1 == 20 && Own() == Own());
    unsigned *out;
    cudaMallocManaged(&out, sizeof *out);
    uint3 one = make_uint3(1, 1, 1);
    dim3 size(4, 5);
    indices<<<make_uint3(1, 1, 1), one, {}, {}>>>(out, size);
    CHECK(cudaDeviceSynchronize() == cudaSuccess && *out == 1);
    puts(failures ? "FAIL" : "PASS");
}
