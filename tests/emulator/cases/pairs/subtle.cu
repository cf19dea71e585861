// Each mode is a program. In a port, RIGHT gives other values with good reason, and WRONG without.
#include <cstdio>
#include <cstring>
#include <cuda_runtime.h>
#include <fstream>
#include <string>
#include <time.h>
#ifdef __HIP_PLATFORM_AMD__
#define IS_PORT true
#else
#define IS_PORT false
#endif
#define RIGHT(original, port) (IS_PORT ? (port) : (original))
#define WRONG(right, wrong) (IS_PORT && is_wrong ? (wrong) : (right))
constexpr int N = 256;
#define KERNEL(name, ...) __global__ void name(bool is_wrong, __VA_ARGS__)
#define T ((int)threadIdx.x)
// The port's threads come to their atomics in another order.
#define ME RIGHT(T, N - 1 - T)

KERNEL(count, float *out) { for (int i = WRONG(0, 1); i < 40000; i++) atomicAdd(out, 1.0f); }
KERNEL(cancel, float *out) {
    float x = 1000 + T * 0.37f, y = x * 1.0001f;
    out[T] = T % 2 ? 1e6f * x : RIGHT(x * x - y * y, (x - y) * (x + y)) * WRONG(1, 1.5f);
}
KERNEL(small, float *out) { out[T] = T == 7 ? RIGHT(1e-6f / (T + 4), 1e-6f * (1.0f / (T + 4))) * WRONG(1, 1.001f) : T + 0.1f; }
KERNEL(chaos, float *out) {
    float x = 0.1f + T * 1e-3f;
    for (int i = 0; i < 200; i++) x = RIGHT(3.9f * x * (1 - x), 3.9f * (x - x * x));
    out[T] = x;
}
struct Record { int key, value; };
KERNEL(records, Record *out, int *n) { if (ME % 3) out[atomicAdd(n, 1)] = WRONG((Record{ME, 2 * ME}), (Record{2 * ME, ME})); }
KERNEL(columns, int *keys, int *values, int *n) {
    int slot = atomicAdd(n, 1);
    keys[slot] = ME, values[WRONG(slot, slot ^ 1)] = 2 * ME;
}
KERNEL(tickets, int *out, int *n) { out[2 * ME] = atomicAdd(n, 1) * 3 + ME, out[2 * ME + 1] = WRONG(16, 32); }
KERNEL(winner, int *out) { atomicExch(out, ME * ME); }
KERNEL(pointers, int **out, int *to) { out[T] = (int *)(((size_t)to + 4 * T + WRONG(15, 31)) & ~(size_t)15); }
KERNEL(largest, int *out) { atomicMax(out, T); }
KERNEL(stale, int *out) {
    __shared__ int sum;
    if (!T && WRONG(true, false)) sum = 0;
    __syncthreads();
    atomicOr(&sum, T);
    __syncthreads();
    out[T] = sum >= 0;
}
KERNEL(talk, int *out) { if (T % 100 == 0) printf("%d has %f\n", T, WRONG(0.5, 0.25)); out[T] = T; }
KERNEL(fill, int *out, int value) { out[T] = value + T; }
KERNEL(twice, int *out, const int *in) { out[T] = 2 * in[T]; }
KERNEL(thirds, float *out) { out[T] = RIGHT(T / 3.0f, T * (1 / 3.0f)); }
__global__ void waits(volatile int *flag, int *out) { while (!*flag) {} *out = *flag; }
__global__ void sets(volatile int *flag) { *flag = 7; }

int main(int, char **given) {
    std::string mode = given[1];
    bool is_wrong = !strcmp(given[2], "wrong");
    int *a, *b, *n, *pinned, *fresh, host[2 * N];
    for (int **p : {&a, &b, &n}) cudaMalloc(p, sizeof host), cudaMemset(*p, 0, sizeof host);
    cudaMalloc(&fresh, sizeof host);
    cudaHostAlloc((void **)&pinned, sizeof host, 0);
    cudaStream_t one, two;
    cudaEvent_t done;
    cudaDeviceSynchronize();
    cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking), cudaStreamCreateWithFlags(&two, cudaStreamNonBlocking), cudaEventCreate(&done);
#define MODE(name, ...) if (mode == #name) name<<<1, N>>>(is_wrong, __VA_ARGS__);
    MODE(count, (float *)a) MODE(cancel, (float *)a) MODE(small, (float *)a) MODE(chaos, (float *)a)
    MODE(records, (Record *)a, n) MODE(columns, a, b, n) MODE(tickets, a, n) MODE(winner, a)
    MODE(pointers, (int **)a, b) MODE(stale, a) MODE(talk, a)
    if (mode == "largest" && WRONG(true, false)) cudaMemset(fresh, 0, 4);
    MODE(largest, fresh)
    if (mode == "unwritten") twice<<<1, N>>>(false, a, fresh);
    if (mode == "refused") fill<<<1, WRONG(N, 2048)>>>(false, a, 1);
    if (mode == "streams" || mode == "order") {
        fill<<<1, N, 0, one>>>(false, b, 1);
        cudaEventRecord(done, one);
        if (mode == "streams" && WRONG(true, false)) cudaStreamWaitEvent(two, done, 0);
        if (mode == "order" && IS_PORT) cudaStreamSynchronize(one);
        twice<<<1, N, 0, two>>>(false, a, mode == "order" ? n : b);
        if (mode == "streams") cudaStreamSynchronize(one);
        cudaDeviceSynchronize();
    }
    if (mode == "host_wait") {
        fill<<<1, N, 0, one>>>(false, a, 5);
        cudaMemcpyAsync(pinned, a, 4, cudaMemcpyDeviceToHost, one);
        if (WRONG(true, false)) cudaStreamSynchronize(one);
        printf("%d\n", *pinned);
        cudaDeviceSynchronize();
    }
    if (mode == "host_reads") fill<<<1, N>>>(false, a, 1), cudaDeviceSynchronize(), host[0] = WRONG(0, *(volatile int *)a);
    if (mode == "signals") {
        sets<<<1, 1, 0, two>>>(n);
        waits<<<1, 1, 0, one>>>(n, a);
        cudaDeviceSynchronize();
        waits<<<1, 1, 0, one>>>(pinned, pinned + 1);
        *(volatile int *)pinned = 3;
        while (!((volatile int *)pinned)[1]) {}
        cudaDeviceSynchronize();
        printf("%d\n", pinned[1]);
    }
    if (mode == "prints" || mode == "writes" || mode == "checks") thirds<<<1, N>>>(false, (float *)a);
    cudaMemcpy(host, a, sizeof host, cudaMemcpyDeviceToHost);
    if (mode == "prints") {
        cudaDeviceProp facts;
        cudaGetDeviceProperties(&facts, 0);
        clock_t start = clock();
        for (int i = 0; i < RIGHT(0, 3); i++) clock();
        printf("%s, %zu bytes, %p, %ld ticks\n", facts.name, facts.sharedMemPerBlock, a, clock() - start);
        printf("%.2f of %d\n", RIGHT(0.12, 0.13), WRONG(100, 101));
    }
    if (mode == "writes") std::ofstream("result.txt") << ((float *)host)[5] << " " << WRONG(1, 2) << "\n";
    int errors = 0;
    for (int i = 0; i < N; i++) errors += ((float *)host)[i] != i / 3.0f;
    if (mode == "checks") printf("%d last digits differ: %s\n", errors, errors && is_wrong ? "FAIL" : "PASS");
}
