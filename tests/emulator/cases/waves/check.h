// Compares what each thread of one block computes with what the host expects of it.
#include <hip/hip_runtime.h>
#include <cstdio>
#include <functional>
typedef unsigned long long u64;
static int failures, W;
template <typename Kernel> __global__ void each(Kernel kernel, u64 *out) { out[threadIdx.x] = kernel((int)threadIdx.x % warpSize); }
template <typename Kernel> void check(const char *name, Kernel kernel, std::function<u64(int)> expected) {
    u64 *out;
    hipDeviceGetAttribute(&W, hipDeviceAttributeWarpSize, 0);
    hipMallocManaged(&out, 128 * sizeof *out);
    each<<<1, 128>>>(kernel, out);
    hipDeviceSynchronize();
    for (int t = 0; t < 128; t++)
        if (out[t] != expected(t % W)) {
            printf("FAIL %s: thread %d has %llx, not %llx\n", name, t, out[t], expected(t % W));
            failures++;
            break;
        }
}
inline u64 lanes(std::function<bool(int)> holds) {
    u64 mask = 0;
    for (int l = 0; l < W; l++) mask |= (u64)holds(l) << l;
    return mask;
}
#define DEVICE [] __device__(int l) -> u64
#define HOST [](int l) -> u64
#define WHERE(...) lanes([=](int m) { return __VA_ARGS__; })
inline int verdict() { return puts(failures ? "FAIL" : "PASS"), failures; }
