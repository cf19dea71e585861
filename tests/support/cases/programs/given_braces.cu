// Braces that get their type from a container, a prototype or a macro's place; and casts of halves
// whose type is not written out.
#include <array>
#include <cstdint>
#include <cstdio>
#include <cuda.h>
#include <cuda_fp16.h>
#include <vector>

#define CHECK(...) ((__VA_ARGS__) ? 0 : (printf("line %d\n", __LINE__), ++failures))
#define ZERO {0}
#define POINT(x, y) {x, y}
static int failures;

struct Ball {
    float3 centre;
    float radius;
};
struct Scene {
    std::vector<float4> lights;
};

float last(float4);
float last(float);
float last(float3, int more);
static float4 origin() { return ZERO; }

static void containers() {
    std::vector<float4> some = {{1, 2}, {3}}, other;
    std::vector<float3> many(3, {7});
    std::vector<float4> copied{{some[0], some[1]}};
    std::array<float2, 2> flat = {1, 2, 3};
    std::array<int3, 2> nested{{{1}, {2, 3}}};
    std::vector<Ball> balls = {{1, 2, 3, 4}, {{5}, 6}};
    Scene scene;
    scene.lights.push_back({1, 2, 3});
    some.resize(3, {9});
    some[0] = {5};
    CHECK(some[0].x == 5 && some[0].y == 0 && some[1].w == 0 && some[2].x == 9 && some[2].z == 0);
    CHECK(many[2].x == 7 && many[2].y == 0 && copied.size() == 2 && other.empty());
    CHECK(flat[1].x == 3 && flat[1].y == 0 && nested[1].y == 3 && nested[0].z == 0);
    CHECK(balls[0].radius == 4 && balls[1].centre.y == 0 && scene.lights[0].w == 0);
    some = {{4}};
    CHECK(some.size() == 1 && some[0].x == 4 && some[0].w == 0);
}

struct Buffer {
    CUdeviceptr address;
    operator CUdeviceptr() const { return address; }
};

typedef __half real;
struct Weights {
    real scale;
    __half2 pair;
};
template <class Value> __device__ int8_t quantized(Value value) { return (int8_t)value; }
__global__ void casts(Weights w, int *out) {
    auto copy = w.scale;
    *out = quantized(w.scale) == 127 && quantized(300) == 44 && (uint8_t)w.scale == 255 &&
           static_cast<int8_t>(copy * copy) == 127 && (uint8_t)w.pair.y == 0;
}

int main() {
    containers();
    float4 zero = ZERO, point = POINT(1, 2);
    CHECK(zero.x == 0 && point.y == 2 && point.z == 0 && origin().w == 0);
    CHECK(last({1, 2}) == 2 && last({1}, 5) == 5);
    int *out, result = 0;
    cudaMalloc(&out, sizeof *out);
    casts<<<1, 1>>>({300.f, {0.f, -5.f}}, out);
    Buffer buffer{(CUdeviceptr)out};
    CHECK(cuMemcpyDtoH(&result, buffer, sizeof result) == CUDA_SUCCESS && result == 1);
    puts(failures ? "FAIL" : "PASS");
}

float last(float4 v) { return v.y + v.w; }
float last(float v) { return v; }
float last(float3 v, int more) { return v.z + more; }
