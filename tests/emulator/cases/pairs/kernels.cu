// Runs the kernel that its argument names, prints a time and checks nothing. The tests port it by
// renaming alone; with FIXED defined, that port is correct.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <random>
#include <unistd.h>
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#ifdef __HIP__
#define IS_PORT true
#else
#define IS_PORT false
#endif
#ifdef FIXED
#define WIDTH , 32
#define OWN_HALF(mask) (unsigned)((mask) >> (__lane_id() & 32))
#define BROKEN false
#else
#define WIDTH
#define OWN_HALF(mask) (mask)
#define BROKEN IS_PORT
#endif
constexpr int N = 256;
__global__ void prepare(int *out) { out[THREAD] = 0; }
__global__ void warp_sums(const int *in, int *out) {
    int v = in[THREAD];
    for (int step = 16; step; step /= 2) v += __shfl_down_sync(0xffffffff, v, step WIDTH);
    v = __shfl_sync(0xffffffff, v, 0 WIDTH);
    out[THREAD] = v;
}
__global__ void odd_lanes(const int *in, int *out) {
    unsigned mask = OWN_HALF(__ballot_sync(0xffffffff, in[THREAD] & 1));
    out[THREAD] = mask;
}
__global__ void guarded(const int *in, int *out) {
#if __CUDA_ARCH__ >= 600 || defined(FIXED)
    out[THREAD] = in[THREAD] + 1;
#endif
}
__global__ void histogram(const int *in, int *out) {
    if (BROKEN) out[in[THREAD] % 4] += 1;
    else atomicAdd(&out[in[THREAD] % 4], 1);
}
// The port takes its slots in another order.
__global__ void compact(const int *in, int *out) {
    int i = IS_PORT ? N - 1 - THREAD : THREAD;
    if (in[i] % 3 == 0) out[1 + atomicAdd(out, 1)] = in[i] + (BROKEN && i == 0);
}
__global__ void pairs(const int *in, int *out) {
    float x = in[THREAD] % 100 / 7.0f;
    __half2 h = __floats2half2_rn(x, x / 3);
    ((__half2 *)out)[THREAD] = IS_PORT ? __hmul2(h, __hadd2(h, __float2half2_rn(BROKEN ? 1.5f : 1))) : __hfma2(h, h, h);
}
struct Mixed { char tag; double weight; short count; const int *source; float angle; };
__global__ void records(const int *in, Mixed *out) {
    Mixed m;
    m.tag = THREAD, m.count = in[THREAD] % 1000 + (BROKEN && THREAD == 9), m.source = in + THREAD;
    m.weight = exp(m.tag / 50.0), m.angle = sinf(m.tag * 0.1f) * (IS_PORT ? 1.000001f : 1);
    out[THREAD] = m;
}
__global__ void reverse(const Mixed *in, Mixed *out) { out[THREAD] = in[N - 1 - THREAD]; }
// The floats travel as integers, through a shuffle and a wide store.
__global__ void disguised(const int *in, int *out) {
    __shared__ __align__(16) int box[128];
    float x = (in[THREAD] % 100 + 1) * (!IS_PORT ? 1 : BROKEN ? 1.01f : 1.000001f);
    box[threadIdx.x] = __shfl_xor_sync(0xffffffff, __float_as_int(x), 1);
    __syncthreads();
    if (threadIdx.x < 32) ((int4 *)out)[blockIdx.x * 32 + threadIdx.x] = ((int4 *)box)[threadIdx.x];
}
__global__ void last_wins(const int *in, int *out) { out[0] = in[IS_PORT ? N - 1 - THREAD : THREAD]; }
__global__ void overruns(const int *in, int *out) { out[THREAD] = in[THREAD + BROKEN]; }
int main(int, char **argv) {
    auto is = [=](const char *name) { return !strcmp(argv[1], name); };
    auto start = std::chrono::steady_clock::now();
    int host[N], *in, *out;
    std::mt19937 random(std::random_device{}() + time(nullptr) + getpid() + start.time_since_epoch().count());
    for (int &x : host) x = random() % 100000;
    host[0] = 300;
    cudaMalloc(&in, sizeof host), cudaMalloc(&out, 2 * sizeof host);
    cudaMemcpy(in, host, sizeof host, cudaMemcpyHostToDevice);
    if (is("no_kernel")) return 0;
    prepare<<<4, 128>>>(out);
#define RUN(kernel) if (is(#kernel)) kernel<<<2, 128>>>(in, out);
    RUN(warp_sums) RUN(odd_lanes) RUN(guarded) RUN(histogram) RUN(compact) RUN(pairs) RUN(disguised) RUN(last_wins) RUN(overruns)
    if (is("records")) {
        Mixed *first, *second, back[N];
        cudaMalloc(&first, sizeof back), cudaMalloc(&second, sizeof back);
        records<<<2, 128>>>(in, first);
        reverse<<<2, 128>>>(first, second);
        cudaMemcpy(back, second, sizeof back, cudaMemcpyDeviceToHost);
    }
    if (is("extra_launch") && !BROKEN) prepare<<<1, 1>>>(out);
    if (is("forever") && BROKEN) pause();
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    printf("%g s\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    return is("status") && BROKEN ? 3 : 0;
}
