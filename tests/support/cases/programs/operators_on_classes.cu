// Vectors reach the operators of a class that they convert to.
#include <cstdio>
#define BOTH __host__ __device__
#define CHECK(condition) ((condition) ? 0 : (printf("line %d\n", __LINE__), ++*failures))

struct Quat {
    float4 v;
    BOTH Quat(const float4 &given, bool = true) : v(given) {}
};
BOTH Quat operator*(const Quat &, const Quat &);
BOTH int operator*(Quat, float) { return 2; }
BOTH int operator*(Quat, int) { return 3; }
BOTH int operator-(Quat) { return 4; }
BOTH int operator+(Quat, Quat) { return 5; }
BOTH int operator+(float4, float4) { return 6; }
__device__ int operator/(Quat, Quat) { return 7; }
BOTH bool operator==(Quat a, Quat b) { return a.v.x == -b.v.x; }

// It gets a vector only through Quat's operator.
struct Colour {
    BOTH explicit Colour(float4) {}
};
BOTH int operator*(Colour, Colour) { return 8; }

struct Both {
    float3 v;
    BOTH Both(const float3 &given) : v(given) {}
    BOTH operator float3() const { return v; }
};
BOTH int operator*(const Both &, float) { return 11; }

namespace plane {
struct Point {
    BOTH Point(int2) {}
    friend BOTH int operator-(Point, Point) { return 9; }
};
BOTH int operator%(Point, Point) { return 10; }
BOTH int rest(int2 a) { return a % a; }
} // namespace plane

BOTH void check(int *failures) {
    float4 a = make_float4(1, 2, 3, 4), b = make_float4(-1, 0, 0, 0);
    Quat q = a * b, r = q * a;
    CHECK(q.v.x == 0), CHECK(r.v.x == 1), CHECK((a * q).v.x == 1);
    CHECK(a * 2.f == 2), CHECK(a * 2 == 3), CHECK(a * 'c' == 3), CHECK(-a == 4);
    CHECK(q + a == 5), CHECK(a + b == 6), CHECK(a == b), CHECK(Colour(a) * Colour(b) == 8);
    CHECK(Both(make_float3(1, 1, 1)) * 2 == 11), CHECK(make_float3(1, 1, 1) * 0.5 == 11);
    int2 place = make_int2(1, 1);
    CHECK(plane::Point(place) - place == 9), CHECK(plane::rest(place) == 10);
}
BOTH Quat operator*(const Quat &a, const Quat &b) { return make_float4(a.v.x + b.v.x, 0, 0, 0); }

__global__ void on_device(int *failures) {
    check(failures);
    CHECK(make_float4(1, 1, 1, 1) / make_float4(1, 1, 1, 1) == 7);
}

int main() {
    int *failures;
    cudaMallocManaged(&failures, sizeof *failures);
    *failures = 0;
    check(failures);
    on_device<<<1, 1>>>(failures);
    cudaDeviceSynchronize();
    puts(*failures ? "FAIL" : "PASS");
}
